// Works out the digits and the stages of a tile from its recipe.

#include "gpu/schedule/tile.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

namespace tilefft::gpu {
namespace {

using enum stage_kind;

/// The digits to transform, in order. Each axis must go from its highest input digit down, but axes
/// may interleave. The first and the last stage access global memory, so they take digits of large
/// stride where they can. That leaves the small strides to neighbouring threads.
ordering stage_order(const planner::pass& pass, std::span<const digit> digits) {
  ordering order;
  for (int d = static_cast<int>(digits.size()); d-- > 0;) {
    if (is_transformed(pass, digits[d].dimension)) order.push_back(d);
  }
  if (order.size() > 2) {
    const int slowest = digits[order[1]].dimension;
    const auto others = std::find_if(order.begin() + 1, order.end(),
                                     [&](int d) { return digits[d].dimension != slowest; });
    std::rotate(others - 1, others, order.end());
  }
  return order;
}

/// The stage that meets the half spectrum absorbs the butterflies on either side of it.
void take_neighbouring_butterflies(std::vector<stage>& stages) {
  auto paired = std::ranges::find_if(stages, &stage::meets_bins);
  paired->radix_digit = paired[paired->kind == pack ? 1 : -1].radix_digit;
  if (paired->kind != unpack) stages.erase(paired + 1);
  if (paired->kind != pack) stages.erase(paired - 1);
}

bool is_paired_well(const planner::pass& pass, const tile_recipe& recipe, const tile& tile) {
  if (!pass.real || tile.method != fft_method::direct || (pass.has_bins(true) && recipe.copy_in) ||
      (pass.has_bins(false) && recipe.copy_out)) {
    return false;
  }
  // With several axes, butterflies 0 and J / 2 of the real one would not mirror themselves.
  const digit& paired =
      tile.digits[std::ranges::find_if(tile.stages, &stage::meets_bins)->radix_digit];
  return paired.extent > 1 && (pass.axes.size() == 1 ? recipe.axes.front().radices.size() > 1
                                                     : paired.dimension != pass.axes.front());
}

/// A stage that meets a half spectrum must either span the cluster, or find each bin's mirror image
/// in its own group. A copy stage never leaves its group.
bool is_spread_well(const planner::pass& pass, const tile& tile) {
  if (tile.spread_digit < 0 || tile.stages.size() == 1) return false;
  const auto divides = [&](int d, int parts) {
    return d < 0 || tile.digits[d].extent % parts == 0;
  };
  const auto copies = std::ranges::count_if(tile.stages, &stage::is_copy);
  if (const stage* const middle = tile.crossing()) {
    return copies == 0 && !tile.convolves && !pass.real &&
           divides(middle->radix_digit, tile.groups) && divides(middle->divided_digit, tile.groups);
  }
  if (!tile.is_mirrored) return copies == 0 && divides(tile.spread_digit, tile.groups);
  // The lowest digits of two mirrored positions add up to the radix: see codegen/spread_digit.hpp.
  const digit& spread = tile.digits[tile.spread_digit];
  const auto is_plain_copy = [](const stage& s) { return s.is_copy() && !s.meets_bins(); };
  return std::ranges::none_of(tile.stages, is_plain_copy) &&
         divides(tile.spread_digit, 2 * tile.groups) &&
         (pass.has_bins(true) ? spread.in_weight : spread.out_weight) == 1 &&
         spread.dimension != pass.axes.front();
}

}  // namespace

std::int64_t axis_points(const planner::pass& pass, int axis) {
  return pass.extents[axis] / (pass.real && axis == pass.axes.front() ? 2 : 1);
}

std::int64_t stride_rank(const planner::side& side, int dimension) {
  const std::int64_t stride = planner::effective_stride(side, dimension);
  return stride == 0 ? std::numeric_limits<std::int64_t>::max() : stride;
}

ordering dimensions_by_stride(const planner::side& side) {
  ordering order;
  small_vector<std::int64_t, 8> ranks;
  // An insertion sort, which works out each rank only once.
  for (int d = 0; d < std::ssize(side.strides); ++d) {
    ranks.push_back(stride_rank(side, d));
    order.push_back(d);
    for (int i = d; i > 0 && ranks[order[i - 1]] > ranks[d]; --i) std::swap(order[i - 1], order[i]);
  }
  return order;
}

tile::tile(const planner::pass& pass, const tile_recipe& recipe)
    : method(recipe.axes.front().method),
      convolves(pass.filter || method != fft_method::direct),
      extents(pass.extents.size()),
      groups(recipe.groups) {
  std::size_t radices = 0;
  for (const axis_recipe& along : recipe.axes) radices += along.radices.size();
  stages.reserve((convolves ? 2 : 1) * radices + 3);
  for (const int d : dimensions_by_stride(pass.load)) {
    const auto axis = std::ranges::find(pass.axes, d);
    if (axis == pass.axes.end()) {
      extents[d] = recipe.width(d);
      if (extents[d] > 1) digits.push_back({d, extents[d], 1, 1});
      continue;
    }
    extents[d] = axis_points(pass, d);
    const axis_recipe& along = recipe.axes[axis - pass.axes.begin()];
    std::int64_t in_weight = 1;
    for (auto radix = along.radices.rbegin(); radix != along.radices.rend(); ++radix) {
      digits.push_back({d, *radix, in_weight, along.points() / in_weight / *radix});
      in_weight *= *radix;
    }
  }

  // A window that comes first among the store's maps drops the points past its end.
  stored = extents;
  for (const planner::map& m : pass.store.maps) {
    if (m.kind != planner::map_kind::window) break;
    if (is_transformed(pass, m.axis) && !pass.real) {
      stored[m.axis] = std::min(stored[m.axis], m.a + most_n(m));
    }
  }

  ordering order = stage_order(pass, digits);
  if (groups > 1 && recipe.spread < std::ssize(order)) spread_digit = order[recipe.spread];
  // Rader's permutation and the pairing of a half spectrum's bins both need a copy stage.
  const bool copies_in = recipe.copy_in || method == fft_method::rader || pass.has_bins(true);
  const bool copies_out = recipe.copy_out || method == fft_method::rader || pass.has_bins(false);
  if (copies_in) stages.push_back({pass.has_bins(true) ? pack : copy_in});
  for (const int d : order) stages.push_back({forward, d});
  if (pass.real && pass.filter) {
    stages.push_back({multiply_bins});
  } else if (convolves) {
    stages.back().kind = multiply;
    order.pop_back();
  }
  for (; convolves && !order.empty(); order.pop_back()) stages.push_back({inverse, order.back()});
  if (copies_out) stages.push_back({pass.has_bins(false) ? unpack : copy_out});
  if (pass.real) {
    if (recipe.paired) take_neighbouring_butterflies(stages);
    is_mirrored = !spans_cluster(*std::ranges::find_if(stages, &stage::meets_bins));
  }

  for (stage& stage : stages) stage.divided_digit = spans_cluster(stage) ? -1 : spread_digit;
  if (const stage* const middle = crossing()) {
    for (stage* early = stages.data(); early <= middle; ++early) {
      early->divided_digit = middle[1].radix_digit;
    }
  }

  // A stage that accesses global memory orders its threads like that memory.
  for (stage& stage : stages) {
    const bool first = &stage == &stages.front(), last = &stage == &stages.back();
    const bool multiplies = stage.kind == multiply || stage.kind == multiply_bins;
    stage.has_fixed_order = first || last || multiplies || spans_cluster(stage);
    if (last && !first) {
      stage.thread_digits = in_memory_order(pass.store, !convolves, stage.radix_digit);
    } else if (multiplies && pass.filter && !first) {
      stage.thread_digits = in_memory_order(*pass.filter, true, stage.radix_digit);
    } else {
      // That is the order of the digits themselves.
      for (int d = 0; d < std::ssize(digits); ++d) {
        if (d != stage.radix_digit) stage.thread_digits.push_back(d);
      }
    }
  }
}

const stage* tile::crossing() const {
  for (std::size_t s = 1; groups > 1 && s + 1 < stages.size(); ++s) {
    if (spans_cluster(stages[s])) return &stages[s];
  }
  return nullptr;
}

bool is_well_formed(const planner::pass& pass, const tile_recipe& recipe, const tile& tile) {
  return (!recipe.paired || is_paired_well(pass, recipe, tile)) &&
         (recipe.groups == 1 || is_spread_well(pass, tile));
}

std::int64_t tile::points() const {
  std::int64_t count = 1;
  for (const digit& d : digits) count *= d.extent;
  return count;
}

ordering tile::in_memory_order(const planner::side& side, bool by_output, int except) const {
  ordering order;
  const auto count = static_cast<int>(digits.size());
  for (const int dimension : dimensions_by_stride(side)) {
    for (int i = 0; i < count; ++i) {
      const int d = by_output ? count - 1 - i : i;  // The output weights fall as the others rise.
      if (d != except && digits[d].dimension == dimension) order.push_back(d);
    }
  }
  return order;
}

}  // namespace tilefft::gpu
