#include <tilefft/convolution.hpp>

#include <tilefft/error.hpp>

#include "api/task.hpp"
#include "plan/convolution.hpp"
#include "support/access.hpp"

namespace tilefft {
namespace detail {

class convolution_state {
 public:
  convolution_state(const planner::convolution_problem& problem,
                    const planner::convolution_programs& programs,
                    const std::shared_ptr<runtime::context>& context)
      : spectrum(programs.spectrum),
        prepare(programs.prepare, programs.taps, programs.spectrum, context),
        apply(programs.apply, problem.input, problem.output, context) {}

  const planner::operand spectrum;
  const task prepare, apply;
};

struct filter_state {
  std::shared_ptr<const convolution_state> plan;
  untyped_buffer spectrum;
};

}  // namespace detail

using detail::access;

std::vector<std::size_t> any_convolution_descriptor::output_lengths() const {
  const planner::shape lengths = planner::validate(*this).output_lengths;
  return {lengths.begin(), lengths.end()};
}

std::size_t any_convolution_descriptor::input_count() const {
  return static_cast<std::size_t>(planner::validate(*this).input.where.count());
}

std::size_t any_convolution_descriptor::output_count() const {
  return static_cast<std::size_t>(planner::validate(*this).output.where.count());
}

convolution_plan any_convolution_descriptor::commit(const queue& target) const {
  const std::shared_ptr<runtime::context>& context = access::impl(target)->context;
  const planner::convolution_problem problem = planner::validate(*this);
  detail::check_device_supports(*context->device, precision);
  // Half of what a group or a core can hold, which leaves room for tables and a second tile.
  const device_limits& limits = context->device->limits;
  const std::int64_t chip_bytes =
      context->device->backend == backend::cpu ? limits.cache_bytes / 2 : limits.group_local_bytes;
  const auto point_bytes = static_cast<std::int64_t>(2 * size_of(precision));
  return access::make<convolution_plan>(
      std::make_shared<const detail::convolution_state>(
          problem, planner::lower(problem, {chip_bytes / 2 / point_bytes}), context),
      target);
}

prepared_filter convolution_plan::prepare_filter(const input_data& taps) const {
  const element_type type = state_->spectrum.element;
  const auto count = static_cast<std::size_t>(state_->spectrum.where.count());
  const auto filter = std::make_shared<const detail::filter_state>(
      detail::filter_state{state_, detail::untyped_buffer(queue_, count, size_of(type))});
  const detail::untyped_buffer& spectrum = filter->spectrum;
  const detail::array_view view{spectrum.native_handle(), count * size_of(type), spectrum.memory(),
                                type};
  state_->prepare.run(queue_, taps, access::make<input_data>(view), nullptr, {}).wait();
  return access::make<prepared_filter>(filter);
}

event convolution_plan::compute(const input_data& in, const prepared_filter& filter,
                                const output_data& out, const compute_options& options) const {
  const detail::filter_state& prepared = *access::state(filter);
  if (prepared.plan != state_) {
    throw invalid_configuration(
        "the filter was prepared by another plan; call prepare_filter on this one");
  }
  return state_->apply.run(queue_, in, out, prepared.spectrum.native_handle(), options);
}

std::size_t convolution_plan::workspace_bytes() const { return state_->apply.workspace_bytes(); }

std::string convolution_plan::explain() const { return state_->apply.explain(); }

}  // namespace tilefft
