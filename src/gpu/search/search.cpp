// A beam search over the cuts of a program, one pass after another. For each set of cuts, dynamic
// programming finds the best grouping of the passes into launches.

#include "gpu/search/search.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "gpu/search/cut_choices.hpp"
#include "gpu/search/launch_choices.hpp"

namespace tilefft::gpu {
namespace {

constexpr std::size_t most_fused = 3;
constexpr double never = std::numeric_limits<double>::infinity();

/// A program whose first passes have been cut.
struct route {
  planner::program whole;
  std::vector<planner::cut> cuts{};
  std::size_t done = 0;

  /// The best way to launch the first so many passes.
  struct grouping {
    double microseconds = 0;
    std::vector<const std::vector<launch_choice>*> launches{};
  };
  std::vector<grouping> best{1};

  [[nodiscard]] double microseconds() const { return best.back().microseconds; }
};

route extended(route way, const planner::cut& how, launch_choices& launches) {
  way.cuts.push_back(how);
  way.done += planner::apply(how, way.whole, way.done);
  for (std::size_t end = way.best.size(); end <= way.done; ++end) {
    route::grouping best{never};
    for (std::size_t count = 1; count <= std::min(end, most_fused); ++count) {
      if (way.best[end - count].microseconds == never) continue;
      const std::vector<launch_choice>& choices = launches.of(way.whole, end - count, count);
      if (choices.empty() && count == 1) break;
      if (choices.empty()) continue;
      route::grouping with = way.best[end - count];
      with.microseconds += choices.front().microseconds;
      with.launches.push_back(&choices);
      if (with.microseconds < best.microseconds) best = std::move(with);
    }
    way.best.push_back(std::move(best));
  }
  return way;
}

/// The route's best recipe, and those that differ from it in one launch.
void add_recipes(const route& way, std::vector<ranked_recipe>& ranked) {
  const auto& launches = way.best.back().launches;
  ranked_recipe best{way.microseconds(), {way.cuts, {}}};
  for (const auto* choices : launches) best.how.launches.push_back(choices->front().plan);
  ranked.push_back(best);
  for (std::size_t l = 0; l < launches.size(); ++l) {
    for (std::size_t c = 1; c < launches[l]->size(); ++c) {
      const launch_choice& other = (*launches[l])[c];
      ranked_recipe& variant = ranked.emplace_back(best);
      variant.microseconds += other.microseconds - launches[l]->front().microseconds;
      variant.how.launches[l] = other.plan;
    }
  }
}

}  // namespace

std::vector<ranked_recipe> rank_recipes(const planner::program& whole, const device_limits& limits,
                                        std::size_t count, const cost_weights& weights) {
  const int breadth = count > 1 ? 2 : 1;
  axis_choices axes(whole.precision, limits, breadth);
  launch_choices launches(whole.precision, limits, weights, axes, count);

  // The routes, by the number of passes that they have yet to cut.
  const route start{separate_filters(whole)};
  std::vector<std::vector<route>> routes(start.whole.passes.size() + 1);
  routes.back().push_back(start);
  for (std::size_t left = routes.size() - 1; left > 0; --left) {
    std::ranges::stable_sort(routes[left], {}, &route::microseconds);
    routes[left].resize(std::min<std::size_t>(routes[left].size(), 2 * breadth), start);
    for (const route& way : routes[left]) {
      for (const planner::cut& how : cut_choices(way.whole, way.done, axes)) {
        route longer = extended(way, how, launches);
        if (longer.microseconds() < never) routes[left - how.passes].push_back(std::move(longer));
      }
    }
  }

  std::vector<ranked_recipe> ranked;
  for (const route& way : routes.front()) add_recipes(way, ranked);
  std::ranges::stable_sort(ranked, {}, &ranked_recipe::microseconds);
  ranked.resize(std::min(ranked.size(), count));
  return ranked;
}

}  // namespace tilefft::gpu
