#pragma once

#include <gtest/gtest.h>

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

namespace tilefft::test {

/// Forks. A child that hangs is killed by an alarm, and so fails.
inline pid_t fork_with_deadline() {
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = fork();
  if (child == 0) alarm(120);
  return child;
}

/// Ends a child, with a status that tells whether its assertions held.
[[noreturn]] inline void end_child() {
  static_cast<void>(std::fflush(nullptr));
  _exit(testing::Test::HasFailure() ? 1 : 0);
}

/// As waitpid gives it: 0 for success.
inline int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

/// The status of a forked child that runs `body`.
int in_child(const auto& body) {
  const pid_t child = fork_with_deadline();
  if (child != 0) return status_of(child);
  EXPECT_NO_THROW(body());
  end_child();
}

}  // namespace tilefft::test
