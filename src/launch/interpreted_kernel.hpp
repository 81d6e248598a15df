#pragma once

// Runs a kernel's bytecode on a device, and estimates what that and the alternatives cost.

#include <chrono>
#include <memory>
#include <span>

#include "ir/bytecode.hpp"
#include "runtime/runtime.hpp"
#include "support/os/fork.hpp"

namespace tilefft::detail {

using seconds = std::chrono::duration<double>;

/// Many threads may launch it at once.
class interpreted_kernel {
 public:
  interpreted_kernel(std::shared_ptr<runtime::context> context, ir::bytecode code,
                     runtime::group_size size)
      : code(std::move(code)), size(size), context_(std::move(context)) {}

  /// Builds the interpreter and uploads the bytecode, unless that is done. False if the interpreter
  /// does not fit the device.
  [[nodiscard]] bool load() const;
  /// After a load that succeeded. The arguments are those of the compiled kernel.
  void launch(runtime::queue& target, std::size_t groups,
              std::span<const runtime::kernel_argument> arguments) const;

  /// The device's time for one launch.
  [[nodiscard]] seconds launch_time(std::size_t groups) const;
  /// The host's time to compile the kernel instead, and to take it from the kernel cache.
  [[nodiscard]] seconds compile_time() const;
  [[nodiscard]] seconds cached_time() const;

  const ir::bytecode code;
  const runtime::group_size size;

 private:
  struct on_device {
    std::shared_ptr<runtime::kernel> interpreter;
    std::shared_ptr<runtime::memory> instructions;
  };

  const std::shared_ptr<runtime::context> context_;
  os::lazy<on_device> loaded_;
};

}  // namespace tilefft::detail
