// Which recipe a program gets: a saved one, the model's choice, or failing those one that fits.

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include <tilefft/error.hpp>

#include "gpu/executable.hpp"
#include "gpu/schedule/schedule.hpp"
#include "gpu/search/search.hpp"
#include "plan/table_limit.hpp"
#include "runtime/kernel_cache.hpp"
#include "support/message.hpp"

namespace tilefft::gpu {
namespace {

/// The text of the cost model's choice.
std::string usual_recipe(const planner::program& program, const device_limits& limits) {
  const auto choose = [&] {
    const std::vector<ranked_recipe> ranked = rank_recipes(program, limits);
    return ranked.empty() ? "" : to_text(ranked.front().how);
  };
  if (program.name.empty()) return choose();
  const auto weights =
      std::bit_cast<std::array<std::int64_t, sizeof(cost_weights) / 8>>(cost_weights{});
  const shape model{limits.compute_units, limits.cache_bytes, limits.group_local_bytes,
                    limits.unit_local_bytes, limits.groups_can_wait ? 1 : 0};
  return runtime::kernel_cache::remember(
      message("recipe\n", program.name, model, shape(weights.begin(), weights.end())), choose);
}

}  // namespace

std::unique_ptr<runtime::executable> make_executable(
    const planner::program& program, const std::shared_ptr<runtime::context>& context) {
  planner::check_tables_can_fit(program);
  const auto by_text = [&](const std::string& text) {
    const std::optional<recipe> how = from_text(text);
    return how ? make_executable(program, context, *how) : nullptr;
  };
  device_limits limits = context->device->limits;
  if (auto code = by_text(program.recipe)) return code;
  if (auto code = by_text(usual_recipe(program, limits))) return code;

  // Either the workspace was too large, or a kernel was. Look further, and ask less of the device.
  constexpr std::size_t unknown = std::numeric_limits<std::size_t>::max();
  const std::size_t cap = program.max_workspace_bytes.value_or(unknown);
  std::size_t least_workspace = unknown;
  while (limits.max_group_threads > 0) {
    bool compiled_one = false;
    for (const ranked_recipe& choice : rank_recipes(program, limits, 16)) {
      const std::optional<schedule> plan =
          make_schedule(program, choice.how, context->device->limits);
      least_workspace = std::min(least_workspace, plan ? plan->workspace_bytes : unknown);
      if (!plan || plan->workspace_bytes > cap || std::exchange(compiled_one, true)) continue;
      if (auto code = make_executable(program, context, choice.how)) return code;
    }
    if (compiled_one) limits.max_group_threads /= 2;
    if (!std::exchange(limits.groups_can_wait, false) && !compiled_one) break;
  }
  if (least_workspace > cap && least_workspace != unknown) {
    throw invalid_configuration(message("max_workspace_bytes is ", cap,
                                        ", but one transform needs ", least_workspace, " bytes on ",
                                        context->device->id));
  }
  throw unsupported_configuration(message("no kernel for this transform fits ", context->device->id,
                                          " (", context->device->name, ")"));
}

}  // namespace tilefft::gpu
