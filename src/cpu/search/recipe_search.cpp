#include "cpu/search/recipe_search.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "cpu/kernels/kernels.hpp"
#include "math/factor.hpp"

namespace tilefft::cpu {
namespace {

/// The working set of a four-step transform, in lines: its input, its middle array and its output.
constexpr int four_step_arrays = 3;

/// The radices that divide a length, in rising order.
class radices_of {
 public:
  explicit radices_of(std::int64_t n) {
#pragma GCC unroll 32  // A search would spend most of its time here, dividing by variables.
    for (int radix = 2; radix <= largest_radix; ++radix) {
      if (n % radix == 0) found_[count_++] = radix;
    }
  }
  [[nodiscard]] const int* begin() const { return found_.data(); }
  [[nodiscard]] const int* end() const { return begin() + count_; }

 private:
  std::array<int, largest_radix> found_;
  int count_ = 0;
};

/// Whether every prime factor has a butterfly.
bool is_smooth(std::int64_t n) {
  for (int p = 2; p <= largest_radix && n > 1; ++p) {
    while (n % p == 0) n /= p;
  }
  return n == 1;
}

bool suits_rader(std::int64_t n) {
  return n > largest_radix && is_smooth(n - 1) && math::is_prime(n);
}

/// The lengths worth trying for Bluestein's convolution. Larger primes have butterflies that cost
/// more than further padding does, and a length past the next power of two is unlikely to beat that
/// power.
std::vector<std::int64_t> padded_lengths(std::int64_t least) {
  constexpr int largest_prime = 7;
  const std::int64_t most = least + least / 4;  // The documented bound on memory counts on this.
  const auto power = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
  return math::smooth_numbers(least, std::min(power, most), largest_prime);
}

void keep_cheaper(recipe& best, recipe other) {
  if (other.cycles < best.cycles) best = std::move(other);
}

}  // namespace

recipe one_strip(std::int64_t n, access pattern) {
  if (n == 1 || n > largest_radix || !suits_strips(static_cast<int>(n))) return {};
  const auto radix = static_cast<int>(n);
  const double moves = pattern == access::rows ? 2 * cost::register_transpose : cost::strip_move;
  return {method::one_strip, n, {radix}, {}, cost::strip_butterfly(radix) + radix * moves};
}

// Dynamic programming over the divisors: cycles(n) = min over r of stage(r) + cycles(n / r).
recipe_search::choice recipe_search::later_stages(std::int64_t n) {
  if (n == 1) return {1, 0};
  if (const auto known = later_stages_.find(n); known != later_stages_.end()) return known->second;
  choice best;
  for (const int radix : radices_of(n)) {
    if (!can_follow(radix)) continue;
    const choice rest = later_stages(n / radix);
    const double cycles = cost::later_stage(radix) + rest.cycles;
    if (cycles < best.cycles) best = {radix, cycles, rest.count + 1};
  }
  return later_stages_[n] = best;
}

recipe recipe_search::stages(std::int64_t n, access in, access out) {
  recipe result{method::stages, n};
  const auto packs = static_cast<double>(n);
  if (n == 1) result.cycles = cost::move(in, host_.lanes) + cost::move(out, host_.lanes);
  // The first and the last stage may load and store too, so every pair of those radices is tried.
  // The stages between them are the cheapest for the rest of the length.
  int best_first = 1, best_last = 1;
  const double sweep = cost::misses(host_, n) + cost::call / packs;
  const auto consider = [&](int first, int last) {
    const choice middle = later_stages(n / first / last);
    const double cycles = cost::move(in, host_.lanes, first) + cost::first_stage[first] + sweep +
                          middle.cycles + middle.count * sweep +
                          (last > 1 ? cost::later_stage(last) + sweep : 0) +
                          cost::move(out, host_.lanes, last > 1 ? last : first);
    if (cycles * packs >= result.cycles) return;
    result.cycles = cycles * packs;
    best_first = first;
    best_last = last;
  };
  for (const int first : radices_of(n)) {
    if (first == n) consider(first, 1);
    for (const int last : radices_of(n / first)) {
      if (can_follow(last)) consider(first, last);
    }
  }
  if (best_first > 1) result.radices.push_back(best_first);
  for (std::int64_t rest = n / best_first / best_last; rest > 1; rest /= result.radices.back()) {
    result.radices.push_back(later_stages(rest).radix);
  }
  if (best_last > 1) result.radices.push_back(best_last);
  return result;
}

// Two transforms of the inner length, and the products of `multiplied` packs.
recipe recipe_search::convolution_across_lanes(std::int64_t n) {
  recipe best;
  const auto consider = [&](method kind, std::int64_t length, std::int64_t multiplied) {
    recipe inner = stages(length, access::none, access::none);
    const double cycles =
        2 * inner.cycles +
        static_cast<double>(multiplied) * (cost::multiply + 2 * cost::misses(host_, 2 * length));
    keep_cheaper(best, {kind, n, {}, {std::move(inner)}, cycles});
  };
  if (suits_rader(n)) consider(method::rader, n - 1, n);
  for (const std::int64_t padded : padded_lengths(2 * n - 2)) {
    consider(method::bluestein, padded, 2 * padded + n);
  }
  return best;
}

recipe recipe_search::across_lanes(std::int64_t n, access in, access out) {
  if (is_smooth(n)) return stages(n, in, out);
  recipe result = convolution_across_lanes(n);
  result.cycles +=
      static_cast<double>(n) * (cost::move(in, host_.lanes) + cost::move(out, host_.lanes));
  return result;
}

double recipe_search::lane_cycles(std::int64_t n, access in, access out) {
  const auto [entry, is_new] = lane_cycles_.try_emplace({n, in, out});
  if (is_new) entry->second = across_lanes(n, in, out).cycles;
  return entry->second;
}

/// The twiddles and the transpose, for each pack of a matrix.
double recipe_search::transpose_cycles(std::int64_t rows, std::int64_t columns) const {
  const std::int64_t packs = rows * columns / host_.lanes;
  if (!can_fuse_first_half(rows, rows * columns, host_)) {
    return cost::separate_transpose +
           cost::separate_transpose_calls * cost::call / static_cast<double>(packs) +
           cost::separate_transpose_misses * cost::misses(host_, packs);
  }
  const bool conflicts =
      rows > level_1_associativity && columns * host_.point_bytes % conflict_stride_bytes == 0;
  return cost::fused_transpose + (conflicts ? cost::set_conflicts : 0);
}

recipe recipe_search::strips(std::int64_t n) const {
  recipe best{method::strips, n};
  if (n > std::int64_t{largest_radix} * largest_radix) return best;
  const int width = host_.lanes / 2;
  constexpr int copies =
      5;  // Of the line in the working set: input, middle, output, two of twiddles.
  for (const int rows : radices_of(n)) {
    const int columns = static_cast<int>(n) / rows;
    if (columns == 1 || !takes_strips(rows, host_.lanes) || !takes_strips(columns, host_.lanes))
      continue;
    const auto first_strips = static_cast<double>(math::ceil_div(columns, width));
    const auto last_strips = static_cast<double>(math::ceil_div(rows, width));
    const double twiddle_transpose = rows == width && takes_both_strips(columns, host_.lanes)
                                         ? cost::register_transpose
                                         : cost::strip_transpose;
    const double cycles = first_strips * (cost::kept_results_factor * cost::strip_butterfly(rows) +
                                          last_strips * width * twiddle_transpose) +
                          last_strips * (cost::strip_butterfly(columns) +
                                         columns * cost::misses(host_, copies * n / host_.lanes));
    keep_cheaper(best, {method::strips, n, {rows, columns}, {}, cycles});
  }
  return best;
}

// Every divisor is tried as the count of rows. Each costs its first half on all columns, the
// twiddles and the transpose on all packs, and its second half on all rows, each rounded up to
// whole groups.
recipe recipe_search::four_step(std::int64_t n, std::int64_t per_lane) {
  recipe best{method::four_step, n};
  const std::int64_t unit = per_lane * host_.lanes;
  const bool is_long = per_lane > 1 || host_.is_long_line(n);
  // A long line's second half reads the middle array as it would columns.
  const access middle = is_long ? access::columns : access::none;
  std::int64_t best_rows = 0;
  for (const std::int64_t rows : math::divisors(n)) {
    const std::int64_t columns = n / rows;
    if (rows < unit || columns < unit) continue;
    // The middle column of a real line's bins may need a group of its own.
    const auto first_groups = static_cast<double>(math::ceil_div(columns + per_lane - 1, unit));
    const auto second_groups = static_cast<double>(math::ceil_div(rows + per_lane - 1, unit));
    const double packs = first_groups * second_groups * static_cast<double>(unit);
    const double twiddle_transpose =
        transpose_cycles(rows, columns) +
        (is_long ? cost::long_line_shape(host_, rows, columns, per_lane) : 0);
    const double cycles = first_groups * lane_cycles(rows, access::columns, access::none) +
                          packs * twiddle_transpose +
                          second_groups * lane_cycles(columns, middle, access::columns);
    if (cycles < best.cycles) {
      best.cycles = cycles;
      best_rows = rows;
    }
  }
  if (best_rows == 0) return best;
  const std::int64_t packs = n / unit;  // Each of the arrays is swept once.
  best.cycles += four_step_arrays * static_cast<double>(packs) *
                 cost::line_misses(host_, four_step_arrays * packs);
  best.parts = {across_lanes(best_rows, access::columns, access::none),
                across_lanes(n / best_rows, middle, access::columns)};
  return best;
}

recipe recipe_search::real_matrix(std::int64_t n) { return four_step(n, 2); }

recipe recipe_search::as_matrix(std::int64_t n) {
  recipe best = four_step(n);
  keep_cheaper(best, strips(n));
  return best;
}

recipe recipe_search::along_line(std::int64_t n, bool far) {
  // Only the kernels on packs keep up with main memory: they move whole cache lines, and prefetch
  // between butterflies, where those on strips prefetch once for each line.
  constexpr std::int64_t longest_far_strips_bytes = 512;
  recipe best = far && n * host_.point_bytes > longest_far_strips_bytes ? four_step(n) : recipe{};
  if (!std::isfinite(best.cycles)) best = as_matrix(n);
  if (is_smooth(n) && std::isfinite(best.cycles)) return best;
  // A convolution is two transforms of the inner length, and element-wise work on `packs` packs.
  const auto consider = [&](method kind, std::int64_t length, double packs) {
    recipe inner = as_matrix(length);
    const double sweep =
        cost::multiply + 2 * cost::line_misses(host_, four_step_arrays * length / host_.lanes);
    const double cycles = 2 * inner.cycles + packs * sweep + cost::convolution_calls * cost::call;
    keep_cheaper(best, {kind, n, {}, {std::move(inner)}, cycles});
  };
  const auto points = static_cast<double>(n);
  if (suits_rader(n))
    consider(method::rader, n - 1, points / host_.lanes + points * cost::permute_point);
  // The padded line must also be a matrix with at least one strip on each edge.
  const std::int64_t least =
      std::max<std::int64_t>(2 * n - 2, std::max(host_.lanes * host_.lanes / 4, 4));
  for (const std::int64_t padded : padded_lengths(least)) {
    consider(method::bluestein, padded, (2 * static_cast<double>(padded) + points) / host_.lanes);
  }
  return best;
}

}  // namespace tilefft::cpu
