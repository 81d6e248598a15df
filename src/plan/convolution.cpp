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
shape circular_lengths(const convolution_problem& problem) {
  if (problem.fields.mode == circular) return problem.lengths;
  shape padded;
  for (std::size_t d = 0; d < problem.lengths.size(); ++d) {
    const std::int64_t taps = problem.filter_lengths[d];
    const std::int64_t first = first_output(problem.fields.mode, taps);
    const std::int64_t least =
        std::max({problem.lengths[d] + taps - 1 - first, first + problem.output_lengths[d], taps});
    const bool halved = problem.fields.domain == domain::real && d + 1 == problem.lengths.size();
    padded.push_back(fast_length(least, halved));
  }
  return padded;
}

/// The block length for overlap-save, or 0 where one transform of the whole signal is better.
/// Eight times the filter wastes an eighth of each block.
std::int64_t block_length(const convolution_problem& problem, std::int64_t whole_length,
                          std::int64_t tile_points) {
  if (problem.lengths.size() > 1 || problem.fields.mode == circular) return 0;
  const auto taps = static_cast<std::int64_t>(
      std::bit_ceil(static_cast<std::uint64_t>(problem.filter_lengths[0])));
  std::int64_t block = std::max<std::int64_t>(8 * taps, 1024);
  while (block > tile_points && block > 2 * taps) block /= 2;
  return 2 * block <= whole_length ? block : 0;
}

/// The forward transform that makes the filter's spectrum, scaled so that backward needs none.
problem spectrum_problem(const convolution_problem& problem, const shape& padded, bool halved) {
  const any_convolution_descriptor& fields = problem.fields;
  any_descriptor transform(fields.precision, halved ? domain::real : domain::complex,
                           {padded.begin(), padded.end()});
  transform.forward_extents = fields.filter_lengths;
  transform.number_of_transforms = fields.filter_per_transform ? fields.number_of_transforms : 1;
  transform.forward_scale = fields.scale / static_cast<double>(volume(padded));
  planner::problem result = validate(transform, direction::forward);
  result.input.prefix = "filter_";
  result.input.element = problem.input.element;
  return result;
}

/// Correlation is convolution with the conjugate of the reversed filter. A circular one reverses
/// about index 0, which conjugates the spectrum.
void reverse_filter(program& prepare, const convolution_problem& problem) {
  if (prepare.passes.empty()) return;
  if (problem.fields.mode == circular) {
    pass& last = prepare.passes.back();
    last.store.maps.push_back(maps::conjugate(last.axes.front()));
    return;
  }
  for (pass& pass : prepare.passes) {
    const int axis = pass.axes.front();
    pass.load.maps.push_back(maps::reverse(axis, problem.filter_lengths[axis]));
  }
  pass& first = prepare.passes.front();
  first.load.maps.push_back(maps::conjugate(first.axes.front()));
}

/// Block b reads the signal from b * hop + first - (taps - 1) on, and keeps its last `hop`
/// values.
pass overlap_save_pass(const convolution_problem& problem, std::int64_t block) {
  const std::int64_t lead = problem.filter_lengths[0] - 1;
  const std::int64_t hop = block - lead;
  const std::int64_t first = first_output(problem.fields.mode, problem.filter_lengths[0]);
  constexpr int axis = 0, blocks = 2;  // Dimension 1 is the batch.
  const map join = maps::join(axis, 1, blocks, hop);
  pass result;
  result.extents = {block, problem.input.where.extents[1],
                    math::ceil_div(problem.output_lengths[0], hop)};
  result.axes = {axis};
  result.load.maps = {join, maps::window(axis, problem.lengths[0], lead - first)};
  result.store.maps = {maps::window(axis, hop, lead), join,
                       maps::window(axis, problem.output_lengths[0])};
  return result;
}

