#include "gpu/schedule/tile.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace tilefft::gpu {
namespace {

using enum stage_kind;

/// The digits to transform, in order. Each axis goes from its highest input digit down. The first
/// and the last stage take the slowest digit they can, which leaves long runs to their lanes.
std::vector<int> stage_order(const planner::pass& step, const std::vector<digit>& digits) {
  std::vector<int> order;
  for (int d = static_cast<int>(digits.size()); d-- > 0;) {
    if (is_transformed(step, digits[d].dimension)) order.push_back(d);
  }
  if (order.size() > 2) {
    const int slowest = digits[order[1]].dimension;
    const auto others = std::find_if(order.begin() + 1, order.end(),
                                     [&](int d) { return digits[d].dimension != slowest; });
    std::rotate(others - 1, others, order.end());
  }
  return order;
}

}  // namespace

std::int64_t axis_points(const planner::pass& step, int axis) {
  return step.extents[axis] / (step.real && axis == step.axes.front() ? 2 : 1);
}

std::int64_t memory_rank(const planner::side& way, int dimension) {
  const std::int64_t step = planner::effective_stride(way, dimension);
  return step == 0 ? std::numeric_limits<std::int64_t>::max() : step;
}

std::vector<int> dimensions_by_speed(const planner::side& way) {
  std::vector<int> order(way.strides.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int d) { return std::pair(memory_rank(way, d), d); });
  return order;
}

tile::tile(const planner::pass& step, const tile_plan& plan)
    : how(plan.axes.front().how),
      round_trip(step.filter || how != method::direct),
      extents(step.extents.size()) {
  for (const int d : dimensions_by_speed(step.load)) {
    const auto axis = std::ranges::find(step.axes, d);
    if (axis == step.axes.end()) {
      extents[d] = plan.width(d);
      if (extents[d] > 1) digits.push_back({d, extents[d], 1, 1});
      continue;
    }
    extents[d] = axis_points(step, d);
    const axis_plan& along = plan.axes[axis - step.axes.begin()];
    std::int64_t below = 1;
    for (auto radix = along.radices.rbegin(); radix != along.radices.rend(); ++radix) {
      digits.push_back({d, *radix, below, along.points() / below / *radix});
      below *= *radix;
    }
  }

  stored = extents;
  for (const planner::map& m : step.store.maps) {
    if (m.kind != planner::map_kind::window) break;
    if (is_transformed(step, m.axis) && !step.real) {
      stored[m.axis] = std::min(stored[m.axis], m.a + m.n);
    }
  }

  const bool backward = step.direction == direction::backward;
  if (plan.copy_in || how == method::rader || (step.real && backward)) stages.push_back({copy_in});
  const std::vector<int> order = stage_order(step, digits);
  for (const int d : order) stages.push_back({forward, d});
  if (round_trip) {
    stages.back().kind = turn;
    for (auto d = order.rbegin() + 1; d != order.rend(); ++d) stages.push_back({back, *d});
  }
  if (plan.copy_out || how == method::rader || (step.real && !backward)) {
    stages.push_back({copy_out});
  }

  for (stage& s : stages) {
    const bool first = &s == &stages.front(), last = &s == &stages.back();
    s.meets_memory = first || last || s.kind == turn;
    if (last && !first) {
      s.lanes = in_memory_order(step.store, !round_trip, s.legs);
    } else if (s.kind == turn && step.filter && !first) {
      s.lanes = in_memory_order(*step.filter, true, s.legs);
    } else {
      s.lanes = in_memory_order(step.load, false, s.legs);
    }
  }
}

std::int64_t tile::points() const {
  std::int64_t count = 1;
  for (const digit& d : digits) count *= d.extent;
  return count;
}

std::vector<int> tile::in_memory_order(const planner::side& way, bool by_output, int except) const {
  std::vector<int> order;
  order.reserve(digits.size());
  for (int d = 0; d < static_cast<int>(digits.size()); ++d) {
    if (d != except) order.push_back(d);
  }
  std::ranges::sort(order, {}, [&](int d) {
    const digit& it = digits[d];
    return std::tuple(memory_rank(way, it.dimension), it.dimension,
                      by_output ? it.out_weight : it.in_weight);
  });
  return order;
}

}  // namespace tilefft::gpu
