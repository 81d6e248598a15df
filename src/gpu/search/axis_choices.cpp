#include "gpu/search/axis_choices.hpp"

#include <algorithm>
#include <cmath>

#include "gpu/schedule/schedule.hpp"
#include "gpu/search/tile_work.hpp"
#include "math/factor.hpp"

namespace tilefft::gpu {
namespace {

/// Twiddles and the trip through local memory, for each point of a stage.
constexpr double stage_overhead = 10;
/// A large butterfly needs many registers, which leaves room for few threads.
constexpr double register_cost = 0.3;

/// Half of a compute unit's registers, of four bytes each.
std::int64_t held_bytes(const device_limits& limits) {
  return std::int64_t{2} * limits.unit_registers;
}

/// Appends every falling list of `count` radices, none above `top`, whose product is n.
void factorise(std::int64_t n, int count, int top, std::vector<int>& radices,
               std::vector<std::vector<int>>& lists) {
  if (count == 0) {
    if (n == 1) lists.push_back(radices);
    return;
  }
  for (int radix = top; radix > 1 && std::pow(radix, count) >= static_cast<double>(n); --radix) {
    if (n % radix != 0) continue;
    radices.push_back(radix);
    factorise(n / radix, count - 1, radix, radices, lists);
    radices.pop_back();
  }
}

}  // namespace

double rough_work(const axis_plan& plan) {
  double each = register_cost * std::ranges::max(plan.radices);
  for (const int radix : plan.radices) each += butterfly_operations(radix) / radix + stage_overhead;
  return each * static_cast<double>(plan.points()) * (plan.how == method::direct ? 1 : 2);
}

shape padded_lengths(std::int64_t length, std::int64_t most, int count) {
  const std::int64_t least = 2 * length - 2;
  shape lengths = math::smooth_numbers(least, std::min(2 * least, most), least < 4096 ? 13 : 7);
  std::vector<std::pair<double, std::int64_t>> ranked;
  for (const std::int64_t n : lengths) {
    // Powers of two fill the threads evenly, and their butterflies are the cheapest.
    double each = 0;
    for (const std::int64_t p : math::prime_factors(n)) {
      each += std::log2(p) * (p == 2 ? 1 : 1.1 + 0.03 * static_cast<double>(p));
    }
    ranked.emplace_back(each * static_cast<double>(n), n);
  }
  std::ranges::sort(ranked);
  lengths.resize(std::min<std::size_t>(ranked.size(), count));
  for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = ranked[i].second;
  return lengths;
}

axis_choices::axis_choices(scalar_type precision, const device_limits& limits, int breadth)
    : largest_radix_(precision == scalar_type::float32 ? largest_radix : largest_radix / 2),
      most_points_(local_room(limits, 1) / point_bytes(precision)),
      most_held_points_(
          std::clamp(held_bytes(limits) / point_bytes(precision), most_points_, 2 * most_points_)),
      breadth_(breadth) {}

std::vector<axis_plan> axis_choices::with_radices(method how, std::int64_t points) const {
  if (points == 1) return {{how, {1}}};
  std::vector<axis_plan> plans;
  const std::int64_t prime = math::largest_prime_factor(points);
  if (points > most_held_points_ || prime > largest_radix_) return plans;
  // More stages are worth trying for as long as they make the largest butterfly smaller.
  std::int64_t largest = largest_radix + 1;
  for (int count = 1; largest > std::max<std::int64_t>(prime, 12); ++count) {
    std::vector<int> radices;
    std::vector<std::vector<int>> lists;
    factorise(points, count, largest_radix_, radices, lists);
    std::vector<axis_plan> found;
    for (std::vector<int>& list : lists) {
      largest = std::min<std::int64_t>(largest, list.front());
      // The two largest go first and last, where they keep many accesses to memory in flight.
      if (count > 2) std::rotate(list.begin() + 1, list.begin() + 2, list.end());
      found.push_back({how, list});
    }
    std::ranges::stable_sort(found, {}, rough_work);
    found.resize(
        std::min<std::size_t>(found.size(), breadth_ + (how == method::bluestein ? 0 : 1)));
    plans.insert(plans.end(), found.begin(), found.end());
  }
  return plans;
}

const std::vector<axis_plan>& axis_choices::of(std::int64_t length) {
  const auto [entry, added] = known_.try_emplace(length);
  std::vector<axis_plan>& plans = entry->second;
  if (!added || length > most_held_points_) return plans;
  const auto add = [&](method how, std::int64_t points) {
    const std::vector<axis_plan> more = with_radices(how, points);
    plans.insert(plans.end(), more.begin(), more.end());
  };
  add(method::direct, length);
  if (math::largest_prime_factor(length) > planner::largest_filtered_prime) {
    if (math::is_prime(length)) add(method::rader, length - 1);
    for (const std::int64_t padded : padded_lengths(length, most_held_points_, 2 + 2 * breadth_)) {
      add(method::bluestein, padded);
    }
  }
  std::ranges::stable_sort(plans, {}, rough_work);
  if (!plans.empty()) {
    const double limit = (1.4 + 0.2 * breadth_) * rough_work(plans.front());
    std::erase_if(plans, [&](const axis_plan& plan) { return rough_work(plan) > limit; });
  }
  return plans;
}

bool axis_choices::fits(std::int64_t length) {
  return !of(length).empty() && of(length).front().points() <= most_points_;
}

}  // namespace tilefft::gpu
