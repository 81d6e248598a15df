#pragma once

#include <span>
#include <vector>

#include <tilefft/kernel/launch.hpp>

#include "plan/integer_range.hpp"

namespace tilefft::kernel {

/// Follows the integers of one item of a launch while its kernel is traced, to find accesses that
/// are sure to miss their arrays. What comes from memory or from real arithmetic is unknown.
class sample_item {
 public:
  using value_id = detail::value_id;

  /// The first item of the launch, in the first iteration of each loop; or the last item, in the
  /// last iteration.
  sample_item(std::span<const detail::launch_argument> arguments, std::int64_t count,
              int group_size, bool is_last);

  // Each of these makes the value `id`.
  void unknown(value_id id, scalar_type type);
  void constant(value_id id, std::int64_t number, scalar_type type);
  void convert(value_id id, value_id from, scalar_type type);
  void apply(value_id id, detail::operation op, value_id a, value_id b, value_id c);
  void where(value_id id, detail::kernel_trace::position which);
  void scalar_argument(value_id id, int number);

  /// A branch or a loop, whose `control` is its condition or its count of iterations.
  void enter(value_id iteration, value_id control);
  void leave();

  /// Throws invalid_configuration if the item is sure to touch these bytes, outside their array.
  void access(detail::traced_address at, std::size_t bytes) const;

  [[nodiscard]] scalar_type type_of(value_id id) const { return values_[id].type; }

 private:
  void set(value_id id, const planner::integer_range& value);

  std::span<const detail::launch_argument> arguments_;
  std::int64_t count_;
  int group_size_;
  bool is_last_;
  std::vector<planner::integer_range> values_;
  /// How many of the blocks around the present statement may not run, or lie in one that may not.
  int doubtful_blocks_ = 0;
};

}  // namespace tilefft::kernel
