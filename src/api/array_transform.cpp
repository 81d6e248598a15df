#include <tilefft/array_transform.hpp>

#include <algorithm>
#include <cmath>

#include <tilefft/error.hpp>

#include "plan/layout.hpp"
#include "plan/trigonometric.hpp"
#include "support/access.hpp"
#include "support/message.hpp"

namespace tilefft {
namespace {

using detail::access;
using sizes = std::vector<std::size_t>;

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw invalid_configuration(message(parts...));
}

/// The array with its defaults filled in.
planner::layout resolved(const array_layout& array) {
  const std::size_t rank = array.shape.size();
  if (!array.strides.empty() && array.strides.size() != rank) {
    refuse("strides is ", array.strides, " for the shape ", array.shape,
           "; give one for each axis, or none");
  }
  planner::layout layout{planner::shape(rank), array.strides};
  layout.strides.resize(rank);
  double count = 1, span = 0;  // In double, which cannot overflow and is exact up to the limit.
  for (std::size_t d = rank; d-- > 0;) {
    const auto extent = static_cast<double>(std::max<std::size_t>(array.shape[d], 1));
    if (array.strides.empty()) layout.strides[d] = static_cast<std::int64_t>(count);
    count *= extent;
    span += std::abs(static_cast<double>(layout.strides[d])) * (extent - 1);
    if (std::max(count, span) > static_cast<double>(planner::max_elements)) {
      refuse("shape is ", array.shape, ", which holds or spans over 2^48 elements");
    }
    layout.extents[d] = static_cast<std::int64_t>(array.shape[d]);
  }
  layout.offset = array.offset.value_or(layout.empty() ? 0 : -layout.lowest());
  return layout;
}

/// Each axis, counted from the start.
sizes checked_axes(const std::vector<int>& axes, const sizes& shape) {
  sizes checked;
  checked.reserve(axes.size());
  for (const int axis : axes) {
    const auto index = static_cast<std::size_t>(axis < 0 ? axis + std::ssize(shape) : axis);
    if (index >= shape.size()) {
      refuse("axes is ", axes, ", and ", axis, " is out of range for an array of rank ",
             shape.size());
    }
    if (std::ranges::count(checked, index) > 0) {
      refuse("axes is ", axes, ", which names axis ", index, " twice");
    }
    checked.push_back(index);
  }
  return checked;
}

/// `length_of_samples` is the default for the last axis of a backward real transform.
sizes checked_lengths(const array_transform& transform, const sizes& axes, const sizes& input_shape,
                      const auto& length_of_samples) {
  sizes lengths = transform.lengths;
  if (!lengths.empty() && lengths.size() != axes.size()) {
    refuse("lengths is ", lengths, " for the axes ", transform.axes,
           "; give one for each axis, or none");
  }
  for (const std::size_t axis : axes) {
    if (input_shape[axis] == 0) refuse("axis ", axis, " is empty, so it cannot be transformed");
    if (transform.lengths.empty()) lengths.push_back(input_shape[axis]);
  }
  const bool gives_reals =
      transform.domain == domain::real && transform.direction == direction::backward;
  if (gives_reals && transform.lengths.empty() && !axes.empty()) {
    lengths.back() = length_of_samples(axes.back());
  }
  return lengths;
}

/// How many elements one of the transformed axes has in the domain that `side` reads.
std::size_t full_extent(domain kind, direction side, const sizes& lengths, std::size_t i) {
  const bool is_halved =
      kind == domain::real && side == direction::backward && i + 1 == lengths.size();
  return is_halved ? lengths[i] / 2 + 1 : lengths[i];
}

sizes result_shape(const array_transform& transform, const sizes& axes, const sizes& lengths,
                   sizes shape) {
  for (std::size_t i = 0; i < axes.size(); ++i) {
    shape[axes[i]] = full_extent(transform.domain, opposite(transform.direction), lengths, i);
  }
  return shape;
}

void check_output_shape(const sizes& given, const sizes& result, const sizes& axes) {
  for (std::size_t d = 0; d < given.size(); ++d) {
    const bool is_cropped = given[d] < result[d] && given[d] > 0 && std::ranges::count(axes, d) > 0;
    if (given[d] != result[d] && !is_cropped) {
      refuse("the output's shape is ", given, ", but the result's is ", result);
    }
  }
}

/// Sets the fields that give the elements of one domain, and their layout within one transform.
void describe_domain(any_descriptor& fields, direction side, const array_layout& array,
                     const planner::layout& layout, const sizes& axes, bool is_input) {
  const bool forward = side == direction::forward;
  const bool takes_complex =
      fields.domain == domain::complex || (fields.domain == domain::real && !forward);
  const scalar_type scalar = array.type.scalar;
  const bool is_narrow = fields.precision == scalar_type::float32 &&
                         (scalar == scalar_type::half || scalar == scalar_type::bfloat16);
  const bool is_widened = is_input && takes_complex && !array.type.is_complex;
  if ((scalar != fields.precision && !is_narrow) ||
      (array.type.is_complex != takes_complex && !is_widened)) {
    refuse("the ", is_input ? "input" : "output", " holds ", to_string(array.type),
           ", but the transform ", is_input ? "takes " : "gives ",
           to_string({fields.precision, takes_complex}));
  }
  if (is_narrow) (forward ? fields.forward_storage_type : fields.backward_storage_type) = scalar;
  (forward ? fields.forward_is_real : fields.backward_is_real) = is_widened;
  (forward ? fields.forward_offset : fields.backward_offset) = layout.offset;

  auto& strides = forward ? fields.forward_strides : fields.backward_strides;
  auto& extents = forward ? fields.forward_extents : fields.backward_extents;
  const auto full = [&](std::size_t i) {
    return full_extent(fields.domain, side, fields.lengths, i);
  };
  bool is_short = false;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    strides.push_back(layout.strides[axes[i]]);
    is_short = is_short || array.shape[axes[i]] < full(i);
  }
  for (std::size_t i = 0; is_short && i < axes.size(); ++i) {
    extents.push_back(std::min(array.shape[axes[i]], full(i)));
  }
}

