// Usage: tilefft-bench-kernel [DEVICE]
// Times a copy of 256 MiB written as a kernel, beside the device's own copy.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <tilefft/kernel.hpp>

#ifdef TILEFFT_BENCH_CUDA
#include <cuda_runtime_api.h>
#endif
#ifdef TILEFFT_BENCH_OPENCL
#include "bench/platforms/late_opencl.hpp"
#endif

namespace {

namespace tf = tilefft;
using words = tf::buffer<std::uint32_t>;

constexpr std::size_t bytes = std::size_t{256} << 20;
constexpr std::int64_t count = bytes / sizeof(std::uint32_t);

void native_copy(const tf::queue& queue, const words& in, words& out) {
  void* const from = in.native_handle();
  void* const to = out.native_handle();
  switch (queue.device().backend()) {
    case tf::backend::cpu: std::memcpy(to, from, bytes); return;
#ifdef TILEFFT_BENCH_CUDA
    case tf::backend::cuda: {
      auto* const stream = static_cast<cudaStream_t>(queue.native_handle());
      const cudaError_t status = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
      if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
      return;
    }
#endif
#ifdef TILEFFT_BENCH_OPENCL
    case tf::backend::opencl:
      return tf::bench::check(clEnqueueCopyBuffer(
          static_cast<cl_command_queue>(queue.native_handle()), static_cast<cl_mem>(from),
          static_cast<cl_mem>(to), 0, 0, bytes, 0, nullptr, nullptr));
#endif
    default: throw std::runtime_error("this build lacks the headers of that device's driver");
  }
}

template <int N, class Alignment>
void kernel_copy(const tf::queue& queue, const words& in, words& out, Alignment alignment,
                 std::int64_t items = count / N) {
  const auto copy = [=](auto item, auto from, auto to) {
    const auto first = item.id() * N;
    tf::block_store(to + first, tf::block_load<N>(from + first, alignment), alignment);
  };
  tf::launch(queue, tf::items(items), copy, in, out);
}

struct contender {
  const char* name;
  std::function<void()> call;
  std::vector<double> rounds{};
};

/// Microseconds a call, over some calls in a row.
double time(const tf::queue& queue, int calls, const std::function<void()>& call) {
  queue.wait();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) call();
  queue.wait();
  const std::chrono::duration<double, std::micro> all = std::chrono::steady_clock::now() - start;
  return all.count() / calls;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void run(const tf::device& device) {
  const tf::queue queue(device);
  std::vector<std::uint32_t> values(count);
  std::ranges::generate(values, std::minstd_rand());
  const words in(queue, values);
  words out(queue, count);
  std::vector<contender> all{
      {"the device's copy", [&] { native_copy(queue, in, out); }},
      {"4 lanes, vector_aligned", [&] { kernel_copy<4>(queue, in, out, tf::vector_aligned); }},
      {"16 lanes, vector_aligned", [&] { kernel_copy<16>(queue, in, out, tf::vector_aligned); }},
      {"4 lanes, element_aligned", [&] { kernel_copy<4>(queue, in, out, tf::element_aligned); }}};

  const std::vector<std::uint32_t> zeros(count);
  for (const contender& each : all) {
    out.write(zeros);
    each.call();
    if (out.to_host() != values) throw std::runtime_error(each.name + std::string(" is wrong"));
  }
  // The contenders take turns, so that a change of clock or of load hits them alike.
  for (int round = 0; round < 9; ++round) {
    for (contender& each : all)
      each.rounds.push_back(time(queue, device.is_gpu() ? 50 : 2, each.call));
  }
  std::printf("%s, %s\n", device.id().c_str(), device.name().c_str());
  for (const contender& each : all) {
    std::printf("%-26s %9.1f us  %.3f\n", each.name, median(each.rounds),
                median(all[0].rounds) / median(each.rounds));
  }
  std::printf("%-26s %9.1f us\n", "a launch of 64 items",
              time(queue, 2000, [&] { kernel_copy<4>(queue, in, out, tf::vector_aligned, 64); }));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(argc > 1 ? tf::find_device(argv[1]) : tf::best_device());
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}
