// Describes a schedule to a user: its kernels, and the tile and the traffic of each pass.

#include "gpu/explain.hpp"

#include <array>

#include "gpu/search/tile_choices.hpp"
#include "math/factor.hpp"
#include "support/message.hpp"

namespace tilefft::gpu {
namespace {

std::string describe(const planner::pass& pass, const tile_recipe& recipe, const tile_work& work) {
  constexpr std::array methods{"", " by Rader", " by Bluestein"};
  constexpr std::array roles{"input", "output", "filter", "workspace", "table"};
  std::string text;
  for (std::size_t a = 0; a < pass.axes.size(); ++a) {
    text += message(a > 0 ? ", " : "", pass.real && a == 0 ? "real " : "", "length ",
                    pass.extents[pass.axes[a]],
                    methods[static_cast<std::size_t>(recipe.axes[a].method)], " with radices ",
                    recipe.axes[a].radices);
  }
  std::int64_t lines = 1;
  for (const std::int64_t width : recipe.widths) lines *= width;
  const auto bytes = [&](const traffic& side) {
    return static_cast<std::int64_t>(side.bytes * work.tiles);
  };
  const std::string level = recipe.in_registers() ? ", held in registers"
                            : recipe.groups > 1   ? message(", in clusters of ", recipe.groups)
                                                  : "";
  return message(text, recipe.paired ? ", paired" : "", pass.filter ? ", product and inverse" : "",
                 "; ", lines, " at a time", level, "\n    reads about ", bytes(work.load),
                 " bytes of ", roles[static_cast<std::size_t>(pass.load.role)], ", writes about ",
                 bytes(work.store), " of ", roles[static_cast<std::size_t>(pass.store.role)], "\n");
}

}  // namespace

std::string explain(const schedule& schedule, const device_limits& limits) {
  std::string text;
  std::int64_t chunks = 1;
  for (std::size_t d = 0; d < schedule.batch.size(); ++d) {
    chunks *= math::ceil_div(schedule.batch[d], schedule.chunk[d]);
  }
  if (chunks > 1) text += message("the batch takes ", chunks, " chunks of:\n");
  int kernel = 0, pass = 0;
  for (const launch& launch : schedule.launches) {
    text += message("kernel ", ++kernel, ": groups of ", launch.recipe.threads, " threads");
    if (launch.is_fused()) {
      text += message(", in pieces of ", launch.piece_bytes, " bytes that stay in the cache");
    }
    text += '\n';
    for (std::size_t p = 0; p < launch.passes.size(); ++p) {
      const tile_recipe& tile = launch.recipe.tiles[p];
      text += message(
          "  pass ", ++pass, ": ",
          describe(launch.passes[p], tile, work_of(launch, p, tile, schedule.precision, limits)));
    }
  }
  return text;
}

}  // namespace tilefft::gpu
