#pragma once

#include <memory>

#include <tilefft/export.hpp>

namespace tilefft {

namespace runtime {
class event;
}
namespace detail {
struct access;
}

/// Marks the end of work given to a queue. A default event is already complete.
class TILEFFT_API event {
 public:
  event() = default;

  /// Blocks until the work has finished.
  void wait() const;
  /// Whether the work has finished. It does not block.
  [[nodiscard]] bool is_complete() const;
  /// The CUevent or cl_event, valid while this object lives; null for work that ran on the CPU.
  [[nodiscard]] void* native_handle() const;

 private:
  friend struct detail::access;
  explicit event(std::shared_ptr<runtime::event> impl) : impl_(std::move(impl)) {}
  std::shared_ptr<runtime::event> impl_;
};

}  // namespace tilefft
