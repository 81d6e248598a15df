#include <tilefft/descriptor.hpp>

#include <tilefft/error.hpp>

#include "api/plan_state.hpp"
#include "gpu/tuning_file.hpp"
#include "plan/convolution.hpp"
#include "plan/in_place.hpp"
#include "support/access.hpp"
#include "support/message.hpp"

namespace tilefft {

std::size_t any_descriptor::input_count(direction direction) const {
  return static_cast<std::size_t>(planner::domain_layout(*this, direction).count());
}

std::size_t any_descriptor::output_count(direction direction) const {
  return input_count(opposite(direction));
}

plan any_descriptor::commit(const queue& target, direction direction) const {
  return commit(target, direction, compilation::immediate);
}

plan any_descriptor::commit(const queue& target, direction direction, compilation when) const {
  plan committed = detail::plan_state::find(*this, target, direction, when);
  // Refuses a direction that cannot be written.
  static_cast<void>(detail::access::state(committed)->runner_for(direction, when));
  return committed;
}

plan any_descriptor::commit(const queue& target) const {
  return detail::plan_state::find(*this, target, direction::forward, compilation::immediate);
}

void detail::require_coinciding_layouts(const any_descriptor& fields) {
  const planner::problem problem = planner::validate(fields, direction::forward);
  if (!problem.in_place || planner::layouts_coincide(problem)) return;
  const planner::layout &from = problem.input.where, &to = problem.output.where;
  throw invalid_configuration(message(
      "placement is in_place, but forward_strides, forward_distance ", from.strides,
      " and forward_offset ", from.offset, " differ from backward_strides, backward_distance ",
      to.strides, " and backward_offset ", to.offset,
      fields.domain == domain::real
          ? "; rows need a stride of 1 and room for 2 * (n / 2 + 1) reals, so every other "
            "forward value must be twice the backward one"
          : "; make them equal, or use out_of_place"));
}

std::string tuning_file_path() { return gpu::tuning_file::path(); }

std::size_t next_fast_length(std::size_t length, const device& /*target*/, domain kind) {
  const std::int64_t least = planner::checked_lengths({length}, "length").front();
  return static_cast<std::size_t>(
      planner::fast_length(least, kind != domain::complex && least > 1));
}

}  // namespace tilefft
