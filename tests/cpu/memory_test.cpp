// How much memory the CPU back end takes, and when.

#include <gtest/gtest.h>
#include <malloc.h>

#include <atomic>
#include <cmath>
#include <thread>

#include "cpu/fft/worker.hpp"
#include "cpu/helpers.hpp"
#include "math/factor.hpp"
#include "runtime/runtime.hpp"
#include "support/access.hpp"
#include "support/check.hpp"
#include "support/depth.hpp"
#include "support/describe.hpp"

namespace {
thread_local int allocations = 0;
std::atomic<std::int64_t> live_bytes = 0;
}  // namespace

// The other forms of new and delete call these.

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++allocations;
  void* block = nullptr;
  if (posix_memalign(&block, static_cast<std::size_t>(alignment), bytes + 1) != 0)
    throw std::bad_alloc();
  live_bytes += static_cast<std::int64_t>(malloc_usable_size(block));
  return block;
}
void* operator new(std::size_t bytes) { return operator new (bytes, std::align_val_t{16}); }
void operator delete(void* block) noexcept {
  live_bytes -= static_cast<std::int64_t>(malloc_usable_size(block));
  std::free(block);
}
void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  operator delete(block);
}

namespace tilefft::cpu {
namespace {

/// What the manual allows one thread: a copy of one transform's values, and 4 MiB.
std::int64_t allowed_bytes(const any_descriptor& fields) {
  using enum trigonometric_kind;
  const auto scalar = static_cast<std::int64_t>(size_of(fields.precision));
  std::int64_t copy = fields.domain == domain::complex ? 2 * scalar : scalar, convolutions = 0;
  for (std::size_t axis = 0; axis < fields.lengths.size(); ++axis) {
    auto n = static_cast<std::int64_t>(fields.lengths[axis]);
    const trigonometric_kind kind = fields.kinds.empty() ? dct2 : fields.kinds[axis];
    if (kind == dct1 || kind == dst1) n = 2 * (kind == dct1 ? n - 1 : n + 1);
    if ((kind == dct4 || kind == dst4) && n % 2 != 0) copy *= 2;
    copy *= n;
    const bool is_halved = fields.domain != domain::complex && n % 2 == 0 &&
                           (fields.domain != domain::real || axis + 1 == fields.lengths.size());
    // A convolution is padded to at most a quarter more than twice its length.
    if (math::largest_prime_factor(n) > 31)
      convolutions += 4 * (is_halved ? n / 2 : n) * 5 * scalar;
  }
  return (fields.lengths.size() == 1 && convolutions > 0 ? 0 : copy) + convolutions + (4 << 20);
}

/// What a new thread holds once it has built one direction of a plan, and run it.
std::int64_t held_bytes(const any_descriptor& fields, direction direction, bool halves_output) {
  const bool forward = direction == direction::forward,
             is_complex = fields.domain == domain::complex;
  const bool has_bins = is_complex || fields.domain == domain::real;
  const scalar_type scalar = fields.forward_storage_type.value_or(fields.precision);
  std::vector<std::complex<double>> in(fields.input_count(direction)),
      out(fields.output_count(direction));
  const auto array = [&](auto& memory, bool complex) {
    output_data first(memory.data(), {scalar, false});
    output_data second(reinterpret_cast<double*>(memory.data()) + memory.size(), {scalar, false});
    return complex && fields.complex_storage == complex_storage::split
               ? split(first, second)
               : output_data(memory.data(), {scalar, complex});
  };
  std::int64_t held = 0;
  std::thread([&] {
    clear_plan_cache();
    std::int64_t before = live_bytes;
    const plan transform = fields.commit(host());
    if (!forward) before = live_bytes;
    transform.compute(direction, array(in, forward ? is_complex : has_bins),
                      array(out, !halves_output && (forward ? has_bins : is_complex)));
    held = live_bytes - before;
  }).join();
  return held;
}

TEST(memory, StaysUnderOneCopyAndFourMebibytes) {
  std::mt19937_64 random(std::stoi(test::environment("TILEFFT_TEST_SEED", "7")));
  const auto below = [&](std::size_t limit) { return random() % limit; };
  const auto any_length = [&](double bits) {
    const auto most = static_cast<std::int64_t>(std::exp2(bits));
    const std::vector<std::int64_t> smooth = math::smooth_numbers(most / 2 + 1, most, 13);
    return static_cast<std::size_t>(below(5) == 0 ? most : smooth[below(smooth.size())]);
  };
  std::int64_t& cache = detail::access::impl(cpu_device())->limits.cache_bytes;
  const std::int64_t real_cache = cache;
  const test::depth depth = test::test_depth();
  const int trials = depth == test::depth::long_ ? 2000 : depth == test::depth::full ? 80 : 10;
  for (int trial = 0; trial < trials; ++trial) {
    cache = std::int64_t{256 << 10} << below(4);
    const double bits = (trial % 100 == 99 ? 19 : 15) + static_cast<double>(below(700)) / 100;
    std::vector<std::size_t> lengths{any_length(bits)};
    if (below(4) == 0 && bits < 22) {
      const double first = 6 + (bits - 12) * static_cast<double>(below(100)) / 100;
      lengths = {any_length(first), any_length(bits - first)};
    }
    const domain kind = std::array{domain::complex, domain::real, domain::trigonometric}[below(3)];
    any_descriptor fields(below(3) == 0 ? scalar_type::float64 : scalar_type::float32, kind,
                          lengths);
    const direction direction = below(2) == 0 ? direction::forward : direction::backward;
    fields.max_threads = 1;
    fields.number_of_transforms = 1 + below(1 + static_cast<std::size_t>(std::exp2(21 - bits)));
    if (kind == domain::trigonometric)
      fields.kinds.assign(lengths.size(), static_cast<trigonometric_kind>(below(8)));
    const bool is_single = fields.precision == scalar_type::float32;
    bool takes_power = false;
    switch (below(7)) {
      case 0: fields.complex_storage = complex_storage::split; break;
      case 1:
        if (is_single)
          fields.forward_storage_type = fields.backward_storage_type = scalar_type::half;
        break;
      case 2:
        fields.forward_extents = lengths;
        fields.forward_extents[0] /= 2;
        break;
      case 3:
        takes_power = is_single && kind != domain::trigonometric && direction == direction::forward;
        if (!takes_power) break;
        fields.forward_store =
            make_callback<std::complex<float>>([](auto x, auto) { return tilefft::norm(x); });
        break;
      case 4:
        if (lengths.size() > 1) break;
        fields.forward_strides = {static_cast<std::int64_t>(fields.number_of_transforms + 1)};
        fields.backward_strides = fields.forward_strides;
        fields.forward_distance = fields.backward_distance = 1;
        break;
      default: break;
    }
    EXPECT_LE(held_bytes(fields, direction, takes_power), allowed_bytes(fields))
        << test::describe(fields, direction) << " with a cache of " << cache << '\n'
        << fields.commit(host()).explain(direction);
  }
  cache = real_cache;
  clear_plan_cache();
}

/// How many times this thread calls operator new while it does the work a second time.
template <class Work>
int later_allocations(const Work& work) {
  work();
  const int before = allocations;
  work();
  return allocations - before;
}

TEST(memory, OnlyTheFirstCallAllocates) {
  ASSERT_EQ(later_allocations([] { static_cast<void>(noise(1)); }), 1);
  EXPECT_EQ(
      later_allocations([] { parallel_for(this_worker(), 4, 99, [](worker&, std::int64_t) {}); }),
      0);

  const setting threads("TILEFFT_NUM_THREADS", "1");
  values input = noise(1 << 19), output(input.size());
  const auto expect_none = [&](const any_descriptor& fields, direction direction,
                               const input_data& in, const output_data& out,
                               const compute_options& options = {}) {
    const plan transform = fields.commit(host());
    EXPECT_EQ(later_allocations([&] { transform.compute(direction, in, out, options); }), 0)
        << transform.explain(direction);
  };
  for (const auto& fields : {batch_of({64}, 1), batch_of({1009}, 3), batch_of({100003}, 1),
                             batch_of({1 << 19}, 1), batch_of({20, 30, 7}, 9)}) {
    expect_none(fields, direction::forward, input, output);
  }
  auto* const reals = reinterpret_cast<float*>(output.data());
  expect_none(descriptor<float, domain::real>({300, 200}), direction::backward, input, reals);

  complex_transform weighted = batch_of({400}, 5);
  weighted.forward_load = make_callback<std::complex<float>, float>(
      [](auto x, auto /*at*/, auto gain) { return x * gain; });
  expect_none(weighted, direction::forward, input, output, {.load_arguments = {2.0F}});
}

TEST(memory, ABatchFitsTheWorkspaceThatItIsAllowed) {
  descriptor<double, domain::real> fields({12, 10});
  fields.number_of_transforms = 11;
  fields.outer_batches = {{3, 1400, 800}};
  for (const std::size_t bytes : {1300, 5000, 30000}) {
    fields.max_workspace_bytes = bytes;
    EXPECT_LE(fields.commit(host()).workspace_bytes(direction::backward), bytes);
    EXPECT_EQ(test::check(fields, direction::backward, host()).fault, "");
  }
  fields.max_workspace_bytes = 1000;
  EXPECT_THROW(fields.commit(host()).prepare(direction::backward), invalid_configuration);
}

}  // namespace
}  // namespace tilefft::cpu
