#include "api/plan_state.hpp"

#include "launch/reclaim.hpp"
#include "support/access.hpp"

namespace tilefft::detail {

plan_state::plan_state(const any_descriptor& fields, std::shared_ptr<runtime::context> context,
                       direction first, compilation when)
    : directions_(both_directions(fields)),
      target_(std::move(context), fields.precision, fields.max_threads),
      effort_(fields.planning) {
  build(entry_for(writable(first)), when);
}

std::array<plan_state::one_direction, 2> plan_state::both_directions(const any_descriptor& fields) {
  planner::problem forward = planner::validate(fields, direction::forward);
  planner::problem backward = planner::validate_opposite(fields, forward);
  return {{{std::move(forward)}, {std::move(backward)}}};
}

plan plan_state::find(const any_descriptor& fields, const queue& target, direction first,
                      compilation when) {
  auto state = retry_if_out_of_memory([&] {
    return plan_cache::instance().find<plan_state>(fields, access::impl(target)->context, first,
                                                   when);
  });
  state->prepared(state->writable(first), when);
  return access::make<plan>(std::move(state), target, when);
}

const program_runner& plan_state::prepared(direction direction, compilation when) const {
  const program_runner& runner = runner_for(direction, when);
  if (when == compilation::immediate) retry_if_out_of_memory([&] { runner.compile(); });
  return runner;
}

direction plan_state::writable(direction preferred) const {
  return entry_for(preferred).problem.output.overlapping ? opposite(preferred) : preferred;
}

const program_runner& plan_state::build(const one_direction& entry, compilation when) const {
  return entry.built.get([&] {
    program_runner runner = commit(entry.problem, effort_, target_, when);
    workspace.add(*target_.context, runner.workspace_bytes());
    return runner;
  });
}

const program_runner& plan_state::build_late(const one_direction& entry, compilation when) const {
  const program_runner& built =
      retry_if_out_of_memory([&]() -> const program_runner& { return build(entry, when); });
  plan_cache::instance().trim();
  return built;
}

std::size_t plan_state::bytes() const {
  std::size_t sum = sizeof(*this);
  for (const one_direction& entry : directions_) {
    if (const program_runner* ready = entry.built.find()) sum += ready->bytes();
  }
  return sum;
}

}  // namespace tilefft::detail
