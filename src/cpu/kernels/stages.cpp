// The Cooley-Tukey stages: loops of butterflies on packs, for each radix. A leg is one of a
// butterfly's inputs or outputs.
//
// Each loop first copies its arguments' fields to locals. Otherwise the compiler must assume that a
// store to the tile aliases them, and load them again.

#include "cpu/kernels/pack.hpp"

namespace tilefft::cpu {
namespace {

/// Leg q of a butterfly in a tile, times its twiddle.
template <bool Twiddled = true, class T>
TILEFFT_INLINE auto twiddled_legs(const T* at, std::int64_t leg, const math::complex<T>* twiddles) {
  return [=](int q) TILEFFT_INLINE_LAMBDA {
    const pack<T> x = load_pack(leg_at(at, q, leg));
    return q == 0 || !Twiddled ? x : x * twiddles[q - 1];
  };
}

template <class T>
TILEFFT_INLINE auto into_tile(T* at) {
  return [=](int q, const pack<T>& x)
             TILEFFT_INLINE_LAMBDA { store_pack(x, at + q * pack_size<T>); };
}

template <class T, int Radix>
void first(const stage<T>& stage, const tile<T>& work, lookahead& ahead) {
  const auto [data, pitch, count, places] = work;
  const std::int64_t size = stage.transforms * Radix * pack_size<T>;
  T* group = data;
  for (std::int64_t line = 0; line < count; line += lanes<T>, group += pitch) {
    for (T* at = group; at != group + size; at += Radix * pack_size<T>) {
      ahead.advance(Radix * sizeof(pack<T>));
      math::butterfly<Radix, T>(
          [=](int q) TILEFFT_INLINE_LAMBDA { return load_pack(at + q * pack_size<T>); },
          into_tile(at));
    }
  }
}

template <class T, int Radix>
void next(const stage<T>& stage, const tile<T>& work, lookahead& ahead) {
  const auto [data, pitch, count, places] = work;
  const auto [span, transforms, all_twiddles] = stage;
  const std::int64_t leg = span * pack_size<T>;
  T* group = data;
  for (std::int64_t line = 0; line < count; line += lanes<T>, group += pitch) {
    for (T* start = group; start != group + transforms * Radix * leg; start += Radix * leg) {
      const math::complex<T>* twiddles = all_twiddles;
      for (T* at = start; at != start + leg; at += pack_size<T>, twiddles += Radix - 1) {
        ahead.advance(Radix * sizeof(pack<T>));
        math::butterfly<Radix, T>(twiddled_legs(at, leg, twiddles),
                                  [=](int q, const pack<T>& x)
                                      TILEFFT_INLINE_LAMBDA { store_pack(x, leg_at(at, q, leg)); });
      }
    }
  }
}

template <class T, int Radix, bool Interleaved>
void first_from(const stage<T>& stage, const lines<const T>& from, bool reversed,
                const tile<T>& work, lookahead& ahead) {
  const auto [data, pitch, count, places] = work;
  const std::int64_t transforms = stage.transforms;
  const std::int64_t stride = reversed ? -from.stride : from.stride;
  const std::int64_t leg = transforms * stride;
  // Reversed, position j is read from n - j. Only position 0 stays where it is.
  const T* const zero = from.data;
  const std::int64_t wrap = reversed ? -Radix * leg : 0;
  for (std::int64_t j = 0; j < transforms; ++j) {
    const std::int64_t row = wrap + j * stride;
    const std::int64_t first_row = j == 0 ? 0 : row;
    T* to = data + places[j];
    for (std::int64_t line = 0; line < count; line += lanes<T>, to += pitch) {
      const T* const top = zero + 2 * group_start<T>(line, count);
      const T* const at = opaque(top + row);
      ahead.advance(Radix * sizeof(pack<T>));
      math::butterfly<Radix, T>(
          [=](int q) TILEFFT_INLINE_LAMBDA {
            const T* const x = q == 0 ? top + first_row : leg_at(at, q, leg);
            return Interleaved ? load_interleaved(x) : load_pack(x);
          },
          into_tile(to));
    }
  }
}

/// One group of columns. Returns the twiddles of the next.
template <class T, int Radix, class Load>
TILEFFT_INLINE const T* butterfly_and_transpose(const Load& load, const T* twiddles, T* to,
                                                std::int64_t pitch, const place* places) {
  std::array<pack<T>, Radix> bins;
  math::butterfly<Radix, T>(load,
                            [&](int k, const pack<T>& x) TILEFFT_INLINE_LAMBDA { bins[k] = x; });
  TILEFFT_UNROLL
  for (int row = 0; row < Radix; row += lanes<T>) {
    transpose_packs<T>([&](int k)
                           TILEFFT_INLINE_LAMBDA { return bins[group_start<T>(row, Radix) + k]; },
                       [&](int j, int lane, const pack<T>& x) TILEFFT_INLINE_LAMBDA {
                         store_pack(x * load_pack(twiddles + lane * pack_size<T>), to + places[j]);
                       });
    twiddles += lanes<T> * pack_size<T>;
    to = opaque(to + pitch);
  }
  return twiddles;
}

template <class T, int Radix>
void first_and_transpose(const lines<const T>& from, std::int64_t count, std::int64_t columns,
                         bool reversed, const T* all_twiddles, const tile<T>& to,
                         lookahead& ahead) {
  constexpr int groups = (Radix + lanes<T> - 1) / lanes<T>;
  auto [data, pitch, rows, places] = to;
  const std::int64_t leg = reversed ? -2 * columns : 2 * columns;
  const std::int64_t wrap = reversed ? -Radix * leg : 0;
  for (const T* line = from.data; count > 0;
       --count, line += from.distance, data += groups * pitch) {
    const T* twiddles = all_twiddles;
    for (std::int64_t column = 0; column < columns; column += lanes<T>) {
      const std::int64_t start = group_start<T>(column, columns);
      const T *const zero = line + 2 * start, *const rest = opaque(zero + wrap);
      ahead.advance(2 * Radix * sizeof(pack<T>));
      twiddles = butterfly_and_transpose<T, Radix>(
          [=](int q) TILEFFT_INLINE_LAMBDA {
            return load_interleaved(q == 0 ? zero : leg_at(rest, q, leg));
          },
          twiddles, data, pitch, places + start);
    }
  }
}

template <class T, int Radix, bool Twiddled, bool Stream>
void last(const stage<T>& stage, const tile<T>& work, const lines<T>& to, const repeat& tiles,
          lookahead& ahead) {
  auto [data, pitch, count, places] = work;
  const std::int64_t span = Twiddled ? stage.span : 1, stride = to.stride;
  T* zero = to.data;
  for (std::int64_t i = tiles.count; i > 0; --i, zero += tiles.distance) {
    const math::complex<T>* twiddles = stage.twiddles;
    for (std::int64_t k = 0; k < span; ++k, twiddles += Radix - 1) {
      const T* from = data + k * pack_size<T>;
      for (std::int64_t line = 0; line < count; line += lanes<T>, from += pitch) {
        T* const at = opaque(zero + k * stride + 2 * group_start<T>(line, count));
        ahead.advance(Radix * sizeof(pack<T>));
        math::butterfly<Radix, T>(twiddled_legs<Twiddled>(from, span * pack_size<T>, twiddles),
                                  [=](int q, const pack<T>& x) TILEFFT_INLINE_LAMBDA {
                                    write_pack<Stream>(interleaved<T>(x),
                                                       leg_at(at, q, span * stride));
                                  });
      }
    }
    data += (count + lanes<T> - 1) / lanes<T> * pitch;
  }
}

template <class T, int Radix>
void last_to_columns(const stage<T>& stage, const tile<T>& work, const lines<T>& to,
                     const repeat& tiles, lookahead& ahead) {
  const auto code = stage.span > 1
                        ? (to.stream ? last<T, Radix, true, true> : last<T, Radix, true, false>)
                        : (to.stream ? last<T, Radix, false, true> : last<T, Radix, false, false>);
  code(stage, work, to, tiles, ahead);
}

template <class T, int Radix>
void add_radix(kernels<T>& table) {
  radix_kernels<T>& entry = table.radix[Radix];
  entry.first = first<T, Radix>;
  if constexpr (can_follow(Radix)) entry.next = next<T, Radix>;
  if constexpr (reaches_memory(Radix)) {
    entry.first_from_columns = first_from<T, Radix, true>;
    entry.first_from_packs = first_from<T, Radix, false>;
    entry.last_to_columns = last_to_columns<T, Radix>;
    if constexpr (Radix >= lanes<T>) entry.first_and_transpose = first_and_transpose<T, Radix>;
  }
  if constexpr (Radix < largest_radix) add_radix<T, Radix + 1>(table);
}

}  // namespace

template <>
void add_stages<TILEFFT_SCALAR, vector_bytes>(kernels<TILEFFT_SCALAR>& table) {
  add_radix<TILEFFT_SCALAR, 2>(table);
}

}  // namespace tilefft::cpu
