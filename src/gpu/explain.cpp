#include "gpu/explain.hpp"

#include <array>

#include "gpu/search/tile_choices.hpp"
#include "math/factor.hpp"
#include "support/message.hpp"

namespace tilefft::gpu {
namespace {

std::string describe(const planner::pass& step, const tile_plan& plan, const tile_work& work) {
  constexpr std::array methods{"", " by Rader", " by Bluestein"};
  constexpr std::array roles{"input", "output", "filter", "workspace", "table"};
  std::string text;
  for (std::size_t a = 0; a < step.axes.size(); ++a) {
    text += message(a > 0 ? ", " : "", step.real && a == 0 ? "real " : "", "length ",
                    step.extents[step.axes[a]], methods[static_cast<std::size_t>(plan.axes[a].how)],
                    " with radices ", plan.axes[a].radices);
  }
  std::int64_t lines = 1;
  for (const std::int64_t width : plan.widths) lines *= width;
  const auto bytes = [&](const traffic& side) {
    return static_cast<std::int64_t>(side.bytes * work.tiles);
  };
  return message(text, step.filter ? ", product and inverse" : "", "; ", lines, " at a time",
                 plan.held ? ", held in registers\n" : "\n", "    reads about ", bytes(work.load),
                 " bytes of ", roles[static_cast<std::size_t>(step.load.role)], ", writes about ",
                 bytes(work.store), " of ", roles[static_cast<std::size_t>(step.store.role)], "\n");
}

}  // namespace

std::string explain(const schedule& plan) {
  std::string text;
  std::int64_t rounds = 1;
  for (std::size_t d = 0; d < plan.batch.size(); ++d) {
    rounds *= math::ceil_div(plan.batch[d], plan.round[d]);
  }
  if (rounds > 1) text += message("the batch takes ", rounds, " rounds of:\n");
  int kernel = 0, pass = 0;
  for (const launch& run : plan.launches) {
    text += message("kernel ", ++kernel, ": groups of ", run.plan.threads, " threads");
    if (run.is_fused()) {
      text += message(", in pieces of ", run.piece_bytes, " bytes that stay in the cache");
    }
    text += '\n';
    for (std::size_t p = 0; p < run.passes.size(); ++p) {
      const tile_plan& tile = run.plan.tiles[p];
      text += message("  pass ", ++pass, ": ",
                      describe(run.passes[p], tile, work_of(run, p, tile, plan.precision)));
    }
  }
  return text;
}

}  // namespace tilefft::gpu