/// Saved tunings are filed under the batch's axes in this order, so it must not change.
void describe_batch(any_descriptor& fields, const planner::layout& forward,
                    const planner::layout& backward, const sizes& axes) {
  for (std::size_t d = forward.extents.size(); d-- > 0;) {
    const batch_axis batch{static_cast<std::size_t>(forward.extents[d]), forward.strides[d],
                           backward.strides[d]};
    if (batch.count == 1 || std::ranges::count(axes, d) > 0) continue;
    if (fields.forward_distance) {
      fields.outer_batches.push_back(batch);
    } else {
      fields.number_of_transforms = batch.count;
      fields.forward_distance = batch.forward_distance;
      fields.backward_distance = batch.backward_distance;
    }
  }
}

void describe_scales(any_descriptor& fields, const array_transform& transform) {
  const bool is_trigonometric = fields.domain == domain::trigonometric;
  double gain = 1;
  for (std::size_t i = 0; i < fields.lengths.size(); ++i) {
    const auto n = static_cast<double>(fields.lengths[i]);
    // Commit refuses a wrong count of kinds.
    const std::size_t kind = std::min(i, fields.kinds.size() - 1);
    gain *= kind < fields.kinds.size() ? planner::round_trip_gain(fields.kinds[kind], n) : n;
  }
  const normalization norm = transform.norm;
  fields.orthonormal =
      transform.orthogonalize.value_or(is_trigonometric && norm == normalization::ortho);
  const auto scale = [&](normalization divided) {
    const double root = std::sqrt(gain);
    // An orthonormal descriptor already divides each direction by that root.
    if (norm == normalization::ortho) return fields.orthonormal ? 1 : 1 / root;
    if (norm == divided) return 1 / (fields.orthonormal ? root : gain);
    return fields.orthonormal ? root : 1;
  };
  fields.forward_scale = scale(normalization::forward);
  fields.backward_scale = scale(normalization::backward);
}

}  // namespace

std::int64_t array_layout::origin() const { return resolved(*this).offset; }

std::size_t array_layout::count() const {
  return static_cast<std::size_t>(resolved(*this).count());
}

array_layout array_layout::parts() const {
  if (!type.is_complex) refuse("the array holds ", to_string(type), ", which has no two parts");
  const planner::layout layout = resolved(*this);
  array_layout reals{{type.scalar, false}, shape, layout.strides, 2 * layout.offset};
  for (std::int64_t& stride : reals.strides) stride *= 2;
  reals.shape.push_back(2);
  reals.strides.push_back(1);
  return reals;
}

sizes array_transform::lengths_for(const sizes& input_shape) const {
  return checked_lengths(*this, checked_axes(axes, input_shape), input_shape,
                         [&](std::size_t axis) { return 2 * (input_shape[axis] - 1); });
}

sizes array_transform::output_shape(const sizes& input_shape) const {
  return result_shape(*this, checked_axes(axes, input_shape), lengths_for(input_shape),
                      input_shape);
}

any_descriptor array_transform::describe(const array_layout& in, const array_layout& out) const {
  if (out.shape.size() != in.shape.size()) {
    refuse("the input's shape is ", in.shape, " and the output's ", out.shape,
           "; they must have the same rank");
  }
  const sizes along = checked_axes(axes, in.shape);
  const bool is_double = in.type.scalar == scalar_type::float64;
  any_descriptor fields(
      is_double ? scalar_type::float64 : scalar_type::float32, domain,
      checked_lengths(*this, along, in.shape, [&](std::size_t axis) { return out.shape[axis]; }));
  fields.kinds = kinds;
  fields.conjugate_spectrum = conjugate_spectrum;
  check_output_shape(out.shape, result_shape(*this, along, fields.lengths, in.shape), along);

  const planner::layout from = resolved(in), to = resolved(out);
  const bool forward = direction == direction::forward;
  describe_domain(fields, direction, in, from, along, true);
  describe_domain(fields, opposite(direction), out, to, along, false);
  describe_batch(fields, forward ? from : to, forward ? to : from, along);
  describe_scales(fields, *this);
  return fields;
}

event array_transform::compute(const queue& target, const array_layout& in_layout,
                               const input_data& in, const array_layout& out_layout,
                               const output_data& out, const compute_options& options) const {
  any_descriptor fields = describe(in_layout, out_layout);
  if (access::is_split(in) || access::is_split(out)) {
    fields.complex_storage = complex_storage::split;
  }
  const void* const memory = access::first(in).handle;
  if (memory == nullptr || memory != access::first(out).handle ||
      access::second(in).handle != access::second(out).handle) {
    return fields.commit(target, direction, compilation::deferred)
        .compute(direction, in, out, options);
  }
  fields.placement = placement::in_place;
  // A real transform's two views of the memory may differ in size.
  const bool is_input_larger = access::first(in).bytes > access::first(out).bytes;
  return fields.commit(target, direction, compilation::deferred)
      .compute(direction, is_input_larger ? access::make<output_data>(in) : out, options);
}

}  // namespace tilefft
