#undef _FORTIFY_SOURCE  // It forbids a jump to another stack.

#include "primitives/emulator.hpp"

#include <dlfcn.h>
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <utility>

#include "ir/dialect.hpp"
#include "runtime/runtime.hpp"
#include "support/access.hpp"
#include "support/gpu_limits.hpp"
#include "support/message.hpp"

namespace tilefft::test {
namespace {

/// What CUDA gives a kernel.
constexpr std::string_view prelude = R"(
#define __device__
#define __global__
#define __shared__
#define __launch_bounds__(threads, groups)
#define VECTOR(name, T) \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; }; \
  struct alignas(16) name##4 { T x, y, z, w; }; \
  name##2 make_##name##2(T x, T y) { return {x, y}; } \
  name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTOR(uint, unsigned) VECTOR(ulonglong, unsigned long long)
struct { unsigned x; } threadIdx, blockIdx, blockDim;
uint4 tile[16 << 10];
void (*yield)();

struct meeting { unsigned arrived, turn; } whole_group, sub_groups[32];
void meet(meeting& m, unsigned count) {
  const unsigned thread = threadIdx.x, turn = m.turn;
  if (++m.arrived == count) m = {0, turn + 1};
  while (m.turn == turn) yield();
  threadIdx.x = thread;
}
void __syncthreads() { meet(whole_group, blockDim.x); }
void __syncwarp() { meet(sub_groups[threadIdx.x / 32], 32); }
unsigned offered[2][1024];
const unsigned* offer(unsigned x) {
  unsigned* const all = offered[sub_groups[threadIdx.x / 32].turn % 2];
  all[threadIdx.x] = x;
  __syncwarp();
  return all + threadIdx.x / 32 * 32;
}
unsigned __shfl_sync(unsigned, unsigned x, int lane) { return offer(x)[lane & 31]; }
unsigned __shfl_up_sync(unsigned, unsigned x, unsigned by) {
  const unsigned lane = threadIdx.x % 32;
  return offer(x)[lane < by ? lane : lane - by];
}
unsigned match_bit(unsigned x, unsigned bit) {
  const unsigned* const all = offer(x & bit);
  unsigned mask = 0;
  for (int lane = 0; lane < 32; ++lane) mask |= (all[lane] == (x & bit)) << lane;
  return mask;
}

template <class T> T __ldg(const T* p) { return *p; }
template <class T> T poll(volatile T* p) { return *p; }
template <class T> void post(volatile T* p, T x) { *p = x; }
template <class T> T atomicAdd(T* p, T x) { return (*p += x) - x; }
template <class T> T atomicXor(T* p, T x) { return (*p ^= x) ^ x; }
unsigned __popc(unsigned x) { return __builtin_popcount(x); }
unsigned __umulhi(unsigned long long a, unsigned b) { return a * b >> 32; }
unsigned long long __umul64hi(unsigned __int128 a, unsigned long long b) { return a * b >> 64; }
float from_half(unsigned short h) { return __builtin_bit_cast(_Float16, h); }
float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }

template <class... Arguments>
void call(void (*kernel)(Arguments...), const unsigned long long* bits) {
  struct ordered { ordered(void (*f)(Arguments...), Arguments... values) { f(values...); } };
  ordered{kernel, (Arguments)*bits++...};
}
)";

constexpr std::string_view entry = R"(
extern "C" void run(unsigned thread, unsigned threads, unsigned group, void (*next)(),
                    const unsigned long long* arguments) {
  threadIdx.x = thread, blockDim.x = threads, blockIdx.x = group, yield = next;
  call(KERNEL, arguments);
})";

/// Threads that take turns on one of the host's. Unlike swapcontext, a switch makes no system call.
class fibers {
 public:
  /// Returns when `work(thread)` has, on each of that many.
  static void run(int count, const std::function<void(int)>& work) {
    work_ = &work;
    while (std::ssize(all_) < count) start();
    for (int i = 0; i < count; ++i) all_[i]->is_busy = true;
    for (bool any = true; std::exchange(any, false);) {
      for (current_ = 0; current_ < count; ++current_) {
        if (all_[current_]->is_busy) jump(home_, all_[current_]->place);
        any = any || all_[current_]->is_busy;
      }
    }
  }

  static void yield() { jump(all_[current_]->place, home_); }

 private:
  struct fiber {
    std::jmp_buf place;
    bool is_busy;
    std::array<char, 128 << 10> stack;
  };

  [[gnu::noinline]] static void jump(std::jmp_buf& from, std::jmp_buf& to) {
    if (_setjmp(from) == 0) _longjmp(to, 1);
  }

