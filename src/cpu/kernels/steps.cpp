// The loops around the butterflies. They take their arguments apart first, since the compiler must
// assume that a store to a tile changes them.

#include "cpu/kernels/pack.hpp"

namespace tilefft::cpu {
namespace {

/// Leg q of a butterfly in a tile, times its twiddle.
template <class T>
TILEFFT_INLINE auto twiddled_legs(const T* at, std::int64_t leg, const math::complex<T>* twiddles) {
  return [=](int q) TILEFFT_INLINE_LAMBDA {
    const pack<T> x = load_pack(at + q * leg);
    return q == 0 ? x : x * twiddles[q - 1];
  };
}

template <class T>
TILEFFT_INLINE auto into_tile(T* at, std::int64_t leg) {
  return [=](int q, const pack<T>& x) TILEFFT_INLINE_LAMBDA { store_pack(x, at + q * leg); };
}

template <class T, int Radix>
void first(const step<T>& round, const tile<T>& work) {
  const auto [data, pitch, count, places] = work;
  const std::int64_t size = round.blocks * Radix * pack_size<T>;
  T* group = data;
  for (std::int64_t line = 0; line < count; line += lanes<T>, group += pitch) {
    for (T* at = group; at != group + size; at += Radix * pack_size<T>) {
      math::butterfly<Radix, T>(
          [=](int q) TILEFFT_INLINE_LAMBDA { return load_pack(at + q * pack_size<T>); },
          into_tile(at, pack_size<T>));
    }
  }
}

template <class T, int Radix>
void next(const step<T>& round, const tile<T>& work) {
  const auto [data, pitch, count, places] = work;
  const auto [span, blocks, all_twiddles] = round;
  const std::int64_t leg = span * pack_size<T>;
  T* group = data;
  for (std::int64_t line = 0; line < count; line += lanes<T>, group += pitch) {
    for (T* block = group; block != group + blocks * Radix * leg; block += Radix * leg) {
      const math::complex<T>* twiddles = all_twiddles;
      for (T* at = block; at != block + leg; at += pack_size<T>, twiddles += Radix - 1) {
        math::butterfly<Radix, T>(twiddled_legs(at, leg, twiddles), into_tile(at, leg));
      }
    }
  }
}

template <class T, int Radix>
void first_from_columns(const step<T>& round, const lines<const T>& from, bool reversed,
                        const tile<T>& work) {
  const auto [data, pitch, count, places] = work;
  const std::int64_t blocks = round.blocks;
  const std::int64_t stride = reversed ? -from.step : from.step;
  const std::int64_t leg = blocks * stride;
  // Reversed, position j is read from n - j. Only position 0 stays where it is.
  const T* const zero = from.data;
  const std::int64_t wrap = reversed ? -Radix * leg : 0;
  for (std::int64_t j = 0; j < blocks; ++j) {
    const std::int64_t row = wrap + j * stride;
    const std::int64_t first_row = j == 0 ? 0 : row;
    T* to = data + places[j];
    for (std::int64_t line = 0; line < count; line += lanes<T>, to += pitch) {
      const T* const at = zero + 2 * group_start<T>(line, count);
      math::butterfly<Radix, T>(
          [=](int q) TILEFFT_INLINE_LAMBDA {
            return load_interleaved(at + (q == 0 ? first_row : row + q * leg));
          },
          into_tile(to, pack_size<T>));
    }
  }
}

template <class T, int Radix>
void last_to_columns(const step<T>& round, const tile<T>& work, const lines<T>& to) {
  const auto [data, pitch, count, places] = work;
  const std::int64_t span = round.span, stride = to.step;
  const math::complex<T>* twiddles = round.twiddles;
  T* const zero = to.data;
  for (std::int64_t k = 0; k < span; ++k, twiddles += Radix - 1) {
    const T* from = data + k * pack_size<T>;
    for (std::int64_t line = 0; line < count; line += lanes<T>, from += pitch) {
      T* const at = zero + k * stride + 2 * group_start<T>(line, count);
      math::butterfly<Radix, T>(twiddled_legs(from, span * pack_size<T>, twiddles),
                                [=](int q, const pack<T>& x) TILEFFT_INLINE_LAMBDA {
                                  store_interleaved(x, at + q * span * stride);
                                });
    }
  }
}

template <class T, int Radix>
void add_radix(kernels<T>& table) {
  radix_kernels<T>& entry = table.radix[Radix];
  entry.first = first<T, Radix>;
  if constexpr (can_follow(Radix)) entry.next = next<T, Radix>;
  if constexpr (reaches_memory(Radix)) {
    entry.first_from_columns = first_from_columns<T, Radix>;
    entry.last_to_columns = last_to_columns<T, Radix>;
  }
  if constexpr (Radix < largest_radix) add_radix<T, Radix + 1>(table);
}

}  // namespace

template <>
void add_steps<TILEFFT_SCALAR, vector_bytes>(kernels<TILEFFT_SCALAR>& table) {
  add_radix<TILEFFT_SCALAR, 2>(table);
}

}  // namespace tilefft::cpu
