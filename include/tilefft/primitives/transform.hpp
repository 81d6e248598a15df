#pragma once

#include <tilefft/primitives/call.hpp>

namespace tilefft {
namespace detail::primitives {

struct transform_work {
  std::vector<operand> inputs;
  operand output;
  tape function;
};

TILEFFT_API event run(const call& given, const transform_work& work,
                      const transform_config& config);

template <class To, class... From, class Function>
event transform_arrays(const queue& on, const std::vector<operand>& inputs, const operand& output,
                       const Function& function,
                       const primitive_options<transform_config>& options) {
  const auto range = [&]<std::size_t... I>(std::int64_t begin, std::int64_t end,
                                           std::index_sequence<I...>) {
    const std::tuple from{inputs[I].data<const From>()...};
    To* const to = output.data<To>();
    for (std::int64_t i = begin; i < end; ++i) {
      to[i] = converted<To>(function(std::get<I>(from)[i]...));
    }
  };
  const auto on_host = [&](std::byte*) {
    host_ranges(host_threads(output.bytes() / 4.0), output.count,
                [&](std::int64_t begin, std::int64_t end) {
                  range(begin, end, std::index_sequence_for<From...>());
                });
  };
  return run({on, options, on_host}, {inputs, output, tape_for<To, From...>(on, function)},
             options.config);
}

}  // namespace detail::primitives

/// out[i] = function(in[i]). The output may be the input.
template <input_array In, output_array Out, class Function>
event transform(const queue& on, const In& in, Out&& out, Function function,
                const primitive_options<transform_config>& options = {}) {
  using detail::value_of;
  return detail::primitives::transform_arrays<value_of<Out>, value_of<In>>(
      on, {{in, "input"}}, {out, "output"}, function, options);
}

/// out[i] = function(first[i], second[i]). The output may be either input.
template <input_array First, input_array Second, output_array Out, class Function>
event transform(const queue& on, const First& first, const Second& second, Out&& out,
                Function function, const primitive_options<transform_config>& options = {}) {
  using detail::value_of;
  return detail::primitives::transform_arrays<value_of<Out>, value_of<First>, value_of<Second>>(
      on, {{first, "first input"}, {second, "second input"}}, {out, "output"}, function, options);
}

}  // namespace tilefft
