// The loops that carry values between memory and tiles, and those that work element by element.

#include "cpu/kernels/pack.hpp"

namespace tilefft::cpu {
namespace {

/// Calls visit(group, row of each lane) for each group. Lanes past the last line repeat it.
template <class T, class U, class Visit>
TILEFFT_INLINE void each_group(const tile<T>& work, const lines<U>& memory, const Visit& visit) {
  const auto [data, pitch, count, places] = work;
  std::array<std::int64_t, lanes<T>> offsets;
  TILEFFT_UNROLL
  for (int lane = 0; lane < lanes<T>; ++lane) {
    const int line = line_of_lane<T>(lane, lanes<T>);
    offsets[lane] = (line < count ? line : count - 1) * memory.distance;
  }
  T* group = data;
  for (std::int64_t line = 0; line < count; line += lanes<T>, group += pitch) {
    const std::int64_t start = count < lanes<T> ? 0 : group_start<T>(line, count);
    visit(group, memory.data + start * memory.distance, offsets);
  }
}

/// Calls visit(j) for blocks of positions from j on, which cover [0, n). The last may overlap.
template <class T, class Visit>
TILEFFT_INLINE void each_block(std::int64_t n, const Visit& visit) {
  constexpr int positions = block_lanes<T> / 2;
  for (std::int64_t j = 0; j < n; j += positions) visit(j + positions > n ? n - positions : j);
}

template <class T>
void load(const lines<const T>& from, std::int64_t n, const tile<T>& work) {
  const auto [data, pitch, count, all_places] = work;
  const place* const places = all_places;
  const std::int64_t stride = from.step, imaginary = from.imaginary;
  if (from.are_columns() && count >= lanes<T>) {
    const T* row = from.data;
    for (std::int64_t j = 0; j < n; ++j, row += stride) {
      T* to = data + places[j];
      for (std::int64_t line = 0; line < count; line += lanes<T>, to += pitch) {
        store_pack(load_interleaved(row + 2 * group_start<T>(line, count)), to);
      }
    }
  } else if (from.are_rows() && 2 * n >= block_lanes<T>) {
    each_group(work, from, [&](T* group, const T* rows, const auto& offsets) TILEFFT_INLINE_LAMBDA {
      each_block<T>(n, [&](std::int64_t j) TILEFFT_INLINE_LAMBDA {
        const squares<T> parts = load_transposed<T>(
            [&](int lane) TILEFFT_INLINE_LAMBDA { return rows + 2 * j + offsets[lane]; });
        TILEFFT_UNROLL
        for (int i = 0; i < block_lanes<T> / 2; ++i) {
          store_pack<T>({parts[2 * i], parts[2 * i + 1]}, group + places[j + i]);
        }
      });
    });
  } else {
    each_group(work, from, [&](T* group, const T* row, const auto& offsets) TILEFFT_INLINE_LAMBDA {
      for (std::int64_t j = 0; j < n; ++j, row += stride) {
        T* const to = group + places[j];
        TILEFFT_UNROLL
        for (int lane = 0; lane < lanes<T>; ++lane) {
          to[lane] = row[offsets[lane]];
          to[lanes<T> + lane] = row[offsets[lane] + imaginary];
        }
      }
    });
  }
}

template <class T>
void store(const tile<T>& work, std::int64_t n, T scale, const lines<T>& to) {
  const auto [data, pitch, count, all_places] = work;
  const place* const places = all_places;
  const std::int64_t stride = to.step, imaginary = to.imaginary;
  if (to.are_columns() && count >= lanes<T>) {
    T* row = to.data;
    for (std::int64_t j = 0; j < n; ++j, row += stride) {
      const T* from = data + places[j];
      for (std::int64_t line = 0; line < count; line += lanes<T>, from += pitch) {
        store_interleaved(scaled(load_pack(from), scale), row + 2 * group_start<T>(line, count));
      }
    }
  } else if (to.are_rows() && 2 * n >= block_lanes<T>) {
    each_group(work, to, [&](const T* group, T* rows, const auto& offsets) TILEFFT_INLINE_LAMBDA {
      each_block<T>(n, [&](std::int64_t j) TILEFFT_INLINE_LAMBDA {
        squares<T> parts;
        TILEFFT_UNROLL
        for (int i = 0; i < block_lanes<T> / 2; ++i) {
          const pack<T> x = scaled(load_pack(group + places[j + i]), scale);
          parts[2 * i] = x.re;
          parts[2 * i + 1] = x.im;
        }
        store_transposed<T>(
            parts, [&](int lane) TILEFFT_INLINE_LAMBDA { return rows + 2 * j + offsets[lane]; });
      });
    });
  } else {
    each_group(work, to, [&](const T* group, T* row, const auto& offsets) TILEFFT_INLINE_LAMBDA {
      for (std::int64_t j = 0; j < n; ++j, row += stride) {
        const T* const from = group + places[j];
        TILEFFT_UNROLL
        for (int lane = 0; lane < lanes<T>; ++lane) {
          row[offsets[lane]] = from[lane] * scale;
          row[offsets[lane] + imaginary] = from[lanes<T> + lane] * scale;
        }
      }
    });
  }
}

template <class T>
void multiply(const tile<T>& from, const math::complex<T>* factors, std::int64_t n,
              const tile<T>& to) {
  auto [source, source_pitch, count, source_places] = from;
  auto [target, target_pitch, target_count, target_places] = to;
  for (std::int64_t line = 0; line < count; line += lanes<T>) {
    for (std::int64_t j = 0; j < n; ++j) {
      const pack<T> x = load_pack(source + source_places[j]);
      store_pack(factors != nullptr ? x * factors[j] : x, target + target_places[j]);
    }
    source += source_pitch;
    target += target_pitch;
  }
}

template <class T>
void clear(const tile<T>& work, std::int64_t begin, std::int64_t end) {
  auto [group, pitch, count, places] = work;
  for (std::int64_t line = 0; line < count; line += lanes<T>, group += pitch) {
    for (std::int64_t j = begin; j < end; ++j) store_pack(pack<T>{}, group + places[j]);
  }
}

template <class T, bool Factored>
void turn_groups(const tile<T>& from, const turn_twiddles<T>& twiddles, const tile<T>& to) {
  auto [source, source_pitch, columns, source_places] = from;
  const auto [target, target_pitch, rows, target_places] = to;
  auto [packs, factors] = twiddles;
  for (std::int64_t column = 0; column < columns; column += lanes<T>, source += source_pitch) {
    const place* const places = target_places + group_start<T>(column, columns);
    T* group = target;
    for (std::int64_t row = 0; row < rows; row += lanes<T>, group += target_pitch) {
      const std::int64_t first_row = group_start<T>(row, rows);
      std::array<const T*, lanes<T>> at;
      TILEFFT_UNROLL
      for (int lane = 0; lane < lanes<T>; ++lane) {
        at[lane] = source + source_places[first_row + line_of_lane<T>(lane, lanes<T>)];
      }
      const pack<T> factor = Factored ? load_interleaved(factors + 2 * first_row) : pack<T>{};
      TILEFFT_UNROLL
      for (int block = 0; block < lanes<T>; block += block_lanes<T>) {
        const squares<T> re =
            load_transposed<T>([&](int lane) TILEFFT_INLINE_LAMBDA { return at[lane] + block; });
        const squares<T> im = load_transposed<T>(
            [&](int lane) TILEFFT_INLINE_LAMBDA { return at[lane] + lanes<T> + block; });
        TILEFFT_UNROLL
        for (int i = 0; i < block_lanes<T>; ++i, packs += pack_size<T>) {
          const pack<T> x = pack<T>{re[i], im[i]} * load_pack(packs);
          store_pack(Factored ? x * factor : x,
                     group + places[line_of_lane<T>(block + i, lanes<T>)]);
        }
      }
    }
  }
}

template <class T>
void turn(const tile<T>& from, const turn_twiddles<T>& twiddles, const tile<T>& to) {
  (twiddles.factors != nullptr ? turn_groups<T, true> : turn_groups<T, false>)(from, twiddles, to);
}

template <class T, class V, class Factor>
TILEFFT_INLINE void pair_bins(math::complex<V>& low, math::complex<V>& high, T weight,
                              const Factor& factor) {
  const math::complex<V> sum = scaled(low + conj(high), weight);
  const math::complex<V> turned = (low - conj(high)) * factor;
  low = sum + turned;
  high = {sum.re - turned.re, turned.im - sum.im};
}

template <class T>
void pair(const pairing<T>& bins, bool forward, const tile<T>& work) {
  auto [group, pitch, count, places] = work;
  const auto [n, weight, factors] = bins;
  for (std::int64_t line = 0; line < count; line += lanes<T>, group += pitch) {
    for (std::int64_t k = 0; 2 * k <= n; ++k) {
      T *const low_at = group + places[k], *const high_at = group + places[n - k];
      pack<T> low = load_pack(low_at), high = load_pack(k == 0 && forward ? low_at : high_at);
      if (k == 0 && !forward) low.im = high.im = vector<T>{};
      pair_bins(low, high, weight, factors[k]);
      store_pack(high, high_at);
      store_pack(low, low_at);
    }
  }
}

template <class T>
TILEFFT_INLINE math::complex<T> load_one(const T* line, std::int64_t j) {
  return {line[2 * j], line[2 * j + 1]};
}

template <class T>
TILEFFT_INLINE void store_one(const math::complex<T>& x, T* line, std::int64_t j) {
  line[2 * j] = x.re;
  line[2 * j + 1] = x.im;
}

template <class T>
void multiply_line(const T* from, T sign, const T* factors, std::int64_t n, T* to) {
  std::int64_t j = 0;
  for (; j + lanes<T> <= n; j += lanes<T>) {
    const pack<T> x = load_interleaved(from + 2 * j);
    store_interleaved(pack<T>{x.re, x.im * sign} * load_interleaved(factors + 2 * j), to + 2 * j);
  }
  for (; j < n; ++j) {
    store_one(math::complex<T>{from[2 * j], from[2 * j + 1] * sign} * load_one(factors, j), to, j);
  }
}

template <class T>
void pair_line(const pairing<T>& bins, const T* from, std::int64_t begin, std::int64_t end, T* to) {
  const auto [n, weight, factors] = bins;
  std::int64_t k = begin;
  for (; k + lanes<T> <= end; k += lanes<T>) {
    const std::int64_t mirror = n - k - (lanes<T> - 1);
    pack<T> low = load_interleaved(from + 2 * k);
    pack<T> high = reversed<T>(load_interleaved(from + 2 * mirror));
    pair_bins(low, high, weight, load_interleaved(&factors[k].re));
    store_interleaved(low, to + 2 * k);
    store_interleaved(reversed<T>(high), to + 2 * mirror);
  }
  for (; k < end; ++k) {
    math::complex<T> low = load_one(from, k), high = load_one(from, n - k);
    pair_bins(low, high, weight, factors[k]);
    store_one(low, to, k);
    store_one(high, to, n - k);
  }
}

}  // namespace

template <>
void add_moves<TILEFFT_SCALAR, vector_bytes>(kernels<TILEFFT_SCALAR>& table) {
  table.lanes = lanes<TILEFFT_SCALAR>;
  table.load = load;
  table.store = store;
  table.multiply = multiply;
  table.turn = turn;
  table.clear = clear;
  table.pair = pair;
  table.multiply_line = multiply_line;
  table.pair_line = pair_line;
}

}  // namespace tilefft::cpu
