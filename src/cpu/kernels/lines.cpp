// The loops that work element by element along lines in memory.

#include "cpu/kernels/pack.hpp"

namespace tilefft::cpu {
namespace {

template <class T>
TILEFFT_INLINE math::complex<T> load_one(const lines<const T>& line, std::int64_t j) {
  return {line.data[j * line.stride], line.data[j * line.stride + line.imaginary]};
}

template <class T>
TILEFFT_INLINE void store_one(const math::complex<T>& x, const lines<T>& line, std::int64_t j) {
  line.data[j * line.stride] = x.re;
  line.data[j * line.stride + line.imaginary] = x.im;
}

template <class T>
void multiply_line(const T* from, T sign, const T* factors, std::int64_t n, T* to) {
  std::int64_t j = 0;
  for (; j + lanes<T> <= n; j += lanes<T>) {
    const pack<T> x = load_interleaved(from + 2 * j);
    store_interleaved(pack<T>{x.re, x.im * sign} * load_interleaved(factors + 2 * j), to + 2 * j);
  }
  for (; j < n; ++j) {
    store_one(math::complex<T>{from[2 * j], from[2 * j + 1] * sign} * load_one<T>({factors}, j),
              {to}, j);
  }
}

template <class T>
void pair_line(const pairing<T>& bins, const lines<const T>& from, std::int64_t begin,
               std::int64_t end, const lines<T>& to) {
  auto [n, weight, factors] = bins;
  const T* const source = from.data;
  T* const target = to.data;
  std::int64_t k = begin;
  // This is pair_bins on interleaved values, which takes half the shuffles of deinterleaving them.
  constexpr int count = lanes<T> / 2;
  const vector<T> conjugate = zip<0>(vector<T>(1), vector<T>(-1));
  const vector<T> conjugate_weight = conjugate * weight;
  for (const bool rows = from.are_rows() && to.are_rows(); rows && k + count <= end;
       k += count, factors += count) {
    const std::int64_t mirror = n - k - (count - 1);
    const vector<T> low = load_lanes<lanes<T>>(source + 2 * k);
    const vector<T> high = permuted<picks::reverse<T>>(load_lanes<lanes<T>>(source + 2 * mirror));
    const vector<T> factor = load_lanes<lanes<T>>(&factors->re);
    const vector<T> sum = low * weight + high * conjugate_weight;
    const vector<T> difference = low * weight - high * conjugate_weight;
    const vector<T> product = difference * permuted<picks::repeat_part<0>>(factor) +
                              permuted<picks::swap_parts>(difference * conjugate) *
                                  permuted<picks::repeat_part<1>>(factor);
    (sum + product).copy_to(target + 2 * k);
    permuted<picks::reverse<T>>((sum - product) * conjugate).copy_to(target + 2 * mirror);
  }
  for (; k < end; ++k, ++factors) {
    math::complex<T> low = load_one(from, k), high = load_one(from, n - k);
    pair_bins(low, high, weight, *factors);
    store_one(low, to, k);
    store_one(high, to, n - k);
  }
}

/// The scalars of one pack that lie Stride apart. Two vectors cover them, and nothing beyond them.
template <class T, int Stride>
struct spaced {
  static constexpr int reach = (lanes<T> - 1) * Stride;
  static constexpr int low = Stride > 0 ? 0 : reach,
                       high = (Stride > 0 ? reach : 0) - (lanes<T> - 1);

  static constexpr int source_of(int lane) {
    const int offset = picks::to_lanes<T>(lane) * Stride;
    return offset - low < lanes<T> ? offset - low : lanes<T> + offset - high;
  }
  static constexpr int lane_at(int offset) { return picks::to_lines<T>((offset + low) / Stride); }

  TILEFFT_INLINE static vector<T> load(const T* at) {
    return pick<lanes<T>, source_of>(load_lanes<lanes<T>>(at + low),
                                     load_lanes<lanes<T>>(at + high));
  }

  TILEFFT_INLINE static void store(const vector<T>& x, T* at) {
    if constexpr (low == high) {
      permuted<lane_at>(x).copy_to(at + low);
    } else {  // The gaps are not ours to write.
      TILEFFT_UNROLL
      for (int lane = 0; lane < lanes<T>; ++lane) at[picks::to_lanes<T>(lane) * Stride] = x[lane];
    }
  }
};

enum class storage : std::uint8_t { real, split, interleaved };

/// A storage and stride for which there is a vector loop.
template <class T, storage Kind, int Stride>
struct form {
  static constexpr bool is_complex = Kind != storage::real;

  TILEFFT_INLINE static bool fits(const grid<T>& values) {
    return values.stride == Stride && (values.im != nullptr) == is_complex &&
           (Kind != storage::interleaved || values.is_interleaved());
  }

