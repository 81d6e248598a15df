// The back ends alone, with kernels written by hand; the kernel cache; and device queries.

#include <gtest/gtest.h>

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <numeric>
#include <set>

#include <tilefft/error.hpp>

#include "runtime/cuda/cuda.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/opencl/opencl.hpp"
#include "support/message.hpp"

namespace tilefft::runtime {
namespace {

constexpr int threads = 64;

/// Reverses each group's numbers through local memory, and adds to them.
kernel_source reversal(backend kind, std::size_t local_bytes = threads * sizeof(int)) {
  const std::size_t last = local_bytes / sizeof(int) - 1;
  const std::string head =
      kind == backend::cuda
          ? "extern \"C\" __global__ void __launch_bounds__(64) reverse(int* data, int add) {\n"
            "extern __shared__ int tile[]; int t = threadIdx.x, g = blockIdx.x;\n"
          : message(
                "__kernel __attribute__((reqd_work_group_size(64, 1, 1)))\n"
                "void reverse(__global int* data, int add) { __local int tile[",
                last + 1, "]; int t = get_local_id(0), g = get_group_id(0);\n");
  const char* const barrier =
      kind == backend::cuda ? "__syncthreads();" : "barrier(CLK_LOCAL_MEM_FENCE);";
  return {"reverse",
          message(head, "tile[", last, " - t] = data[g * 64 + t];", barrier,
                  "data[g * 64 + t] = tile[", last, " - 63 + t] + add; }"),
          threads, local_bytes};
}

namespace fs = std::filesystem;

/// Points the kernel cache at an empty folder for a scope.
struct scratch_cache {
  scratch_cache() {
    forget_settings();
    setenv("TILEFFT_CACHE_DIR", root.c_str(), 1);
  }
  ~scratch_cache() {
    forget_settings();
    fs::remove_all(root);
  }
  static void forget_settings() {
    for (const char* name : {"TILEFFT_CACHE_DIR", "TILEFFT_CACHE", "TILEFFT_CACHE_MAX_MIB"}) {
      unsetenv(name);
    }
  }
  [[nodiscard]] fs::path only_file() const {
    EXPECT_EQ(get_kernel_cache_info().entries, 1U);
    return fs::directory_iterator(folder)->path();
  }

  const fs::path root = message(testing::TempDir(), "tilefft-", getpid());
  const fs::path folder = root / "kernels";
};

ino_t identity_of(const fs::path& file) {
  struct stat status {};
  stat(file.c_str(), &status);
  return status.st_ino;
}

class backends : public testing::TestWithParam<backend> {
 protected:
  void SetUp() override {
    const device_list& list = GetParam() == backend::cuda ? cuda_devices() : opencl_devices();
    if (list.devices.empty()) GTEST_SKIP() << list.missing;
    target = list.devices.front()->make_queue();
    std::vector<int> ramp(count);
    std::iota(ramp.begin(), ramp.end(), 0);
    data = target->context->allocate(count * sizeof(int), ramp.data());
  }

  void launch(queue& on, kernel& code, int add, int groups = count / threads) const {
    const std::array<kernel_argument, 2> arguments{
        {{reinterpret_cast<std::uintptr_t>(data->handle), sizeof(void*)},
         {static_cast<std::uint64_t>(add), sizeof(int)}}};
    on.launch(code, groups, arguments);
  }

  [[nodiscard]] std::vector<int> result(queue& from) const {
    std::vector<int> values(count);
    from.read(data->handle, 0, values.data(), count * sizeof(int));
    return values;
  }

  static std::vector<int> expected(bool reversed, int add) {
    std::vector<int> values(count);
    for (int i = 0; i < count; ++i) values[i] = (reversed ? i ^ (threads - 1) : i) + add;
    return values;
  }

