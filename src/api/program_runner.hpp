#pragma once

#include <memory>
#include <optional>

#include <tilefft/plan.hpp>

#include "plan/problem.hpp"
#include "runtime/executable.hpp"

namespace tilefft::detail {

class callback_kernels;

/// What a back end has made of a program.
struct program_code {
  std::shared_ptr<const runtime::executable> executable;  ///< Null for an empty batch.
  std::shared_ptr<const callback_kernels> variants;       ///< Only for callbacks on a GPU.
};

/// Runs a built program: checks each call's arrays, finds its workspace, and starts its code.
class program_runner {
 public:
  program_runner(const planner::program& program, planner::operand input, planner::operand output,
                 std::shared_ptr<runtime::context> context, program_code code);

  /// Checks the call, and only then gives it to `home`, or to the queue that the options name.
  event run(const queue& home, const input_data& in, const input_data& out, void* filter,
            const compute_options& options, compilation when) const;
  /// Compiles the kernels that are still interpreted.
  void compile() const {
    if (code_) code_->compile();
  }

  [[nodiscard]] std::size_t workspace_bytes() const;
  /// An estimate of the memory that it holds, on the host and the device.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::string explain() const;
  [[nodiscard]] std::string kernel_source() const;

 private:
  /// One of the user's arrays, with the span of its layout worked out once.
  struct array_rule : planner::operand {
    array_rule(planner::operand array, const char* role);

    [[nodiscard]] bool takes(element_type given) const {
      return given == type || given == other_type;
    }
    [[nodiscard]] bool is_aligned(const array_view& array) const {
      return (reinterpret_cast<std::uintptr_t>(array.handle) & (scalar_bytes - 1)) == 0;
    }
    /// Whether any bytes lie within both arrays' bounds, where the other starts this far on.
    [[nodiscard]] bool spans_meet(const array_rule& other, std::int64_t distance) const {
      return distance + other.first_byte < end_byte && distance + other.end_byte > first_byte;
    }

    const char* role;
    std::int64_t part_bytes;  ///< Of an element in one array: half of it for split storage.
    std::int64_t first_byte, end_byte;
    std::size_t scalar_bytes;
    /// What one array may be given as. In place it holds the elements of both sides.
    element_type type, other_type;
  };

  /// The fast path for a bare program (see is_bare_): whether the call clearly passes every check,
  /// and has nothing to wait for.
  [[nodiscard]] bool is_plain(const input_data& in, const input_data& out,
                              const compute_options& options) const;
  event check_and_run(const queue& home, const input_data& in, const input_data& out, void* filter,
                      const compute_options& options, compilation when) const;
  void* checked(const array_rule& rule, const array_view& array) const;
  runtime::array_handles checked(const array_rule& rule, const input_data& data) const;
  [[nodiscard]] bool overlap(const array_rule& rule, void* array, const array_rule& other_rule,
                             void* other) const;
  [[nodiscard]] bool overlap(const array_rule& rule, const runtime::array_handles& arrays,
                             const array_rule& other_rule, void* other) const;
  void check_apart(const runtime::call& arrays) const;
  void* checked_workspace(const array_view& workspace, const runtime::call& arrays) const;
  /// Sets `has_begun` before it gives the queue any work.
  event attempt(const queue& on, const input_data& in, const input_data& out, void* filter,
                const compute_options& options, compilation when, bool& has_begun) const;

  array_rule input_, output_;
  std::size_t rank_;
  bool in_place_;
  std::shared_ptr<runtime::context> context_;
  std::shared_ptr<const callback_kernels> variants_;
  std::shared_ptr<const runtime::executable> code_;
  array_rule workspace_;
  std::size_t bytes_;
  /// It runs at once on the calling thread, and needs nothing but one array for each side.
  bool is_bare_;
};

}  // namespace tilefft::detail
