#include "plan/lower.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "plan/in_place.hpp"
#include "plan/trigonometric.hpp"

namespace tilefft::planner {
namespace {

/// Of the transforms of length 1, only an unnormalised cosine or sine changes its element.
bool changes_data(const problem& problem, int axis) {
  return problem.lengths[axis] > 1 || (!problem.kinds.empty() && !problem.orthonormal &&
                                       round_trip_gain(problem.kinds[axis], 1) != 1);
}

/// The axes that need a pass, in the order to run them: the fastest in memory first, so that
/// neighbouring passes can share a tile or a cache. A real axis stays next to the real data.
std::vector<int> axis_order(const problem& task) {
  const int last = static_cast<int>(task.lengths.size()) - 1;
  const bool real = task.domain == domain::real;
  std::vector<int> order;
  for (int axis = real ? last - 1 : last; axis >= 0; --axis) {
    if (changes_data(task, axis)) order.push_back(axis);
  }
  const shape& strides = task.output.where.strides;
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return std::abs(strides[a]) < std::abs(strides[b]); });
  if (real || order.empty()) order.insert(order.begin(), last);
  if (real && task.way == direction::backward) std::reverse(order.begin(), order.end());
  return order;
}

std::vector<spectrum_axis> spectrum_axes(const problem& task) {
  std::vector<spectrum_axis> axes;
  for (int axis = 0; axis < std::ssize(task.lengths); ++axis) {
    const std::int64_t n = task.lengths[axis], stored = task.output.where.extents[axis];
    axes.push_back({axis, stored, n % 2 == 0 && n / 2 < stored ? n / 2 : 0});
  }
  return axes;
}

/// Puts a copy of the input before a program's only pass, so that the data has a place between two.
void copy_first(program& program, const shape& input_extents) {
  pass copy{input_extents, {add_dimension(program)}};
  copy.extents.push_back(1);
  program.passes.insert(program.passes.begin(), std::move(copy));
}

void attach(side& way, side array) {
  array.maps = std::move(way.maps);
  way = std::move(array);
}

}  // namespace

void connect(program& whole, const operand& input, const operand& output, element_type element,
             const shape& between) {
  side middle = operand_side(output, array_role::output);
  const bool output_holds_it =
      !whole.rearranges && output.element == element && !output.callback &&
      std::equal(between.begin(), between.end(), output.where.extents.begin(), std::less_equal<>());
  if (whole.passes.size() > 1 && !output_holds_it) {
    // A dimension that the output lacks or cuts to one element has no stride there: put it outside.
    shape order = output.where.strides;
    order.resize(between.size());
    std::replace(order.begin(), order.end(), std::int64_t{0}, max_elements);
    whole.scratch.push_back(packed_like(element, between, order));
    middle = scratch_side(whole, 0);
  }
  for (pass& step : whole.passes) {
    const bool first = &step == &whole.passes.front(), last = &step == &whole.passes.back();
    attach(step.load, first ? operand_side(input, array_role::input) : middle);
    attach(step.store, last ? operand_side(output, array_role::output) : middle);
    step.load.strides.resize(step.extents.size());
    step.store.strides.resize(step.extents.size());
  }
}

program lower(const problem& task) {
  const int rank = static_cast<int>(task.lengths.size());
  program whole{task.precision, rank, task.in_place, {}, {}, task.max_workspace_bytes};
  if (task.input.where.empty()) return whole;

  // Lines that padding leaves all zero, or that cropping drops, are never transformed.
  shape current = task.input.where.extents;
  shape between(current.size(), 1);
  for (const int axis : axis_order(task)) {
    if (!whole.passes.empty()) {
      std::transform(between.begin(), between.end(), current.begin(), between.begin(),
                     [](std::int64_t a, std::int64_t b) { return std::max(a, b); });
    }
    const std::int64_t n = task.lengths[axis];
    pass& step = whole.passes.emplace_back();
    step.extents = current;
    step.extents[axis] = n;
    step.axes = {axis};
    step.way = task.way;
    step.real = task.domain == domain::real && axis == rank - 1;
    const std::int64_t loaded = step.real && task.way == direction::backward ? n / 2 + 1 : n;
    const std::int64_t stored = step.real && task.way == direction::forward ? n / 2 + 1 : n;
    if (task.domain == domain::trigonometric && changes_data(task, axis)) {
      make_trigonometric(step, task.kinds[axis], task.orthonormal);
    }
    if (current[axis] < loaded) step.load.maps.push_back({map_kind::window, axis, current[axis]});
    current[axis] = task.output.where.extents[axis];
    if (current[axis] < stored) step.store.maps.push_back({map_kind::window, axis, current[axis]});
  }

  double scale = task.scale;  // One multiplication, in the last pass, does for all.
  for (pass& step : whole.passes) scale *= std::exchange(step.scale, 1);
  whole.passes.back().scale = scale;
  if (task.conjugate_spectrum) {
    const bool forward = task.way == direction::forward;
    pass& outermost = forward ? whole.passes.back() : whole.passes.front();
    (forward ? outermost.store : outermost.load)
        .maps.push_back({map_kind::conjugate, outermost.axes.front()});
  }

  element_type element_between{task.precision, task.domain != domain::trigonometric};
  whole.rearranges = task.in_place && !layouts_coincide(task);
  if (whole.rearranges) whole.coupled_dimensions = coupled_dimensions(task);
  if (whole.rearranges && whole.passes.size() == 1) {
    copy_first(whole, task.input.where.extents);
    between = whole.passes.front().extents;
    const operand& input = task.input;
    element_between.is_complex = (input.callback ? input.callback->to : input.element).is_complex;
  }
  connect(whole, task.input, task.output, element_between, between);
  if (task.domain == domain::real && task.way == direction::forward) {
    whole.passes.back().store.spectrum_axes = spectrum_axes(task);
  }
  return whole;
}

}  // namespace tilefft::planner
