#include <gtest/gtest.h>

#include <iostream>

#include <tilefft/tilefft.hpp>

#include "support/depth.hpp"
#include "support/test_queue.hpp"

// With TILEFFT_TEST_OPTIONAL set, a device or an instruction set that this machine lacks skips the
// whole run. Without it, that is a failure.
int main(int argc, char** argv) {
  using namespace tilefft;
  testing::InitGoogleTest(&argc, argv);
  try {
    const queue& target = test::test_queue();
    static_cast<void>(descriptor<float, domain::complex>({16}).commit(target));
    std::cout << "Device: " << target.device().id() << ", " << target.device().name() << '\n';
  } catch (const unsupported_configuration& failure) {
    std::cout << failure.what() << '\n';
    return test::environment("TILEFFT_TEST_OPTIONAL").empty() ? 1 : 77;
  }
  return RUN_ALL_TESTS();
}
