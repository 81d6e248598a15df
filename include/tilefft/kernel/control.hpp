#pragma once

// Branches and loops that carry a simd, on plain and traced conditions alike.

#include <array>
#include <cstdint>

#include <tilefft/kernel/kernel_trace.hpp>
#include <tilefft/simd.hpp>

namespace tilefft::detail {

/// Records a block in which `state = body(turn, state)`, and gives the state after it.
template <class T, int N, class Body>
simd<traced<T>, N> record_block(kernel_trace::block kind, value_id control,
                                const simd<traced<T>, N>& initial, const Body& body) {
  using V = simd<traced<T>, N>;
  std::array<value_id, N> ids{};
  const auto get = [&] { return parts::generate<V>([&](int i) { return from_id<T>(ids[i]); }); };
  const auto set = [&](const V& state) {
    for (int i = 0; i < N; ++i) ids[i] = state[i].ids().re;
  };
  set(initial);
  launched_kernel().nest(kind, control, ids,
                         [&](value_id turn) { set(body(from_id<std::int64_t>(turn), get())); });
  return get();
}

template <class T, class Body>
traced<T> record_block(kernel_trace::block kind, value_id control, const traced<T>& initial,
                       const Body& body) {
  const auto on_one_lane = [&](traced<std::int64_t> turn, const simd<traced<T>, 1>& state) {
    return simd<traced<T>, 1>(body(turn, state[0]));
  };
  return record_block(kind, control, broadcast<1>(initial), on_one_lane)[0];
}

/// Runs `body` only if the condition holds.
template <class Condition, class Body>
void when(const Condition& condition, const Body& body) {
  if constexpr (is_traced<Condition>) {
    launched_kernel().nest(kernel_trace::block::branch, condition.ids().re, {},
                           [&](value_id /*turn*/) { body(); });
  } else if (condition) {
    body();
  }
}

/// `condition ? yes() : no()`, for two functions that give a V. Only one of them runs.
template <class V, class Condition, class Yes, class No>
V either(const Condition& condition, const Yes& yes, const No& no) {
  if constexpr (is_traced<Condition>) {
    constexpr auto branch = kernel_trace::block::branch;
    const V first = record_block(branch, condition.ids().re, V{}, [&](auto...) { return yes(); });
    return record_block(branch, (!condition).ids().re, first, [&](auto...) { return no(); });
  } else {
    return condition ? yes() : no();
  }
}

}  // namespace tilefft::detail
