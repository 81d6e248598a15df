#pragma once

/// \file
/// The first parameter of a kernel. `Index` is std::int64_t, which is traced for a GPU.

#include <atomic>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include <tilefft/kernel/control.hpp>

namespace tilefft {
namespace detail {

/// What can leave a loop or a phase. A view cannot: it would outlive its simd.
template <class T>
concept is_state = is_simd<T> || is_lane<T>;

/// What items and groups have in common.
template <class Index>
class worker {
 public:
  worker(Index id, Index count) : id_(id), count_(count) {}

  /// Its number in the launch, from 0.
  [[nodiscard]] Index id() const { return id_; }
  /// How many of its kind the launch has.
  [[nodiscard]] Index count() const { return count_; }

  /// A number, a simd or a mask, in the form that can be assigned what the kernel computes.
  template <class T>
  [[nodiscard]] auto variable(const T& initial) const {
    if constexpr (is_mask<T>) {
      return std::conditional_t<is_traced<Index>, mask_for<int, T::size, Index>, T>(initial);
    } else if constexpr (simd_like<T>) {
      return as_simd<common_simd_t<T, Index>>(initial);
    } else {
      return traced_like<plain_t<T>, Index>(initial);
    }
  }

  /// A loop whose length the kernel may compute: `state = body(turn, state)` for each turn in
  /// [0, turns). The state is a number or a simd, and is all that one turn may hand to the next.
  template <class Turns, class State, class Body>
  auto repeat(const Turns& turns, const State& initial, const Body& body) const {
    auto state = variable(initial);
    using V = decltype(state);
    static_assert(is_state<V> && is_state<decltype(body(id_, state))>,
                  "the state of repeat is a number or a simd, which its body returns");
    const Index count = cast<std::int64_t>(turns);
    if constexpr (is_traced<Index>) {
      return record_block(kernel_trace::block::loop, count.ids().re, state, body);
    } else {
      for (Index turn = 0; turn < count; ++turn) state = body(Index{turn}, V(state));
      return state;
    }
  }

  /// The same with no state: calls body(turn).
  template <class Turns, class Body>
  void repeat(const Turns& turns, const Body& body) const {
    repeat(turns, 0, [&](Index turn, auto nothing) { return body(turn), nothing; });
  }

 private:
  Index id_, count_;
};

}  // namespace detail

/// One call of a kernel, or of a phase.
template <class Index>
class work_item : public detail::worker<Index> {
 public:
  using detail::worker<Index>::worker;

  /// Others in the scope see this item's accesses before the fence ahead of those after it.
  void fence(memory_scope among = memory_scope::device) const {
    if constexpr (detail::is_traced<Index>) {
      detail::launched_kernel().fence(among);
    } else if (among == memory_scope::device) {  // One thread runs a whole group.
      std::atomic_thread_fence(std::memory_order_seq_cst);
    }
  }
};

/// An item of a group.
template <class Index>
class group_item : public work_item<Index> {
 public:
  group_item(Index id, Index count, Index local_id)
      : work_item<Index>(id, count), local_id_(local_id) {}

  /// Its number in its group, from 0.
  [[nodiscard]] Index local_id() const { return local_id_; }

 private:
  Index local_id_;
};

/// What each item of a group returned from a phase. A GPU thread holds only its own.
template <class T>
class per_item {
 public:
  explicit per_item(std::vector<T> values) : values_(std::move(values)) {}

  template <class Index>
  decltype(auto) operator[](const group_item<Index>& item) {
    if constexpr (detail::is_traced<Index>) {
      return values_.front();
    } else {
      return values_[item.local_id()];
    }
  }

 private:
  std::vector<T> values_;
};

/// Items that share local memory. Their work is a series of phases, so that the CPU can run a group
/// as plain loops over its items.
template <class Index>
class work_group : public detail::worker<Index> {
 public:
  work_group(Index id, Index count, int size) : detail::worker<Index>(id, count), size_(size) {}

  /// How many items it has. This is a plain number, so ordinary loops can depend on it.
  [[nodiscard]] int size() const { return size_; }

  /// Calls body(item) for each item, in no fixed order. If `body` returns a number or a simd, the
  /// result is a per_item of them, for later phases.
  template <class Body>
  auto phase(const Body& body) const {
    using result = std::invoke_result_t<const Body&, group_item<Index>>;
    static_assert(std::is_void_v<result> || detail::is_state<result>,
                  "a phase returns nothing, a number or a simd; of a view, return its read()");
    const auto run = [&](Index local) {
      return body(group_item<Index>(this->id() * size_ + local, this->count() * size_, local));
    };
    if constexpr (detail::is_traced<Index>) {
      using trace = detail::kernel_trace;
      trace& kernel = detail::launched_kernel();
      const auto local =
          detail::from_id<std::int64_t>(kernel.where(trace::position::item_in_group));
      if constexpr (std::is_void_v<result>) {
        kernel.nest(trace::block::phase, 0, {}, [&](detail::value_id /*turn*/) { run(local); });
      } else {
        return per_item(
            std::vector{detail::record_block(trace::block::phase, 0, this->variable(result{}),
                                             [&](auto...) { return run(local); })});
      }
    } else if constexpr (std::is_void_v<result>) {
      for (Index local = 0; local < size_; ++local) run(local);
    } else {
      std::vector<result> values(size_);
      for (Index local = 0; local < size_; ++local) values[local] = run(local);
      return per_item(std::move(values));
    }
  }

  /// What any item wrote in earlier phases, to local or global memory, later phases will see.
  void barrier() const {
    if constexpr (detail::is_traced<Index>) detail::launched_kernel().barrier();
  }

 private:
  int size_;
};

}  // namespace tilefft
