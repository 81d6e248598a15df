#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <tilefft/callback.hpp>
#include <tilefft/kernel/math.hpp>
#include <tilefft/kernel/position.hpp>

namespace tilefft {

/// A callback's `const T*` parameter inside a GPU kernel.
template <element T>
class traced_array {
 public:
  explicit traced_array(std::size_t parameter) : parameter_(parameter) {}

  template <class Index>
  requires std::is_integral_v<detail::plain_t<Index>>
  auto operator[](const Index& index) const {
    const detail::value_id at = detail::as_traced<std::int64_t>(index).ids().re;
    return traced<T>({}, detail::calling_kernel().read_argument(parameter_, at));
  }

 private:
  std::size_t parameter_;
};

namespace detail {

/// A callback's `const T*` parameter on the CPU, where its indices are not known before the call.
template <element T>
class checked_array {
 public:
  checked_array(const T* values, array_bound& bound) : values_(values), bound_(&bound) {}

  template <std::integral Index>
  T operator[](Index index) const {
    const auto at = static_cast<std::int64_t>(index);
    if (at >= 0 && at < bound_->size) return values_[at];
    bound_->stray_index.store(at, std::memory_order_relaxed);
    return T{};
  }

 private:
  const T* values_;
  array_bound* bound_;
};

/// How a parameter of a callback is declared, read on the CPU, and traced.
template <class T>
struct parameter {
  static_assert(element<T>, "a callback's parameter is an element type T, or const T*");
  static constexpr parameter_type type{element_type_of<T>(), false};

  static T on_cpu(const void* address) { return *static_cast<const T*>(address); }
  static T checked(const void* address, const void* /*bound*/) { return on_cpu(address); }
  static traced<T> in_kernel(std::size_t index) {
    return {{}, calling_kernel().scalar_argument(index)};
  }
};

template <element T>
struct parameter<const T*> {
  static constexpr parameter_type type{element_type_of<T>(), true};

  static const T* on_cpu(const void* address) { return static_cast<const T*>(address); }
  static checked_array<T> checked(const void* address, const void* bound) {
    return {on_cpu(address), *static_cast<array_bound*>(const_cast<void*>(bound))};
  }
  static traced_array<T> in_kernel(std::size_t index) { return traced_array<T>(index); }
};

template <class Function, element From, class... Params>
class lambda_body final : public callback_body {
  using result = std::decay_t<std::invoke_result_t<const Function&, From, cpu_position, Params...>>;
  static_assert(element<result>, "a callback returns an element type, such as float");

 public:
  explicit lambda_body(Function function)
      : callback_body(element_type_of<From>(), element_type_of<result>(),
                      {parameter<Params>::type...}),
        function_(std::move(function)) {
    position_survey survey;
    record(survey);
    axes_used = survey.axes_used;
    outer_batches_used = survey.outer_batches_used;
  }

  void run(const host_line& line) const override {
    run(line, std::index_sequence_for<Params...>());
  }
  void record(callback_trace& kernel) const override {
    record(kernel, std::index_sequence_for<Params...>());
  }

 private:
  template <std::size_t... I>
  void run(const host_line& line, std::index_sequence<I...> /*indices*/) const {
    const auto* const in = static_cast<const From*>(line.from);
    auto* const out = static_cast<result*>(line.to);
    const auto loop_with = [&, count = line.count](auto in_stride, auto out_stride, auto axis,
                                                   auto step, const auto... arguments) {
      for (std::int64_t i = 0; i < count; ++i) {
        out[i * out_stride] = function_(From(in[i * in_stride]), cpu_position(line, axis, i * step),
                                        std::decay_t<decltype(arguments)>(arguments)...);
      }
    };
    if constexpr ((parameter<Params>::type.is_array || ...)) {
      if (constexpr std::size_t count = sizeof...(Params); line.arguments.size() > count) {
        return loop_with(
            line.from_stride, line.to_stride, line.axis, line.step,
            parameter<Params>::checked(line.arguments[I], line.arguments[count + I])...);
      }
    }
    const auto loop = [&](auto... walk) {
      loop_with(walk..., parameter<Params>::on_cpu(line.arguments[I])...);
    };
    // With the strides and the axis constant, `window[at.index(0)]` is a vector load.
    constexpr std::integral_constant<std::ptrdiff_t, 1> one;
    const bool packed =
        line.from_stride == 1 && line.to_stride == 1 && line.step == 1 && line.axis < line.rank;
    if (packed && line.axis == 0) {
      loop(one, one, fixed_axis<0>(), one);
    } else if (packed && line.axis == 1) {
      loop(one, one, fixed_axis<1>(), one);
    } else if (packed && line.axis == 2) {
      loop(one, one, fixed_axis<2>(), one);
    } else {
      loop(line.from_stride, line.to_stride, line.axis, line.step);
    }
  }

  template <std::size_t... I>
  void record(callback_trace& kernel, std::index_sequence<I...> /*indices*/) const {
    const recording scope(kernel);
    traced<From> value({}, kernel.input());
    const auto output =
        function_(std::move(value), traced_position(), parameter<Params>::in_kernel(I)...);
    kernel.set_output(as_traced<result>(output).ids());
  }

  Function function_;
};

}  // namespace detail

/// Wraps a generic lambda `(auto x, auto at, auto... parameters)` for a descriptor's load or store.
///
/// x is an Argument, and the lambda returns the element that replaces it. `at.index(axis)`,
/// `at.transform()` and `at.outer_batch(i)` give its position. A parameter declared `const T*` is
/// an array to read, and any other is a scalar; each call gives their values in compute_options.
///
/// The CPU calls the lambda on plain values, from several threads and perhaps more than once for
/// an element. For a GPU each call runs it once on traced values, and each new set of captured
/// values compiles a new kernel. What it captures by reference must outlive the calls.
template <element Argument, class... Params, class Function>
callback make_callback(Function function) {
  using body = detail::lambda_body<Function, Argument, Params...>;
  return callback(std::make_shared<const body>(std::move(function)));
}

}  // namespace tilefft
