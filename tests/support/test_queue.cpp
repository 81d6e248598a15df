#include "support/test_queue.hpp"

#include "runtime/runtime.hpp"
#include "support/access.hpp"
#include "support/depth.hpp"
#include "support/gpu_limits.hpp"

namespace tilefft::test {
namespace {

device chosen_device() {
  device chosen = find_device(environment("TILEFFT_TEST_DEVICE", "cpu"));
  const std::string name = environment("TILEFFT_TEST_LIMITS");
  if (name.empty()) return chosen;
  if (name == "small_caches") {  // For the CPU, which then takes short lines as it does long ones.
    detail::access::impl(chosen)->limits.cache_bytes = 4096;
    return chosen;
  }
  if (name != "h100" && name != "small") {
    throw std::invalid_argument("TILEFFT_TEST_LIMITS is " + name +
                                "; it must be h100, small or small_caches");
  }
  detail::access::impl(chosen)->limits = name == "h100" ? h100_limits() : small_gpu_limits();
  return chosen;
}

}  // namespace

const queue& test_queue() {
  // Never destroyed: a driver may already have shut down when static objects are.
  static const queue* const instance = new queue(chosen_device());
  return *instance;
}

}  // namespace tilefft::test
