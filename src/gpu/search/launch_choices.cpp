#include "gpu/search/launch_choices.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "gpu/schedule/local_layout.hpp"
#include "math/factor.hpp"

namespace tilefft::gpu {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
/// The registers that a thread needs beside those of its butterfly.
constexpr int least_spare_registers = 22;
constexpr int most_groups = 16;
/// More points to a thread than this only make a kernel long, and slow to compile.
constexpr std::int64_t most_points_per_thread = 64;
/// Laying out a tile is slow, so only this many choices beyond those asked for get a layout.
constexpr std::size_t spare_choices = 11;

/// Small pieces keep little of the cache in use at a time.
std::int64_t usual_piece_kib(const device_limits& limits) { return limits.cache_bytes / 200 >> 10; }

/// All that the choices for a launch depend on.
shape signature(const frame& passes) {
  shape key = passes.piece;
  for (const planner::pass& step : passes.passes) {
    key.insert(key.end(),
               {-1, step.real ? 1 : 0, step.filter ? 1 : 0, static_cast<int>(step.direction)});
    key.insert(key.end(), step.axes.begin(), step.axes.end());
    for (int d = 0; d < std::ssize(step.extents); ++d) {
      key.insert(key.end(), {step.extents[d], effective_stride(step.load, d),
                             effective_stride(step.store, d)});
    }
    for (const planner::side* way : {&step.load, &step.store}) {
      key.insert(key.end(),
                 {std::ssize(way->maps), static_cast<std::int64_t>(size_of(way->element))});
    }
  }
  return key;
}

/// The thread counts that share some stage evenly, in few rounds.
std::vector<int> thread_choices(const tile_work& work, const device_limits& limits) {
  std::vector<int> counts;
  int fewest_items = std::numeric_limits<int>::max();
  for (const stage_work& s : work.stages) fewest_items = std::min(fewest_items, s.items);
  for (const stage_work& s : work.stages) {
    for (int rounds = 1; rounds <= 4; ++rounds) {
      const auto threads = static_cast<int>(
          math::round_up(math::ceil_div(s.items, rounds), limits.lockstep_threads));
      if (threads > 2 * fewest_items + limits.lockstep_threads) continue;
      counts.push_back(std::min(threads, limits.max_group_threads));
    }
  }
  std::ranges::sort(counts);
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

/// The time, with a little more for a long kernel: among equals, the one that compiles first wins.
double weighed_time(const tile_work& work, const pass_setting& setting, const device_limits& limits,
                    const cost_weights& weights) {
  constexpr double for_each_instruction = 8e-6;
  return pass_time(work, setting, limits, weights) *
         (1 + for_each_instruction * code_length(work, setting.threads));
}

bool is_short_enough(const tile_work& work, int threads, scalar_type precision) {
  return work.local_bytes * (work.held ? 2 : 1) <=
         most_points_per_thread * threads * point_bytes(precision);
}

}  // namespace

pass_setting setting_of(const frame& passes, std::size_t index, const launch_plan& plan,
                        scalar_type precision, const device_limits& limits) {
  pass_setting setting{plan.threads,
                       plan.resident,
                       static_cast<int>(index),
                       static_cast<int>(plan.tiles.size()),
                       passes.piece_bytes,
                       plan.prefetch};
  tile box(passes.passes[index], plan.tiles[index]);
  if (const auto least = static_cast<double>(least_local_points(box)); least > 0) {
    const local_layout layout =
        lay_out(box, slot_bytes(plan.tiles[index], precision), limits, plan.resident);
    setting.conflicts = layout.conflicts;
    setting.padding = static_cast<double>(layout.size) / least;
  }
  return setting;
}

launch_choices::launch_choices(scalar_type precision, const device_limits& limits,
                               const cost_weights& weights, axis_choices& axes, std::size_t count)
    : precision_(precision), limits_(limits), weights_(weights), axes_(axes), count_(count) {}

int launch_choices::most_resident(const tile_work& work, int threads) const {
  int resident = std::min(most_groups, limits_.unit_threads / threads);
  const auto held = static_cast<int>(work.held ? work.local_bytes / 2 / threads : 0);
  const int needed = std::max({work.data_registers, held, 16}) +
                     least_spare_registers * (work.is_double ? 3 : 2) / 2;
  while (resident > 0 && (work.local_bytes > local_room(limits_, resident) ||
                          needed > registers_available(limits_, threads, resident))) {
    --resident;
  }
  return resident;
}

std::vector<launch_choice> launch_choices::for_one_pass(const frame& passes) const {
  std::vector<launch_choice> choices;
  for (const auto& [plan, work] : tile_choices(passes, 0, precision_, limits_, axes_)) {
    double least = never;
    pass_setting best;
    for (const int threads : thread_choices(work, limits_)) {
      if (!is_short_enough(work, threads, precision_)) continue;
      const int most = most_resident(work, threads);
      for (int resident = most; resident > 0 && resident >= std::max(most - 1, std::min(most, 2));
           --resident) {
        pass_setting setting{threads, resident};
        setting.prefetch = limits_.has_prefetch && 2 * work.local_bytes > local_room(limits_, 1) &&
                           work.tiles > limits_.compute_units;
        const double time = weighed_time(work, setting, limits_, weights_);
        if (time < least) std::tie(least, best) = std::pair(time, setting);
      }
    }
    if (least == never) continue;
    // Streaming keeps tables and prefetched tiles in the caches. Elsewhere it gains nothing, and
    // sends out lines that a neighbour has yet to finish.
    const bool is_tight =
        best.prefetch ||
        6 * first_level_bytes(limits_, best.resident, work.local_bytes) < limits_.unit_local_bytes;
    const bool streams =
        is_tight && work.store.bytes * work.tiles > static_cast<double>(limits_.cache_bytes) / 2;
    choices.push_back({least,
                       {.tiles = {plan},
                        .threads = best.threads,
                        .resident = best.resident,
                        .prefetch = best.prefetch,
                        .stream_in = streams,
                        .stream_out = streams}});
  }
  return choices;
}

std::vector<launch_choice> launch_choices::for_fused_passes(const frame& passes) const {
  // Fusing pays only if the data passes the cache, and a few pieces do not.
  if (passes.piece_bytes * passes.pieces() < limits_.cache_bytes / 2 ||
      passes.piece_bytes > limits_.cache_bytes / 3) {
    return {};
  }
  const int count = static_cast<int>(passes.passes.size());
  // A longer lead spares the next pass from waiting, as long as the cache still holds the data.
  const std::int64_t lag_bytes = std::max(
      limits_.cache_bytes / 32, limits_.cache_bytes / (2 * count + 1) - passes.piece_bytes / 2);
  std::vector<std::vector<tile_choice>> tiles(count);
  for (int p = 0; p < count; ++p) {
    tiles[p] = tile_choices(passes, p, precision_, limits_, axes_);
  }

  std::vector<launch_choice> choices;
  for (const int sets : {2, 3, 4, 5, 6, 8, 10, 12, 16, 32}) {
    const int threads = sets * limits_.lockstep_threads;
    if (threads > limits_.max_group_threads) break;
    // For each number of resident groups, the best tile of each pass.
    using best_tile = std::pair<double, const tile_choice*>;
    std::vector best(most_groups + 1, std::vector<best_tile>(count, {never, nullptr}));
    for (int p = 0; p < count; ++p) {
      for (const tile_choice& choice : tiles[p]) {
        const int items = std::ranges::min(choice.work.stages, {}, &stage_work::items).items;
        if (2 * items < threads || items > 4 * threads ||
            !is_short_enough(choice.work, threads, precision_))
          continue;
        const int most = most_resident(choice.work, threads);
        for (int resident = most; resident > 0 && 2 * resident >= most; --resident) {
          const pass_setting setting{threads, resident, p, count, passes.piece_bytes};
          const double time = weighed_time(choice.work, setting, limits_, weights_);
          if (time < best[resident][p].first) best[resident][p] = {time, &choice};
        }
      }
    }
    for (int resident = 1; resident <= most_groups; ++resident) {
      launch_choice choice{0,
                           {.tiles = {},
                            .threads = threads,
                            .resident = resident,
                            .piece_kib = usual_piece_kib(limits_),
                            .lag_kib = lag_bytes >> 10,
                            .stream_in = true,
                            .stream_out = true}};

      for (const auto& [time, tile] : best[resident]) {
        choice.microseconds += time;
        if (tile == nullptr) break;
        choice.plan.tiles.push_back(tile->plan);
      }
      if (choice.microseconds == never) continue;
      choices.push_back(std::move(choice));
    }
  }
  return choices;
}

void launch_choices::keep_best(const frame& passes, std::vector<launch_choice>& choices) const {
  std::ranges::stable_sort(choices, {}, &launch_choice::microseconds);
  choices.resize(std::min(choices.size(), count_ + spare_choices));
  std::vector<launch_choice> best;
  for (launch_choice& choice : choices) {
    // A layout only adds time, so no later choice can overtake these.
    if (best.size() >= count_ && best[count_ - 1].microseconds <= choice.microseconds) break;
    choice.microseconds = 0;
    for (std::size_t p = 0; p < passes.passes.size(); ++p) {
      choice.microseconds +=
          weighed_time(work_of(passes, p, choice.plan.tiles[p], precision_),
                       setting_of(passes, p, choice.plan, precision_, limits_), limits_, weights_);
    }
    const auto place =
        std::ranges::upper_bound(best, choice.microseconds, {}, &launch_choice::microseconds);
    best.insert(place, std::move(choice));
  }
  best.resize(std::min(best.size(), count_));
  choices = std::move(best);
}

const std::vector<launch_choice>& launch_choices::of(const planner::program& whole,
                                                     std::size_t first, std::size_t count) {
  const frame passes(whole, first, count, usual_piece_kib(limits_));
  const auto [entry, added] = known_.try_emplace(signature(passes));
  std::vector<launch_choice>& choices = entry->second;
  if (!added || (count > 1 && !limits_.groups_can_wait)) return choices;
  choices = count == 1 ? for_one_pass(passes) : for_fused_passes(passes);
  keep_best(passes, choices);
  return choices;
}

}  // namespace tilefft::gpu
