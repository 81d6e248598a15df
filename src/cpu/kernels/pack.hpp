#pragma once

// Packs in registers, and the shuffles between them and memory.
//
// The files of this folder are compiled once for each instruction set. All that they define is
// either local or always inlined, so that the linker cannot give one set's code to another.

#include <array>
#include <utility>

#include <tilefft/simd.hpp>

#include "cpu/kernels.hpp"
#include "math/butterfly.hpp"

namespace tilefft::cpu {

inline constexpr int vector_bytes = TILEFFT_VECTOR_BYTES;

template <class T>
constexpr int lanes = vector_bytes / sizeof(T);
/// A block is 16 bytes of a vector. Shuffles within blocks are the cheap ones.
template <class T>
constexpr int block_lanes = 16 / sizeof(T);
/// In scalars.
template <class T>
constexpr std::int64_t pack_size = 2 * lanes<T>;

template <class T>
using vector = simd<T, lanes<T>>;
template <class T>
using pack = math::complex<vector<T>>;

/// The first line of the group that would start at `line`: see tile.
template <class T>
TILEFFT_INLINE std::int64_t group_start(std::int64_t line, std::int64_t count) {
  return line + lanes<T> > count ? count - lanes<T> : line;
}

template <int N, class T>
TILEFFT_INLINE simd<T, N> load_lanes(const T* at) {
  simd<T, N> value;
  value.copy_from(at);
  return value;
}

template <class T>
TILEFFT_INLINE pack<T> load_pack(const T* at) {
  return {load_lanes<lanes<T>>(at), load_lanes<lanes<T>>(at + lanes<T>)};
}

template <class T>
TILEFFT_INLINE void store_pack(const pack<T>& x, T* at) {
  x.re.copy_to(at);
  x.im.copy_to(at + lanes<T>);
}

/// N lanes, of which lane i is lane Pick(i) of a followed by b.
template <int N, auto Pick, class V>
TILEFFT_INLINE auto pick(const V& a, const V& b) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) TILEFFT_INLINE_LAMBDA {
    return shuffle<Pick(Lane)...>(a, b);
  }
  (std::make_integer_sequence<int, N>{});
}

namespace picks {

template <int First>
constexpr int from(int lane) {
  return First + lane;
}

/// In each block, the lower (Half = 0) or upper halves of a and b, in turn.
template <class T, int Half>
constexpr int zip(int lane) {
  constexpr int block = block_lanes<T>;
  return lane / block * block + Half * block / 2 + lane % block / 2 + lane % 2 * lanes<T>;
}

/// The real (Part = 0) or imaginary parts of interleaved values.
template <class T, int Part>
constexpr int part(int lane) {
  return 2 * line_of_lane<T>(lane, lanes<T>) + Part;
}

template <class T>
constexpr int reverse(int lane) {
  return lanes<T> - 1 - lane;
}

}  // namespace picks

/// Reads adjacent complex values.
template <class T>
TILEFFT_INLINE pack<T> load_interleaved(const T* at) {
  const auto [low, high] = load_pack(at);
  return {pick<lanes<T>, picks::part<T, 0>>(low, high),
          pick<lanes<T>, picks::part<T, 1>>(low, high)};
}

template <class T>
TILEFFT_INLINE void store_interleaved(const pack<T>& x, T* at) {
  store_pack<T>(
      {pick<lanes<T>, picks::zip<T, 0>>(x.re, x.im), pick<lanes<T>, picks::zip<T, 1>>(x.re, x.im)},
      at);
}

/// The lines of a group in the opposite order.
template <class T>
TILEFFT_INLINE pack<T> reversed(const pack<T>& x) {
  return {pick<lanes<T>, picks::reverse<T>>(x.re, x.re),
          pick<lanes<T>, picks::reverse<T>>(x.im, x.im)};
}

/// As many vectors as a block has lanes: each block of them is a square matrix.
template <class T>
using squares = std::array<vector<T>, block_lanes<T>>;

template <class T>
TILEFFT_INLINE squares<T> transposed(squares<T> rows) {
  constexpr int half = block_lanes<T> / 2;
  TILEFFT_UNROLL
  for (int round = 1; round <= half; round *= 2) {
    squares<T> zipped;
    TILEFFT_UNROLL
    for (int i = 0; i < half; ++i) {
      zipped[2 * i] = pick<lanes<T>, picks::zip<T, 0>>(rows[i], rows[i + half]);
      zipped[2 * i + 1] = pick<lanes<T>, picks::zip<T, 1>>(rows[i], rows[i + half]);
    }
    rows = zipped;
  }
  return rows;
}

/// N lanes from blocks in memory: the block that starts at lane i is at address(first + i).
template <class T, int N, class Address>
TILEFFT_INLINE simd<T, N> load_blocks(const Address& address, int first) {
  if constexpr (N == block_lanes<T>) {
    return load_lanes<N>(address(first));
  } else {
    return pick<N, picks::from<0>>(load_blocks<T, N / 2>(address, first),
                                   load_blocks<T, N / 2>(address, first + N / 2));
  }
}

template <class T, int N, class Address>
TILEFFT_INLINE void store_blocks(const simd<T, N>& x, const Address& address, int first) {
  if constexpr (N == block_lanes<T>) {
    x.copy_to(address(first));
  } else {
    store_blocks(pick<N / 2, picks::from<0>>(x, x), address, first);
    store_blocks(pick<N / 2, picks::from<N / 2>>(x, x), address, first + N / 2);
  }
}

/// Vector i gets address(lane)[i] in each lane. The loads do the part of the transposition that
/// crosses blocks.
template <class T, class Address>
TILEFFT_INLINE squares<T> load_transposed(const Address& address) {
  squares<T> rows;
  TILEFFT_UNROLL
  for (int i = 0; i < block_lanes<T>; ++i) rows[i] = load_blocks<T, lanes<T>>(address, i);
  return transposed<T>(rows);
}

template <class T, class Address>
TILEFFT_INLINE void store_transposed(const squares<T>& columns, const Address& address) {
  const squares<T> rows = transposed<T>(columns);
  TILEFFT_UNROLL
  for (int i = 0; i < block_lanes<T>; ++i) store_blocks(rows[i], address, i);
}

}  // namespace tilefft::cpu
