#pragma once

// This program replaces operator new, to count the heap and to make allocations fail.

#include <cstddef>
#include <functional>
#include <limits>

namespace tilefft::test {

/// The bytes that operator new has given out and not had back, on all threads.
std::size_t heap_bytes();

/// Runs `action` once, inside this thread's next allocation but `spared`. Null takes it back.
void interrupt_allocation(std::size_t spared, const std::function<void()>* action);

/// While it lives, some of this thread's allocations fail. Of those of at least `least_bytes`, the
/// first `spared` succeed, the next `failing` fail, and the rest succeed.
class failing_allocations {
 public:
  static constexpr std::size_t all = std::numeric_limits<std::size_t>::max();

  failing_allocations(std::size_t least_bytes, std::size_t spared, std::size_t failing);
  failing_allocations(const failing_allocations&) = delete;
  failing_allocations& operator=(const failing_allocations&) = delete;
  ~failing_allocations();

  /// Counts one allocation.
  bool fails(std::size_t bytes);
  [[nodiscard]] bool has_struck() const { return seen_ > spared_; }

 private:
  std::size_t least_bytes_, spared_, failing_, seen_ = 0;
};

}  // namespace tilefft::test
