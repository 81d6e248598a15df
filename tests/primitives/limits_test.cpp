#include "primitives/common.hpp"

namespace primitives_test {
namespace {

TEST(counts, go_past_32_bits) {
  if (!reaches(depth::full) || !is_on(tf::backend::cuda) ||
      queue().device().get_info<tf::info::global_memory_bytes>() < int64_t{20} << 30) {
    GTEST_SKIP() << "it needs a CUDA device with 20 GiB";
  }
  constexpr uint64_t each = (1 << 24) + 5, count = 256 * each;
  tf::buffer<std::uint8_t> bytes(queue(), count), sorted(queue(), count);
  tf::transform(queue(), bytes, bytes, [](auto /*x*/) { return 37; });
  tf::inclusive_scan(queue(), bytes, bytes, std::plus());  // Each value once in every 256.
  guarded<uint64_t> total(1), counts(256), last(1);
  tf::reduce(queue(), bytes, *total, std::plus());
  total.expect({each * (255 * 256 / 2)});
  tf::histogram_even(queue(), bytes, *counts, 0, 256);
  counts.expect(vector(256, each));

  const auto expect_sorted = [&] {
    guarded needle(vector{255});
    tf::upper_bound(queue(), sorted, *needle, *last);
    last.expect({count});
    tf::histogram_even(queue(), sorted, *counts, 0, 256);
    counts.expect(vector(256, each));
    tf::buffer<std::uint8_t> falls(queue(), count - 1);
    tf::transform(queue(), tf::slice(sorted).subslice(0, count - 1),
                  tf::slice(sorted).subslice(1, count - 1), falls, std::greater());
    tf::reduce(queue(), falls, *total, std::plus());
    total.expect({0});
  };
  tf::radix_sort_keys(queue(), bytes, sorted);
  expect_sorted();
  tf::transform(queue(), bytes, sorted, std::identity());
  tf::radix_sort_keys(queue(), sorted, sorted, {}, {radix_configs().back()});
  expect_sorted();
  tf::merge_sort(queue(), bytes, bytes);
  std::swap(bytes, sorted);
  expect_sorted();
}

TEST(errors, are_named_and_come_before_any_write) {
  guarded in(vector<int>(300, 1));
  guarded<int> out(300);
  guarded<std::int8_t> bytes(300);
  tf::buffer<std::byte> room(queue(), 100);
  const auto part = [](auto& array, std::size_t first, std::size_t count) {
    return (*array).subslice(first, count);
  };
  const tf::queue& on = queue();
  expect_refusal("does not lie within 300", [&] { return part(in, 200, 101); });
  expect_refusal("the input has 300 elements, but the output has 299",
                 [&] { tf::inclusive_scan(on, *in, part(out, 0, 299), std::plus()); });
  expect_refusal("a reduction writes 1", [&] { tf::reduce(on, *in, *out, std::plus()); });
  expect_refusal("the output overlaps the input",
                 [&] { tf::inclusive_scan(on, part(out, 0, 9), part(out, 1, 9), std::plus()); });
  expect_refusal("the output of values overlaps the output of keys",
                 [&] { tf::radix_sort_pairs(on, *in, *out, *in, *out); });
  expect_refusal("end_bit is 33", [&] { tf::radix_sort_keys(on, *in, *out, {.end_bit = 33}); });
  expect_refusal("begin_bit is 8",
                 [&] { tf::radix_sort_keys(on, *in, *out, {.begin_bit = 8, .end_bit = 8}); });
  expect_refusal("the workspace is too small", [&] {
    tf::radix_sort_keys(on, *in, *out, {}, {.config = radix_configs()[0], .workspace = room});
  });
  expect_refusal("cannot count to 300", [&] { tf::lower_bound(on, *in, *in, *bytes); });
  expect_refusal("the range of the bins is empty",
                 [&] { tf::histogram_even(on, *in, *out, 5, 5); });
  expect_refusal("must be finite", [&] { tf::histogram_even(on, *in, *out, 0.0F, INFINITY); });
  expect_refusal("the number of bins is 0",
                 [&] { tf::histogram_even(on, *in, part(out, 0, 0), 0, 5); });
  expect_refusal("300 bins have 301 edges", [&] { tf::histogram_range(on, *in, *out, *in); });
  if (!is_on(tf::backend::cpu)) {
    using unsupported = tf::unsupported_configuration;
    const tf::buffer<int> elsewhere(tf::queue(tf::cpu_device()), 300);
    expect_refusal("a buffer of another context",
                   [&] { tf::radix_sort_keys(on, elsewhere, *out); });
    expect_refusal("block_size is 48",
                   [&] { tf::inclusive_scan(on, *in, *out, std::plus(), {{.block_size = 48}}); });
    expect_refusal("items_per_thread is 0", [&] {
      tf::inclusive_scan(on, *in, *out, std::plus(), {{.items_per_thread = 0}});
    });
    expect_refusal("radix_bits is 11", [&] {
      tf::radix_sort_keys(on, *in, *out, {}, {{.radix_bits = 11, .merge_sort_limit = 0}});
    });
    expect_refusal<unsupported>("groups have at most", [&] {
      tf::inclusive_scan(on, *in, *out, std::plus(), {{.block_size = 4096}});
    });
    guarded<wide> large(1);
    expect_refusal<unsupported>("bytes of local memory, but", [&] {
      tf::inclusive_scan(on, *large, *large, [](auto a, auto) { return a; }, {{256, 64}});
    });
  }
  out.expect({});
  bytes.expect({});
}

}  // namespace
}  // namespace primitives_test

// With TILEFFT_TEST_OPTIONAL set, a device that this machine lacks skips the whole run.
int main(int argc, char** argv) {
  using namespace primitives_test;
  testing::InitGoogleTest(&argc, argv);
  try {
    std::cout << "Device: " << queue().device().name() << '\n';
  } catch (const tf::unsupported_configuration& failure) {
    std::cout << failure.what() << '\n';
    return tf::test::environment("TILEFFT_TEST_OPTIONAL").empty() ? 1 : 77;
  }
  return RUN_ALL_TESTS();
}
