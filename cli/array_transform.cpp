#include "cli/array_transform.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "cli/npy.hpp"

namespace tilefft::cli {
namespace {

std::vector<std::int64_t> packed_strides(const std::vector<std::size_t>& shape) {
  element_count(shape);  // Throws before the products below could overflow.
  std::vector<std::int64_t> strides(shape.size(), 1);
  for (std::size_t axis = shape.size() - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

/// What a transform followed by its unnormalised inverse multiplies the data by.
double round_trip_gain(const array_transform& request, const std::vector<std::size_t>& lengths) {
  const double ends = request.kind == trigonometric_kind::dct1   ? -1
                      : request.kind == trigonometric_kind::dst1 ? 1
                                                                 : 0;
  double gain = 1;
  for (const std::size_t n : lengths) {
    gain *= request.domain == domain::trigonometric ? 2 * (n + ends) : n;
  }
  return gain;
}

void normalise(const array_transform& request, any_descriptor& desc) {
  const double gain = round_trip_gain(request, desc.lengths);
  if (request.norm == normalization::backward) {
    desc.backward_scale = 1 / gain;
  } else if (request.norm == normalization::forward) {
    desc.forward_scale = 1 / gain;
  } else if (request.domain == domain::trigonometric) {
    desc.orthonormal = true;
  } else {
    desc.forward_scale = desc.backward_scale = 1 / std::sqrt(gain);
  }
}

}  // namespace

std::vector<std::int64_t> checked_axes(const std::vector<std::int64_t>& axes, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  std::vector<std::int64_t> checked;
  for (const std::int64_t given : axes) {
    const std::string name = "axis " + std::to_string(given);
    if (given < -count || given >= count) {
      throw std::runtime_error(name + " is out of range for an array of rank " +
                               std::to_string(rank));
    }
    const std::int64_t axis = given < 0 ? given + count : given;
    if (std::count(checked.begin(), checked.end(), axis) > 0) {
      throw std::runtime_error(name + " is given twice");
    }
    checked.push_back(axis);
  }
  return checked;
}

described_transform describe(const array_transform& request, scalar_type precision,
                             const std::vector<std::size_t>& input_shape) {
  const std::vector<std::int64_t> axes = checked_axes(request.axes, input_shape.size());
  const bool forward = request.way == direction::forward;
  const bool real = request.domain == domain::real;

  any_descriptor desc(precision, request.domain, {});
  for (const std::int64_t axis : axes) {
    if (input_shape[axis] == 0)
      throw std::runtime_error("axis " + std::to_string(axis) + " is empty");
    desc.lengths.push_back(input_shape[axis]);
  }
  std::vector<std::size_t> extents = desc.lengths;  // Of the input.
  std::size_t& length = desc.lengths.back();
  length = request.length.value_or(real && !forward ? 2 * (length - 1) : length);
  if (length == 0) throw std::runtime_error("the spectrum has one bin, so --length must be given");
  const std::size_t bins = real ? length / 2 + 1 : length;
  extents.back() = std::min(extents.back(), forward ? length : bins);
  (forward ? desc.forward_extents : desc.backward_extents) = extents;

  std::vector<std::size_t> output_shape = input_shape;
  output_shape[axes.back()] = forward ? bins : length;
  const std::vector<std::int64_t> sample_strides =
      packed_strides(forward ? input_shape : output_shape);
  const std::vector<std::int64_t> bin_strides =
      packed_strides(forward ? output_shape : input_shape);
  for (const std::int64_t axis : axes) {
    desc.forward_strides.push_back(sample_strides[axis]);
    desc.backward_strides.push_back(bin_strides[axis]);
  }
  for (std::size_t axis = input_shape.size(); axis-- > 0;) {
    if (std::count(axes.begin(), axes.end(), static_cast<std::int64_t>(axis)) > 0) continue;
    desc.outer_batches.push_back({input_shape[axis], sample_strides[axis], bin_strides[axis]});
  }
  if (request.domain == domain::trigonometric) desc.kinds = {request.kind};
  normalise(request, desc);
  return {desc, output_shape};
}

}  // namespace tilefft::cli
