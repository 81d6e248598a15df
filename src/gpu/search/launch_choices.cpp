// Weighs each candidate tile with each likely number of threads and occupancy.

#include "gpu/search/launch_choices.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "gpu/schedule/occupancy.hpp"
#include "gpu/schedule/shared_layout.hpp"
#include "gpu/schedule/signature.hpp"
#include "math/factor.hpp"
#include "support/memo.hpp"

namespace tilefft::gpu {
namespace {

constexpr double impossible = std::numeric_limits<double>::infinity();

std::int64_t usual_piece_kib(const device_limits& limits) {
  return limits.cache_bytes / heuristics::usual_piece_divisor / 1024;
}

/// The choices of the latest searches. The launches of a long transform come back with many other
/// lengths, and in the other direction.
memo<shape, std::vector<launch_choice>>& recent_choices() {
  constexpr std::size_t most_bytes = 2 << 20;
  return os::made_once([] { return memo<shape, std::vector<launch_choice>>(most_bytes); });
}

/// A generous estimate of the memory of one choice.
constexpr std::size_t choice_bytes = 1024;

/// Fusing pays only if the data does not fit in L2, and a few pieces do.
bool is_worth_fusing(const pass_sequence& passes, const device_limits& limits) {
  return passes.piece_bytes * passes.pieces() >=
             limits.cache_bytes / heuristics::cached_data_divisor &&
         passes.piece_bytes <= limits.cache_bytes / heuristics::largest_piece_divisor;
}

/// The numbers of threads, in full warps, that divide some stage evenly in a few iterations. None
/// leaves much more than half of the threads idle in the stage with the fewest items.
small_vector<int, 16> thread_choices(const tile_work& work, const device_limits& limits) {
  small_vector<int, 16> counts;
  int fewest_items = std::numeric_limits<int>::max();
  for (const stage_work& stage : work.stages) fewest_items = std::min(fewest_items, stage.items);
  for (const stage_work& stage : work.stages) {
    for (int iterations = 1; iterations <= heuristics::most_iterations; ++iterations) {
      const auto threads = static_cast<int>(
          math::round_up(math::ceil_div(stage.items, iterations), limits.warp_size));
      if (threads > 2 * fewest_items + limits.warp_size) continue;
      const int allowed = std::min(threads, limits.max_group_threads);
      if (std::ranges::count(counts, allowed) == 0) counts.push_back(allowed);
    }
  }
  std::ranges::sort(counts);
  return counts;
}

/// Whether an SM has no room for a second such group.
bool fills_shared_memory(const tile_work& work, const device_limits& limits) {
  return work.groups == 1 && 2 * work.shared_bytes > shared_bytes_available(limits, 1);
}

/// A launch of one pass, with each likely combination of prefetching and streaming.
small_vector<pass_config, 3> with_cache_hints(pass_config config, const tile_work& work,
                                              const device_limits& limits) {
  const bool passes_cache =
      work.store.bytes * work.tiles >
      static_cast<double>(limits.cache_bytes) / heuristics::cached_data_divisor;
  // Where shared memory holds only one tile, only a prefetch can overlap loads with arithmetic.
  const bool must_prefetch =
      limits.has_prefetch && fills_shared_memory(work, limits) && work.tiles > limits.compute_units;
  small_vector<pass_config, 3> configs;
  if (!must_prefetch) configs.push_back(config);
  // Lines so short that they need a plain copy have little arithmetic for a prefetch to overlap.
  const bool mostly_copies = std::ranges::any_of(work.stages, [](const stage_work& stage) {
    return stage.legs == 1 && stage.table_reads == 0;
  });
  if (!must_prefetch && (!passes_cache || !work.prefetches_in_bulk || mostly_copies))
    return configs;
  config.prefetch = true;
  configs.push_back(config);
  // Streaming keeps the data from evicting prefetched tiles. Otherwise it gains nothing, and evicts
  // lines that a neighbouring warp has yet to finish.
  config.streams = true;
  if (passes_cache) configs.push_back(config);
  return configs;
}

/// The model's time, with the penalty for a kernel that is slow to compile.
double weighed_time(const tile_work& work, const pass_config& config, const device_limits& limits,
                    const cost_weights& weights) {
  return pass_time(work, config, limits, weights) *
         (1 + heuristics::compile_penalty * code_length(work, config.threads));
}

/// Whether each thread gets few enough of the tile's points.
bool is_short_enough(const tile_work& work, int threads, scalar_type precision) {
  return work.data_bytes() <= heuristics::most_points_per_thread * threads * point_bytes(precision);
}

}  // namespace

pass_config config_of(const pass_sequence& passes, std::size_t index, const launch_recipe& recipe,
                      scalar_type precision, const device_limits& limits) {
  pass_config config{recipe.threads,          recipe.resident,
                     static_cast<int>(index), static_cast<int>(recipe.tiles.size()),
                     passes.piece_bytes,      recipe.prefetch,
                     recipe.stream_in};
  tile tile(passes.passes[index], recipe.tiles[index]);
  if (const auto least = static_cast<double>(unpadded_shared_points(tile)); least > 0) {
    const shared_layout layout = lay_out(
        tile, shared_bytes_per_point(recipe.tiles[index], precision), limits, recipe.resident);
    config.conflicts = layout.conflicts;
    config.padding = static_cast<double>(layout.size) / least;
  }
  return config;
}

launch_choices::launch_choices(scalar_type precision, const device_limits& limits,
                               const cost_weights& weights, axis_choices& axes, std::size_t count)
    : precision_(precision), limits_(limits), weights_(weights), axes_(axes), count_(count) {
  // Among the breadths that serve one count, only the quick one is for small data.
  context_ = {static_cast<int>(precision), static_cast<std::int64_t>(count),
              axes.breadth().for_small_data ? 1 : 0};
  add_signature(context_, limits);
  add_bits(context_, weights);
}

int launch_choices::most_resident(const tile_work& work, int threads) const {
  int resident = std::min(limits_.unit_groups, limits_.unit_threads / threads);
  const bool holds_all = std::ranges::any_of(work.stages, &stage_work::holds_all);
  const auto tile_registers =
      static_cast<int>(holds_all ? work.data_bytes() / register_bytes / threads : 0);
  const std::int64_t shared_bytes = work.shared_bytes + (work.groups > 1 ? push_count_bytes : 0);
  using namespace heuristics;
  const int spare = work.is_double ? spare_double_registers : spare_float_registers;
  const int needed =
      std::max(std::max(work.data_registers, least_data_registers) + spare,
               tile_registers + (work.groups > 1 ? spare_crossing_registers : spare));
  while (resident > 0 && (shared_bytes > shared_bytes_available(limits_, resident) ||
                          needed > registers_available(limits_, threads, resident))) {
    --resident;
  }
  return resident;
}

void launch_choices::add_launch(tile_choice tile, std::vector<launch_choice>& choices) const {
  const tile_work& work = tile.work;
  const bool could_be_narrower = !tile.recipe.widths.empty() && work.tiles > limits_.compute_units;
  double least = impossible;
  pass_config best;
  for (const int threads : thread_choices(work, limits_)) {
    if (!is_short_enough(work, threads, precision_)) continue;
    const int most = most_resident(work, threads);
    // One group fewer than the most may avoid register spills. A lone group cannot overlap its
    // loads with another's arithmetic, so that is tried only if two do not fit.
    if (most == 1 && could_be_narrower && !fills_shared_memory(work, limits_)) continue;
    const int fewest = most > 2 ? most - 1 : std::max(most, 1);
    // Room for more groups than there are tiles gains nothing.
    const bool is_roomy = most > 2 && work.tiles <= fewest * limits_.compute_units;
    for (int resident = is_roomy ? fewest : most; resident >= fewest; --resident) {
      for (const pass_config& config : with_cache_hints({threads, resident}, work, limits_)) {
        const double time = weighed_time(work, config, limits_, weights_);
        if (time < least) std::tie(least, best) = std::pair(time, config);
      }
    }
  }
  if (least == impossible) return;
  choices.push_back({least,
                     {.tiles = {},
                      .threads = best.threads,
                      .resident = best.resident,
                      .prefetch = best.prefetch,
                      .stream_in = best.streams,
                      .stream_out = best.streams}});
  choices.back().recipe.tiles.push_back(std::move(tile.recipe));
}

std::vector<launch_choice> launch_choices::for_one_pass(const pass_sequence& passes) const {
  std::vector<launch_choice> choices;
  for (tile_choice& tile : tile_choices(passes, 0, precision_, limits_, axes_)) {
    add_launch(std::move(tile), choices);
  }
  // Each list of radices came in one order. The best few tiles now try others.
  for (int round = 0; round < axes_.breadth().reorderings; ++round) {
    std::ranges::stable_sort(choices, {}, &launch_choice::microseconds);
    choices.resize(std::min(choices.size(), count_ + heuristics::extra_layouts));
    const std::size_t leaders = std::min(choices.size(), heuristics::reordered_tiles);
    for (std::size_t c = 0; c < leaders; ++c) {
      for (tile_recipe& other : reordered(passes.passes.front(), choices[c].recipe.tiles.front())) {
        const auto is_same = [&](const launch_choice& known) {
          return known.recipe.tiles.front() == other;
        };
        if (std::ranges::any_of(choices, is_same)) continue;
        tile_work work = work_of(passes, 0, other, precision_, limits_);
        add_launch({std::move(other), std::move(work)}, choices);
      }
    }
  }
  return choices;
}

std::vector<launch_choice> launch_choices::for_fused_passes(const pass_sequence& passes) const {
  const int count = static_cast<int>(passes.passes.size());
  // A longer lag makes waits rarer, as long as L2 still holds the data when the next pass wants it.
  const std::int64_t lag_bytes =
      std::max(limits_.cache_bytes / heuristics::least_lag_divisor,
               std::min(limits_.cache_bytes / (2 * count + 1),
                        limits_.cache_bytes * heuristics::most_percent_in_flight / 100 -
                            passes.piece_bytes));
  std::vector<std::vector<tile_choice>> tiles(count);
  for (int p = 0; p < count; ++p) {
    tiles[p] = tile_choices(passes, p, precision_, limits_, axes_);
  }

  std::vector<launch_choice> choices;
  for (const int warps : heuristics::fused_warps) {
    const int threads = warps * limits_.warp_size;
    if (threads > limits_.max_group_threads) break;
    // The passes have the same threads and occupancy, but are otherwise independent. So
    // best[resident][p] is the fastest tile for pass p at that occupancy.
    using best_tile = std::pair<double, const tile_choice*>;
    std::vector best(limits_.unit_groups + 1, std::vector<best_tile>(count, {impossible, nullptr}));
    for (int p = 0; p < count; ++p) {
      for (const tile_choice& choice : tiles[p]) {
        const int items = std::ranges::min(choice.work.stages, {}, &stage_work::items).items;
        // The smallest stage must keep half the threads busy, and take only a few iterations.
        if (2 * items < threads || items > heuristics::most_iterations * threads ||
            !is_short_enough(choice.work, threads, precision_)) {
          continue;
        }
        // Another pass may need a lower occupancy, so up to half of the highest is given up.
        const int most = most_resident(choice.work, threads);
        for (int resident = most; resident > 0 && 2 * resident >= most; --resident) {
          const pass_config config{threads, resident, p, count, passes.piece_bytes};
          const double time = weighed_time(choice.work, config, limits_, weights_);
          if (time < best[resident][p].first) best[resident][p] = {time, &choice};
        }
      }
    }
    for (int resident = 1; resident <= limits_.unit_groups; ++resident) {
      launch_choice choice{0,
                           {.tiles = {},
                            .threads = threads,
                            .resident = resident,
                            .piece_kib = usual_piece_kib(limits_),
                            .lag_kib = lag_bytes / 1024,
                            .stream_in = true,
                            .stream_out = true}};

      for (const auto& [time, tile] : best[resident]) {
        choice.microseconds += time;
        if (tile == nullptr) break;
        choice.recipe.tiles.push_back(tile->recipe);
      }
      if (choice.microseconds == impossible) continue;
      choices.push_back(std::move(choice));
    }
  }
  return choices;
}

void launch_choices::keep_best(const pass_sequence& passes,
                               std::vector<launch_choice>& choices) const {
  std::ranges::stable_sort(choices, {}, &launch_choice::microseconds);
  if (axes_.breadth().for_small_data) return choices.resize(std::min(choices.size(), count_));
  choices.resize(std::min(choices.size(), count_ + heuristics::extra_layouts));
  std::vector<launch_choice> best;
  for (launch_choice& choice : choices) {
    // Padding and conflicts only add time, so no later choice can overtake these.
    if (best.size() >= count_ && best[count_ - 1].microseconds <= choice.microseconds) break;
    choice.microseconds = 0;
    for (std::size_t p = 0; p < passes.passes.size(); ++p) {
      choice.microseconds +=
          weighed_time(work_of(passes, p, choice.recipe.tiles[p], precision_, limits_),
                       config_of(passes, p, choice.recipe, precision_, limits_), limits_, weights_);
    }
    const auto place =
        std::ranges::upper_bound(best, choice.microseconds, {}, &launch_choice::microseconds);
    best.insert(place, std::move(choice));
  }
  best.resize(std::min(best.size(), count_));
  choices = std::move(best);
}

const std::vector<launch_choice>& launch_choices::of(const planner::program& program,
                                                     std::size_t first, std::size_t count) {
  if (count > 1 && (!limits_.groups_can_wait || axes_.breadth().for_small_data)) return none_;
  const pass_sequence passes(program, first, count, usual_piece_kib(limits_));
  if (count > 1 && !is_worth_fusing(passes, limits_)) return none_;
  shape key{static_cast<std::int64_t>(count)};
  for (const planner::pass& pass : passes.passes) add_signature(key, pass);
  key.insert(key.end(), passes.piece.begin(), passes.piece.end());
  key.insert(key.end(), context_.begin(), context_.end());

  auto found = recent_choices().find(key);
  if (!found) {
    std::vector<launch_choice> choices =
        count == 1 ? for_one_pass(passes) : for_fused_passes(passes);
    keep_best(passes, choices);
    choices.shrink_to_fit();
    const std::size_t bytes = key.capacity() * sizeof key[0] + choices.capacity() * choice_bytes;
    found = std::make_shared<const std::vector<launch_choice>>(std::move(choices));
    recent_choices().add(std::move(key), found, bytes);
  }
  return *given_.emplace_back(std::move(found));
}

}  // namespace tilefft::gpu
