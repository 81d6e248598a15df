// A callback stays within its arrays, follows what it captures, and has the range of std::complex.

#include <cmath>
#include <complex>
#include <limits>
#include <numeric>

#include "api/sweep.hpp"

namespace tilefft::test {
namespace {

using complex = std::complex<float>;

/// Transforms of length 1, which show just what their load makes of each element.
any_descriptor each_of(std::size_t count, const callback& load, scalar_type precision = float32) {
  any_descriptor fields(precision, domain::complex, {1});
  fields.number_of_transforms = count;
  fields.forward_load = load;
  return fields;
}

template <class Out = complex, class In>
std::vector<Out> computed(const plan& transform, const std::vector<In>& in,
                          const compute_options& options = {}) {
  const buffer<In> input(test_queue(), in);
  buffer<Out> output(test_queue(), in.size());
  transform.compute_forward(input, output, options).wait();
  return output.to_host();
}

/// The message of the invalid_configuration that a call throws, if it does.
std::string refusal_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const invalid_configuration& failure) {
    return failure.what();
  }
  return "";
}

#define EXPECT_MENTIONS(text, words) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, text)

TEST(callback_reads, a_short_window_is_refused_before_any_write) {
  descriptor<float, domain::real> fields({512});
  fields.forward_load = make_callback<float, const float*>(
      [](auto x, auto at, auto window) { return x * window[at.index(0)]; });
  fields.forward_store = make_callback<complex, int, const float*>(
      [](auto z, auto at, auto shift, auto gains) { return z * gains[at.index(0) + shift]; });
  const plan transform = fields.commit(test_queue());
  const buffer<float> ones(test_queue(), std::vector<float>(512, 1));
  const buffer<float> few(test_queue(), std::vector<float>(400, 1));
  buffer<complex> out(test_queue(), std::vector<complex>(257, 7));
  const auto refusal = [&](const buffer<float>& window, int shift) {
    return refusal_of([&] {
      transform.compute_forward(ones, out,
                                {.load_arguments = {window}, .store_arguments = {shift, few}});
    });
  };
  EXPECT_MENTIONS(refusal(few, 0), "element 511 of load_arguments[0], which holds 400");
  EXPECT_MENTIONS(refusal(ones, 144), "element 400 of store_arguments[1]");
  EXPECT_MENTIONS(refusal(ones, -1), "element -1 of store_arguments[1]");
  EXPECT_EQ(out.to_host(), std::vector<complex>(257, 7));
  EXPECT_EQ(refusal(ones, 143), "");
  EXPECT_EQ(out.to_host()[0], complex(512));
}

/// A table that is just long enough gives the right values, and one element less is refused.
template <class Index>
void expect_exact_bound(const Index& index_of) {
  const plan transform =
      each_of(40,
              make_callback<complex, const float*, int>([=](auto z, auto at, auto table, auto k) {
                return z * table[index_of(at.transform(), k)];
              }))
          .commit(test_queue());
  const std::vector<complex> ones(40, 1);
  for (int k = 1; k < 24; ++k) {
    std::vector<complex> wanted;
    std::size_t size = 0;
    for (std::int64_t i = 0; i < 40; ++i) {
      wanted.emplace_back(index_of(i, k));
      size = std::max<std::size_t>(size, index_of(i, k) + 1);
    }
    std::vector<float> ramp(size);
    std::iota(ramp.begin(), ramp.end(), 0);
    const auto run = [&] {
      const buffer<float> table(test_queue(), ramp);
      return computed(transform, ones, {.load_arguments = {table, k}});
    };
    EXPECT_EQ(run(), wanted) << k;
    ramp.pop_back();
    if (size > 1) {
      EXPECT_MENTIONS(refusal_of(run), "load_arguments[0]") << k;
    }
  }
}

TEST(callback_reads, the_bound_is_exact_for_indices_made_from_the_position) {
  expect_exact_bound([](auto i, auto k) { return select(i < k, i, 39 - i) * 2 + (i * i) % k; });
  expect_exact_bound([](auto i, auto k) { return clamp(i - k, 0, 30) + abs(i / -k + 3); });
  expect_exact_bound([](auto i, auto k) {
    return cast<std::uint8_t>(cast<std::uint32_t>(i * k) * 2654435761U >> 9) ^ ((i & k) << 1 | 1);
  });
}