  static constexpr int count = 70'000 * threads;  // More groups than 16 bits can count.
  std::shared_ptr<queue> target;
  std::shared_ptr<memory> data;
};

TEST_P(backends, RunsAKernelWithAllItsLocalMemory) {
  const auto most = static_cast<std::size_t>(target->context->device->limits.group_local_bytes);
  auto code = target->context->compile(reversal(GetParam(), most));
  ASSERT_NE(code, nullptr);
  EXPECT_EQ(code->spilled_bytes(), 0U);
  launch(*target, *code, 5);
  code.reset();  // While it runs.
  EXPECT_EQ(result(*target), expected(true, 5));
}

TEST_P(backends, DeclinesAKernelThatCannotRun) {
  const device_limits& limits = target->context->device->limits;
  EXPECT_EQ(target->context->compile(reversal(GetParam(), limits.group_local_bytes + 4)), nullptr);
  kernel_source crowded = reversal(GetParam());
  crowded.threads = limits.max_group_threads + 1;
  EXPECT_EQ(target->context->compile(crowded), nullptr);
  EXPECT_THROW(target->context->compile({"broken", "not a program", 1, 0}), device_error);
}

TEST_P(backends, CompilesOnThreadsAndOrdersQueuesByEvents) {
  const auto compile = [&] { return target->context->compile(reversal(GetParam())); };
  auto elsewhere = std::async(std::launch::async, compile);
  const auto first = compile(), second = elsewhere.get();
  const auto other = target->context->device->make_queue();
  ASSERT_EQ(other->context, target->context);

  std::shared_ptr<event> done;
  for (int i = 0; i < 5; ++i) {
    launch(*target, *first, 1);
    other->wait_for(*target->record());
    launch(*other, *second, 2);
    done = other->record();
    target->wait_for(*done);
  }
  done->wait();
  EXPECT_TRUE(done->is_complete());
  EXPECT_NE(done->native_handle(), nullptr);
  EXPECT_EQ(result(*target), expected(false, 15));
}

TEST_P(backends, WritesAndFillsParts) {
  const std::array<int, 2> patch{-1, -1};
  target->write(data->handle, 8 * sizeof(int), patch.data(), sizeof(patch));
  target->fill_zero(data->handle, 2 * sizeof(int), 3 * sizeof(int));
  target->fill_zero(data->handle, 9 * sizeof(int) + 1, 3);
  std::vector<int> wanted = expected(false, 0);
  wanted[2] = wanted[3] = wanted[4] = 0;
  wanted[8] = -1;
  wanted[9] = 0xFF;
  EXPECT_EQ(result(*target), wanted);
}

TEST_P(backends, KnowsSizesAndRefusesWhatItCannotHold) {
  detail::array_view array;
  array.handle = data->handle;
  array.is_opencl_memory = GetParam() == backend::opencl;
  EXPECT_EQ(target->context->reachable_bytes(array, "input"), data->bytes);
  array.is_opencl_memory = !array.is_opencl_memory;
  EXPECT_THROW(target->context->reachable_bytes(array, "input"), invalid_configuration);
  EXPECT_THROW(target->context->allocate(std::size_t{1} << 50), out_of_memory);
  EXPECT_EQ(result(*target), expected(false, 0));
}

TEST_P(backends, AWrappedQueueSharesTheContext) {
  void* const native = target->native_handle();
  const auto wrapped = GetParam() == backend::cuda
                           ? wrap_cuda_stream(static_cast<CUstream_st*>(native))
                           : wrap_opencl_queue(static_cast<_cl_command_queue*>(native));
  EXPECT_EQ(wrapped->context, target->context);
  EXPECT_EQ(result(*wrapped), expected(false, 0));
}

TEST_P(backends, KeepsKernelsOnDiskAndSurvivesDamage) {
  if (target->context->device->all_info().at("platform") ==
      info::value("Portable Computing Language")) {
    GTEST_SKIP() << "PoCL keeps its own kernels; this test runs on Oclgrind";
  }
  const scratch_cache cache;
  const auto run = [&] { launch(*target, *target->context->compile(reversal(GetParam())), 1, 1); };
  run();
  const fs::path file = cache.only_file();
  const ino_t first = identity_of(file);
  run();
  EXPECT_EQ(identity_of(file), first) << "a hit writes nothing";
  fs::resize_file(file, fs::file_size(file) / 2);
  run();
  EXPECT_NE(identity_of(cache.only_file()), first);
  EXPECT_EQ(result(*target)[0], threads - 1 + 3);
}

INSTANTIATE_TEST_SUITE_P(, backends, testing::Values(backend::cuda, backend::opencl),
                         [](const auto& test) {
                           return test.param == backend::cuda ? "cuda" : "opencl";
                         });

TEST(nvrtc, CompilesWithNoDriver) {
  try {
    cuda::nvrtc_version(90);
  } catch (const unsupported_configuration& missing) {
    GTEST_SKIP() << missing.what();
  }
  const std::string text = reversal(backend::cuda).text;
  const cuda::compiled exact = cuda::compile_cuda(text, 90, {"-Xptxas=-v"});
  EXPECT_TRUE(exact.image.starts_with("\177ELF"));
  EXPECT_NE(exact.log.find("registers"), std::string::npos) << exact.log;
  EXPECT_NE(cuda::compile_cuda(text, 990).image.find(".entry reverse"), std::string::npos);
  EXPECT_THROW(cuda::compile_cuda(text, 10), unsupported_configuration);

  const cuda::compiled broken = cuda::compile_cuda("not a program", 90);
  EXPECT_TRUE(broken.image.empty());
  EXPECT_NE(broken.log.find("error"), std::string::npos);
}

TEST(kernel_cache, NoDamagedEntryIsUsed) {
  const scratch_cache cache;
  const std::string image("an\0image", 8);
  EXPECT_EQ(kernel_cache::find("key"), std::nullopt);
  kernel_cache::store("key", image);
  EXPECT_EQ(kernel_cache::find("key"), image);
  EXPECT_EQ(kernel_cache::find("other"), std::nullopt);

  const fs::path file = cache.only_file();
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(fs::status(cache.folder).permissions(), fs::perms::owner_all);
  const std::string whole = message(std::ifstream(file).rdbuf());
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, i), whole + whole[i]}) {
      std::ofstream(file) << damaged;
      EXPECT_EQ(kernel_cache::find("key"), std::nullopt) << i;
    }
  }
}

