#pragma once

// The type simd<T, N>, and as much of it as the FFT's kernels use. Users include
// <tilefft/simd.hpp>.
//
// Every function here is always inlined. A program may then use this header in files compiled for
// different instruction sets, and the linker has no copy of one to hand to the others.

#include <bit>
#include <cstddef>
#include <type_traits>
#include <utility>

#if defined(__AVX512F__)
#define TILEFFT_REGISTERS registers_64
#elif defined(__AVX2__)
#define TILEFFT_REGISTERS registers_32
#else
#define TILEFFT_REGISTERS registers_16
#endif

// Runs a statement for each p in [0, count). A count of 1 gets no loop, which would hold up the
// optimiser in the FFT's long butterflies.
#define TILEFFT_UNROLLED(count, ...)                                        \
  if constexpr ((count) == 1) {                                             \
    constexpr int p = 0;                                                    \
    __VA_ARGS__;                                                            \
  } else {                                                                  \
    _Pragma("GCC unroll 16") for (int p = 0; p < (count); ++p) __VA_ARGS__; \
  }

namespace tilefft {

struct half;
template <class T>
class traced;

// How a simd is cut into registers depends on the instruction set, so its linker name does too.
inline namespace TILEFFT_REGISTERS {
template <class T, int N>
class simd;
}

namespace detail {

enum register_bytes { registers_16 = 16, registers_32 = 32, registers_64 = 64 };

template <class T>
inline constexpr bool is_lane = std::is_same_v<T, half> ||
                                (std::is_arithmetic_v<T> && !std::is_same_v<T, bool> &&
                                 !std::is_same_v<T, long double>);
template <class T>
inline constexpr bool is_lane<traced<T>> = is_lane<T>;

/// A simd is an array of parts. A part is one vector register, since GCC compiles comparisons and
/// shuffles of anything wider lane by lane. It is one lane if N is 1, or T is half or traced.
template <class T, int N, int RegisterBytes>
struct part_of {
  static constexpr int lanes = 1;
  using type = T;
};

template <class T, int N, int RegisterBytes>
requires(std::is_arithmetic_v<T>&& is_lane<T>&& N > 1) struct part_of<T, N, RegisterBytes> {
  static constexpr int lanes =
      N * sizeof(T) < RegisterBytes ? std::bit_ceil(unsigned{N}) : RegisterBytes / sizeof(T);
  // GCC ignores these attributes on an alias of a dependent type.
  // NOLINTBEGIN(modernize-use-using)
  typedef T type __attribute__((vector_size(lanes * sizeof(T))));
  typedef T in_memory __attribute__((vector_size(lanes * sizeof(T)), aligned(1), may_alias));
  typedef T lane_in_memory __attribute__((may_alias));
  // NOLINTEND(modernize-use-using)
};

/// The way into a simd's parts.
struct parts {
  template <class V>
  static constexpr int count = V::part_count;

  template <class V>
  static constexpr bool are_vectors = V::is_vector;
  template <class V>
  static constexpr bool is_one_register = V::is_vector&& V::part_lanes == V::size;
  /// The lanes that the parts have room for: V::size, and the unused ones of the last.
  template <class V>
  static constexpr int room = V::part_count* V::part_lanes;

  template <class V>
  [[gnu::always_inline]] static auto& of(V& value) {
    return value.parts_;
  }

  /// The V whose lane i is lane(i). Compilers make a shuffle of it where they can.
  template <class V, class Lane>
  [[gnu::always_inline]] static V generate(const Lane& lane) {
    V result;
    if constexpr (V::is_vector) {
      fill(result, lane, std::make_integer_sequence<int, V::part_lanes>());
    } else {
      for (int i = 0; i < V::size; ++i) result.parts_[i] = lane(i);
    }
    return result;
  }

