// Transforms of strided arrays: copies, layouts that differ in place, real input, and the kinds and
// norms.

#include <complex>
#include <numbers>
#include <numeric>

#include "api/sweep.hpp"
#include "support/device_array.hpp"

namespace tilefft::test {
namespace {

using complex = std::complex<float>;
using enum trigonometric_kind;

const std::vector<domain> all_domains{domain::complex, domain::real, domain::trigonometric};

TEST_P(sweep, halfcomplex_and_hartley) {
  for (const trigonometric_kind kind : {to_halfcomplex, from_halfcomplex, hartley}) {
    for (int trial = 0; trial < trials(60); ++trial) {
      const sizes lengths = trial < 40        ? sizes{static_cast<std::size_t>(trial + 1)}
                            : trial % 10 == 0 ? sizes{pick<std::size_t>({4099, 30'375, 1 << 19})}
                                              : any_lengths(between(1, 3), 3000);
      any_descriptor fields = any_transform(domain::trigonometric, lengths);
      fields.kinds[between(0, lengths.size() - 1)] = kind;
      vary_layout(fields);
      add(fields, any_direction());
    }
    run({1, 1, 12});
  }
}

TEST_P(sweep, real_arrays_in_complex_domains) {
  for (int trial = 0; trial < trials(240); ++trial) {
    any_descriptor fields =
        any_transform(trial % 4 == 0 ? domain::real : domain::complex,
                      any_lengths(between(1, 3), trial % 20 == 1 ? 300'000 : 3000));
    const direction direction = any_direction();
    const bool is_input_real = fields.domain == domain::real ? direction == backward : !one_in(5);
    (is_input_real == (direction == forward) ? fields.forward_is_real : fields.backward_is_real) =
        true;
    fields.conjugate_spectrum = one_in(4);
    if (one_in(5)) {
      sizes& extents = direction == forward ? fields.forward_extents : fields.backward_extents;
      for (const std::size_t n : fields.lengths) extents.push_back(between(1, n / 2 + 1));
    }
    vary_layout(fields);
    if (fields.placement == placement::in_place)
      fields.complex_storage = complex_storage::interleaved;
    add(fields, direction);
  }
  run({1, 2, 24});
}

TEST_P(sweep, in_place_with_layouts_that_differ) {
  for (int trial = 0; trial < trials(300); ++trial) {
    any_descriptor fields = any_transform(
        all_domains[trial % 3], any_lengths(between(1, 3), trial % 10 == 0 ? 70'000 : 1000));
    if (fields.precision == float32 && one_in(6))
      fields.backward_storage_type = scalar_type::bfloat16;
    do {  // Draws the two layouts apart, as for a transform out of place.
      any_descriptor varied = fields;
      vary_layout(varied);
      if (varied.placement == placement::in_place || varied.forward_strides.empty()) continue;
      fields = varied;
    } while (fields.forward_strides.empty());
    fields.placement = placement::in_place;
    if (fields.domain == domain::real) fields.complex_storage = complex_storage::interleaved;
    add(fields, any_direction());
  }
  run({1, 3, 36});
}

// Each is larger than a cache, and than the workspace that a back end takes at a time.
TEST_P(sweep, large_batches_in_place_with_layouts_that_differ) {
  const auto in_place = [](domain kind, std::size_t n, std::size_t batch, shape strides,
                           shape distances) {
    any_descriptor fields(float32, kind, {n});
    fields.placement = placement::in_place;
    fields.number_of_transforms = batch;
    fields.forward_strides = {strides[0]};
    fields.backward_strides = {strides[1]};
    fields.forward_distance = distances[0];
    fields.backward_distance = distances[1];
    return fields;
  };
  for (const std::size_t batch : {600, 9000}) {
    const auto rows = static_cast<std::int64_t>(batch);
    for (const direction direction : {forward, backward}) {
      add(in_place(domain::complex, 1000, batch, {1, rows}, {1000, 1}), direction);  // A transpose.
      add(in_place(domain::real, 1000, batch, {rows, rows}, {1, 1}),
          direction);  // Interleaved fields.
      add(in_place(domain::real, 1000, batch, {2, 2}, {2004, 1002}),
          direction);  // Rows with a stride.
    }
  }
  run({0, 1, 12});
}

TEST(in_place, takes_a_slice_at_a_time_where_transforms_keep_to_their_own_rows) {
  descriptor<float, domain::real> fields({1000});
  fields.placement = placement::in_place;
  fields.number_of_transforms = 100;
  fields.forward_strides = fields.backward_strides = {2};
  fields.forward_distance = 2004;
  fields.backward_distance = 1002;
  fields.max_workspace_bytes = 40'000;
  EXPECT_EQ(check(fields, forward, test_queue()).fault, "");

  fields.forward_distance = 2000;  // Now each row of bins runs into the next row of samples.
  EXPECT_THROW(static_cast<void>(fields.commit(test_queue())), invalid_configuration);
}

/// Copies random values from one layout to the other, and checks every bit.
void expect_copy(const array_layout& from, const array_layout& to, bool in_place) {
  const auto place = [](const array_layout& array) {
    const shape extents(array.shape.begin(), array.shape.end());
    return placed_elements{array.type, extents,
                           all_indices(extents, array.strides, array.origin())};
  };
  const placed_elements in = place(from), out = place(to);
  const std::size_t count = std::max(from.count(), to.count());
  device_array source(test_queue(), from.type, false, count);
  device_array other(test_queue(), to.type, false, count);
  device_array& target = in_place ? source : other;
  std::mt19937_64 random(count);
  source.randomise(in, random);
  source.upload();
  other.upload();
  const dense expected = source.get(in);

  const array_transform copy{from.type.is_complex ? domain::complex : domain::trigonometric};
  copy.compute(test_queue(), from, source.data(), to, target.data()).wait();
  target.download();
  target.allow_writes(out);
  EXPECT_FALSE(target.first_stray_write());
  EXPECT_TRUE(target.get(out).values == expected.values)
      << testing::PrintToString(std::tuple(from.shape, from.strides, to.strides, in_place));
}

TEST_P(sweep, copies) {
  if (GetParam() != 0) GTEST_SKIP() << "the first slice runs them all";
  const int count = test_depth() >= depth::full ? trials(300) : test_depth() == depth::gpu ? 20 : 2;
  for (int trial = 0; trial < count; ++trial) {
    const element_type type{pick<scalar_type>({float32, float32, float64, scalar_type::half}),
                            one_in(2)};
    if (type.scalar == float64 && !test_queue().device().supports_double()) continue;
    const bool is_large = trial % 10 == 9;
    const sizes extents = any_lengths(between(1, 4), is_large ? 300'000 : 2000);
    const arrangement from = any_arrangement(extents), to = any_arrangement(extents);
    expect_copy({type, extents, from.strides, from.offset}, {type, extents, to.strides, to.offset},
                one_in(2));
  }
}

TEST(copy, transposes_squares_in_place) {
  const bool is_cpu = test_queue().device().backend() == backend::cpu;
  for (const std::int64_t n : is_cpu ? shape{2, 5, 16, 32, 33, 100, 512} : shape{33}) {
    for (const std::int64_t fields : {1, 3}) {
      const sizes extents{2, std::size_t(n), std::size_t(n), std::size_t(fields)};
      const element_type type{float32, n % 2 == 0};
      const array_layout rows{type, extents, {n * n * fields, n * fields, fields, 1}};
      const array_layout columns{type, extents, {n * n * fields, fields, n * fields, 1}};
      expect_copy(rows, columns, true);
      if (!is_cpu || n < 16) continue;
      any_descriptor copy =
          array_transform{type.is_complex ? domain::complex : domain::trigonometric}.describe(
              rows, columns);
      copy.placement = placement::in_place;
      EXPECT_EQ(copy.commit(test_queue()).workspace_bytes(), 0U);
    }
  }
}

template <class Out, class In>
std::vector<Out> computed(const array_transform& transform, const sizes& extents,
                          const std::vector<In>& values) {
  const array_layout from{element_type_of<In>(), extents};
  const array_layout to{element_type_of<Out>(), transform.output_shape(extents)};
  const buffer<In> in(test_queue(), values);
  buffer<Out> out(test_queue(), to.count());
  transform.compute(test_queue(), from, in, to, out).wait();
  return out.to_host();
}

TEST(array_transform, gives_the_results_of_its_definitions) {
  using floats = std::vector<float>;
  using bins = std::vector<complex>;
  const floats ramp{1, 2, 3, 4};
  const auto kind = [](trigonometric_kind each) {
    return array_transform{.domain = domain::trigonometric, .axes = {0}, .kinds = {each}};
  };
  EXPECT_EQ(computed<float>(kind(to_halfcomplex), {4}, ramp), (floats{10, -2, -2, 2}));
  EXPECT_EQ(computed<float>(kind(hartley), {4}, ramp), (floats{10, -4, -2, 0}));
  EXPECT_EQ(computed<complex>({.axes = {-1}}, {4}, ramp), (bins{10, {-2, 2}, -2, {-2, -2}}));
  EXPECT_EQ(computed<complex>({.direction = backward, .axes = {0}}, {4}, ramp),
            (bins{2.5, {-0.5, -0.5}, -0.5, {-0.5, 0.5}}));
  EXPECT_EQ(computed<complex>({.domain = domain::real, .axes = {0}, .conjugate_spectrum = true},
                              {4}, ramp),
            (bins{10, {-2, -2}, -2}));
  // The first axis is cropped to one row, and the second is padded.
  EXPECT_EQ(
      computed<complex>({.domain = domain::real, .axes = {0, 1}, .lengths = {1, 4}}, {2, 2}, ramp),
      (bins{3, {1, -2}, -1}));
}

TEST(array_transform, scales_each_direction_by_its_norm) {
  const array_layout reals{{float64}, {3, 8}};
  const auto scales = [&](normalization norm, std::optional<bool> orthogonalize = {}) {
    const any_descriptor fields =
        array_transform{domain::trigonometric, forward, {1}, {}, {dct2}, norm, orthogonalize}
            .describe(reals, reals);
    return std::tuple(fields.forward_scale, fields.backward_scale, fields.orthonormal);
  };
  EXPECT_EQ(scales(normalization::none), std::tuple(1, 1, false));
  EXPECT_EQ(scales(normalization::backward), std::tuple(1, 1.0 / 16, false));
  EXPECT_EQ(scales(normalization::forward), std::tuple(1.0 / 16, 1, false));
  EXPECT_EQ(scales(normalization::ortho), std::tuple(1, 1, true));
  EXPECT_EQ(scales(normalization::ortho, false), std::tuple(0.25, 0.25, false));
  EXPECT_EQ(scales(normalization::backward, true), std::tuple(4, 0.25, true));
}

TEST(array_transform, names_what_is_wrong) {
  const array_layout bins{{float32, true}, {3, 4}}, reals{{float32}, {3, 4}};
  const auto refusal = [](const array_transform& transform, const array_layout& in,
                          const array_layout& out) -> std::string {
    try {
      static_cast<void>(transform.describe(in, out));
    } catch (const invalid_configuration& failure) {
      return failure.what();
    }
    return "";
  };
  const std::pair<std::string, const char*> cases[] = {
      {refusal({.axes = {2}}, bins, bins), "out of range"},
      {refusal({.axes = {1, -1}}, bins, bins), "twice"},
      {refusal({.axes = {1}, .lengths = {3, 4}}, bins, bins), "one for each axis"},
      {refusal({.axes = {1}, .lengths = {3}}, bins, bins), "the result's is {3, 3}"},
      {refusal({.axes = {1}}, bins, {bins.type, {2, 4}}), "the result's is {3, 4}"},
      {refusal({.axes = {1}}, bins, {bins.type, {12}}), "same rank"},
      {refusal({.axes = {1}}, bins, {bins.type, {3, 4}, {1}}), "strides is {1}"},
      {refusal({.axes = {1}}, bins, {bins.type, {3, 4}, {INT64_MAX, 1}}), "2^48"},
      {refusal({.axes = {1}}, bins, reals), "the output holds float32"},
      {refusal({.axes = {1}}, {{scalar_type::int16}, {3, 4}}, bins), "the input holds int16"},
      {refusal({.domain = domain::real, .axes = {1}}, bins, {bins.type, {3, 3}}), "takes float32"}};
  for (const auto& [text, cause] : cases) EXPECT_NE(text.find(cause), std::string::npos) << cause;
}

TEST(commit, builds_only_the_direction_that_it_is_given) {
  const auto bytes_after = [](const auto& commit) {
    clear_plan_cache();
    static_cast<void>(commit(descriptor<float, domain::complex>({960})));
    return get_plan_cache_info().bytes;
  };
  const std::size_t one = bytes_after(
      [](const any_descriptor& fields) { return fields.commit(test_queue(), backward); });
  const std::size_t both = bytes_after([](const any_descriptor& fields) {
    fields.commit(test_queue()).prepare(backward);
    return 0;
  });
  EXPECT_LT(one, both * 2 / 3);
}

}  // namespace
}  // namespace tilefft::test
