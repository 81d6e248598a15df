#include <tilefft/convolution.hpp>

#include <tilefft/error.hpp>

#include "api/commit.hpp"
#include "api/plan_cache.hpp"
#include "launch/reclaim.hpp"
#include "plan/convolution.hpp"
#include "support/access.hpp"

namespace tilefft {
namespace detail {

namespace {

planner::convolution_programs plan_for(const planner::convolution_problem& problem,
                                       const runtime::device& device) {
  // Half of a group's shared memory or of a core's L2 cache, which leaves room for tables and a
  // second tile.
  const std::int64_t chip_bytes = device.backend == backend::cpu ? device.limits.cache_bytes / 2
                                                                 : device.limits.group_local_bytes;
  const auto point_bytes = static_cast<std::int64_t>(2 * size_of(problem.fields.precision));
  planner::convolution_programs programs = planner::lower(problem, {chip_bytes / 2 / point_bytes});
  programs.prepare.max_workspace_bytes = problem.fields.max_workspace_bytes;
  programs.apply.max_workspace_bytes = problem.fields.max_workspace_bytes;
  return programs;
}

}  // namespace

class convolution_runners final : public cached_plan {
 public:
  convolution_runners(const any_convolution_descriptor& fields,
                      const std::shared_ptr<runtime::context>& context, compilation when)
      : convolution_runners(planner::validate(fields), context, when) {}

  [[nodiscard]] std::size_t bytes() const override { return prepare.bytes() + apply.bytes(); }

  const planner::operand spectrum;
  const program_runner prepare, apply;

 private:
  convolution_runners(const planner::convolution_problem& problem,
                      const std::shared_ptr<runtime::context>& context, compilation when)
      : convolution_runners(problem, plan_for(problem, *context->device),
                            {context, problem.fields.precision, problem.fields.max_threads}, when) {
  }
  convolution_runners(const planner::convolution_problem& problem,
                      const planner::convolution_programs& programs, const commit_target& target,
                      compilation when)
      : spectrum(programs.spectrum),
        prepare(build(programs.prepare, programs.taps, programs.spectrum, target, when)),
        apply(build(programs.apply, problem.input, problem.output, target, when)) {
    workspace.add(*target.context, prepare.workspace_bytes());
    workspace.add(*target.context, apply.workspace_bytes());
  }
};

/// One for each commit, so that which plans take a filter does not depend on what the cache holds.
struct convolution_state {
  std::shared_ptr<const convolution_runners> runners;
  compilation when;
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
  return commit(target, compilation::immediate);
}

convolution_plan any_convolution_descriptor::commit(const queue& target, compilation when) const {
  return detail::retry_if_out_of_memory([&] {
    auto runners = detail::plan_cache::instance().find<detail::convolution_runners>(
        *this, access::impl(target)->context, when);
    if (when == compilation::immediate) {  // The cache may hold a plan that was deferred.
      runners->prepare.compile();
      runners->apply.compile();
    }
    return access::make<convolution_plan>(std::make_shared<const detail::convolution_state>(
                                              detail::convolution_state{std::move(runners), when}),
                                          target);
  });
}

prepared_filter convolution_plan::prepare_filter(const input_data& taps) const {
  const element_type type = state_->runners->spectrum.element;
  const auto count = static_cast<std::size_t>(state_->runners->spectrum.where.count());
  const auto filter = std::make_shared<const detail::filter_state>(
      detail::filter_state{state_, detail::untyped_buffer(queue_, count, size_of(type))});
  const detail::untyped_buffer& spectrum = filter->spectrum;
  const detail::array_view view{spectrum.native_handle(), count * size_of(type), spectrum.memory(),
                                type};
  state_->runners->prepare
      .run(queue_, taps, access::make<input_data>(view), nullptr, {}, state_->when)
      .wait();
  return access::make<prepared_filter>(filter);
}

event convolution_plan::compute(const input_data& in, const prepared_filter& filter,
                                const output_data& out, const compute_options& options) const {
  const detail::filter_state& prepared = *access::state(filter);
  if (prepared.plan != state_) {
    throw invalid_configuration(
        "the filter was prepared by another plan; call prepare_filter on this one");
  }
  return state_->runners->apply.run(queue_, in, out, prepared.spectrum.native_handle(), options,
                                    state_->when);
}

std::size_t convolution_plan::workspace_bytes() const {
  return state_->runners->apply.workspace_bytes();
}

std::string convolution_plan::explain() const { return state_->runners->apply.explain(); }

}  // namespace tilefft
