// Lists the factorisations of a length into radices, and ranks them by a rough count of work.

#include "gpu/search/axis_choices.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "gpu/schedule/index_maps.hpp"
#include "gpu/schedule/occupancy.hpp"
#include "gpu/search/tile_work.hpp"
#include "math/factor.hpp"
#include "support/memo.hpp"

namespace tilefft::gpu {
namespace {

/// The size of the largest tile that the registers of an SM can hold.
std::int64_t register_tile_bytes(const device_limits& limits) {
  return register_bytes * limits.unit_registers / heuristics::register_tile_divisor;
}

/// The same for a cluster.
std::int64_t cluster_tile_bytes(const device_limits& limits) {
  return limits.max_cluster_groups *
         shared_bytes_available(limits, heuristics::least_resident_in_cluster);
}

/// Appends to `lists` every descending list of `count` radices, none above `top`, whose product is
/// n. Each starts with those already in `radices`.
void factorise(std::int64_t n, int count, int top, std::vector<int>& radices,
               std::vector<std::vector<int>>& lists) {
  if (count == 0) {
    if (n == 1) lists.push_back(radices);
    return;
  }
  const auto can_reach_n = [&](std::int64_t radix) {
    std::int64_t power = radix;
    for (int i = 1; i < count && power < n; ++i) power *= radix;
    return power >= n;
  };
  for (auto radix = static_cast<int>(std::min<std::int64_t>(top, n));
       radix > 1 && can_reach_n(radix); --radix) {
    if (n % radix != 0) continue;
    radices.push_back(radix);
    factorise(n / radix, count - 1, radix, radices, lists);
    radices.pop_back();
  }
}

/// For each number of stages, the `kept` lists of radices up to `top` with the least work.
std::vector<axis_recipe> best_radices(fft_method method, std::int64_t points, int top,
                                      std::size_t kept) {
  std::vector<axis_recipe> recipes;
  const std::int64_t prime = math::largest_prime_factor(points);
  // More stages are worth trying for as long as they make the largest butterfly smaller.
  std::int64_t largest = largest_radix + 1;
  for (int count = 1; largest > std::max<std::int64_t>(prime, heuristics::small_radix); ++count) {
    std::vector<int> radices;
    std::vector<std::vector<int>> lists;
    factorise(points, count, top, radices, lists);
    std::vector<std::pair<double, axis_recipe>> found;
    found.reserve(lists.size());
    for (std::vector<int>& list : lists) {
      largest = std::min<std::int64_t>(largest, list.front());
      // The two largest radices go first and last, where their legs keep many accesses to global
      // memory in flight.
      if (count > 2) std::rotate(list.begin() + 1, list.begin() + 2, list.end());
      axis_recipe recipe{method, std::move(list)};
      const double work = rough_work(recipe);
      found.emplace_back(work, std::move(recipe));
    }
    std::ranges::stable_sort(found, {}, [](const auto& entry) { return entry.first; });
    found.resize(std::min(found.size(), kept));
    for (auto& [work, recipe] : found) recipes.push_back(std::move(recipe));
  }
  return recipes;
}

}  // namespace

double rough_work(const axis_recipe& recipe) {
  double per_point = heuristics::work_per_largest_leg * std::ranges::max(recipe.radices);
  const index_maps maps(recipe);
  std::int64_t rest = recipe.points();
  for (const int radix : recipe.radices) {
    rest /= radix;
    per_point += butterfly_operations(radix) / radix + heuristics::stage_work;
    if (rest > 1 && !maps.has_twiddles(rest)) per_point -= heuristics::twiddle_work;
  }
  // Rader and Bluestein transform twice.
  return per_point * static_cast<double>(recipe.points()) *
         (recipe.method == fft_method::direct ? 1 : 2);
}

shape padded_lengths(std::int64_t length, std::int64_t most, std::size_t count) {
  using namespace heuristics;
  const std::int64_t least = 2 * length - 2;
  // A power of two lies between `least` and twice that, so no longer length is worth trying.
  shape lengths =
      math::smooth_numbers(least, std::min(2 * least, most),
                           least < long_padding ? short_padding_prime : long_padding_prime);
  std::vector<std::pair<double, std::int64_t>> ranked;
  for (const std::int64_t n : lengths) {
    double per_point = 0;
    for (std::int64_t p = 2, rest = n; rest > 1; ++p) {
      if (rest % p != 0) continue;
      const double work =
          std::log2(p) * (p == 2 ? 1 : odd_prime_base + odd_prime_slope * static_cast<double>(p));
      for (; rest % p == 0; rest /= p) per_point += work;
    }
    ranked.emplace_back(per_point * static_cast<double>(n), n);
  }
  std::ranges::sort(ranked);
  lengths.resize(std::min(ranked.size(), count));
  for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = ranked[i].second;
  return lengths;
}

axis_choices::axis_choices(scalar_type precision, const device_limits& limits,
                           const search_breadth& breadth)
    // A double takes two registers, and a tile in registers needs a quarter of its size in shared
    // memory.
    : largest_radix_(precision == scalar_type::float32 ? largest_radix : largest_radix / 2),
      // A prime butterfly ends with all its results at once, and as many twiddles meet them.
      largest_rader_prime_(limits.max_thread_registers * register_bytes /
                           (2 * point_bytes(precision))),
      most_shared_points_(shared_bytes_available(limits, 1) / point_bytes(precision)),
      most_register_points_(std::clamp(register_tile_bytes(limits) / point_bytes(precision),
                                       most_shared_points_, 4 * most_shared_points_)),
      most_points_(std::max(
          most_register_points_,
          breadth.for_small_data ? 0 : cluster_tile_bytes(limits) / point_bytes(precision))),
      breadth_(breadth) {}

std::vector<axis_recipe> axis_choices::with_radices(fft_method method, std::int64_t points) const {
  if (points == 1) return {{method, {1}}};
  if (points > most_points_ || math::largest_prime_factor(points) > largest_radix_) return {};
  const std::size_t kept =
      method == fft_method::bluestein ? breadth_.bluestein_radix_lists : breadth_.radix_lists;
  // Most lengths pad to one of a few.
  using key = std::tuple<std::int64_t, fft_method, int, std::size_t>;
  constexpr std::size_t most_bytes = 512 << 10, recipe_bytes = 96;
  auto& recent = os::made_once([] { return memo<key, std::vector<axis_recipe>>(most_bytes); });
  const key wanted{points, method, largest_radix_, kept};
  if (const auto known = recent.find(wanted)) return *known;
  std::vector<axis_recipe> recipes = best_radices(method, points, largest_radix_, kept);
  recent.add(wanted, std::make_shared<const std::vector<axis_recipe>>(recipes),
             recipes.size() * recipe_bytes);
  return recipes;
}

const std::vector<axis_recipe>& axis_choices::of(std::int64_t length) {
  const auto [entry, added] = known_.try_emplace(length);
  std::vector<axis_recipe>& recipes = entry->second;
  if (!added || length > most_points_) return recipes;
  const auto add = [&](fft_method method, std::int64_t points) {
    const std::vector<axis_recipe> more = with_radices(method, points);
    recipes.insert(recipes.end(), more.begin(), more.end());
  };
  add(fft_method::direct, length);
  // A prime butterfly costs its radix squared, so a convolution may beat a large one.
  if (math::largest_prime_factor(length) > planner::largest_filtered_prime) {
    if (length <= most_register_points_ && math::is_prime(length) &&
        math::largest_prime_factor(length - 1) <= largest_rader_prime_) {
      add(fft_method::rader, length - 1);
    }
    for (const std::int64_t padded : padded_lengths(length, most_points_, breadth_.tile_paddings)) {
      add(fft_method::bluestein, padded);
    }
  }
  std::ranges::stable_sort(recipes, {}, rough_work);
  if (!recipes.empty()) {
    const double limit = breadth_.work_ratio * rough_work(recipes.front());
    std::erase_if(recipes, [&](const axis_recipe& recipe) { return rough_work(recipe) > limit; });
  }
  return recipes;
}

bool axis_choices::fits(std::int64_t length) {
  return !of(length).empty() && of(length).front().points() <= most_shared_points_;
}

}  // namespace tilefft::gpu