  static void start() {
    current_ = static_cast<int>(all_.size());
    fiber& added = *all_.emplace_back(new fiber);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {added.stack.data(), 0, added.stack.size()};
    makecontext(&context, serve, 0);
    if (_setjmp(home_) == 0) setcontext(&context);
  }

  static void serve() {
    for (;;) {
      all_[current_]->is_busy = false;
      yield();
      (*work_)(current_);
    }
  }

  static inline std::vector<std::unique_ptr<fiber>> all_;
  static inline std::jmp_buf home_;
  static inline int current_ = 0;
  static inline const std::function<void(int)>* work_ = nullptr;
};

struct host_kernel final : runtime::kernel {
  void (*run)(unsigned, unsigned, unsigned, void (*)(), const std::uint64_t*) = nullptr;
  int threads = 0;
};

class host_memory final : public runtime::context {
 public:
  using context::context;

  std::size_t reachable_bytes(const detail::array_view& array, const char* /*role*/) override {
    return array.bytes;
  }

 private:
  void* try_allocate(std::size_t bytes, const void* /*contents*/) override {
    return std::memset(::operator new (bytes, std::align_val_t{256}), 0xab, bytes);
  }
  void release(void* handle) noexcept override {
    ::operator delete (handle, std::align_val_t{256});
  }

  std::shared_ptr<runtime::kernel> build_kernel(const runtime::kernel_source& source,
                                                std::string* /*image*/) override {
    std::string text = source.text;
    for (const std::string_view assembly :
         {ir::cuda.polling_support, ir::cuda.lane_support, ir::cuda.narrow_support}) {
      if (const std::size_t at = text.find(assembly); at != std::string::npos) {
        text.erase(at, assembly.size());
      }
    }
    // In the test's own folder. dlopen needs a new name for each library.
    const std::string stem = message("./emulated-", getpid(), '-', ++built_);
    const std::string code = stem + ".cpp", library = stem + ".so";
    std::ofstream(code) << prelude << text << "#define KERNEL " << source.name << entry;
    const int status = std::system(message(TILEFFT_TEST_COMPILER " -std=c++20 -w -shared -fPIC '",
                                           code, "' -o '", library, "'")
                                       .c_str());
    if (status != 0) throw std::runtime_error(code + " does not compile");
    auto kernel = std::make_shared<host_kernel>();
    kernel->run =
        reinterpret_cast<decltype(kernel->run)>(dlsym(dlopen(library.c_str(), RTLD_NOW), "run"));
    kernel->threads = source.threads;
    std::filesystem::remove(code);
    std::filesystem::remove(library);
    return kernel;
  }
  std::shared_ptr<runtime::kernel> load_kernel(const runtime::kernel_source& source,
                                               const std::string& /*image*/) override {
    return build_kernel(source, nullptr);
  }

  int built_ = 0;
};

class host_queue final : public runtime::queue {
 public:
  using queue::queue;

  void write(void* handle, std::size_t offset, const void* from, std::size_t bytes) override {
    std::memcpy(static_cast<char*>(handle) + offset, from, bytes);
  }
  void read(void* handle, std::size_t offset, void* to, std::size_t bytes) override {
    std::memcpy(to, static_cast<char*>(handle) + offset, bytes);
  }
  void fill_zero(void* handle, std::size_t offset, std::size_t bytes) override {
    std::memset(static_cast<char*>(handle) + offset, 0, bytes);
  }
  void launch(runtime::kernel& code, std::size_t groups,
              std::span<const runtime::kernel_argument> arguments) override {
    const auto& kernel = static_cast<host_kernel&>(code);
    std::vector<std::uint64_t> bits;
    for (const runtime::kernel_argument& argument : arguments) bits.push_back(argument.bits);
    for (unsigned group = 0; group < groups; ++group) {
      fibers::run(kernel.threads, [&](int thread) {
        kernel.run(thread, kernel.threads, group, fibers::yield, bits.data());
      });
    }
  }
  void wait_for(runtime::event& /*earlier*/) override {}
  std::shared_ptr<runtime::event> record() override { return nullptr; }
  void finish() override {}
  [[nodiscard]] void* native_handle() const override { return nullptr; }
};

class emulator final : public runtime::device {
 public:
  emulator() {
    backend = backend::cuda;
    id = name = "emulator";
    limits = h100_cuda_limits();
    limits.compute_units = 2;
    limits.has_sub_groups = true;
  }

  std::shared_ptr<runtime::queue> make_queue() override {
    return std::make_shared<host_queue>(std::make_shared<host_memory>(shared_from_this()));
  }

 private:
  void describe(runtime::description& /*result*/) const override {}
};

}  // namespace

queue emulated_cuda_queue() {
  return detail::access::make<queue>(std::make_shared<emulator>()->make_queue());
}

}  // namespace tilefft::test