TEST(callback_reads, an_index_from_the_data_never_reaches_other_memory) {
  const plan transform = each_of(4, make_callback<int, const complex*>(
                                        [](auto x, auto /*at*/, auto table) { return table[x]; }))
                             .commit(test_queue());
  const buffer<complex> table(test_queue(), std::vector<complex>{{1, 2}, {3, 4}, {5, 6}});
  const auto look_up = [&](const std::vector<int>& indices) {
    return computed(transform, indices, {.load_arguments = {table}});
  };
  EXPECT_EQ(look_up({2, 0, 1, 2}), (std::vector<complex>{{5, 6}, {1, 2}, {3, 4}, {5, 6}}));
  for (const int stray : {3, -1, 2'000'000'000}) {
    if (test_queue().device().backend() == backend::cpu) {
      EXPECT_MENTIONS(refusal_of([&] {
                        look_up({0, stray, 0, 0});
                      }),
                      "element " + std::to_string(stray) + " of load_arguments[0]");
    } else {
      EXPECT_EQ(look_up({1, stray, stray, 1}), (std::vector<complex>{{3, 4}, 0, 0, {3, 4}}));
    }
  }
}

TEST(callback_captures, a_reference_is_read_at_each_call) {
  float gain = 1;
  any_descriptor fields =
      each_of(1, make_callback<complex>([&](auto z, auto /*at*/) { return z * gain; }));
  fields.backward_store = fields.forward_load;
  const plan first = fields.commit(test_queue());
  const std::vector<complex> one{1};
  for (const float value : {1.0F, 2.0F, 1.0F, 3.0F, 2.0F}) {
    gain = value;
    EXPECT_EQ(computed(first, one)[0], value);
    EXPECT_EQ(computed(fields.commit(test_queue()), one)[0], value);
  }
  const buffer<complex> in(test_queue(), one);
  buffer<complex> out(test_queue(), 1);
  first.prepare(backward);
  gain = 3;
  first.compute_backward(in, out).wait();
  EXPECT_EQ(out.to_host()[0], gain);
}

/// Compares abs(a) and a / b with the standard library's, for all pairs of some sizes.
template <class T>
void expect_the_range_of_std_complex(std::initializer_list<T> sizes) {
  using number = std::complex<T>;
  constexpr T infinity = std::numeric_limits<T>::infinity();
  std::vector<number> a{{1, 1}, {3, 4}, 0}, b{0, {infinity, 1}, {1, 2}};
  for (const T x : sizes) {
    for (const T y : sizes) {
      if (!std::isnormal(x / y * 4) || !std::isnormal(x / y / 4)) continue;
      a.insert(a.end(), {x, {x * T{0.6}, x * T{-0.7}}});
      b.insert(b.end(), {y, {y * T{0.2}, y * T{0.9}}});
    }
  }
  const buffer<number> divisors(test_queue(), b);
  const auto results = [&](const auto& function) {
    const callback load = make_callback<number, const number*>([=](auto z, auto at, auto others) {
      return cast<number>(function(z, others[at.transform()]));
    });
    return computed<number>(
        each_of(a.size(), load, element_type_of<T>().scalar).commit(test_queue()), a,
        {.load_arguments = {divisors}});
  };
  const auto magnitudes = results([](auto /*z*/, auto w) { return tilefft::abs(w); });
  const auto quotients = results([](auto z, auto w) { return z / w; });
  const auto is_near = [](number got, number wanted) {
    if (std::isinf(std::abs(wanted))) return std::isinf(std::abs(got));
    return std::abs(got - wanted) <= 4 * std::numeric_limits<T>::epsilon() * std::abs(wanted);
  };
  for (std::size_t i = 0; i < a.size(); ++i) {
    EXPECT_PRED2(is_near, tilefft::abs(b[i]), std::abs(b[i]));
    EXPECT_PRED2(is_near, magnitudes[i], std::abs(b[i]));
    EXPECT_PRED2(is_near, quotients[i], a[i] / b[i]) << a[i] << " / " << b[i];
  }
}

TEST(callback_math, abs_and_division_have_the_range_of_std_complex) {
  expect_the_range_of_std_complex<float>({1e-37F, 1e-23F, 1e-21F, 1e-15F, 1, 1e15F, 1e20F, 3e38F});
  if (test_queue().device().supports_double()) {
    expect_the_range_of_std_complex<double>({1e-307, 1e-170, 1e-150, 1, 1e150, 1e160, 1e308});
  }
}

}  // namespace
}  // namespace tilefft::test
