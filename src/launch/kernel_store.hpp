#pragma once

// The compiled kernels that belong to no plan: those of the primitives, and users' own.

#include <functional>
#include <memory>
#include <string>
#include <type_traits>

#include "ir/kernel.hpp"
#include "runtime/runtime.hpp"

namespace tilefft::detail {

/// Adds the bytes of the parts, which are text or else have no padding.
template <class... Parts>
void append_key(std::string& key, const Parts&... parts) {
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_convertible_v<Part, std::string_view>) {
      append_key(key, std::string_view(part).size());
      key += part;
    } else {
      static_assert(std::has_unique_object_representations_v<Part>);
      key.append(reinterpret_cast<const char*>(&part), sizeof part);
    }
  };
  (append(parts), ...);
}

template <class... Parts>
std::string key_of(const Parts&... parts) {
  std::string key;
  append_key(key, parts...);
  return key;
}

/// The kernel that `write` makes, compiled for a context. `key` stands for all that `write` depends
/// on, so it runs only for a key that is not among the latest few hundred.
/// Throws unsupported_configuration, which names the limit, if the kernel does not fit the device.
std::shared_ptr<runtime::kernel> stored_kernel(const std::shared_ptr<runtime::context>& context,
                                               std::string key,
                                               const std::function<ir::kernel()>& write);

/// Drops all stored kernels, and with them the references to their contexts.
void forget_kernels();

}  // namespace tilefft::detail
