#include <tilefft/fft.hpp>

#include <tilefft/error.hpp>

#include "support/access.hpp"

namespace tilefft {
namespace {

using detail::access;
using sizes = std::vector<std::size_t>;

array_layout packed(const input_data& data, sizes shape) {
  const element_type type = access::first(data).type;
  return {{type.scalar, type.is_complex || access::is_split(data)}, std::move(shape)};
}

/// `shape` is that of the forward domain.
event compute_packed(domain kind, direction direction, const queue& target, const sizes& shape,
                     const std::vector<int>& axes, const input_data& in, const output_data& out,
                     normalization norm) {
  if (axes.empty()) throw invalid_configuration("axes is empty; give one or more");
  array_transform transform{.domain = kind, .axes = axes, .norm = norm};
  const sizes spectrum = transform.output_shape(shape);
  const bool forward = direction == direction::forward;
  transform.direction = direction;
  return transform.compute(target, packed(in, forward ? shape : spectrum), in,
                           packed(out, forward ? spectrum : shape), out);
}

}  // namespace

event fft(const queue& target, const sizes& shape, const std::vector<int>& axes,
          const input_data& in, const output_data& out, normalization norm) {
  return compute_packed(domain::complex, direction::forward, target, shape, axes, in, out, norm);
}

event ifft(const queue& target, const sizes& shape, const std::vector<int>& axes,
           const input_data& in, const output_data& out, normalization norm) {
  return compute_packed(domain::complex, direction::backward, target, shape, axes, in, out, norm);
}

event rfft(const queue& target, const sizes& shape, const std::vector<int>& axes,
           const input_data& in, const output_data& out, normalization norm) {
  return compute_packed(domain::real, direction::forward, target, shape, axes, in, out, norm);
}

event irfft(const queue& target, const sizes& shape, const std::vector<int>& axes,
            const input_data& in, const output_data& out, normalization norm) {
  return compute_packed(domain::real, direction::backward, target, shape, axes, in, out, norm);
}

}  // namespace tilefft
