#include "api/callback_kernels.hpp"

#include <algorithm>
#include <utility>

namespace tilefft::detail {
namespace {

/// Each holds its own tables. The disk cache keeps the kernels of those that are dropped.
constexpr std::size_t most_later_variants = 4;

callback_form present_form(const planner::side& side, int rank) {
  if (!side.callback) return {};
  return {planner::record_tape(*side.callback, rank, *std::pmr::get_default_resource())};
}

void freeze(planner::side& side, const callback_form& form) {
  if (side.callback)
    side.callback = planner::replaying(*side.callback, form.tape, form.checks_reads);
}

}  // namespace

callback_kernels::callback_kernels(planner::program program,
                                   std::shared_ptr<runtime::context> context,
                                   const std::optional<gpu::tunable_problem>& tunable,
                                   compilation when)
    : program_(std::move(program)),
      context_(std::move(context)),
      first_(build(present_form(program_.passes.front().load, program_.rank),
                   present_form(program_.passes.back().store, program_.rank), tunable, {}, when)) {
  program_.max_workspace_bytes = first()->workspace_bytes();
}

callback_kernels::variant callback_kernels::build(
    const callback_form& load, const callback_form& store,
    const std::optional<gpu::tunable_problem>& tunable, const std::optional<gpu::recipe>& preferred,
    compilation when) const {
  planner::program frozen = program_;
  freeze(frozen.passes.front().load, load);
  freeze(frozen.passes.back().store, store);
  return {load, store, gpu::commit(frozen, context_, tunable, preferred, when)};
}

callback_kernels::code callback_kernels::code_for(const callback_form& load,
                                                  const callback_form& store,
                                                  compilation when) const {
  if (first_.serves(load, store)) return first();
  std::unique_lock lock(mutex_);
  const auto found =
      std::ranges::find_if(later_, [&](const variant& each) { return each.serves(load, store); });
  if (found != later_.end()) {
    later_.splice(later_.begin(), later_, found);
    return found->built.executable;
  }
  lock.unlock();  // Other calls need not wait for the compiler.
  variant made = build(load, store, {}, first_.built.recipe, when);
  lock.lock();
  later_.push_front(std::move(made));
  if (later_.size() > most_later_variants) later_.pop_back();
  return later_.front().built.executable;
}

}  // namespace tilefft::detail
