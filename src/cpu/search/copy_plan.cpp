#include "cpu/search/copy_plan.hpp"

#include <algorithm>
#include <cstdlib>

#include "cpu/search/machine.hpp"
#include "math/factor.hpp"
#include "support/message.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::cpu {
namespace {

using planner::map_kind;

/// About what one core copies within its caches. It decides how many threads repay their waking.
constexpr double bytes_per_cycle = 8;

/// Whether a copy can apply this map of its load. If not, the pass is staged like any other.
bool can_copy_through(const planner::map& map, const planner::side& load) {
  // Conjugating flips a sign bit, which the copy finds only in an interleaved element.
  return map.kind == map_kind::negate_index ||
         (map.kind == map_kind::conjugate && load.element.is_complex && !load.split);
}

bool is_copy(const planner::pass& pass) {
  const planner::side &load = pass.load, &store = pass.store;
  return pass.extents[pass.axes.front()] == 1 && !pass.real && !pass.filter && pass.scale == 1 &&
         load.element == store.element && load.split == store.split && !load.callback &&
         !store.callback && store.maps.empty() &&
         std::ranges::all_of(load.maps,
                             [&](const planner::map& m) { return can_copy_through(m, load); });
}

/// The loops of a pass, from the fastest in the store's memory.
std::vector<copy_loop> loops_of(const planner::pass& pass) {
  std::vector<copy_loop> loops;
  for (int d = 0; d < std::ssize(pass.extents); ++d) {
    if (pass.extents[d] == 1) continue;
    const bool is_negated = std::ranges::any_of(pass.load.maps, [&](const planner::map& m) {
      return m.kind == map_kind::negate_index && m.axis == d;
    });
    loops.push_back({pass.extents[d], pass.load.strides[d], pass.store.strides[d], 1, is_negated});
  }
  std::ranges::stable_sort(loops, {}, [](const copy_loop& l) { return std::abs(l.store_stride); });
  return loops;
}

/// Picks the tile's dimensions. Loops that are fastest on both sides, but together shorter than a
/// cache line, make poor rows. They go around the tile, which then stays in the cache between them.
void choose_tile(copy_plan& plan, std::int64_t element_bytes) {
  std::vector<copy_loop>& loops = plan.loops;
  const auto fastest_load = [&](std::size_t first) {
    std::size_t best = first;
    for (std::size_t l = first; l < loops.size(); ++l) {
      const std::int64_t stride = std::abs(loops[l].load_stride);
      if (!loops[l].is_negated && stride > 0 && stride < std::abs(loops[best].load_stride))
        best = l;
    }
    return best;
  };
  std::size_t& row = plan.row;
  for (std::int64_t bytes = element_bytes; row < loops.size(); ++row) {
    bytes *= loops[row].extent;
    const bool is_short = bytes < std::int64_t{cache_line} && fastest_load(row) == row;
    if (!loops[row].is_negated && (!is_short || row + 1 == loops.size())) break;
  }
  if (row == loops.size()) loops.emplace_back();
  plan.column = fastest_load(row);
  plan.transposes = plan.column != row;
  loops[row].tile = loops[plan.column].tile =
      plan.transposes ? transpose_tile(element_bytes) : segment_points;
}

copy_plan make_plan(const planner::pass& given, int threads) {
  const planner::pass pass = planner::merge_batch_dimensions(given);
  copy_plan plan{pass.load, pass.store, loops_of(pass)};
  const auto element_bytes = static_cast<std::int64_t>(size_of(pass.load.element));
  choose_tile(plan, element_bytes / (pass.load.split ? 2 : 1));
  plan.conjugates =
      std::ranges::count(pass.load.maps, map_kind::conjugate, &planner::map::kind) % 2 == 1;
  auto bytes = static_cast<double>(element_bytes);
  for (const copy_loop& loop : plan.loops) {
    plan.tile_count *= math::ceil_div(loop.extent, loop.tile);
    bytes *= static_cast<double>(loop.extent);
  }
  plan.threads = thread_pool::useful_threads(threads, bytes / bytes_per_cycle);
  return plan;
}

}  // namespace

std::optional<copy_plan> plan_copy(const planner::pass& pass, int threads) {
  if (!is_copy(pass)) return std::nullopt;
  return make_plan(pass, threads);
}

std::optional<copy_plan> plan_square_transpose(const planner::program& program, int threads) {
  if (!program.rearranges || !std::ranges::all_of(program.passes, is_copy)) return std::nullopt;
  planner::pass direct = program.passes.front();
  direct.store = program.passes.back().store;
  if (!is_copy(direct) || !direct.load.maps.empty() || !program.passes.back().load.maps.empty() ||
      direct.load.offset != direct.store.offset) {
    return std::nullopt;
  }

  copy_plan plan = make_plan(direct, threads);
  const copy_loop &row = plan.loops[plan.row], &column = plan.loops[plan.column];
  const auto is_moved = [](const copy_loop& l) { return l.load_stride != l.store_stride; };
  plan.exchanges = plan.transposes && std::ranges::count_if(plan.loops, is_moved) == 2 &&
                   row.extent == column.extent && row.load_stride == column.store_stride &&
                   column.load_stride == row.store_stride;
  if (!plan.exchanges) return std::nullopt;
  return plan;
}

std::string to_string(const copy_plan& plan) {
  std::int64_t elements = 1;
  for (const copy_loop& loop : plan.loops) elements *= loop.extent;
  return message(plan.exchanges    ? "transpose in place"
                 : plan.transposes ? "transpose"
                 : plan.conjugates ? "conjugated copy"
                                   : "copy",
                 " of ", elements * static_cast<std::int64_t>(size_of(plan.load.element)),
                 " bytes; ", plan.threads, plan.threads == 1 ? " thread" : " threads");
}

}  // namespace tilefft::cpu