/// Forward along the axes from the last to the second, the product along the first, then backward.
std::vector<pass> padded_passes(const convolution_problem& problem, const shape& padded,
                                bool halved, shape& between) {
  const int last = static_cast<int>(padded.size()) - 1;
  shape current = problem.input.where.extents;
  between = current;
  std::vector<pass> passes;
  for (int i = -last; i <= last; ++i) {
    const int axis = std::abs(i);
    pass& pass = passes.emplace_back();
    pass.extents = current;
    pass.extents[axis] = padded[axis];
    pass.axes = {axis};
    pass.direction = i <= 0 ? direction::forward : direction::backward;
    pass.real = halved && axis == last;
    if (i <= 0 && problem.lengths[axis] < padded[axis]) {
      pass.load.maps.push_back(maps::window(axis, problem.lengths[axis]));
    }
    if (i >= 0 && problem.output_lengths[axis] < padded[axis]) {
      pass.store.maps.push_back(
          maps::window(axis, problem.output_lengths[axis],
                       first_output(problem.fields.mode, problem.filter_lengths[axis])));
    }
    const std::int64_t bins = pass.real ? padded[axis] / 2 + 1 : padded[axis];
    current[axis] = i < 0 ? bins : problem.output_lengths[axis];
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
  convolution_problem problem{fields,
                              checked_lengths(fields.lengths, "lengths"),
                              checked_lengths(fields.filter_lengths, "filter_lengths"),
                              {},
                              {},
                              {}};
  if (problem.filter_lengths.size() != problem.lengths.size()) {
    throw invalid_configuration(message("filter_lengths is ", problem.filter_lengths,
                                        " and lengths is ", problem.lengths,
                                        "; the filter needs the rank of the signal"));
  }
  std::vector<std::size_t> outputs;
  for (std::size_t d = 0; d < problem.lengths.size(); ++d) {
    const std::int64_t n = problem.lengths[d], taps = problem.filter_lengths[d];
    if (taps > n && (fields.mode == circular || fields.mode == valid)) {
      throw invalid_configuration(message("filter_lengths ", problem.filter_lengths,
                                          " exceeds lengths ", problem.lengths,
                                          "; only the modes full and same allow that"));
    }
    outputs.push_back(fields.mode == full ? n + taps - 1 : fields.mode == valid ? n - taps + 1 : n);
  }
  problem.output_lengths = checked_lengths(outputs, "the output lengths");

  const shape batch{checked_count(fields.number_of_transforms, "number_of_transforms")};
  const auto make = [&](const layout_fields& given) {
    const layout where = resolve_layout(given);
    const element_type element{fields.precision, fields.domain == domain::complex};
    return operand{given.prefix, where, element, false, overlaps_itself(where), nullptr};
  };
  problem.input = make({"input_",
                        problem.lengths,
                        problem.lengths,
                        fields.input_strides,
                        fields.input_distance,
                        fields.input_offset,
                        batch,
                        {}});
  problem.output = make({"output_",
                         problem.output_lengths,
                         problem.output_lengths,
                         fields.output_strides,
                         fields.output_distance,
                         fields.output_offset,
                         batch,
                         {}});
  if (problem.output.overlapping) {
    throw invalid_configuration(message("output_strides and output_distance ",
                                        problem.output.where.strides,
                                        " make elements overlap, so they cannot be written"));
  }
  return problem;
}

convolution_programs lower(const convolution_problem& problem, const convolution_limits& limits) {
  const int rank = static_cast<int>(problem.lengths.size());
  shape padded = circular_lengths(problem);
  const std::int64_t block = block_length(problem, padded[0], limits.tile_points);
  if (block > 0) padded = {block};
  // A real signal goes through a half spectrum only where one tile cannot hold it: one trip through
  // memory with an idle imaginary part beats three trips with half the arithmetic.
  const bool halved =
      problem.fields.domain == domain::real && rank > 1 && volume(padded) > limits.tile_points;

  const planner::problem spectrum = spectrum_problem(problem, padded, halved);
  convolution_programs result{lower(spectrum),
                              {problem.fields.precision, rank, false, {}, {}},
                              spectrum.input,
                              spectrum.output};
  if (problem.fields.correlate) reverse_filter(result.prepare, problem);
  if (problem.input.where.empty()) return result;

  shape between = problem.input.where.extents;
  std::vector<pass>& passes = result.apply.passes;
  passes = block > 0 ? std::vector{overlap_save_pass(problem, block)}
                     : padded_passes(problem, padded, halved, between);
  pass& middle = passes[passes.size() / 2];
  middle.filter = operand_side(spectrum.output, array_role::filter);
  middle.filter->strides.resize(middle.extents.size());
  connect(result.apply, problem.input, problem.output, {problem.fields.precision, true}, between);
  return result;
}

}  // namespace tilefft::planner
