#include "cpu/recipe.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "cpu/kernels.hpp"
#include "math/factor.hpp"
#include "support/message.hpp"

namespace tilefft::cpu {
namespace {

// Cycles for each pack, with the data in the first cache.

/// A first step, by radix.
constexpr std::array<double, largest_radix + 1> butterfly_cycles{
    0,   0,   2.1, 2.2, 2.2, 2.6, 2.6, 3.4, 2.8, 3.5, 3.5, 5.5, 3.5, 6.5, 4.6, 4.4, 4.0,
    9.0, 5.2, 10,  5.0, 6.0, 7.5, 12,  5.4, 6.0, 8.5, 6.5, 6.4, 15,  6.4, 16,  5.8};
constexpr double twiddle_cycles = 0.8;
constexpr double turn_cycles = 3.5;
constexpr double multiply_cycles = 2.5;
/// For each call of a kernel on a group.
constexpr double call_cycles = 8;

/// A pass of its own between memory and a tile.
double move_cycles(access way, int lanes) {
  switch (way) {
    case access::none: return 0;
    case access::columns: return 2.5;
    case access::rows: return 3.5;
    default: return 2.0 * lanes;
  }
}

/// The same, where a step of this radix could take columns itself.
double move_cycles(access way, int lanes, int radix) {
  return way == access::columns && reaches_memory(radix) ? 0.5 : move_cycles(way, lanes);
}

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

void keep_cheaper(recipe& best, recipe other) {
  if (other.cycles < best.cycles) best = std::move(other);
}

}  // namespace

std::string to_string(const recipe& how) {
  switch (how.method) {
    case method::steps: return message("radices ", how.radices);
    case method::four_step:
      return message(how.parts[0].n, " (", to_string(how.parts[0]), ") x ", how.parts[1].n, " (",
                     to_string(how.parts[1]), ")");
    default:
      return message(how.method == method::rader ? "Rader" : "Bluestein", " through ",
                     how.parts[0].n, " = ", to_string(how.parts[0]));
  }
}

/// What each sweep over this many packs loses to the caches, for each pack.
double cookbook::miss_cycles(std::int64_t packs) const {
  const double bytes = static_cast<double>(packs) * static_cast<double>(host_.pack_bytes);
  const auto past = [&](std::int64_t cache) {
    return std::clamp(1.5 * bytes / static_cast<double>(cache) - 1, 0.0, 1.0);
  };
  return 1.0 * past(host_.level_1_bytes) + 2.5 * past(host_.level_2_bytes) +
         6 * past(16 * host_.level_2_bytes) + bytes * 1e-6;
}

cookbook::choice cookbook::later_steps(std::int64_t n) {
  if (n == 1) return {1, 0};
  if (const auto known = later_steps_.find(n); known != later_steps_.end()) return known->second;
  choice best;
  for (int radix = 2; radix <= largest_radix; ++radix) {
    if (n % radix != 0 || !can_follow(radix)) continue;
    const double cycles = butterfly_cycles[radix] + twiddle_cycles + later_steps(n / radix).cycles;
    if (cycles < best.cycles) best = {radix, cycles};
  }
  return later_steps_[n] = best;
}

recipe cookbook::steps(std::int64_t n, access in, access out) {
  choice first = n == 1 ? choice{1, move_cycles(in, host_.lanes)} : choice{};
  for (int radix = 2; radix <= largest_radix; ++radix) {
    if (n % radix != 0) continue;
    const double cycles = move_cycles(in, host_.lanes, radix) + butterfly_cycles[radix] +
                          later_steps(n / radix).cycles;
    if (cycles < first.cycles) first = {radix, cycles};
  }
  recipe how{method::steps, n};
  if (n > 1) how.radices.push_back(first.radix);
  for (std::int64_t rest = n / first.radix; rest > 1; rest /= how.radices.back()) {
    how.radices.push_back(later_steps(rest).radix);
  }
  // The smallest comes last, where its legs lie furthest apart and may share a set of the cache.
  if (n > 1) std::sort(how.radices.begin() + 1, how.radices.end(), std::greater<>());
  const auto count = static_cast<double>(how.radices.size());
  const double leaving =
      count > 1 ? move_cycles(out, host_.lanes, how.radices.back()) : move_cycles(out, host_.lanes);
  how.cycles = static_cast<double>(n) * (first.cycles + leaving + count * miss_cycles(n)) +
               count * call_cycles;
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

/// One half of a four-step transform: the first if `out` is none.
double cookbook::lane_cycles(std::int64_t n, access out) {
  const bool first = out == access::none;
  const auto [entry, is_new] = (first ? first_halves_ : second_halves_).try_emplace(n);
  if (is_new) entry->second = across_lanes(n, first ? access::columns : access::none, out).cycles;
  return entry->second;
}

recipe cookbook::four_step(std::int64_t n) {
  recipe best{method::four_step, n};
  std::int64_t best_rows = 0;
  for (const std::int64_t rows : math::divisors(n)) {
    const std::int64_t columns = n / rows;
    if (rows < host_.lanes || columns < host_.lanes) continue;
    const auto first_groups = static_cast<double>(math::ceil_div(columns, host_.lanes));
    const auto second_groups = static_cast<double>(math::ceil_div(rows, host_.lanes));
    const double cycles = first_groups * lane_cycles(rows, access::none) +
                          first_groups * second_groups * host_.lanes * turn_cycles +
                          second_groups * lane_cycles(columns, access::columns);
    if (cycles < best.cycles) {
      best.cycles = cycles;
      best_rows = rows;
    }
  }
  if (best_rows == 0) return best;
  const std::int64_t packs = n / host_.lanes;
  best.cycles +=
      3 * static_cast<double>(packs) * std::min(miss_cycles(3 * packs), 10.0) + 6 * call_cycles;
  best.parts = {across_lanes(best_rows, access::columns, access::none),
                across_lanes(n / best_rows, access::none, access::columns)};
  return best;
}

recipe cookbook::along_line(std::int64_t n) {
  recipe best = four_step(n);
  if (is_smooth(n) && !best.parts.empty()) return best;
  const auto consider = [&](method kind, std::int64_t length, double packs) {
    recipe inner = four_step(length);
    const double sweep =
        multiply_cycles + 2 * std::min(miss_cycles(3 * length / host_.lanes), 10.0);
    const double cycles = 2 * inner.cycles + packs * sweep;
    keep_cheaper(best, {kind, n, {}, {std::move(inner)}, cycles});
  };
  const auto points = static_cast<double>(n);
  if (suits_rader(n)) consider(method::rader, n - 1, points / host_.lanes + points * 0.6);
  const std::int64_t least = std::max<std::int64_t>(2 * n - 2, host_.lanes * host_.lanes);
  for (const std::int64_t padded : padded_lengths(least)) {
    consider(method::bluestein, padded, (2 * static_cast<double>(padded) + points) / host_.lanes);
  }
  return best;
}

}  // namespace tilefft::cpu
