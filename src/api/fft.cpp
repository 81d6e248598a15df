#include <tilefft/fft.hpp>

#include <algorithm>
#include <cmath>

#include <tilefft/descriptor.hpp>
#include <tilefft/error.hpp>

#include "api/plan_state.hpp"
#include "plan/layout.hpp"
#include "support/access.hpp"
#include "support/message.hpp"

namespace tilefft {
namespace {

using detail::access;
using extents = std::vector<std::size_t>;

extents checked_axes(const extents& shape, const std::vector<int>& axes) {
  const auto rank = std::ssize(shape);
  extents result;
  result.reserve(axes.size());
  for (const int axis : axes) {
    const auto index = static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
    if (index >= shape.size() || std::ranges::count(result, index) > 0) break;
    result.push_back(index);
  }
  if (result.empty() || result.size() != axes.size()) {
    throw invalid_configuration(message("axes is ", axes, " for the shape ", shape,
                                        "; give one or more different axes, from ", -rank, " to ",
                                        rank - 1));
  }
  return result;
}

planner::shape packed_strides(const extents& shape) {
  planner::shape strides(shape.size());
  std::int64_t stride = 1;
  for (std::size_t d = shape.size(); d-- > 0;) {
    strides[d] = stride;
    if (shape[d] > static_cast<std::size_t>(planner::max_elements / stride)) {
      throw invalid_configuration(message("shape is ", shape, ", which has over 2^48 elements"));
    }
    stride *= std::max<std::int64_t>(static_cast<std::int64_t>(shape[d]), 1);
  }
  return strides;
}

void set_layouts(any_descriptor& fields, const extents& shape, const extents& axes) {
  extents spectrum = shape;
  if (fields.domain == domain::real) spectrum[axes.back()] = shape[axes.back()] / 2 + 1;
  const planner::shape forward = packed_strides(shape), backward = packed_strides(spectrum);
  for (const std::size_t d : axes) {
    fields.lengths.push_back(shape[d]);
    fields.forward_strides.push_back(forward[d]);
    fields.backward_strides.push_back(backward[d]);
  }
  for (std::size_t d = shape.size(); d-- > 0;) {
    if (std::ranges::count(axes, d) > 0) continue;
    if (fields.forward_distance) {
      fields.outer_batches.push_back({shape[d], forward[d], backward[d]});
    } else {
      fields.number_of_transforms = shape[d];
      fields.forward_distance = forward[d];
      fields.backward_distance = backward[d];
    }
  }
}

std::optional<scalar_type> narrow_type(const input_data& data) {
  const scalar_type type = access::first(data).type.scalar;
  if (type == scalar_type::half || type == scalar_type::bfloat16) return type;
  return std::nullopt;
}

event transform(domain kind, direction way, const queue& target, const extents& shape,
                const std::vector<int>& axes, const input_data& in, const output_data& out,
                normalization norm) {
  const bool forward = way == direction::forward;
  const input_data& samples = forward ? in : out;
  const input_data& bins = forward ? out : in;
  const bool is_double = access::first(in).type.scalar == scalar_type::float64;
  any_descriptor fields(is_double ? scalar_type::float64 : scalar_type::float32, kind, {});
  set_layouts(fields, shape, checked_axes(shape, axes));
  fields.forward_storage_type = narrow_type(samples);
  fields.backward_storage_type = narrow_type(bins);
  if (access::is_split(bins)) fields.complex_storage = complex_storage::split;

  double n = 1;
  for (const std::size_t length : fields.lengths) n *= static_cast<double>(length);
  if (norm != normalization::backward) {
    fields.forward_scale = 1 / (norm == normalization::ortho ? std::sqrt(n) : n);
  }
  if (norm != normalization::forward) {
    fields.backward_scale = 1 / (norm == normalization::ortho ? std::sqrt(n) : n);
  }

  const auto same = [](const detail::array_view& a, const detail::array_view& b) {
    return a.handle == b.handle && a.type == b.type;
  };
  if (kind == domain::complex && same(access::first(in), access::first(out)) &&
      same(access::second(in), access::second(out))) {
    fields.placement = placement::in_place;
    return detail::plan_state::commit(fields, target, way).compute(way, out);
  }
  if (kind == domain::real && access::first(in).handle != nullptr &&
      access::first(in).handle == access::first(out).handle) {
    throw invalid_configuration(
        "the output is the input; for a real transform in place, commit a descriptor");
  }
  return detail::plan_state::commit(fields, target, way).compute(way, in, out);
}

}  // namespace

event fft(const queue& target, const extents& shape, const std::vector<int>& axes,
          const input_data& in, const output_data& out, normalization norm) {
  return transform(domain::complex, direction::forward, target, shape, axes, in, out, norm);
}

event ifft(const queue& target, const extents& shape, const std::vector<int>& axes,
           const input_data& in, const output_data& out, normalization norm) {
  return transform(domain::complex, direction::backward, target, shape, axes, in, out, norm);
}

event rfft(const queue& target, const extents& shape, const std::vector<int>& axes,
           const input_data& in, const output_data& out, normalization norm) {
  return transform(domain::real, direction::forward, target, shape, axes, in, out, norm);
}

event irfft(const queue& target, const extents& shape, const std::vector<int>& axes,
            const input_data& in, const output_data& out, normalization norm) {
  return transform(domain::real, direction::backward, target, shape, axes, in, out, norm);
}

}  // namespace tilefft
