#include "cpu/search/recipe.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "cpu/kernels/kernels.hpp"
#include "math/factor.hpp"
#include "support/message.hpp"

namespace tilefft::cpu {
namespace {

// Cycles for each pack, with the data in the first cache, as measured on a Zen 3 with AVX2. Only
// their ratios matter.

/// A first step, by radix.
constexpr std::array<double, largest_radix + 1> butterfly_cycles{
    0,  0,   2.5, 2.4, 2.3, 3.3, 2.7, 5.1, 2.9, 4.8, 4.7, 8.1, 3.7, 10.1, 6.1, 5.4, 4.2,
    14, 5.8, 15,  4.8, 7.2, 9.5, 18,  5.2, 6.9, 12,  8.1, 6.6, 25,  7.2,  29,  6.1};
/// Where the first step turns its own results.
constexpr double fused_turn_cycles = 4.2;
constexpr double separate_turn_cycles = 6.5;
/// For each strip, on its way to the cache or within the registers.
constexpr double strip_turn_cycles = 1.8, inner_strip_turn_cycles = 1.2;
constexpr double multiply_cycles = 3.5;
/// For each call of a kernel on a group.
constexpr double call_cycles = 8;

/// Twiddles take registers, which the larger butterflies lack.
double later_step_cycles(int radix) {
  return butterfly_cycles[radix] + (radix <= 10 ? 1.3 : 0.14 * radix);
}

/// For all of its strips, each half a pack.
double strip_butterfly_cycles(int radix) {
  return radix * butterfly_cycles[radix] * (radix <= 16 ? 0.5 : 0.6);
}

/// A pass of its own between memory and a tile.
double move_cycles(access way, int lanes) {
  switch (way) {
    case access::none: return 0;
    case access::columns: return 3;
    case access::rows: return 4.8;
    default: return 2.5 * lanes;
  }
}

/// The same, where a step of this radix could take columns itself.
double move_cycles(access way, int lanes, int radix) {
  if (way != access::columns || !reaches_memory(radix)) return move_cycles(way, lanes);
  return radix > 8 ? 1.7 : 1.2;
}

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

bool is_smooth(std::int64_t n) {
  for (int p = 2; p <= largest_radix && n > 1; ++p) {
    while (n % p == 0) n /= p;
  }
  return n == 1;
}

bool suits_rader(std::int64_t n) {
  return n > largest_radix && is_smooth(n - 1) && math::is_prime(n);
}

/// The lengths worth trying for a convolution of at least this length.
std::vector<std::int64_t> padded_lengths(std::int64_t least) {
  const auto power = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
  return math::smooth_numbers(least, std::min(power, least + least / 4), 7);
}

bool can_fuse(std::int64_t rows, std::int64_t n, const machine& host) {
  return rows <= largest_radix && reaches_memory(static_cast<int>(rows)) && !host.is_long_line(n);
}

void keep_cheaper(recipe& best, recipe other) {
  if (other.cycles < best.cycles) best = std::move(other);
}

}  // namespace

std::string to_string(const recipe& how) {
  switch (how.method) {
    case method::steps: return message("radices ", how.radices);
    case method::one_strip:
    case method::strips: return message("radices ", how.radices, " on interleaved values");
    case method::four_step:
      return message(how.parts[0].n, " (", to_string(how.parts[0]), ") x ", how.parts[1].n, " (",
                     to_string(how.parts[1]), ")");
    default:
      return message(how.method == method::rader ? "Rader" : "Bluestein", " through ",
                     how.parts[0].n, " = ", to_string(how.parts[0]));
  }
}

double sweeps(const recipe& how) {
  if (how.parts.empty()) return static_cast<double>(how.radices.size());
  if (how.method == method::four_step) return sweeps(how.parts[0]) + 1 + sweeps(how.parts[1]);
  return 2 * sweeps(how.parts[0]) * static_cast<double>(how.parts[0].n) /
         static_cast<double>(how.n);
}

// A convolution has two transforms, and the sample that Rader's leaves out. One more pack holds the
// last bin of a real transform, and keeps groups from lying a power of two apart.
std::int64_t group_packs(const recipe& how) {
  return (how.parts.empty() ? how.n : 2 * how.parts[0].n + 1) + 1;
}

bool is_fused(const recipe& how, const machine& host) {
  if (how.method != method::four_step) return false;
  const std::vector<int>& radices = how.parts[1].radices;
  return can_fuse(how.parts[0].n, how.n, host) && !radices.empty() &&
         reaches_memory(radices.back());
}

recipe one_strip(std::int64_t n, access way) {
  if (n == 1 || n > largest_radix || !suits_strips(static_cast<int>(n))) return {};
  const auto radix = static_cast<int>(n);
  const double moves = way == access::rows ? 2 * inner_strip_turn_cycles : 0.8;
  return {method::one_strip, n, {radix}, {}, strip_butterfly_cycles(radix) + radix * moves};
}

/// What each sweep over this many packs loses to the caches, for each pack.
double cookbook::miss_cycles(std::int64_t packs) const {
  const double bytes = static_cast<double>(packs) * static_cast<double>(host_.pack_bytes());
  const auto past = [&](std::int64_t cache) {
    return std::clamp(1.5 * bytes / static_cast<double>(cache) - 1, 0.0, 1.0);
  };
  // The last term breaks ties towards small tiles, and rules out huge ones.
  return 0.6 * past(host_.level_1_bytes) + 2.5 * past(host_.level_2_bytes) +
         6 * past(16 * host_.level_2_bytes) + bytes * 1e-6;
}

cookbook::choice cookbook::later_steps(std::int64_t n) {
  if (n == 1) return {1, 0};
  if (const auto known = later_steps_.find(n); known != later_steps_.end()) return known->second;
  choice best;
  for (const int radix : radices_of(n)) {
    if (!can_follow(radix)) continue;
    const choice rest = later_steps(n / radix);
    const double cycles = later_step_cycles(radix) + rest.cycles;
    if (cycles < best.cycles) best = {radix, cycles, rest.count + 1};
  }
  return later_steps_[n] = best;
}

recipe cookbook::steps(std::int64_t n, access in, access out) {
  recipe how{method::steps, n};
  const auto packs = static_cast<double>(n);
  if (n == 1) how.cycles = move_cycles(in, host_.lanes) + move_cycles(out, host_.lanes);
  // The radices at either end may meet memory; those between them are the cheapest.
  int best_first = 1, best_last = 1;
  const double sweep = miss_cycles(n) + call_cycles / packs;
  const auto consider = [&](int first, int last) {
    const choice middle = later_steps(n / first / last);
    const double cycles = move_cycles(in, host_.lanes, first) + butterfly_cycles[first] + sweep +
                          middle.cycles + middle.count * sweep +
                          (last > 1 ? later_step_cycles(last) + sweep : 0) +
                          move_cycles(out, host_.lanes, last > 1 ? last : first);
    if (cycles * packs >= how.cycles) return;
    how.cycles = cycles * packs;
    best_first = first;
    best_last = last;
  };
  for (const int first : radices_of(n)) {
    if (first == n) consider(first, 1);
    for (const int last : radices_of(n / first)) {
      if (can_follow(last)) consider(first, last);
    }
  }
  if (best_first > 1) how.radices.push_back(best_first);
  for (std::int64_t rest = n / best_first / best_last; rest > 1; rest /= how.radices.back()) {
    how.radices.push_back(later_steps(rest).radix);
  }
  if (best_last > 1) how.radices.push_back(best_last);
  return how;
}

recipe cookbook::convolution_across_lanes(std::int64_t n) {
  recipe best;
  const auto consider = [&](method kind, std::int64_t length, std::int64_t multiplied) {
    recipe inner = steps(length, access::none, access::none);
    const double cycles = 2 * inner.cycles + static_cast<double>(multiplied) *
                                                 (multiply_cycles + 2 * miss_cycles(2 * length));
    keep_cheaper(best, {kind, n, {}, {std::move(inner)}, cycles});
  };
  if (suits_rader(n)) consider(method::rader, n - 1, n);
  for (const std::int64_t padded : padded_lengths(2 * n - 2)) {
    consider(method::bluestein, padded, 2 * padded + n);
  }
  return best;
}

recipe cookbook::across_lanes(std::int64_t n, access in, access out) {
  if (is_smooth(n)) return steps(n, in, out);
  recipe how = convolution_across_lanes(n);
  how.cycles +=
      static_cast<double>(n) * (move_cycles(in, host_.lanes) + move_cycles(out, host_.lanes));
  return how;
}

double cookbook::lane_cycles(std::int64_t n, access in, access out) {
  const auto [entry, is_new] = halves_.try_emplace({n, in, out});
  if (is_new) entry->second = across_lanes(n, in, out).cycles;
  return entry->second;
}

/// For each pack of a matrix.
double cookbook::turn_cycles(std::int64_t rows, std::int64_t columns) const {
  const std::int64_t packs = rows * columns / host_.lanes;
  if (!can_fuse(rows, rows * columns, host_)) {
    // Both halves then walk many rows of the line at once, which the hardware cannot foresee.
    return separate_turn_cycles + 10 * call_cycles / static_cast<double>(packs) +
           4 * miss_cycles(packs);
  }
  const bool crowded = rows > 8 && columns * host_.point_bytes % crowding_bytes == 0;
  return fused_turn_cycles + (crowded ? 2.5 : 0);
}

/// What the shape of a long line's matrix adds, for each pack. The larger of its tiles is smallest
/// where it is square, but the first half keeps two in the second cache: its own, and the next.
/// Rows of whole cache lines are read once, and written past the caches.
double cookbook::long_cycles(std::int64_t rows, std::int64_t columns, std::int64_t share) const {
  const double side = std::sqrt(static_cast<double>(rows * columns));
  const double fitting = static_cast<double>(host_.level_2_bytes) / (2 * far_row_bytes);
  const std::int64_t unit = share * host_.streamed_points();
  return 2.5 *
             std::abs(std::log2(static_cast<double>(rows) / std::clamp(fitting, side / 2, side))) +
         (rows % unit != 0 ? 6 : 0) + (columns % unit != 0 ? 2 : 0);
}

recipe cookbook::strips(std::int64_t n) const {
  recipe best{method::strips, n};
  if (n > std::int64_t{largest_radix} * largest_radix) return best;
  const int width = host_.lanes / 2;
  for (const int rows : radices_of(n)) {
    const int columns = static_cast<int>(n) / rows;
    if (columns == 1 || !takes_strips(rows, host_.lanes) || !takes_strips(columns, host_.lanes))
      continue;
    const auto first_strips = static_cast<double>(math::ceil_div(columns, width));
    const auto last_strips = static_cast<double>(math::ceil_div(rows, width));
    // The first half holds all its results until it turns them, and the twiddles fill two copies.
    const double turn = rows == width && takes_both_strips(columns, host_.lanes)
                            ? inner_strip_turn_cycles
                            : strip_turn_cycles;
    const double cycles =
        first_strips * (1.2 * strip_butterfly_cycles(rows) + last_strips * width * turn) +
        last_strips *
            (strip_butterfly_cycles(columns) + columns * miss_cycles(5 * n / host_.lanes));
    keep_cheaper(best, {method::strips, n, {rows, columns}, {}, cycles});
  }
  return best;
}

recipe cookbook::four_step(std::int64_t n, std::int64_t share) {
  recipe best{method::four_step, n};
  const std::int64_t unit = share * host_.lanes;
  const bool is_long = share > 1 || host_.is_long_line(n);
  // A long line's second half reads the middle array as it would columns.
  const access middle = is_long ? access::columns : access::none;
  std::int64_t best_rows = 0;
  for (const std::int64_t rows : math::divisors(n)) {
    const std::int64_t columns = n / rows;
    if (rows < unit || columns < unit) continue;
    // The middle column of a real line's bins may need a group of its own.
    const auto first_groups = static_cast<double>(math::ceil_div(columns + share - 1, unit));
    const auto second_groups = static_cast<double>(math::ceil_div(rows + share - 1, unit));
    const double packs = first_groups * second_groups * static_cast<double>(unit);
    const double turn =
        turn_cycles(rows, columns) + (is_long ? long_cycles(rows, columns, share) : 0);
    const double cycles = first_groups * lane_cycles(rows, access::columns, access::none) +
                          packs * turn +
                          second_groups * lane_cycles(columns, middle, access::columns);
    if (cycles < best.cycles) {
      best.cycles = cycles;
      best_rows = rows;
    }
  }
  if (best_rows == 0) return best;
  const std::int64_t packs = n / unit;
  best.cycles += 3 * static_cast<double>(packs) * std::min(miss_cycles(3 * packs), 10.0);
  best.parts = {across_lanes(best_rows, access::columns, access::none),
                across_lanes(n / best_rows, middle, access::columns)};
  return best;
}

recipe cookbook::real_matrix(std::int64_t n) { return four_step(n, 2); }

recipe cookbook::as_matrix(std::int64_t n) {
  recipe best = four_step(n);
  keep_cheaper(best, strips(n));
  return best;
}

recipe cookbook::along_line(std::int64_t n, bool far) {
  // Packs are whole cache lines, and fetch ahead in small steps: only they keep up with memory.
  recipe best = far && n * host_.point_bytes > 512 ? four_step(n) : recipe{};
  if (!std::isfinite(best.cycles)) best = as_matrix(n);
  if (is_smooth(n) && std::isfinite(best.cycles)) return best;
  const auto consider = [&](method kind, std::int64_t length, double packs) {
    recipe inner = as_matrix(length);
    const double sweep =
        multiply_cycles + 2 * std::min(miss_cycles(3 * length / host_.lanes), 10.0);
    const double cycles = 2 * inner.cycles + packs * sweep + 16 * call_cycles;
    keep_cheaper(best, {kind, n, {}, {std::move(inner)}, cycles});
  };
  const auto points = static_cast<double>(n);
  if (suits_rader(n)) consider(method::rader, n - 1, points / host_.lanes + points * 0.6);
  const std::int64_t least =
      std::max<std::int64_t>(2 * n - 2, std::max(host_.lanes * host_.lanes / 4, 4));
  for (const std::int64_t padded : padded_lengths(least)) {
    consider(method::bluestein, padded, (2 * static_cast<double>(padded) + points) / host_.lanes);
  }
  return best;
}

}  // namespace tilefft::cpu
