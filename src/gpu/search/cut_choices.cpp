#include "gpu/search/cut_choices.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "gpu/schedule/tile.hpp"
#include "math/factor.hpp"

namespace tilefft::gpu {
namespace {

using planner::cut;

/// A shorter axis that fits a tile is never worth two passes.
constexpr std::int64_t least_split_length = 512;
constexpr std::size_t most_merged = 7;

/// Ranks the ways to cut a length into factors by a rough count of the work for each point.
class splitter {
 public:
  using ranking = std::vector<std::pair<double, shape>>;

  splitter(axis_choices& axes, std::int64_t length, bool real)
      : axes_(axes), length_(length), real_(real), divisors_(math::divisors(length)) {}

  /// The best few with the fewest factors, and with one more where those fill their tiles.
  ranking best(std::size_t count) {
    ranking all;
    for (int factors = 2; factors <= 8; ++factors) {
      const bool is_last = !all.empty();
      ranking more = into(length_, factors, is_last ? (count + 1) / 2 : count);
      all.insert(all.end(), more.begin(), more.end());
      const auto is_roomy = [&](std::int64_t n) { return n * 32 <= axes_.most_points(); };
      if (is_last || (!all.empty() && std::ranges::all_of(all.front().second, is_roomy))) break;
    }
    return all;
  }

 private:
  /// A pass takes several columns at once, and wants their starts aligned.
  double cost_of(std::int64_t factor, bool is_first) {
    const bool halved = real_ && is_first && factor % 2 == 0 && factor > 2;
    const std::int64_t points = halved ? factor / 2 : factor;
    const std::vector<axis_plan>& plans = axes_.of(points);
    if (!axes_.fits(points)) return std::numeric_limits<double>::infinity();
    const double fill =
        static_cast<double>(plans.front().points()) / static_cast<double>(axes_.most_points());
    const double work = rough_work(plans.front()) / static_cast<double>(points);
    return work * (real_ && is_first && !halved ? 2 : 1) + 400 * fill + (factor % 4 == 0 ? 0 : 6) +
           (factor % 16 == 0 ? 0 : 3) + 200 / static_cast<double>(factor);
  }

  const ranking& into(std::int64_t n, int factors, std::size_t count) {
    const auto [entry, added] = known_.try_emplace({n, factors});
    ranking& ways = entry->second;
    if (!added) return ways;
    for (const std::int64_t first : divisors_) {
      if (first > 2 * axes_.most_points()) break;
      if (first == 1 || n % first != 0 || (factors == 1) != (first == n)) continue;
      const ranking none{{0, {}}};
      const ranking& rests = factors == 1 ? none : into(n / first, factors - 1, count);
      const double cost = rests.empty() ? 0 : cost_of(first, n == length_);
      for (auto [rest_cost, rest] : rests) {
        rest.insert(rest.begin(), first);
        if (cost < std::numeric_limits<double>::infinity())
          ways.emplace_back(cost + rest_cost, rest);
      }
    }
    std::ranges::sort(ways);
    ways.resize(std::min(ways.size(), count));
    return ways;
  }

  axis_choices& axes_;
  std::int64_t length_;
  bool real_;
  shape divisors_;
  std::map<std::pair<std::int64_t, int>, ranking> known_;
};

}  // namespace

std::vector<cut> cut_choices(const planner::program& whole, std::size_t first, axis_choices& axes) {
  const planner::pass& step = whole.passes[first];
  const int axis = step.axes.front();
  const std::int64_t n = step.extents[axis];
  const std::int64_t points = n % 2 == 0 && n > 2 ? axis_points(step, axis) : n;
  const std::vector<axis_plan>& plans = axes.of(points);
  const std::size_t count = 2 + 2 * axes.breadth();

  std::vector<cut> cuts;
  if (!plans.empty()) cuts.emplace_back();
  double merged_points = 1;
  for (std::size_t more = 1; more <= most_merged && first + more <= whole.passes.size(); ++more) {
    const planner::pass& next = whole.passes[first + more - 1];
    const bool undoes = next.direction != step.direction && !next.real && !step.real;
    if (!undoes) merged_points *= static_cast<double>(axis_points(next, next.axes.front()));
    if (merged_points > static_cast<double>(axes.most_held_points())) break;
    if (more > 1 && can_merge(whole, first, more)) cuts.push_back({static_cast<int>(more)});
  }

  // One tile is the best there is for a contiguous axis, if there are lines enough to fill a
  // device.
  double lines = 1 / static_cast<double>(n);
  for (const std::int64_t extent : step.extents) lines *= static_cast<double>(extent);
  const bool contiguous =
      effective_stride(step.load, axis) == 1 && effective_stride(step.store, axis) == 1;
  if (axes.fits(points) &&
      (n < least_split_length ||
       (contiguous &&
        (n < 8 * least_split_length || (lines > 256 && plans.front().how == method::direct))))) {
    return cuts;
  }
  const splitter::ranking splits = splitter(axes, n, step.real).best(count);
  for (const auto& way : splits) cuts.push_back({1, 0, way.second});
  const bool is_awkward = math::largest_prime_factor(n) * 16 > axes.most_points();
  if (!axes.fits(points) && !step.filter && (splits.empty() || is_awkward)) {
    for (const std::int64_t padded : padded_lengths(n, 4 * n, 1 + axes.breadth())) {
      for (const auto& way : splitter(axes, padded, false).best(count - 1)) {
        cuts.push_back({1, padded, way.second});
      }
    }
  }
  return cuts;
}

}  // namespace tilefft::gpu
