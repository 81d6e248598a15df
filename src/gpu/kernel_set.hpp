#pragma once

// The kernels of a schedule, and the tables that they read, on one context.

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <tilefft/plan.hpp>

#include "gpu/codegen/kernel_writer.hpp"
#include "launch/tiered_kernel.hpp"

namespace tilefft::gpu {

/// Many threads may use it at once.
class kernel_set {
 public:
  /// One kernel for each launch: for arrays that are aligned to two scalars, or for any.
  struct variant {
    std::vector<std::shared_ptr<detail::tiered_kernel>> kernels;
    std::vector<std::vector<argument_source>> arguments;

    [[nodiscard]] bool is_compiled() const;
  };

  /// Schedules that differ only in their batch share one set. It builds nothing yet.
  static std::shared_ptr<const kernel_set> of(const schedule& schedule,
                                              const std::shared_ptr<runtime::context>& context);

  kernel_set(gpu::schedule schedule, std::shared_ptr<runtime::context> context)
      : schedule_(std::move(schedule)), context_(std::move(context)) {}

  /// Writes a variant, and compiles the kernels that cannot or may not be interpreted. False if one
  /// does not fit the device.
  [[nodiscard]] bool build(bool aligned, compilation when) const;
  /// The variant, ready for one launch of each kernel, with these numbers of groups.
  [[nodiscard]] const variant& ready(bool aligned, compilation when, const runtime::queue& target,
                                     std::span<const std::size_t> groups) const {
    const variant* const code = variants_[aligned ? 1 : 0].find();
    if (code != nullptr && code->is_compiled()) return *code;
    return make_ready(aligned, when, target, groups);
  }

  /// Null if the kernels read no table.
  [[nodiscard]] const runtime::memory* tables() const {
    const auto* made = tables_.find();
    return made != nullptr ? made->get() : nullptr;
  }
  /// An estimate of the memory that the kernels hold, on the host and the device.
  [[nodiscard]] std::size_t kernel_bytes() const;
  /// A line for each variant that is built, which says how its kernels run.
  [[nodiscard]] std::string state() const;
  [[nodiscard]] std::string source(bool aligned) const;

 private:
  /// The IR is larger than all else that a plan holds, so it is written again when it is needed.
  [[nodiscard]] written_program write(bool aligned) const;
  [[nodiscard]] runtime::kernel_source source_of(const written_kernel& kernel) const;
  [[nodiscard]] const variant& variant_for(bool aligned, compilation when) const;
  void compile_if(const variant& code, bool aligned, const auto& is_wanted) const;
  [[gnu::cold]] const variant& make_ready(bool aligned, compilation when,
                                          const runtime::queue& target,
                                          std::span<const std::size_t> groups) const;

  const schedule schedule_;
  const std::shared_ptr<runtime::context> context_;
  /// For any arrays, and for aligned ones.
  std::array<os::lazy<variant>, 2> variants_;
  os::lazy<std::shared_ptr<runtime::memory>> tables_;
};

}  // namespace tilefft::gpu