 private:
  template <class V, class Lane, int... I>
  [[gnu::always_inline]] static void fill(V& result, const Lane& lane,
                                          std::integer_sequence<int, I...> /*lanes*/) {
    using type = typename V::value_type;
    constexpr int width = V::part_lanes;
    TILEFFT_UNROLLED(V::part_count, result.parts_[p] = typename V::part{(
                                        p * width + I < V::size ? lane(p * width + I) : type{})...})
  }
};

}  // namespace detail

inline namespace TILEFFT_REGISTERS {

/// N values of type T, with arithmetic lane by lane. On the CPU they lie in vector registers, and
/// take several where one is too narrow. In a GPU kernel T is a traced type.
template <class T, int N>
class simd {
  static_assert(detail::is_lane<T>, "a simd lane holds an integer, half, float or double");
  static_assert(N > 0, "a simd has at least one lane");

  using layout = detail::part_of<T, N, detail::TILEFFT_REGISTERS>;
  using part = typename layout::type;
  static constexpr bool is_vector = layout::lanes > 1;
  static constexpr int part_lanes = layout::lanes;
  static constexpr int part_count = (N + part_lanes - 1) / part_lanes;
  static constexpr int whole_parts = N / part_lanes;
  static constexpr int rest = N % part_lanes;

 public:
  using value_type = T;
  static constexpr int size = N;

  /// Leaves the lanes unset; `simd{}` is all zeros.
  simd() = default;

  /// The same value in every lane.
  template <class U>
  requires std::is_convertible_v<U, T>
  [[gnu::always_inline]] simd(U value) {
    const T lane = value;
    if constexpr (is_vector) {
      TILEFFT_UNROLLED(part_count, parts_[p] = lane - part{})
    } else {
      for (T& each : parts_) each = lane;
    }
  }

  /// One value for each lane.
  template <class... U>
  requires(sizeof...(U) > 1) [[gnu::always_inline]] simd(const U&... values) {
    static_assert(sizeof...(U) == N, "give a simd one value, or one for each lane");
    const T lanes[] = {static_cast<T>(values)...};
    copy_from(lanes);
  }

  /// Plain lanes become traced ones. No other conversion is implicit.
  template <class U, int M>
  [[gnu::always_inline]] simd(const simd<U, M>& other) {
    static_assert(M == N, "the two simd differ in size");
    static_assert(!std::is_same_v<U, traced<T>>,
                  "a plain simd cannot take what a kernel computes: declare it with "
                  "auto x = item.variable(simd<T, N>(...))");
    static_assert(std::is_same_v<T, traced<U>> || std::is_same_v<T, U>,
                  "the two simd differ in type: use tilefft::convert");
    for (int i = 0; i < N; ++i) (*this)[i] = other[i];
  }

  /// Reads N values, and no byte more. An alignment tag may follow: see kernel/pointer.hpp.
  template <class Pointer, class... Alignment>
  [[gnu::always_inline]] void copy_from(Pointer values, Alignment... alignment) {
    if constexpr (std::is_pointer_v<Pointer>) {
      static_assert(std::is_convertible_v<Pointer, const T*>,
                    "the memory's type is not the simd's");
      (alignment.template check<N>(values), ...);
      read(values);
    } else {
      values.read(*this, alignment...);
    }
  }

  /// Writes N values, and no byte more.
  template <class Pointer, class... Alignment>
  [[gnu::always_inline]] void copy_to(Pointer values, Alignment... alignment) const {
    if constexpr (std::is_pointer_v<Pointer>) {
      static_assert(!std::is_same_v<Pointer, const T*>, "the memory is const");
      static_assert(std::is_convertible_v<Pointer, const T*>,
                    "the memory's type is not the simd's");
      (alignment.template check<N>(values), ...);
      write(values);
    } else {
      values.write(*this, alignment...);
    }
  }

  [[gnu::always_inline]] T operator[](int lane) const {
    if constexpr (is_vector) {
      return parts_[lane / part_lanes][lane % part_lanes];
    } else {
      return parts_[lane];
    }
  }
  [[gnu::always_inline]] T& operator[](int lane) { return reinterpret_cast<T*>(parts_)[lane]; }

  // Arithmetic on float and double. simd/operators.hpp has that of the other types.

  [[gnu::always_inline]] friend simd operator-(const simd& a) requires std::is_floating_point_v<T> {
    simd result;
    TILEFFT_UNROLLED(part_count, result.parts_[p] = -a.parts_[p])
    return result;
  }
  [[gnu::always_inline]] friend simd operator+(const simd& a,
                                               const simd& b) requires std::is_floating_point_v<T> {
    simd result;
    TILEFFT_UNROLLED(part_count, result.parts_[p] = a.parts_[p] + b.parts_[p])
    return result;
  }
  [[gnu::always_inline]] friend simd operator-(const simd& a,
                                               const simd& b) requires std::is_floating_point_v<T> {
    simd result;
    TILEFFT_UNROLLED(part_count, result.parts_[p] = a.parts_[p] - b.parts_[p])
    return result;
  }
  [[gnu::always_inline]] friend simd operator*(const simd& a,
                                               const simd& b) requires std::is_floating_point_v<T> {
    simd result;
    TILEFFT_UNROLLED(part_count, result.parts_[p] = a.parts_[p] * b.parts_[p])
    return result;
  }
  [[gnu::always_inline]] friend simd operator/(const simd& a,
                                               const simd& b) requires std::is_floating_point_v<T> {
    simd result;
    TILEFFT_UNROLLED(part_count, result.parts_[p] = a.parts_[p] / b.parts_[p])
    return result;
  }

 private:
  friend struct detail::parts;

  [[gnu::always_inline]] void read(const T* values) {
    if constexpr (is_vector) {
      // Not `auto`, which would drop the type's attributes.
      using in_memory = const typename layout::in_memory;
      in_memory* const from = reinterpret_cast<in_memory*>(values);
      TILEFFT_UNROLLED(whole_parts, parts_[p] = from[p])
      if constexpr (rest > 0) {
        using lane_in_memory = typename layout::lane_in_memory;
        part last{};
        TILEFFT_UNROLLED(rest, last[p] = static_cast<const lane_in_memory*>(values)[N - rest + p])
        parts_[whole_parts] = last;
      }
    } else {
      __builtin_memcpy(parts_, values, sizeof parts_);
    }
  }

  [[gnu::always_inline]] void write(T* values) const {
    if constexpr (is_vector) {
      using in_memory = typename layout::in_memory;
      in_memory* const to = reinterpret_cast<in_memory*>(values);
      TILEFFT_UNROLLED(whole_parts, to[p] = parts_[p])
      if constexpr (rest > 0) {
        using lane_in_memory = typename layout::lane_in_memory;
        TILEFFT_UNROLLED(
            rest, static_cast<lane_in_memory*>(values)[N - rest + p] = parts_[whole_parts][p])
      }
    } else {
      __builtin_memcpy(values, parts_, sizeof parts_);
    }
  }

  // The alignment makes the size the same under every instruction set.
  alignas(N * sizeof(T) < 64 ? std::bit_ceil(N * sizeof(T)) : 64) part parts_[part_count];
};

}  // namespace TILEFFT_REGISTERS

/// The lanes that `Lanes` names, where a's lanes count from 0 and b's from M.
template <int... Lanes, class U, int M>
[[gnu::always_inline]] inline simd<U, sizeof...(Lanes)> shuffle(const simd<U, M>& a,
                                                                const simd<U, M>& b) {
  static_assert(((Lanes >= 0 && Lanes < 2 * M) && ...), "a lane must be in [0, 2 * M)");
  using detail::parts;
  using result = simd<U, sizeof...(Lanes)>;
  if constexpr (parts::is_one_register<simd<U, M>> && parts::is_one_register<result>) {
    result picked;
    parts::of(picked)[0] = __builtin_shufflevector(parts::of(a)[0], parts::of(b)[0], Lanes...);
    return picked;
  } else {
    return result((Lanes < M ? a : b)[Lanes % M]...);
  }
}

}  // namespace tilefft

#undef TILEFFT_UNROLLED
