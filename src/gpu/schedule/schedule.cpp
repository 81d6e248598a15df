#include "gpu/schedule/schedule.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "gpu/schedule/local_layout.hpp"
#include "gpu/schedule/tile.hpp"
#include "math/factor.hpp"
#include "plan/layout.hpp"

namespace tilefft::gpu {
namespace {

using math::ceil_div;
using planner::array_role;
using planner::pass;
using planner::program;
using planner::side;

/// Rounds keep the workspace within this, unless one transform needs more.
constexpr std::size_t usual_workspace_bytes = std::size_t{64} << 20;
/// A piece takes at least this many bytes of a dimension that is contiguous in memory.
constexpr std::int64_t least_run_bytes = 256;
constexpr std::int64_t array_alignment = 256;
/// A compute unit keeps this much local memory for each group, beyond what the group asks for.
constexpr std::int64_t local_overhead = 1024;

/// Whether rounds can divide this dimension.
bool is_batch(const program& whole, int d) {
  return d >= whole.rank && can_slice(whole, whole.passes, d) &&
         !moves(whole.passes.front().load, d) && !moves(whole.passes.back().store, d);
}

/// The product of some numbers, or 0 if one is 0 or it passes the limit.
std::int64_t bounded_product(const auto& numbers, std::int64_t limit) {
  std::int64_t product = 1;
  for (const std::int64_t n : numbers) product = n > 0 && product <= limit / n ? product * n : 0;
  return product;
}

bool suits(const planner::cut& how, const program& whole, std::size_t first) {
  if (how.passes < 1 || first >= whole.passes.size()) return false;
  if (how.passes > 1) return can_merge(whole, first, how.passes);
  const pass& step = whole.passes[first];
  const std::int64_t n = step.extents[step.axes.front()];
  if (how.factors.empty()) return how.padded == 0;
  return how.factors.size() > 1 && std::ranges::min(how.factors) > 1 &&
         bounded_product(how.factors, planner::max_elements) == (how.padded > 0 ? how.padded : n) &&
         (how.padded == 0 || (!step.filter && how.padded >= 2 * n - 2 && how.padded <= 8 * n));
}

bool suits(const tile_plan& plan, const pass& step, std::int64_t room_points) {
  constexpr std::int64_t most_points = 1 << 16;
  if (plan.axes.size() != step.axes.size() || plan.widths.size() > step.extents.size())
    return false;
  shape extents = plan.widths;
  for (std::size_t a = 0; a < plan.axes.size(); ++a) {
    const auto& [how, radices] = plan.axes[a];
    const std::int64_t n = axis_points(step, step.axes[a]);
    const std::int64_t points = bounded_product(radices, most_points);
    const bool right = how == method::direct  ? points == n
                       : how == method::rader ? points == n - 1 && math::is_prime(n)
                                              : points >= 2 * n - 2 && n > 1;
    const bool alone = plan.axes.size() == 1 && !step.filter;
    if (!right || radices.empty() || std::ranges::max(radices) > largest_radix ||
        std::ranges::min(radices) < (n > 1 ? 2 : 1) || radices.size() > 16 ||
        (how != method::direct && !alone) || (plan.held && !can_be_held(step, how)) ||
        plan.width(step.axes[a]) != 1) {
      return false;
    }
    extents.push_back(points);
  }
  return bounded_product(extents, most_points) > 0 &&
         least_local_points(tile(step, plan)) <= room_points;
}

bool suits(const launch_plan& plan, const frame& passes, const device_limits& limits,
           scalar_type precision) {
  if (plan.threads < 1 || plan.threads > limits.max_group_threads || plan.resident < 1 ||
      plan.resident > limits.unit_threads / plan.threads ||
      (plan.prefetch && !limits.has_prefetch) ||
      (passes.is_fused() && (!limits.groups_can_wait || plan.lag_kib > (1 << 20)))) {
    return false;
  }
  const std::int64_t room = local_room(limits, plan.resident);
  return std::ranges::equal(plan.tiles, passes.passes, [&](const tile_plan& t, const pass& step) {
    return !(t.held && passes.is_fused()) && suits(t, step, room / slot_bytes(t, precision));
  });
}

/// As many turns as leave few groups idle. A pass starts a piece a whole piece and a margin after
/// the pass before it.
void take_turns(launch& run) {
  const std::int64_t busy = run.groups_per_turn();
  run.turns = std::min<std::int64_t>(busy, 512);
  while (run.groups_per_turn() * run.turns > busy + busy / 16) --run.turns;
  run.lag = run.turns + run.plan.lag_kib * 1024 * run.turns / run.piece_bytes;
}

bool uses(const side& way, std::size_t scratch) {
  return way.role == array_role::scratch && way.index == static_cast<int>(scratch);
}

/// A stride of an array, after the array has been packed anew. A side may have cut a dimension in
/// two, so its strides are multiples of the array's own.
std::int64_t repacked(std::int64_t stride, const planner::scratch_array& from,
                      const planner::scratch_array& to) {
  std::int64_t unit = 0, result = 0;
  for (std::size_t d = 0; d < from.strides.size(); ++d) {
    if (from.extents[d] == 1 || from.strides[d] > stride || from.strides[d] < unit) continue;
    unit = from.strides[d];
    result = stride / unit * to.strides[d];
  }
  return result;
}

/// Fits the passes to one round, and gives each scratch array its strides and its place.
schedule laid_out(schedule plan, const std::vector<planner::scratch_array>& scratch) {
  std::int64_t bytes = 0;
  for (launch& run : plan.launches) {
    for (pass& step : run.passes) {
      for (std::size_t d = 0; d < plan.round.size(); ++d) {
        if (plan.batch[d] > 1) step.extents[d] = plan.round[d];
      }
    }
    bytes = std::max(bytes, run.counter_bytes());
  }
  for (std::size_t s = 0; s < scratch.size(); ++s) {
    std::vector<side*> sides;
    std::vector<launch*> users;
    for (launch& run : plan.launches) {
      for (pass& step : run.passes) {
        for (side* way : {&step.load, &step.store}) {
          if (!uses(*way, s)) continue;
          sides.push_back(way);
          users.push_back(&run);
        }
      }
    }
    scratch_place& place = plan.scratch.emplace_back();
    if (users.empty()) continue;
    launch& first = *users.front();
    const bool is_ring = &first == users.back();
    shape extents = scratch[s].extents;
    for (int d = 0; d < std::ssize(extents); ++d) {
      if (plan.batch[d] > 1) extents[d] = plan.round[d];
      if (is_ring && first.divides(d)) extents[d] = std::min(extents[d], first.piece[d]);
    }
    const planner::scratch_array array =
        planner::packed_like(scratch[s].element, extents, scratch[s].strides);
    for (side* way : sides) {
      for (std::int64_t& stride : way->strides) stride = repacked(stride, scratch[s], array);
    }
    std::int64_t elements = array.count();
    if (is_ring) {
      // A slot is free once the last pass has read it, about half a margin after that pass starts.
      const std::int64_t in_use =
          (std::ssize(first.passes) - 1) * first.lag + (first.lag - first.turns) / 2;
      first.slots = ceil_div(in_use, first.turns) + 1;
      place.slot_elements = math::round_up(elements, array_alignment);
      elements += (std::min(first.slots, first.pieces()) - 1) * place.slot_elements;
    }
    place.first_byte = math::round_up(bytes, array_alignment);
    bytes = place.first_byte + elements * static_cast<std::int64_t>(size_of(array.element));
  }
  plan.workspace_bytes = static_cast<std::size_t>(bytes);
  return plan;
}

/// The largest even rounds whose workspace is within the limit, or else the smallest rounds.
schedule in_rounds(schedule plan, const std::vector<planner::scratch_array>& scratch,
                   std::size_t limit, bool strict) {
  plan.round = plan.batch;
  const int open = plan.open_dimension;
  const auto fits = [&] { return laid_out(plan, scratch).workspace_bytes <= limit; };
  if (open < 0 || fits()) return laid_out(plan, scratch);
  plan.round[open] = 1;
  if (strict && !fits()) std::ranges::fill(plan.round, 1);
  std::int64_t most = 1;
  for (auto step = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(plan.batch[open]));
       step > 0; step /= 2) {
    plan.round[open] = most + step;
    if (plan.round[open] <= plan.batch[open] && fits()) most += step;
  }
  plan.round[open] = ceil_div(plan.batch[open], ceil_div(plan.batch[open], most));
  return laid_out(plan, scratch);
}

}  // namespace

