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
std::vector<int> axis_order(const problem& problem) {
  const int last = static_cast<int>(problem.lengths.size()) - 1;
  const bool real = problem.domain == domain::real;
  std::vector<int> order;
  for (int axis = real ? last - 1 : last; axis >= 0; --axis) {
    if (changes_data(problem, axis)) order.push_back(axis);
  }
  const shape& strides = problem.output.where.strides;
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return std::abs(strides[a]) < std::abs(strides[b]); });
  if (real || order.empty()) order.insert(order.begin(), last);
  if (real && problem.direction == direction::backward) std::reverse(order.begin(), order.end());
  return order;
}

std::vector<spectrum_axis> spectrum_axes(const problem& problem) {
  std::vector<spectrum_axis> axes;
  for (int axis = 0; axis < std::ssize(problem.lengths); ++axis) {
    const std::int64_t n = problem.lengths[axis], stored = problem.output.where.extents[axis];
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

/// Points a side at an array, and keeps its maps.
void attach(side& target, side array) {
  array.maps = std::move(target.maps);
  target = std::move(array);
}

}  // namespace

void connect(program& program, const operand& input, const operand& output, element_type element,
             const shape& between) {
  side middle = operand_side(output, array_role::output);
  const bool output_holds_it =
      !program.rearranges && output.element == element && !output.callback &&
      std::equal(between.begin(), between.end(), output.where.extents.begin(), std::less_equal<>());
  if (program.passes.size() > 1 && !output_holds_it) {
    // A dimension that the output lacks or cuts to one element has no stride there: put it outside.
    shape order = output.where.strides;
    order.resize(between.size());
    std::replace(order.begin(), order.end(), std::int64_t{0}, max_elements);
    program.scratch.push_back(packed_like(element, between, order));
    middle = scratch_side(program, 0);
  }
  for (pass& pass : program.passes) {
    const bool first = &pass == &program.passes.front(), last = &pass == &program.passes.back();
    attach(pass.load, first ? operand_side(input, array_role::input) : middle);
    attach(pass.store, last ? operand_side(output, array_role::output) : middle);
    pass.load.strides.resize(pass.extents.size());
    pass.store.strides.resize(pass.extents.size());
  }
}

program lower(const problem& problem) {
  const int rank = static_cast<int>(problem.lengths.size());
  program program{problem.precision, rank, problem.in_place, {}, {}, problem.max_workspace_bytes};
  if (problem.input.where.empty()) return program;

  // Lines that padding leaves all zero, or that cropping drops, are never transformed.
  shape current = problem.input.where.extents;
  shape between(current.size(), 1);
  for (const int axis : axis_order(problem)) {
    if (!program.passes.empty()) {
      std::transform(between.begin(), between.end(), current.begin(), between.begin(),
                     [](std::int64_t a, std::int64_t b) { return std::max(a, b); });
    }
    const std::int64_t n = problem.lengths[axis];
    pass& pass = program.passes.emplace_back();
    pass.extents = current;
    pass.extents[axis] = n;
    pass.axes = {axis};
    pass.direction = problem.direction;
    pass.real = problem.domain == domain::real && axis == rank - 1;
    const std::int64_t loaded =
        pass.real && problem.direction == direction::backward ? n / 2 + 1 : n;
    const std::int64_t stored =
        pass.real && problem.direction == direction::forward ? n / 2 + 1 : n;
    if (problem.domain == domain::trigonometric && changes_data(problem, axis)) {
      make_trigonometric(pass, problem.kinds[axis], problem.orthonormal);
    }
    if (current[axis] < loaded) pass.load.maps.push_back(maps::window(axis, current[axis]));
    current[axis] = problem.output.where.extents[axis];
    if (current[axis] < stored) pass.store.maps.push_back(maps::window(axis, current[axis]));
  }

  double scale = problem.scale;  // One multiplication, in the last pass, does for all.
  for (pass& pass : program.passes) scale *= std::exchange(pass.scale, 1);
  program.passes.back().scale = scale;
  if (problem.conjugate_spectrum) {
    const bool forward = problem.direction == direction::forward;
    pass& outermost = forward ? program.passes.back() : program.passes.front();
    (forward ? outermost.store : outermost.load)
        .maps.push_back(maps::conjugate(outermost.axes.front()));
  }

  element_type element_between{problem.precision, problem.domain != domain::trigonometric};
  program.rearranges = problem.in_place && !layouts_coincide(problem);
  if (program.rearranges) program.coupled_dimensions = coupled_dimensions(problem);
  if (program.rearranges && program.passes.size() == 1) {
    copy_first(program, problem.input.where.extents);
    between = program.passes.front().extents;
    const operand& input = problem.input;
    element_between.is_complex = (input.callback ? input.callback->to : input.element).is_complex;
  }
  connect(program, problem.input, problem.output, element_between, between);
  const operand& output = problem.output;
  const bool stores_bins = (output.callback ? output.callback->from : output.element).is_complex;
  if (problem.domain == domain::real && problem.direction == direction::forward && stores_bins) {
    program.passes.back().store.spectrum_axes = spectrum_axes(problem);
  }
  return program;
}

}  // namespace tilefft::planner
