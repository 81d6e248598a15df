#include "gpu/search/tile_choices.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "gpu/schedule/local_layout.hpp"
#include "math/factor.hpp"

namespace tilefft::gpu {
namespace {

using planner::pass;

/// Below this, threads would waste most of each access to memory; above the second, none of it.
constexpr double poor_run_bytes = 32, good_run_bytes = 128;

/// A plan for each axis, in every likely combination that fits.
std::vector<std::vector<axis_plan>> axis_combinations(const pass& step, axis_choices& axes) {
  const bool alone = step.axes.size() == 1;
  const std::size_t each = (alone                   ? 6
                            : step.axes.size() == 2 ? 2
                                                    : 1) *
                               (1 + axes.breadth()) / 2 +
                           1;
  std::vector<std::vector<axis_plan>> combinations{{}};
  for (const int axis : step.axes) {
    std::vector<std::vector<axis_plan>> longer;
    std::size_t taken = 0;
    for (const axis_plan& plan : axes.of(axis_points(step, axis))) {
      if ((plan.how != method::direct && (!alone || step.filter)) || ++taken > each) continue;
      for (std::vector<axis_plan> combination : combinations) {
        combination.push_back(plan);
        longer.push_back(std::move(combination));
      }
    }
    combinations = std::move(longer);
  }
  return combinations;
}

/// Spreads up to `lines` lines over the dimensions, from the fastest in memory. Where the load and
/// the store each have their own fastest, the two share.
shape spread(const pass& step, const shape& box, std::int64_t lines, bool evenly) {
  std::vector<int> order = dimensions_by_speed(step.load);
  std::erase_if(order, [&](int d) { return box[d] == 1 || is_transformed(step, d); });
  const auto speed = [&](int d) {
    return std::min(memory_rank(step.load, d), memory_rank(step.store, d));
  };
  std::ranges::stable_sort(order, {}, speed);
  shape widths(box.size(), 1);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const int d = order[i];
    std::int64_t width = std::min(box[d], lines);
    if (i == 0 && order.size() > 1 && speed(order[1]) == 1) {
      width = std::min(width, std::int64_t{1} << std::bit_width<std::uint64_t>(lines) / 2);
    }
    // The last dimension may be the batch, whose extent must not change the kernel.
    if (evenly && box[d] < 16 * width)
      width = math::ceil_div(box[d], math::ceil_div(box[d], width));
    widths[d] = width;
    lines = std::max<std::int64_t>(1, lines / width);
  }
  while (!widths.empty() && widths.back() == 1) widths.pop_back();
  return widths;
}

std::set<shape> width_choices(const pass& step, const shape& box, std::int64_t line_points,
                              std::int64_t least_points, const axis_choices& axes) {
  std::set<shape> choices;
  // Lines beyond this only lengthen the kernel, unless they are needed for long runs in memory.
  const std::int64_t enough = std::max<std::int64_t>(8192 / line_points, 32);
  for (std::int64_t power = 1; power <= enough; power *= 2) {
    for (const std::int64_t lines : {power, power * 5 / 4, power * 3 / 2}) {
      const std::int64_t points = lines * line_points;
      if (points > axes.most_held_points() ||
          (points < least_points && 2 * points <= axes.most_points()))
        continue;
      choices.insert(spread(step, box, lines, false));
      choices.insert(spread(step, box, lines, true));
    }
  }
  return choices;
}

double tile_count(const frame& passes, std::size_t index, const tile_plan& plan) {
  return static_cast<double>(passes.groups(index, plan)) * static_cast<double>(passes.pieces());
}

}  // namespace

tile_work work_of(const frame& passes, std::size_t index, const tile_plan& plan,
                  scalar_type precision) {
  const pass& step = passes.passes[index];
  return {step, plan, tile(step, plan), precision, tile_count(passes, index, plan)};
}

std::vector<tile_choice> tile_choices(const frame& passes, std::size_t index, scalar_type precision,
                                      const device_limits& limits, axis_choices& axes) {
  const pass& step = passes.passes[index];
  const shape box = passes.box(index);
  const double all_points =
      std::accumulate(step.extents.begin(), step.extents.end(), 1.0, std::multiplies<>());
  // Tiles are small only where there would otherwise be too few to fill the device.
  const auto least_points =
      static_cast<std::int64_t>(std::clamp(all_points / (8.0 * limits.compute_units), 1.0, 1000.0));

  std::vector<tile_choice> choices;
  const auto add = [&](tile_plan plan) {
    const tile shape_of_it(step, plan);
    plan.held = least_local_points(shape_of_it) > axes.most_points();
    if (plan.held && (passes.is_fused() || !can_be_held(step, shape_of_it.how))) return;
    const bool has_chain = std::ranges::any_of(shape_of_it.digits, [&](const digit& d) {
      return d.extent > 5 && is_transformed(step, d.dimension) &&
             (d.in_weight > 1 || !step.store.maps.empty());
    });
    for (const bool chained : {false, true}) {
      plan.chained = chained;
      if (chained && !has_chain) continue;
      choices.push_back(
          {plan, {step, plan, shape_of_it, precision, tile_count(passes, index, plan)}});
    }
  };
  for (const std::vector<axis_plan>& combination : axis_combinations(step, axes)) {
    double line_points = 1;
    for (const axis_plan& along : combination) line_points *= static_cast<double>(along.points());
    if (line_points > static_cast<double>(axes.most_held_points())) continue;
    for (const shape& widths :
         width_choices(step, box, static_cast<std::int64_t>(line_points), least_points, axes)) {
      const std::size_t plain = choices.size();
      add({combination, widths});
      if (choices.size() == plain) continue;
      const traffic load = choices[plain].work.load, store = choices[plain].work.store;
      // A half spectrum always passes through local memory; there the choice is of the order.
      const auto could_gain = [&](const traffic& t, bool is_spectrum) {
        return t.access_run < good_run_bytes * (is_spectrum ? 2 : 1) &&
               2 * t.access_run <= t.tile_run &&
               (is_spectrum || combination.front().how != method::rader);
      };
      const auto must_copy = [&](const traffic& t) { return t.access_run < poor_run_bytes; };
      const bool gains_in = could_gain(load, step.real && step.direction == direction::backward);
      const bool gains_out = could_gain(store, step.real && step.direction == direction::forward);
      for (const auto& [in, out] : {std::pair{true, false}, {false, true}, {true, true}}) {
        if ((in ? gains_in : !gains_in || !must_copy(load)) &&
            (out ? gains_out : !gains_out || !must_copy(store))) {
          add({combination, widths, in, out});
        }
      }
    }
  }
  std::erase_if(choices,
                [&](const tile_choice& c) { return c.work.local_bytes > local_room(limits, 1); });
  return choices;
}

}  // namespace tilefft::gpu
