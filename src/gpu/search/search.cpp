// A beam search over the cuts of a program, one pass after another. For each list of cuts, dynamic
// programming finds the best partition of the passes into launches.

#include "gpu/search/search.hpp"

#include <algorithm>
#include <limits>

#include "gpu/search/cut_choices.hpp"
#include "gpu/search/launch_choices.hpp"

namespace tilefft::gpu {
namespace {

constexpr double impossible = std::numeric_limits<double>::infinity();

/// A program whose first `done` passes have been cut and given launches.
struct partial_recipe {
  planner::program program;
  std::vector<planner::cut> cuts{};
  std::size_t done = 0;

  /// A partition of some passes into launches, with the ranked choices for each launch.
  struct partition {
    double microseconds = 0;
    std::vector<const std::vector<launch_choice>*> launches{};
  };
  /// best[n] is the fastest partition of the first n passes.
  std::vector<partition> best{1};

  [[nodiscard]] double microseconds() const { return best.back().microseconds; }
};

/// Applies one more cut, and extends `best` over the passes that it makes: best[end] is the least,
/// over the passes in the last launch, of best[end - count] plus the time of that launch.
partial_recipe extended(partial_recipe partial, const planner::cut& cut, bool variable_length,
                        launch_choices& launches) {
  partial.cuts.push_back(cut);
  partial.done += planner::apply(cut, partial.program, partial.done, variable_length);
  for (std::size_t end = partial.best.size(); end <= partial.done; ++end) {
    partial_recipe::partition best{impossible};
    for (std::size_t count = 1; count <= std::min(end, heuristics::most_fused_passes); ++count) {
      if (partial.best[end - count].microseconds == impossible) continue;
      const std::vector<launch_choice>& choices = launches.of(partial.program, end - count, count);
      if (choices.empty() && count == 1) break;  // The pass fits no tile, fused or not.
      if (choices.empty()) continue;
      partial_recipe::partition with = partial.best[end - count];
      with.microseconds += choices.front().microseconds;
      with.launches.push_back(&choices);
      if (with.microseconds < best.microseconds) best = std::move(with);
    }
    partial.best.push_back(std::move(best));
  }
  return partial;
}

/// Adds the best recipe with these cuts, and those that differ from it in one launch.
void add_recipes(const partial_recipe& partial, std::vector<ranked_recipe>& ranked) {
  const auto& launches = partial.best.back().launches;
  ranked_recipe best{partial.microseconds(), {partial.cuts, {}}};
  for (const auto* choices : launches) best.recipe.launches.push_back(choices->front().recipe);
  ranked.push_back(best);
  for (std::size_t l = 0; l < launches.size(); ++l) {
    for (std::size_t c = 1; c < launches[l]->size(); ++c) {
      const launch_choice& other = (*launches[l])[c];
      ranked_recipe& variant = ranked.emplace_back(best);
      variant.microseconds += other.microseconds - launches[l]->front().microseconds;
      variant.recipe.launches[l] = other.recipe;
    }
  }
}

std::vector<ranked_recipe> search(const general_program& general, const device_limits& limits,
                                  std::size_t count, const cost_weights& weights,
                                  const search_breadth& breadth) {
  const planner::program& program = general.program;
  axis_choices axes(program.precision, limits, breadth);
  launch_choices launches(program.precision, limits, weights, axes, count);

  // beams[n] holds the partial recipes that have n of the original passes left to cut. They have
  // done the same work, so their times can be compared.
  const partial_recipe start{separate_filters(program)};
  std::vector<std::vector<partial_recipe>> beams(start.program.passes.size() + 1);
  beams.back().push_back(start);
  for (std::size_t left = beams.size() - 1; left > 0; --left) {
    std::ranges::stable_sort(beams[left], {}, &partial_recipe::microseconds);
    beams[left].resize(std::min(beams[left].size(), breadth.beam_width), start);
    for (const partial_recipe& partial : beams[left]) {
      for (const planner::cut& cut : cut_choices(partial.program, partial.done, limits, axes)) {
        partial_recipe longer = extended(partial, cut, general.variable_length, launches);
        if (longer.microseconds() < impossible)
          beams[left - cut.passes].push_back(std::move(longer));
      }
    }
  }

  std::vector<ranked_recipe> ranked;
  for (const partial_recipe& partial : beams.front()) add_recipes(partial, ranked);
  std::ranges::stable_sort(ranked, {}, &ranked_recipe::microseconds);
  ranked.resize(std::min(ranked.size(), count));
  return ranked;
}

}  // namespace

std::vector<ranked_recipe> rank_recipes(const planner::program& program,
                                        const device_limits& limits, std::size_t count,
                                        const cost_weights& weights) {
  const general_program general(program, limits);
  if (count > 1) return search(general, limits, count, weights, wide_search);
  if (size_class_of(program, limits) == size_class::small) {
    std::vector<ranked_recipe> ranked = search(general, limits, count, weights, quick_search);
    if (!ranked.empty()) return ranked;
  }
  return search(general, limits, count, weights, narrow_search);
}

std::optional<recipe> modelled_recipe(const planner::program& program,
                                      const device_limits& limits) {
  std::vector<ranked_recipe> ranked = rank_recipes(typical_program(program, limits), limits);
  return ranked.empty() ? std::nullopt : std::optional(std::move(ranked.front().recipe));
}

}  // namespace tilefft::gpu
