#include "plan/convolution.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include <tilefft/error.hpp>

#include "math/factor.hpp"
#include "plan/layout.hpp"
#include "plan/lower.hpp"
#include "plan/overlap.hpp"
#include "support/message.hpp"

namespace tilefft::planner {
namespace {

using enum convolution_mode;

/// The index in the full convolution of the first output.
std::int64_t first_output(convolution_mode mode, std::int64_t taps) {
  return mode == valid ? taps - 1 : mode == same ? (taps - 1) / 2 : 0;
}

/// The shortest circular convolution whose wrapping spoils no output that is kept.
shape circular_lengths(const convolution_problem& task) {
  if (task.fields.mode == circular) return task.lengths;
  shape padded;
  for (std::size_t d = 0; d < task.lengths.size(); ++d) {
    const std::int64_t taps = task.filter_lengths[d];
    const std::int64_t first = first_output(task.fields.mode, taps);
    const std::int64_t least =
        std::max({task.lengths[d] + taps - 1 - first, first + task.output_lengths[d], taps});
    const bool halved = task.fields.domain == domain::real && d + 1 == task.lengths.size();
    padded.push_back(fast_length(least, halved));
  }
  return padded;
}

/// The block length for overlap-save, or 0 where one transform of the whole signal is better.
/// Eight times the filter wastes an eighth of each block.
std::int64_t block_length(const convolution_problem& task, std::int64_t whole_length,
                          std::int64_t tile_points) {
  if (task.lengths.size() > 1 || task.fields.mode == circular) return 0;
  const auto taps =
      static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(task.filter_lengths[0])));
  std::int64_t block = std::max<std::int64_t>(8 * taps, 1024);
  while (block > tile_points && block > 2 * taps) block /= 2;
  return 2 * block <= whole_length ? block : 0;
}

/// The forward transform that makes the filter's spectrum, scaled so that backward needs none.
problem spectrum_problem(const convolution_problem& task, const shape& padded, bool halved) {
  const any_convolution_descriptor& fields = task.fields;
  any_descriptor transform(fields.precision, halved ? domain::real : domain::complex,
                           {padded.begin(), padded.end()});
  transform.forward_extents = fields.filter_lengths;
  transform.number_of_transforms = fields.filter_per_transform ? fields.number_of_transforms : 1;
  transform.forward_scale = fields.scale / static_cast<double>(volume(padded));
  problem result = validate(transform, direction::forward);
  result.input.prefix = "filter_";
  result.input.element = task.input.element;
  return result;
}

/// Correlation is convolution with the conjugate of the reversed filter. A circular one reverses
/// about index 0, which conjugates the spectrum.
void reverse_filter(program& prepare, const convolution_problem& task) {
  if (prepare.passes.empty()) return;
  if (task.fields.mode == circular) {
    pass& last = prepare.passes.back();
    last.store.maps.push_back({map_kind::conjugate, last.axes.front()});
    return;
  }
  for (pass& step : prepare.passes) {
    const int axis = step.axes.front();
    step.load.maps.push_back({map_kind::reverse, axis, task.filter_lengths[axis]});
  }
  pass& first = prepare.passes.front();
  first.load.maps.push_back({map_kind::conjugate, first.axes.front()});
}

/// Block b reads the signal from b * step + first - (taps - 1) on, and keeps its last `step`
/// values.
pass overlap_save_pass(const convolution_problem& task, std::int64_t block) {
  const std::int64_t lead = task.filter_lengths[0] - 1;
  const std::int64_t step = block - lead;
  const std::int64_t first = first_output(task.fields.mode, task.filter_lengths[0]);
  const map join{map_kind::join, 0, 0, 1, step, 2};
  pass result;
  result.extents = {block, task.input.where.extents[1],
                    math::ceil_div(task.output_lengths[0], step)};
  result.axes = {0};
  result.load.maps = {join, {map_kind::window, 0, task.lengths[0], lead - first}};
  result.store.maps = {
      {map_kind::window, 0, step, lead}, join, {map_kind::window, 0, task.output_lengths[0]}};
  return result;
}

