#include "bench/peers/peers.hpp"
#include "bench/platforms/late_opencl.hpp"
#include "bench/platforms/platform.hpp"

namespace tilefft::bench {
namespace {

// Timed by the host's clock: the times that drivers report for markers are not dependable.
class opencl_platform final : public platform {
 public:
  explicit opencl_platform(const device& target) : platform(tilefft::queue(target), 4e-3) {
#ifdef TILEFFT_BENCH_VKFFT
    peers.push_back(vkfft_opencl_peer(queue));
#endif
  }

  void copy(void* to, void* from, std::size_t bytes) override {
    check(clEnqueueCopyBuffer(commands_, static_cast<cl_mem>(from), static_cast<cl_mem>(to), 0, 0,
                              bytes, 0, nullptr, nullptr));
  }

  void poison(void* to, std::size_t bytes) override {
    const cl_uint ones = ~cl_uint{0};
    check(clEnqueueFillBuffer(commands_, static_cast<cl_mem>(to), &ones, sizeof(ones), 0, bytes, 0,
                              nullptr, nullptr));
  }

 private:
  cl_command_queue commands_ = static_cast<cl_command_queue>(queue.native_handle());
};

}  // namespace

std::unique_ptr<platform> make_opencl_platform(const device& target) {
  return std::make_unique<opencl_platform>(target);
}

}  // namespace tilefft::bench
