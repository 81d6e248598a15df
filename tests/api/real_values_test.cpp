// What a bound on the error cannot see: bins that must be exactly real, and the ends of the range.

#include <cmath>
#include <complex>
#include <limits>

#include "api/sweep.hpp"
#include "support/describe.hpp"

namespace tilefft::test {
namespace {

using complex = std::complex<float>;

struct batch {
  sizes lengths;
  std::size_t count = 1;
};

/// The first `few` on a device that is slow to build kernels, and else all.
std::vector<batch> up_to_depth(std::size_t few, std::vector<batch> all) {
  if (test_depth() < depth::gpu) all.resize(few);
  return all;
}

any_descriptor transform_of(domain kind, const batch& shape) {
  any_descriptor fields(float32, kind, shape.lengths);
  fields.number_of_transforms = shape.count;
  return fields;
}

template <class Out, class In>
std::vector<Out> computed(const any_descriptor& fields, direction direction,
                          const std::vector<In>& in) {
  const buffer<In> input(test_queue(), in);
  buffer<Out> output(test_queue(), fields.output_count(direction));
  fields.commit(test_queue()).compute(direction, input, output).wait();
  return output.to_host();
}

/// Between -1 and 1, times a power of two.
template <class T>
std::vector<T> noise(std::size_t count, int exponent = 0) {
  std::mt19937 random(count);
  const auto next = [&] {
    return std::ldexp(static_cast<float>(random() % 2001) / 1000 - 1, exponent);
  };
  std::vector<T> values(count);
  for (T& value : values) {
    value = next();
    if constexpr (std::is_same_v<T, complex>) value.imag(next());
  }
  return values;
}

// An axis whose only such bin is 0 must not double the work of finding them.
TEST_P(sweep, many_axes_of_one_point_cost_nothing) {
  sizes lengths(40, 1);
  lengths.insert(lengths.end(), {2, 3});
  const std::vector<complex> bins = computed<complex>(transform_of(domain::real, {lengths}),
                                                      direction::forward, std::vector<float>(6, 1));
  EXPECT_EQ(bins, (std::vector<complex>{6, 0, 0, 0}));
}

// test::check demands the +0 of every forward real transform. These reach each algorithm.
TEST_P(sweep, bins_that_mirror_themselves_are_real) {
  const std::vector<batch> shapes{
      {{17}},      {{47}},      {{59}},       {{359}},       {{10'007}},     {{47}, 16},
      {{2}, 16},   {{16}, 16},  {{64}, 64},   {{94}, 64},    {{4096}},       {{20'014}},
      {{177'147}}, {{262'144}}, {{6, 10}, 9}, {{47, 12}, 3}, {{94, 47}},     {{360, 360}},
      {{30, 1}},   {{1, 30}},   {{6, 10, 6}}, {{12, 7, 9}},  {{48, 60, 40}}, {{20'014, 4}}};
  for (const batch& shape : shapes) {
    for (const double scale : {1.0, -0.3}) {
      any_descriptor fields = transform_of(domain::real, shape);
      fields.forward_scale = scale;
      add(fields, forward);
    }
  }
  run({2, 4, 48});
}

TEST(real_bins, are_real_when_a_callback_sees_them) {
  const callback imaginary = make_callback<complex>([](auto z, auto /*at*/) { return z.imag(); });
  for (const batch& shape : up_to_depth(2, {{{47}, 3}, {{6, 10}, 3}, {{64}, 16}, {{94, 6, 47}}})) {
    any_descriptor fields = transform_of(domain::real, shape);
    fields.forward_scale = -1;
    fields.forward_store = imaginary;
    const auto parts = computed<float>(fields, forward, noise<float>(fields.input_count(forward)));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      bool is_real = true;
      for (std::size_t d = shape.lengths.size(), rest = i; d-- > 0;) {
        const std::size_t n = shape.lengths[d], bins = d + 1 < shape.lengths.size() ? n : n / 2 + 1;
        is_real = is_real && 2 * (rest % bins) % n == 0;
        rest /= bins;
      }
      ASSERT_EQ(parts[i] == 0 && !std::signbit(parts[i]), is_real)
          << describe(fields, forward) << ": element " << i << " is " << parts[i];
    }
  }
}

TEST(range, a_real_impulse_near_the_largest_float_has_a_finite_spectrum) {
  for (const batch& shape : up_to_depth(2, {{{64}},
                                            {{8, 12}},
                                            {{4}},
                                            {{16}, 16},
                                            {{17}},
                                            {{94}},
                                            {{359}},
                                            {{1024}},
                                            {{10'007}},
                                            {{177'147}},
                                            {{1 << 20}}})) {
    const any_descriptor fields = transform_of(domain::real, shape);
    std::vector<float> impulses(fields.input_count(forward));
    for (std::size_t i = 0; i < shape.count; ++i)
      impulses[i * impulses.size() / shape.count] = 2e38F;
    for (const complex bin : computed<complex>(fields, forward, impulses)) {
      ASSERT_LT(std::abs(bin / 2e38F - 1.0F), 1e-5) << describe(fields, forward) << ": " << bin;
    }
  }
}

TEST(range, a_cosine_transform_is_finite_where_its_result_is) {
  for (const batch& shape : up_to_depth(1, {{{65}}, {{1025}}, {{(1 << 19) + 1}}})) {
    any_descriptor fields = transform_of(domain::trigonometric, shape);
    fields.kinds = {trigonometric_kind::dct1};
    std::vector<float> impulse(shape.lengths[0]);
    impulse[0] = 2e38F;
    for (const float y : computed<float>(fields, forward, impulse)) {
      ASSERT_NEAR(y / 2e38F, 1, 1e-5) << describe(fields, forward);
    }
  }
}

/// The results of tiny input are subnormal. Each must be within its last rounding, and the usual
/// error, of the result for the same input at an ordinary size.
template <class Out, class In>
void expect_only_the_last_rounding(any_descriptor fields) {
  double points = 1;
  for (const std::size_t n : fields.lengths) points *= static_cast<double>(n);
  fields.backward_scale = 1 / points;
  const int exponent = -128 + static_cast<int>(std::log2(points) / 2);
  const std::size_t count = fields.input_count(backward);
  const auto tiny_input = noise<In>(count, exponent);
  std::vector<In> input = tiny_input;
  for (In& x : input) x *= std::ldexp(1.0F, -exponent);
  const auto usual = computed<Out>(fields, backward, input);
  const auto tiny = computed<Out>(fields, backward, tiny_input);
  double error = 0;
  for (std::size_t i = 0; i < usual.size(); ++i) {
    using exact = std::complex<double>;
    error += std::norm(exact(tiny[i]) - exact(usual[i]) * std::ldexp(1.0, exponent));
  }
  // One rounding of a real gives 0.29 of the spacing, and of a complex value 0.41.
  EXPECT_LT(std::sqrt(error / static_cast<double>(usual.size())),
            0.7 * std::numeric_limits<float>::denorm_min())
      << describe(fields, backward);
}

TEST(range, a_small_scale_makes_nothing_underflow_before_the_result) {
  for (const batch& shape : up_to_depth(
           1,
           {{{4096}}, {{65'536}}, {{1024}, 16}, {{1009}}, {{10'007}}, {{177'147}}, {{1 << 20}}})) {
    expect_only_the_last_rounding<float, complex>(transform_of(domain::real, shape));
    expect_only_the_last_rounding<complex, complex>(transform_of(domain::complex, shape));
    any_descriptor cosine = transform_of(domain::trigonometric, shape);
    cosine.kinds = {trigonometric_kind::dct2};
    expect_only_the_last_rounding<float, float>(cosine);
  }
}

TEST(range, tiny_lines_may_lie_among_others) {
  any_descriptor fields = transform_of(domain::real, {{4096}, 5});
  fields.backward_scale = 1.0 / 4096;
  const std::vector<float> sizes{1, 1e-36F, 0, 1e30F, 1e-36F};
  std::vector<complex> bins;
  for (const float size : sizes) bins.insert(bins.end(), 2049, size);
  const std::vector<float> samples = computed<float>(fields, backward, bins);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    ASSERT_NEAR(samples[i], i % 4096 == 0 ? sizes[i / 4096] : 0, 1e-6 * sizes[i / 4096]) << i;
  }
}

}  // namespace
}  // namespace tilefft::test