/// Forward along the axes from the last to the second, the product along the first, then backward.
std::vector<pass> padded_passes(const convolution_problem& task, const shape& padded, bool halved,
                                shape& between) {
  const int last = static_cast<int>(padded.size()) - 1;
  shape current = task.input.where.extents;
  between = current;
  std::vector<pass> passes;
  for (int i = -last; i <= last; ++i) {
    const int axis = std::abs(i);
    pass& step = passes.emplace_back();
    step.extents = current;
    step.extents[axis] = padded[axis];
    step.axes = {axis};
    step.way = i <= 0 ? direction::forward : direction::backward;
    step.real = halved && axis == last;
    if (i <= 0 && task.lengths[axis] < padded[axis]) {
      step.load.maps.push_back({map_kind::window, axis, task.lengths[axis]});
    }
    if (i >= 0 && task.output_lengths[axis] < padded[axis]) {
      step.store.maps.push_back({map_kind::window, axis, task.output_lengths[axis],
                                 first_output(task.fields.mode, task.filter_lengths[axis])});
    }
    const std::int64_t bins = step.real ? padded[axis] / 2 + 1 : padded[axis];
    current[axis] = i < 0 ? bins : task.output_lengths[axis];
    if (i <= 0) between[axis] = i < 0 ? bins : std::max(between[axis], current[axis]);
  }
  return passes;
}

}  // namespace

std::int64_t fast_length(std::int64_t length, bool even) {
  if (even) return 2 * fast_length(math::ceil_div(length, 2), false);
  return math::smooth_numbers(length, 2 * length, 7).front();
}

convolution_problem validate(const any_convolution_descriptor& fields) {
  check_precision(fields.precision);
  if (fields.domain == domain::trigonometric) {
    throw invalid_configuration("domain is trigonometric; a convolution is complex or real");
  }
  convolution_problem task{fields,
                           checked_lengths(fields.lengths, "lengths"),
                           checked_lengths(fields.filter_lengths, "filter_lengths"),
                           {},
                           {},
                           {}};
  if (task.filter_lengths.size() != task.lengths.size()) {
    throw invalid_configuration(message("filter_lengths is ", task.filter_lengths,
                                        " and lengths is ", task.lengths,
                                        "; the filter needs the rank of the signal"));
  }
  std::vector<std::size_t> outputs;
  for (std::size_t d = 0; d < task.lengths.size(); ++d) {
    const std::int64_t n = task.lengths[d], taps = task.filter_lengths[d];
    if (taps > n && (fields.mode == circular || fields.mode == valid)) {
      throw invalid_configuration(message("filter_lengths ", task.filter_lengths,
                                          " exceeds lengths ", task.lengths,
                                          "; only the modes full and same allow that"));
    }
    outputs.push_back(fields.mode == full ? n + taps - 1 : fields.mode == valid ? n - taps + 1 : n);
  }
  task.output_lengths = checked_lengths(outputs, "the output lengths");

  const shape batch{checked_count(fields.number_of_transforms, "number_of_transforms")};
  const auto make = [&](const layout_fields& given) {
    const layout where = resolve_layout(given);
    const element_type element{fields.precision, fields.domain == domain::complex};
    return operand{given.prefix, where, element, false, overlaps_itself(where), nullptr};
  };
  task.input = make({"input_",
                     task.lengths,
                     task.lengths,
                     fields.input_strides,
                     fields.input_distance,
                     fields.input_offset,
                     batch,
                     {}});
  task.output = make({"output_",
                      task.output_lengths,
                      task.output_lengths,
                      fields.output_strides,
                      fields.output_distance,
                      fields.output_offset,
                      batch,
                      {}});
  if (task.output.overlapping) {
    throw invalid_configuration(message("output_strides and output_distance ",
                                        task.output.where.strides,
                                        " make elements overlap, so they cannot be written"));
  }
  return task;
}

convolution_programs lower(const convolution_problem& task, const convolution_limits& limits) {
  const int rank = static_cast<int>(task.lengths.size());
  shape padded = circular_lengths(task);
  const std::int64_t block = block_length(task, padded[0], limits.tile_points);
  if (block > 0) padded = {block};
  // A real signal goes through a half spectrum only where one tile cannot hold it: one trip through
  // memory with an idle imaginary part beats three trips with half the arithmetic.
  const bool halved =
      task.fields.domain == domain::real && rank > 1 && volume(padded) > limits.tile_points;

  const problem spectrum = spectrum_problem(task, padded, halved);
  convolution_programs result{lower(spectrum),
                              {task.fields.precision, rank, false, {}, {}},
                              spectrum.input,
                              spectrum.output};
  if (task.fields.correlate) reverse_filter(result.prepare, task);
  if (task.input.where.empty()) return result;

  shape between = task.input.where.extents;
  std::vector<pass>& passes = result.apply.passes;
  passes = block > 0 ? std::vector{overlap_save_pass(task, block)}
                     : padded_passes(task, padded, halved, between);
  pass& middle = passes[passes.size() / 2];
  middle.filter = operand_side(spectrum.output, array_role::filter);
  middle.filter->strides.resize(middle.extents.size());
  connect(result.apply, task.input, task.output, {task.fields.precision, true}, between);
  return result;
}

}  // namespace tilefft::planner
