#pragma once

#include <bit>
#include <cstddef>
#include <type_traits>

// Every function here is always inlined. A program may then use this header in files compiled for
// different instruction sets, and the linker has no copy of one to hand to the others.

namespace tilefft {

/// N values of type T in vector registers, with arithmetic lane by lane. N is a power of two. A
/// value wider than the target's registers takes several.
template <class T, int N>
class simd {
  static_assert(std::is_arithmetic_v<T> && !std::is_same_v<T, bool>, "a lane holds a number");
  static_assert(N > 0 && std::has_single_bit(unsigned{N}), "N must be a power of two");

 public:
  using value_type = T;
  static constexpr int size = N;

  /// Leaves the lanes unset; `simd{}` is all zeros.
  simd() = default;
  /// The same value in every lane.
  [[gnu::always_inline]] simd(T value) : lanes_(value - vector{}) {}

  /// Reads N values. The address need only be aligned as a T.
  [[gnu::always_inline]] void copy_from(const T* values) {
    lanes_ = *reinterpret_cast<const vector_in_memory*>(values);
  }
  /// Writes N values. The address need only be aligned as a T.
  [[gnu::always_inline]] void copy_to(T* values) const {
    *reinterpret_cast<vector_in_memory*>(values) = lanes_;
  }

  [[gnu::always_inline]] T operator[](int lane) const { return lanes_[lane]; }

  [[gnu::always_inline]] friend simd operator-(const simd& a) { return wrap(-a.lanes_); }
  [[gnu::always_inline]] friend simd operator+(const simd& a, const simd& b) {
    return wrap(a.lanes_ + b.lanes_);
  }
  [[gnu::always_inline]] friend simd operator-(const simd& a, const simd& b) {
    return wrap(a.lanes_ - b.lanes_);
  }
  [[gnu::always_inline]] friend simd operator*(const simd& a, const simd& b) {
    return wrap(a.lanes_ * b.lanes_);
  }
  [[gnu::always_inline]] friend simd operator/(const simd& a, const simd& b) {
    return wrap(a.lanes_ / b.lanes_);
  }

  template <int... Lanes, class U, int M>
  friend simd<U, sizeof...(Lanes)> shuffle(const simd<U, M>& a, const simd<U, M>& b);

 private:
  // GCC ignores these attributes on an alias of a dependent type.
  // NOLINTBEGIN(modernize-use-using)
  typedef T vector __attribute__((vector_size(N * sizeof(T))));
  typedef T vector_in_memory
      __attribute__((vector_size(N * sizeof(T)), aligned(alignof(T)), may_alias));
  // NOLINTEND(modernize-use-using)

  [[gnu::always_inline]] static simd wrap(const vector& lanes) {
    simd result;
    result.lanes_ = lanes;
    return result;
  }

  vector lanes_;
};

/// The lanes that `Lanes` names, where a's lanes count from 0 and b's from M.
template <int... Lanes, class U, int M>
[[gnu::always_inline]] inline simd<U, sizeof...(Lanes)> shuffle(const simd<U, M>& a,
                                                                const simd<U, M>& b) {
  static_assert(((Lanes >= 0 && Lanes < 2 * M) && ...), "a lane must be in [0, 2 * M)");
  return simd<U, sizeof...(Lanes)>::wrap(__builtin_shufflevector(a.lanes_, b.lanes_, Lanes...));
}

}  // namespace tilefft
