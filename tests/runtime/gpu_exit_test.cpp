// A transform on a GPU while the process exits is right, or throws. Static destructors and atexit
// handlers are one list, so what matters is when a handler joins it. Each case is a new process.

#include <gtest/gtest.h>

#include <sys/wait.h>

#include <complex>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include <tilefft/tilefft.hpp>

#include "runtime/background_compile.hpp"
#include "support/access.hpp"
#include "support/depth.hpp"

namespace tilefft::test {
namespace {

using complex = std::complex<float>;

const queue* target = nullptr;

struct transform_of_ones {
  explicit transform_of_ones(std::size_t length)
      : transform(descriptor<float, domain::complex>({length}).commit(*target)),
        in(*target, std::vector<complex>(length, 1)),
        out(*target, length) {}

  /// Also checks that the call leaves alone whatever the heap has just given out.
  bool is_right() {
    std::vector<std::vector<char>> blocks;
    for (std::size_t bytes = 16; bytes <= 1024; bytes += 8) blocks.emplace_back(bytes, 7);
    const std::vector<std::vector<char>> before = blocks;
    out.write(std::vector<complex>(out.size()));
    transform.compute_forward(in, out).wait();
    return std::abs(out.to_host()[0] - complex(out.size())) < 1e-3 && blocks == before;
  }

  plan transform;
  buffer<complex> in, out;
};

transform_of_ones* known = nullptr;

void report(const char* name, bool (*attempt)()) {
  const char* outcome = "throws";
  try {
    outcome = attempt() ? "is right" : "is wrong";
  } catch (const device_error&) {
  }
  static_cast<void>(std::fprintf(stderr, "%s %s; ", name, outcome));
}

void handler() {
  report("known", [] { return known->is_right(); });
  report("new", [] { return transform_of_ones(12).is_right(); });
}

constexpr int no_device = 77, no_interpreter = 78;

enum class moment { start, after_commit, after_call };

void open_device() {
  setenv("TILEFFT_CACHE", "off", 1);
  setenv("POCL_KERNEL_CACHE", "0", 1);
  try {
    target = new queue(find_device(environment("TILEFFT_TEST_DEVICE", "opencl")));
  } catch (const unsupported_configuration& missing) {
    static_cast<void>(std::fprintf(stderr, "no device: %s", missing.what()));
    std::_Exit(no_device);
  }
}

[[noreturn]] void exit_with_handler_from(moment when) {
  const auto add_handler_at = [&](moment now) {
    if (now == when && std::atexit(handler) != 0) std::abort();
  };
  add_handler_at(moment::start);
  open_device();
  known = new transform_of_ones(8);
  add_handler_at(moment::after_commit);
  if (!known->is_right()) std::abort();
  add_handler_at(moment::after_call);
  std::exit(0);
}

/// Uses a plan until its compile has started, and exits at once.
[[noreturn]] void exit_during_background_compile() {
  setenv("TILEFFT_LOG", "1", 1);
  open_device();
  if (!detail::access::impl(target->device())->can_interpret) {
    static_cast<void>(std::fputs("no device that interprets", stderr));
    std::_Exit(no_interpreter);
  }
  descriptor<float, domain::complex> fields({1000});
  fields.number_of_transforms = 16;
  const plan transform = fields.commit(*target, direction::forward, compilation::deferred);
  buffer<complex> in(*target, std::vector<complex>(16'000, 1)), out(*target, 16'000);
  while (!runtime::background_compile::is_serving()) transform.compute_forward(in, out).wait();
  std::exit(0);
}

/// This process never loads a driver, so only its child can tell whether there is a device.
void expect_report(const auto& run_and_exit, const std::string& pattern) {
  int code = 0;
  const auto ends_well = [&](int status) {
    code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return code == 0 || code == no_device || code == no_interpreter;
  };
  EXPECT_EXIT(run_and_exit(), ends_well, pattern + "|no device");
  if (code == no_interpreter) GTEST_SKIP() << "the device compiles every kernel at once";
  if (code != no_device) return;
  ASSERT_NE(environment("TILEFFT_TEST_OPTIONAL"), "") << "TILEFFT_TEST_DEVICE is missing";
  GTEST_SKIP() << "TILEFFT_TEST_DEVICE is missing";
}

void expect_report(moment when, const std::string& pattern) {
  expect_report([=] { exit_with_handler_from(when); }, pattern);
}

TEST(at_exit, ACompileInTheBackgroundEndsFirst) {
  expect_report(exit_during_background_compile, "compiled in the background");
}

TEST(at_exit, AHandlerThatIsOlderThanTheDriverIsRightOrThrows) {
  expect_report(moment::start, "known (is right|throws); new (is right|throws)");
}

TEST(at_exit, AHandlerThatIsNewerThanAPlanCanRunIt) {
  expect_report(moment::after_commit, "known is right; new (is right|throws)");
  expect_report(moment::after_call, "known is right; new (is right|throws)");
}

}  // namespace
}  // namespace tilefft::test
