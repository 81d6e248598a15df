// The time of a call through SYCL and through OpenCL, on one device and with the same kernel.
// `make bench-sycl` builds and runs it.

#include <algorithm>
#include <chrono>
#include <complex>
#include <cstdio>
#include <vector>

#include <tilefft/sycl.hpp>

namespace tf = tilefft;
using complex = std::complex<float>;

namespace {

double microseconds_per_call(const auto& call, const auto& wait) {
  constexpr int calls = 1000;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) call();
  wait();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / calls;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

int main() {
  constexpr std::size_t length = 64;
  const tf::descriptor<float, tf::domain::complex> desc({length});
  const std::vector<complex> ones(length, 1);

  sycl::queue queue(sycl::property::queue::in_order{});
  const tf::sycl_plan sycl_plan = desc.commit(queue);
  auto* const usm = sycl::malloc_device<complex>(2 * length, queue);
  queue.copy(ones.data(), usm, length).wait();

  const auto raw = tf::queue::from_opencl_queue(sycl::get_native<sycl::backend::opencl>(queue));
  const tf::plan raw_plan = desc.commit(raw);
  tf::buffer<complex> in(raw, ones), out(raw, length);

  std::vector<double> through_sycl, through_opencl;
  for (int round = 0; round < 31; ++round) {
    through_sycl.push_back(microseconds_per_call(
        [&] { sycl_plan.compute_forward(usm, usm + length); }, [&] { queue.wait(); }));
    through_opencl.push_back(
        microseconds_per_call([&] { raw_plan.compute_forward(in, out); }, [&] { raw.wait(); }));
  }

  std::vector<complex> result(length), expected(length);
  expected[0] = length;
  queue.copy(usm + length, result.data(), length).wait();
  sycl::free(usm, queue);
  if (result != expected || out.to_host() != expected) {
    std::puts("A result is wrong.");
    return 1;
  }
  std::printf("%s\nSYCL %.1f us a call, OpenCL %.1f us\n", raw.device().name().c_str(),
              median(through_sycl), median(through_opencl));
}
