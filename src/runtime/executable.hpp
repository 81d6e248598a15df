#pragma once

#include <cstddef>
#include <span>
#include <string>

#include <tilefft/plan.hpp>

#include "runtime/runtime.hpp"

namespace tilefft::runtime {

/// One array of a call, as host pointers, CUDA pointers or cl_mem. `second` holds the imaginary
/// parts of split storage. An array may be aligned to as little as its scalar type.
struct array_handles {
  void* first = nullptr;
  void* second = nullptr;
};

/// The memory of one call, already checked.
struct call {
  array_handles input, output;
  void* filter = nullptr;
  void* workspace = nullptr;  ///< Aligned to at least 16 bytes.
  /// For each parameter of a callback, the host address of its scalar or the handle of its array.
  std::span<const void*const> load_arguments, store_arguments;
  /// Unless it is deferred, the call compiles any kernel that is not compiled yet.
  tilefft::compilation compilation = compilation::immediate;
};

/// A program made ready for one context. Many threads may run it at once.
class executable {
 public:
  virtual ~executable() = default;
  virtual void run(queue& target, const call& arrays) const = 0;
  /// Compiles the kernels whose compilation was deferred.
  virtual void compile() const {}
  [[nodiscard]] virtual std::size_t workspace_bytes() const = 0;
  /// An estimate of the memory that its generated kernels hold.
  [[nodiscard]] virtual std::size_t kernel_bytes() const { return 0; }
  /// The memory that its tables hold.
  [[nodiscard]] virtual std::size_t table_bytes() const = 0;
  /// For each pass, its method, radices and memory traffic, as lines of text.
  [[nodiscard]] virtual std::string explain() const = 0;
  [[nodiscard]] virtual std::string kernel_source() const { return {}; }
};

}  // namespace tilefft::runtime
