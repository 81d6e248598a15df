#pragma once

#include <memory_resource>
#include <span>
#include <vector>

#include "plan/callback_tape.hpp"
#include "plan/problem.hpp"
#include "runtime/runtime.hpp"

namespace tilefft::detail {

/// All that a GPU kernel takes from a callback.
struct callback_form {
  planner::callback_tape tape;
  bool checks_reads = false;

  friend bool operator==(const callback_form&, const callback_form&) = default;
};

/// The load or the store callback of one call, if there is one, with its arguments checked.
class callback_call {
 public:
  /// `field` names the arguments in errors. Throws invalid_configuration if they are not what the
  /// callback takes, or if it is sure to read outside one of them.
  callback_call(const planner::operand& side, std::size_t rank,
                const std::vector<callback_argument>& given, const char* field,
                runtime::context& context, std::pmr::memory_resource& memory);

  /// As host_line::arguments. For a GPU, the sizes are the scalars that planner::replaying adds.
  [[nodiscard]] std::span<const void* const> arguments() const { return arguments_; }
  [[nodiscard]] const callback_form& form() const { return form_; }

  /// After a call on the CPU, throws invalid_configuration if an index fell outside its array.
  void report_stray_reads() const;

 private:
  void take(const callback_argument& given, std::size_t parameter, parameter_type expected,
            runtime::context& context);
  [[noreturn]] void refuse_read(std::size_t parameter, std::int64_t index) const;

  const char* field_;
  std::pmr::vector<const void*> arguments_;
  std::pmr::vector<array_bound> bounds_;
  callback_form form_;
};

}  // namespace tilefft::detail