frame::frame(const program& whole, std::size_t first, std::size_t count, std::int64_t piece_kib) {
  const std::span<const pass> given(&whole.passes[first], count);
  const int dimensions = static_cast<int>(given.front().extents.size());
  std::vector<int> unmerged;
  if (count > 1) piece.resize(dimensions);
  for (int d = 0; d < dimensions; ++d) {
    if (count > 1 && can_slice(whole, given, d)) piece[d] = 1;
    if ((count > 1 && piece[d] > 0) || is_batch(whole, d)) unmerged.push_back(d);
  }
  for (const pass& step : given) passes.push_back(merge_batch_dimensions(step, unmerged));
  if (count == 1) return;

  const auto handed_over = [&] {
    double most = 0;
    for (std::size_t p = 0; p + 1 < count; ++p) {
      const shape extents = box(p);
      const double points = std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies());
      most = std::max(most, points / (passes[p].real ? 2 : 1));
    }
    return static_cast<std::int64_t>(most) * point_bytes(whole.precision);
  };
  for (const int d : dimensions_by_speed(passes.front().store)) {
    if (piece[d] == 0) continue;
    std::int64_t extent = 1;
    for (const pass& step : passes) {
      for (const side* way : {&step.load, &step.store}) {
        const auto step_bytes =
            effective_stride(*way, d) * static_cast<std::int64_t>(size_of(way->element));
        if (step_bytes > 0) extent = std::max(extent, least_run_bytes / step_bytes);
      }
    }
    const auto room = static_cast<std::uint64_t>(std::min(piece_kib, std::int64_t{1} << 20) * 1024 /
                                                 handed_over());
    extent = std::max(extent, static_cast<std::int64_t>(std::bit_floor(room)));
    const std::int64_t all = passes.front().extents[d];
    piece[d] = 2 * all <= 3 * extent ? all : extent;
  }
  piece_bytes = handed_over();
}

