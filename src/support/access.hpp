#pragma once

#include <utility>

namespace tilefft::detail {

/// The library's access to the private parts of its public classes.
struct access {
  template <class Public, class... Parts>
  static Public make(Parts&&... parts) {
    return Public(std::forward<Parts>(parts)...);
  }

  static const auto& impl(const auto& handle) { return handle.impl_; }
  static const auto& state(const auto& handle) { return handle.state_; }
  static const auto& allocator(const auto& queue) { return queue.allocator_; }
  static const auto& body(const auto& callback) { return callback.body_; }

  static const auto& first(const auto& data) { return data.first_; }
  static const auto& second(const auto& data) { return data.second_; }
  static bool is_split(const auto& data) { return data.is_split_; }

  static const auto& array(const auto& argument) { return argument.array_; }
  static const auto& scalar(const auto& argument) { return argument.scalar_; }
  static bool is_array(const auto& argument) { return argument.is_array_; }
};

}  // namespace tilefft::detail
