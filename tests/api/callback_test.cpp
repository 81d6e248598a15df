// Callbacks must see the right value and position on every route through the planner.

#include <complex>

#include "api/sweep.hpp"

namespace tilefft::test {
namespace {

/// Powers of two, which add no rounding error.
const std::vector<float> weights{1, -2, 0.5, 4, -1, 2, -0.5};

/// Multiplies by a weight that every coordinate helps to choose, and by a scalar parameter.
template <class Argument>
callback weigh(std::size_t rank) {
  return make_callback<Argument, const float*, float>(
      [rank](auto x, auto at, auto table, auto gain) {
        auto key = at.transform();
        for (std::size_t axis = 0; axis < rank; ++axis) key = key * 3 + at.index(axis);
        return x * (table[key % 7] * gain);
      });
}

callback weigh(element_type type, std::size_t rank) {
  if (type.scalar == scalar_type::int8) return weigh<std::int8_t>(rank);
  if (type.scalar == scalar_type::int16) return weigh<std::int16_t>(rank);
  return type.is_complex ? weigh<std::complex<float>>(rank) : weigh<float>(rank);
}

callback_model weigh_model(element_type type, std::size_t rank, long double gain) {
  return {type, [=](number x, const shape& at) {
            std::int64_t key = at[rank];
            for (std::size_t axis = 0; axis < rank; ++axis) key = key * 3 + at[axis];
            return x * (weights[key % 7] * gain);
          }};
}

TEST_P(sweep, callbacks) {
  const buffer<float> table(test_queue(), weights);
  for (int trial = 0; trial < trials(240); ++trial) {
    const auto kind = pick<domain>({domain::complex, domain::real, domain::trigonometric});
    const std::size_t rank = between(1, 3);
    any_descriptor fields = any_transform(kind, any_lengths(rank, trial % 8 == 0 ? 90'000 : 2000));
    fields.precision = float32;
    if (one_in(4)) {
      fields.forward_extents = fields.lengths;
      fields.forward_extents[0] -= fields.lengths[0] / 3;
    }
    vary_layout(fields);

    const bool is_forward = one_in(2);
    element_type in{float32, kind == domain::complex || (kind == domain::real && !is_forward)};
    const element_type out{float32,
                           kind == domain::complex || (kind == domain::real && is_forward)};
    if (!in.is_complex && fields.placement == placement::out_of_place) {
      in.scalar = pick<scalar_type>({scalar_type::int8, scalar_type::int16, float32});
    }
    call_details call;
    if (trial % 3 != 0) {
      (is_forward ? fields.forward_load : fields.backward_load) = weigh(in, rank);
      call.load = weigh_model(in, rank, 0.25);
      call.options.load_arguments = {table, 0.25F};
    }
    if (trial % 3 != 1) {
      (is_forward ? fields.forward_store : fields.backward_store) = weigh(out, rank);
      call.store = weigh_model(out, rank, 8);
      call.options.store_arguments = {table, 8.0F};
    }
    add(fields, is_forward ? forward : backward, call);
  }
  run({1, 2, 40});
}

// A real output is half the size of the complex values, so it cannot hold them between passes.
TEST_P(sweep, callback_that_stores_a_smaller_type) {
  const callback real_part =
      make_callback<std::complex<double>>([](auto x, auto /*at*/) { return x.real(); });
  const callback_model model{element_type{float64},
                             [](number x, const shape& /*at*/) { return number(x.real()); }};
  for (const sizes& lengths : std::vector<sizes>{{400}, {1009}, {131'072}, {20'014}, {90, 300}}) {
    for (const domain kind : {domain::complex, domain::real}) {
      any_descriptor fields(float64, kind, lengths);
      fields.number_of_transforms = 2;
      fields.forward_store = real_part;
      add(fields, forward, {.store = model});
    }
  }
  run({0, 1, 10});
}

}  // namespace
}  // namespace tilefft::test