shape frame::box(std::size_t pass) const {
  shape extents = passes[pass].extents;
  for (int d = 0; d < std::ssize(extents); ++d) {
    if (divides(d)) extents[d] = piece[d];
  }
  return extents;
}

std::int64_t frame::groups(std::size_t pass, const tile_plan& plan) const {
  const shape extents = box(pass);
  std::int64_t count = 1;
  for (int d = 0; d < std::ssize(extents); ++d) {
    if (!is_transformed(passes[pass], d)) count *= ceil_div(extents[d], plan.width(d));
  }
  return count;
}

std::int64_t frame::pieces() const {
  std::int64_t count = 1;
  for (int d = 0; d < std::ssize(piece); ++d) {
    if (divides(d)) count *= ceil_div(passes.front().extents[d], piece[d]);
  }
  return count;
}

std::int64_t launch::share(std::size_t pass) const {
  return ceil_div(groups(pass, plan.tiles[pass]), turns);
}

std::int64_t launch::groups_per_turn() const {
  std::int64_t count = 0;
  for (std::size_t p = 0; p < passes.size(); ++p) count += share(p);
  return count;
}

std::int64_t launch::counter_bytes() const {
  if (!is_fused()) return 0;
  return (first_piece_counter + pieces() * std::ssize(passes)) * std::int64_t{sizeof(std::int32_t)};
}

std::int64_t local_room(const device_limits& limits, int resident) {
  // A place in local memory must fit the 16 bits of Rader's tables.
  constexpr std::int64_t most = 256 << 10;
  const std::int64_t share = limits.unit_local_bytes / resident - local_overhead;
  return std::min({resident == 1 ? most : share, limits.group_local_bytes, most});
}

std::int64_t first_level_bytes(const device_limits& limits, int resident,
                               std::int64_t local_bytes) {
  // The two share one store, which goes to local memory in up to seven eighths.
  const std::int64_t eighth = limits.unit_local_bytes * 8 / 57;
  const std::int64_t taken =
      ceil_div(resident * (local_bytes + local_overhead) - eighth / 8, eighth);
  return eighth * std::max<std::int64_t>(1, 8 - taken);
}

std::optional<program> after_cuts(const program& whole, std::span<const planner::cut> cuts) {
  program result = separate_filters(whole);
  std::size_t done = 0;
  for (const planner::cut& how : cuts) {
    if (!suits(how, result, done)) return std::nullopt;
    done += planner::apply(how, result, done);
  }
  if (done != result.passes.size()) return std::nullopt;
  return result;
}

std::optional<schedule> make_schedule(const program& whole, const recipe& how,
                                      const device_limits& limits) {
  const std::optional<program> cut = after_cuts(whole, how.cuts);
  if (!cut) return std::nullopt;
  schedule plan{whole.precision, whole.in_place, whole.rank,
                static_cast<int>(whole.passes.front().extents.size()), cut->chirps};
  std::size_t done = 0;
  for (const launch_plan& choice : how.launches) {
    const std::size_t count = choice.tiles.size();
    if (count == 0 || done + count > cut->passes.size()) return std::nullopt;
    launch run{frame(*cut, done, count, choice.piece_kib), choice};
    if (!suits(choice, run, limits, whole.precision)) return std::nullopt;
    if (run.is_fused()) take_turns(run);
    plan.launches.push_back(std::move(run));
    done += count;
  }
  if (done != cut->passes.size()) return std::nullopt;

  const pass& last = cut->passes.back();
  plan.batch.assign(last.extents.size(), 1);
  for (const int d : dimensions_by_speed(last.store)) {
    if (!is_batch(*cut, d) || last.extents[d] == 1) continue;
    plan.batch[d] = last.extents[d];
    plan.open_dimension = d;
  }
  const std::size_t limit =
      std::min(whole.max_workspace_bytes.value_or(usual_workspace_bytes), usual_workspace_bytes);
  return in_rounds(std::move(plan), cut->scratch, limit, whole.max_workspace_bytes.has_value());
}

}  // namespace tilefft::gpu
