#include "steps.hpp"

#include <cstring>
#include <memory>

#include <tilefft/error.hpp>

namespace tilefft::fftw {
namespace {

void* element_at(void* array, const layout& where, std::int64_t index) {
  return static_cast<std::byte*>(array) + index * static_cast<std::int64_t>(size_of(where.element));
}

/// tilefft counts from the lowest address, and FFTW from element (0, 0, ...).
output_data data_of(const arrays& memory, const layout& where) {
  const auto part = [&](void* array) {
    return output_data(element_at(array, where, where.lowest), where.element);
  };
  return where.is_split ? split(part(memory[0]), part(memory[1])) : part(memory[0]);
}

trigonometric_kind kind_of(r2r kind) {
  using enum trigonometric_kind;
  constexpr std::array kinds{dct1, dct3, dct2, dct4, dst1, dst3, dst2, dst4};
  return kinds.at(static_cast<int>(kind) - static_cast<int>(r2r::dct1));
}

step direct_step(const problem& whole, placement place) {
  const layout from(whole, side::input), to(whole, side::output);
  const layout& forward = whole.way == direction::forward ? from : to;
  const layout& backward = whole.way == direction::forward ? to : from;

  any_descriptor fields(whole.precision, whole.domain, {});
  for (std::size_t d = 0; d < from.extents.size(); ++d) {
    if (d < whole.axes.size()) {
      fields.lengths.push_back(whole.axes[d].length);
      fields.forward_strides.push_back(forward.strides[d]);
      fields.backward_strides.push_back(backward.strides[d]);
    } else {
      fields.outer_batches.push_back(
          {static_cast<std::size_t>(from.extents[d]), forward.strides[d], backward.strides[d]});
    }
  }
  for (const r2r kind : whole.kinds) fields.kinds.push_back(kind_of(kind));
  fields.forward_offset = -forward.lowest;
  fields.backward_offset = -backward.lowest;
  fields.placement = place;
  fields.complex_storage = whole.is_split ? complex_storage::split : complex_storage::interleaved;
  fields.max_threads = whole.threads;

  const plan code = fields.commit(queue(cpu_device()));
  code.prepare(whole.way);
  return [=, way = whole.way](const arrays& in, const arrays& out) {
    if (place == placement::in_place) {
      code.compute(way, data_of(out, to));
    } else {
      code.compute(way, data_of(in, from), data_of(out, to));
    }
  };
}

/// Packed arrays for one call. A plan cannot keep them, since threads may run it at once.
struct temporary {
  explicit temporary(const layout& packed) {
    for (int part = 0; part < (packed.is_split ? 2 : 1); ++part) {
      owners[part].reset(new std::byte[packed.count * size_of(packed.element)]);
      memory[part] = owners[part].get();
    }
  }

  std::array<std::unique_ptr<std::byte[]>, 2> owners;
  arrays memory{};
};

/// Copies the input out of the output's way first.
step staged_step(const problem& whole) {
  const problem staged = with_packed(whole, side::input);
  return [from = layout(whole, side::input), packed = layout(staged, side::input),
          transform = direct_step(staged, placement::out_of_place)](const arrays& in,
                                                                    const arrays& out) {
    const temporary copy(packed);
    for (int part = 0; part < (from.is_split ? 2 : 1); ++part) {
      for_each_index(from, packed, 0, [&](std::int64_t i, std::int64_t j) {
        std::memcpy(element_at(copy.memory[part], packed, j), element_at(in[part], from, i),
                    size_of(from.element));
      });
    }
    transform(copy.memory, out);
  };
}

/// A half-complex line holds the real part of bin k at k, and its imaginary part at n - k. The
/// Hartley transform has their difference at k, and their sum at n - k.
template <class Real>
void move_bins(r2r kind, void* reals, const layout& lines, void* bins, const layout& spectrum) {
  const std::int64_t n = lines.extents[0], stride = lines.strides[0];
  for_each_index(lines, spectrum, 1, [&](std::int64_t i, std::int64_t j) {
    Real* const line = static_cast<Real*>(reals) + i;
    for (std::int64_t k = 0; 2 * k <= n; ++k) {
      auto& bin = static_cast<std::complex<Real>*>(bins)[j + k * spectrum.strides[0]];
      const bool is_real = k == 0 || 2 * k == n;
      Real& low = line[k * stride];
      Real& high = is_real ? low : line[(n - k) * stride];
      if (kind == r2r::hc2r) {
        bin = {low, is_real ? 0 : high};
      } else if (is_real) {
        low = bin.real();
      } else {
        low = kind == r2r::dht ? bin.real() - bin.imag() : bin.real();
        high = kind == r2r::dht ? bin.real() + bin.imag() : bin.imag();
      }
    }
  });
}

}  // namespace

step transform_step(const problem& whole, aliasing memory) {
  if (memory == aliasing::apart) return direct_step(whole, placement::out_of_place);
  if (memory == aliasing::other) return staged_step(whole);
  try {
    return direct_step(whole, placement::in_place);
  } catch (const invalid_configuration&) {  // FFTW lets the two layouts differ, as in a transpose.
    return staged_step(whole);
  }
}

step half_complex_step(const problem& whole) {
  const r2r kind = whole.kinds[0];
  const bool is_backward = kind == r2r::hc2r;
  const side bins_side = is_backward ? side::input : side::output;
  problem real = whole;
  real.domain = domain::real;
  real.way = is_backward ? direction::backward : direction::forward;
  real.kinds.clear();
  real = with_packed(real, bins_side);

  return [=, lines = layout(whole, bins_side), spectrum = layout(real, bins_side),
          move = whole.precision == scalar_type::float32 ? move_bins<float> : move_bins<double>,
          transform = direct_step(real, placement::out_of_place)](const arrays& in,
                                                                  const arrays& out) {
    const temporary bins(spectrum);
    if (is_backward) {
      move(kind, in[0], lines, bins.memory[0], spectrum);
      transform(bins.memory, out);
    } else {
      transform(in, bins.memory);
      move(kind, out[0], lines, bins.memory[0], spectrum);
    }
  };
}

}  // namespace tilefft::fftw