  TILEFFT_INLINE static pack<T> load(const grid<T>& line, std::int64_t j) {
    const T* const re = line.re + j * Stride;
    if constexpr (Kind == storage::interleaved && Stride > 0) {
      return load_interleaved(re);
    } else if constexpr (Kind == storage::interleaved) {
      const pack<T> x = load_interleaved(re + (lanes<T> - 1) * Stride);
      return {permuted<picks::reverse_lines<T>>(x.re), permuted<picks::reverse_lines<T>>(x.im)};
    } else {
      return {spaced<T, Stride>::load(re),
              is_complex ? spaced<T, Stride>::load(line.im + j * Stride) : 0};
    }
  }

  TILEFFT_INLINE static void store(const pack<T>& x, const grid<T>& line, std::int64_t j) {
    T* const re = line.re + j * Stride;
    if constexpr (Kind == storage::interleaved && Stride > 0) {
      store_interleaved(x, re);
    } else if constexpr (Kind == storage::interleaved) {
      store_interleaved<T>(
          {permuted<picks::reverse_lines<T>>(x.re), permuted<picks::reverse_lines<T>>(x.im)},
          re + (lanes<T> - 1) * Stride);
    } else {
      spaced<T, Stride>::store(x.re, re);
      if constexpr (is_complex) spaced<T, Stride>::store(x.im, line.im + j * Stride);
    }
  }
};

/// Does nothing, and returns false, unless the grids have these forms.
template <class From, class To, class T>
TILEFFT_INLINE bool copy_as(const grid<T> from, const grid<T> to, std::int64_t count,
                            std::int64_t lines, const value_op<T> op) {
  if (!From::fits(from) || !To::fits(to)) return false;
  const vector<T> sign = op.conjugate ? -1 : 1;
  for (std::int64_t i = 0; i < lines; ++i) {
    const grid<T> source = from.from(0, i), target = to.from(0, i);
    const auto each_pack = [&](const auto& times_factor) TILEFFT_INLINE_LAMBDA {
      for (std::int64_t j = 0; j < count; j += lanes<T>) {
        pack<T> x = From::load(source, j);
        x = times_factor(pack<T>{x.re, x.im * sign}, j);
        To::store(op.add ? x + To::load(target, j) : x, target, j);
      }
    };
    if (op.factors == nullptr) {
      each_pack([](const pack<T>& x, std::int64_t /*j*/) TILEFFT_INLINE_LAMBDA { return x; });
      continue;
    }
    const math::complex<T>* const factors = op.factors + i * op.factor_distance;
    const pack<T> only{factors->re, factors->im};
    each_pack([&](const pack<T>& x, std::int64_t j) TILEFFT_INLINE_LAMBDA {
      const pack<T> factor = op.factor_stride == 0 ? only : load_interleaved(&factors[j].re);
      return From::is_complex ? x * factor : scaled(factor, x.re);
    });
  }
  return true;
}

/// Between a buffer, which has no gaps, and a grid of another form, in either direction.
template <class Buffer, class... Others, class... Arguments>
TILEFFT_INLINE bool copy_to_or_from(const Arguments&... arguments) {
  return ((copy_as<Buffer, Others>(arguments...) || copy_as<Others, Buffer>(arguments...)) || ...);
}

template <class T>
std::int64_t copy_packs(const grid<T>& from, const grid<T>& to, std::int64_t count,
                        std::int64_t lines, const value_op<T>& op) {
  using reals = form<T, storage::real, 1>;
  using reversed = form<T, storage::real, -1>;
  using evens = form<T, storage::real, 2>;
  using odds = form<T, storage::real, -2>;
  using pairs = form<T, storage::interleaved, 2>;
  using mirrored = form<T, storage::interleaved, -2>;
  using halves = form<T, storage::split, 1>;
  if (op.factor_stride != 0 && op.factor_stride != 1) return 0;
  count &= -lanes<T>;
  const bool done = copy_as<reals, reals>(from, to, count, lines, op) ||
                    copy_as<pairs, pairs>(from, to, count, lines, op) ||
                    copy_to_or_from<reals, reversed, evens, odds>(from, to, count, lines, op) ||
                    copy_to_or_from<pairs, reals, reversed, evens, odds, mirrored, halves>(
                        from, to, count, lines, op);
  return done ? count : 0;
}

}  // namespace

template <>
void add_lines<TILEFFT_SCALAR, vector_bytes>(kernels<TILEFFT_SCALAR>& table) {
  table.multiply_line = multiply_line;
  table.pair_line = pair_line;
  table.copy_packs = copy_packs;
}

}  // namespace tilefft::cpu