TEST(kernel_cache, StaysWithinItsLimitAndTouchesOnlyItsOwnFiles) {
  const scratch_cache cache;
  setenv("TILEFFT_CACHE_MAX_MIB", "1", 1);
  ASSERT_TRUE(kernel_cache::is_usable());
  const std::set<fs::path> foreign{cache.folder / "notes.txt", cache.folder / "0123456789abcdef"};
  for (const fs::path& file : foreign) std::ofstream(file) << "mine";

  const std::string image(300'000, 'x');
  for (const char* key : {"a", "b", "c"}) kernel_cache::store(key, image);
  for (const auto& file : fs::directory_iterator(cache.folder)) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }
  EXPECT_TRUE(kernel_cache::find("a"));
  for (const char* key : {"d", "e"}) kernel_cache::store(key, image);
  kernel_cache::store("too large", std::string(2 << 20, 'x'));
  for (const char* key : {"a", "d", "e"}) EXPECT_TRUE(kernel_cache::find(key)) << key;
  EXPECT_LE(get_kernel_cache_info().bytes, 1U << 20);

  EXPECT_EQ(clear_kernel_cache(), 3U);
  EXPECT_EQ(std::set<fs::path>(fs::directory_iterator(cache.folder), {}), foreign);
}

TEST(kernel_cache, SwitchedOffItNeitherWritesNorReads) {
  for (const char* off : {"off", "0"}) {
    SCOPED_TRACE(off);
    const scratch_cache cache;
    setenv("TILEFFT_CACHE", off, 1);
    EXPECT_FALSE(kernel_cache::is_usable());
    kernel_cache::store("key", "unwanted");
    EXPECT_FALSE(fs::exists(cache.root));

    unsetenv("TILEFFT_CACHE");
    kernel_cache::store("key", "image");
    setenv("TILEFFT_CACHE", off, 1);
    EXPECT_EQ(kernel_cache::find("key"), std::nullopt);
    kernel_cache::store("key", "unwanted");
    unsetenv("TILEFFT_CACHE");
    EXPECT_EQ(kernel_cache::find("key"), "image");
  }
}

