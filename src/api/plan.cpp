#include <tilefft/plan.hpp>

#include <tilefft/error.hpp>

#include "api/plan_state.hpp"
#include "launch/reclaim.hpp"
#include "api/tuning.hpp"
#include "support/access.hpp"
#include "support/message.hpp"

namespace tilefft {
namespace detail {

const compute_options& no_options() {
  return os::made_once([] { return compute_options(); });
}

plan_state::plan_state(const any_descriptor& fields, std::shared_ptr<runtime::context> context,
                       direction first)
    : context_(std::move(context)),
      max_threads_(checked_threads(fields.max_threads)),
      effort_(fields.planning),
      directions_{{{planner::validate(fields, direction::forward)},
                   {planner::validate(fields, direction::backward)}}} {
  check_device_supports(*context_->device, fields.precision);
  build(entry_for(writable(first)));
}

plan plan_state::commit(const any_descriptor& fields, const queue& target, direction first) {
  auto state = retry_if_out_of_memory([&] {
    return plan_cache::instance().find<plan_state>(fields, access::impl(target)->context, first);
  });
  static_cast<void>(state->task_for(state->writable(first)));
  return access::make<plan>(std::move(state), target);
}

direction plan_state::writable(direction preferred) const {
  if (!entry_for(preferred).problem.output.overlapping) return preferred;
  return preferred == direction::forward ? direction::backward : direction::forward;
}

const task& plan_state::build_late(const lazy_task& entry) const {
  const task& built = retry_if_out_of_memory([&]() -> const task& { return build(entry); });
  plan_cache::instance().trim();
  return built;
}

std::size_t plan_state::bytes() const {
  std::size_t sum = sizeof(*this);
  for (const lazy_task& entry : directions_) {
    if (const task* ready = entry.built.find()) sum += ready->bytes();
  }
  return sum;
}

const task& plan_state::build(const lazy_task& entry) const {
  const planner::operand& output = entry.problem.output;
  if (output.overlapping) {
    throw invalid_configuration(
        message(output.prefix, "strides and ", output.prefix, "distance ", output.where.strides,
                " make elements overlap, so that layout can be read but not written"));
  }
  return entry.built.get([&] {
    context_->device->check_usable();
    task made(tuned_program(entry.problem, *context_->device, effort_), entry.problem.input, output,
              context_, max_threads_);
    workspace.add(*context_, made.workspace_bytes());
    return made;
  });
}

}  // namespace detail

event plan::compute(direction way, const input_data& in, const output_data& out,
                    const compute_options& options) const {
  if (state_->in_place()) {
    throw invalid_configuration(
        "placement is in_place, but the call gives an input and an output; give one array");
  }
  return state_->task_for(way).run(queue_, in, out, nullptr, options);
}

event plan::compute(direction way, const output_data& data, const compute_options& options) const {
  if (!state_->in_place()) {
    throw invalid_configuration(
        "placement is out_of_place, but the call gives one array; give an input and an output");
  }
  return state_->task_for(way).run(queue_, data, data, nullptr, options);
}

void plan::prepare(direction way) const { static_cast<void>(state_->task_for(way)); }

std::size_t plan::workspace_bytes(direction way) const {
  return state_->task_for(way).workspace_bytes();
}

std::string plan::explain(direction way) const { return state_->task_for(way).explain(); }

std::string plan::kernel_source(direction way) const {
  return state_->task_for(way).kernel_source();
}

}  // namespace tilefft