TEST(kernel_cache, AFolderThatCannotServeIsLeftAlone) {
  const scratch_cache cache;
  kernel_cache::store("key", "image");
  fs::permissions(cache.folder, fs::perms::all);
  EXPECT_EQ(kernel_cache::find("key"), std::nullopt);
  EXPECT_NE(get_kernel_cache_info().problem.find("another user"), std::string::npos);

  fs::remove_all(cache.root);
  std::ofstream(cache.root) << "a file where the folder should be";
  EXPECT_FALSE(kernel_cache::is_usable());
  EXPECT_NO_THROW(kernel_cache::store("key", "image"));
}

TEST(kernel_cache, AFullDiskLeavesNothingBehind) {
  const scratch_cache cache;
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  for (const std::size_t size : {2000, 200'000}) kernel_cache::store("key", std::string(size, 'x'));
  setrlimit(RLIMIT_FSIZE, &usual);
  static_cast<void>(std::signal(SIGXFSZ, handler));
  EXPECT_TRUE(fs::is_empty(cache.folder));
}

TEST(devices, AnswerQueriesOrLeaveThemEmpty) {
  for (const tilefft::device& each : devices()) {
    EXPECT_EQ(each.get_info<info::name>(), each.name());
    EXPECT_EQ(each.get_info<info::type>() == info::device_type::gpu, each.is_gpu());
    EXPECT_EQ(each.get_info<info::double_features>().has_value(), each.supports_double());
    EXPECT_GE(each.get_info<info::compute_units>(), 1);
    EXPECT_GE(each.get_info<info::global_memory_bytes>(), 1 << 20);
    EXPECT_EQ(each.get_info<info::max_work_group_size>().has_value(), each != cpu_device());
    EXPECT_EQ(each.get_info<info::max_grid_sizes>().has_value(), each.backend() == backend::cuda);
  }
  EXPECT_EQ(cpu_device().get_info<info::compute_units>(), sysconf(_SC_NPROCESSORS_ONLN));
  EXPECT_EQ(cpu_device().get_info<info::pci_address>(), std::nullopt);
}

TEST(devices, PartitionWhereTheBackEndCan) {
  for (const tilefft::device& each : devices()) {
    EXPECT_THROW(static_cast<void>(each.partition(0)), invalid_configuration);
    if (!each.get_info<info::partition_kinds>()) {
      EXPECT_THROW(static_cast<void>(each.partition(1)), unsupported_configuration);
      continue;
    }
    const std::vector<tilefft::device> parts = each.partition(1);
    EXPECT_EQ(std::ssize(parts), each.get_info<info::compute_units>());
    EXPECT_EQ(parts.back().get_info<info::compute_units>(), 1);
    const std::vector<int> values{1, 2, 3};
    EXPECT_EQ(buffer(tilefft::queue(parts.back()), values).to_host(), values);
  }
}

TEST(devices, TheEnvironmentChoosesTheBest) {
  for (const tilefft::device& each : devices()) {
    setenv("TILEFFT_DEVICE", each.id().c_str(), 1);
    EXPECT_EQ(best_device(), each);
  }
  setenv("TILEFFT_DEVICE", "cuda:999", 1);
  EXPECT_THROW(best_device(), unsupported_configuration);
  setenv("TILEFFT_DEVICE", "gpu", 1);
  EXPECT_THROW(best_device(), invalid_configuration);
  unsetenv("TILEFFT_DEVICE");
}

}  // namespace
}  // namespace tilefft::runtime
