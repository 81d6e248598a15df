// The terms of the cost model. Their shapes are empirical. cost_weights.inc explains each weight.

#include "gpu/search/cost.hpp"

#include <algorithm>
#include <cmath>

#include "gpu/schedule/occupancy.hpp"
#include "gpu/schedule/workspace.hpp"

namespace tilefft::gpu {
namespace {

/// The units in which two weights are given: see `disorder` and `long_code`.
constexpr double disorder_bytes = 65536, long_code_instructions = 1000;

/// It is not fitted, since timings of the device would not show what a launch costs the host.
constexpr double launch_nanoseconds = 1500;

/// The items of a stage that each thread takes.
int iterations(const stage_work& stage, int threads) {
  return (stage.items + threads - 1) / threads;
}

/// How many of those a thread loads before it finishes one: see tile_context::for_each_item.
int items_in_flight(const stage_work& stage, int threads) {
  if (stage.holds_all) return iterations(stage, threads);
  return std::clamp(static_cast<int>(points_in_flight) / stage.legs, 1, iterations(stage, threads));
}

/// The mean number of sectors or cache lines (`block` bytes each) that runs touch, for each byte of
/// theirs. A run of r bytes that starts on a multiple of a <= block touches, on average,
/// (r + block - a) / block of them.
double blocks_per_byte(double run, double alignment, double block) {
  if (run <= alignment && alignment <= block) return 1 / run;
  return (run + block - std::min(alignment, block)) / block / run;
}

/// The bytes of the sectors or cache lines that a warp touches but does not want, for each that it
/// does.
double excess_of_warp(const traffic& side, double block) {
  return std::max(0.0, blocks_per_byte(side.warp_run, side.warp_alignment, block) * block - 1);
}

/// The fraction of a working set that a cache has evicted when it is wanted again. With x the ratio
/// of their sizes it is x^3 / (1 + x^3), a smooth rise from 0 to 1 around x = 1.
double miss_rate(double bytes, double capacity) {
  const double ratio = bytes / (capacity + 1), cube = ratio * ratio * ratio;
  return cube / (1 + cube);
}

/// The legs of a mirrored butterfly lie backwards and off by one, and so are pulled less well.
double pulled_bytes(const tile_work& work, const cost_weights& weights) {
  return work.pulled_bytes * (work.pulls_pairs ? weights.paired_pull : 1);
}

/// The time for which one tile keeps each resource of its SM busy, in nanoseconds.
class tile_times {
 public:
  /// `groups` is how many run on the SM at once.
  tile_times(const tile_work& work, const pass_config& config, const device_limits& limits,
             const cost_weights& weights, int groups)
      : work_(work), config_(config), limits_(limits), weights_(weights) {
    add_stages();
    add_side(work.load, true);
    add_side(work.store, false);
    cluster =
        pulled_bytes(work, weights) * weights.pulled_byte + work.pushed_bytes * weights.pushed_byte;

    // With little L1, few loads can be in flight, and tables and spilled registers get evicted.
    // Crowding is the least L1 that an SM can have over what it has here, so it is at most 1.
    const auto padded = std::llround(static_cast<double>(work.shared_bytes) * config.padding);
    const auto l1_bytes = static_cast<double>(l1_bytes_left(limits, groups, padded));
    const double least_l1_bytes =
        static_cast<double>(limits.unit_local_bytes) / (limits.l1_parts - 1);
    const double crowding = std::min(1.0, least_l1_bytes / l1_bytes);
    add_spills();
    l2 *= 1 + weights.crowded_l2 * crowding;
    l1 *= 1 + weights.crowded_l1 * crowding;
    l2 += work.table_bytes * weights.l2_load_byte *
          miss_rate(work.table_bytes, weights.l1_for_tables * l1_bytes);
  }

  double dram = 0, l2 = 0, issue = 0, l1 = 0, cluster = 0;
  /// The issue time of the busiest warp, and how long it waits for table reads.
  double warp_issue = 0, table_waits = 0;

 private:
  /// The instructions of the stages, and their accesses to shared memory and tables.
  void add_stages() {
    const int warp_size = limits_.warp_size;
    // The weight is fitted to a card on which a double takes the time of two floats.
    const double arithmetic = work_.is_double
                                  ? weights_.double_arithmetic * limits_.floats_per_double / 2
                                  : weights_.arithmetic;
    for (const stage_work& stage : work_.stages) {
      const double per_warp = stage.arithmetic * arithmetic + stage.accesses * weights_.access +
                              stage.indexing * weights_.indexing;
      const int warps = (stage.items + warp_size - 1) / warp_size;
      issue += warps * per_warp;
      warp_issue += iterations(stage, config_.threads) * per_warp;
      table_waits += iterations(stage, config_.threads) * weights_.table_wait * stage.table_reads;
      l1 += static_cast<double>(warps) * warp_size * stage.l1_bytes * weights_.l1_byte;
    }
    // Where the items do not divide evenly, some warps idle until the barrier.
    const double idle = warp_issue * config_.threads / warp_size - issue;
    // A long kernel outgrows the instruction cache. A fused one holds the code of all its passes.
    const double length =
        code_length(work_, config_.threads) * config_.count / long_code_instructions;
    issue = (issue + weights_.idle_warp * idle) * (1 + weights_.long_code * length * length);
    // The tile passes through shared memory once between each two stages.
    l1 += weights_.conflict_byte * (config_.conflicts - 1) *
          static_cast<double>(work_.shared_bytes) * static_cast<double>(work_.stages.size() - 1);
  }

  /// The fraction of a side's bytes that go to or from DRAM. The working set is all the data of the
  /// pass, or between fused passes only the pieces and tiles in flight.
  [[nodiscard]] double l2_miss_rate(const traffic& side, bool is_handed_over) const {
    const double capacity = weights_.l2_usable * static_cast<double>(limits_.cache_bytes);
    const double unfused =
        miss_rate((work_.load.bytes + work_.store.bytes) * work_.tiles, capacity);
    if (!is_handed_over) return unfused;
    const double in_flight =
        2.0 * static_cast<double>(config_.piece_bytes) * (config_.count - 1) +
        weights_.tiles_in_flight * side.bytes * config_.resident * limits_.compute_units;
    return std::min(unfused, weights_.fused_miss + miss_rate(in_flight, capacity));
  }

  /// The time that DRAM takes for a side's bytes, over the time for as many contiguous ones.
  [[nodiscard]] double dram_slowdown(const traffic& side, bool is_load) const {
    const auto sector = static_cast<double>(limits_.sector_bytes);
    const auto line = static_cast<double>(limits_.cache_line_bytes);
    double wasted_bytes = is_load ? weights_.load_run : 0;  // For each run.
    if (side.tile_alignment < line) wasted_bytes += weights_.split_line;
    if (side.tile_alignment < sector) {
      wasted_bytes += is_load ? weights_.split_load : weights_.split_store;
    }
    double slowdown = 1 + wasted_bytes / side.tile_run;
    // A cache line that warps share is fetched twice if it is streamed, or if groups share it too.
    const double shared_lines = excess_of_warp(side, line);
    if (config_.streams && config_.count == 1) {
      slowdown += weights_.streamed + weights_.streamed_line * shared_lines;
    }
    if (is_load && work_.groups > 1) slowdown += weights_.groups_line * shared_lines;
    // The more bytes are in flight, the less order there is in the requests that reach DRAM, and
    // the longer a sector that is stored in parts waits for the rest.
    const double in_flight = side.bytes * config_.resident / disorder_bytes;
    slowdown += weights_.disorder * in_flight;
    if (is_load && config_.prefetch) {
      // L2 may evict a prefetched tile before its turn, unless all other data goes first.
      const double wave = side.bytes * config_.resident * limits_.compute_units;
      const double room = weights_.l2_for_prefetch * static_cast<double>(limits_.cache_bytes);
      return slowdown + weights_.prefetched + (config_.streams ? 0 : miss_rate(wave, room));
    }
    const stage_work& first = work_.stages.front();
    if (is_load) {
      return slowdown + weights_.load_leg * first.legs * items_in_flight(first, config_.threads) +
             weights_.load_table * first.table_reads;
    }
    const double shared_sectors = excess_of_warp(side, sector);
    return slowdown + (shared_sectors > 0 ? weights_.part_sector * in_flight : 0) +
           shared_sectors * (work_.groups > 1 ? weights_.groups_sector : weights_.warps_sector);
  }

  /// The tile's loads from global memory, or its stores.
  void add_side(const traffic& side, bool is_load) {
    const auto sector = static_cast<double>(limits_.sector_bytes);
    const auto line = static_cast<double>(limits_.cache_line_bytes);
    const bool is_handed_over = config_.index != (is_load ? 0 : config_.count - 1);
    // A fused tile of one stage has no other work to overlap with its wait for a counter.
    if (is_handed_over && work_.stages.size() == 1) l2 += side.bytes * weights_.one_stage_byte;

    // L1 merges the loads of a group's warps, so L2 sends each sector once. Stores, and loads of
    // what another group has written, go to L2 warp by warp.
    const double sectors = is_load && !is_handed_over && work_.groups == 1
                               ? blocks_per_byte(side.tile_run, side.tile_alignment, sector)
                               : blocks_per_byte(side.warp_run, side.warp_alignment, sector);
    const double lines = blocks_per_byte(side.warp_run, side.warp_alignment, line);
    const double dram_byte = weights_.dram_byte *
                             static_cast<double>(device_limits().unit_memory_rate) /
                             static_cast<double>(limits_.unit_memory_rate);
    double from_dram = l2_miss_rate(side, is_handed_over);
    if (!is_load && is_handed_over && work_.stores_scratch) from_dram += weights_.ring_write_back;
    if (is_load && work_.reads_long_table) {
      from_dram += config_.count > 1 ? weights_.fused_table : weights_.shared_table;
    }
    dram += from_dram * side.bytes * dram_byte * dram_slowdown(side, is_load);
    const bool prefetches_sectors = is_load && config_.prefetch && !work_.prefetches_in_bulk;
    l2 += side.bytes *
          (sectors * sector * (is_load ? weights_.l2_load_byte : weights_.l2_store_byte) +
           lines * (is_load ? weights_.load_line : weights_.store_line) +
           (prefetches_sectors ? weights_.prefetch_byte : 0));
    l1 += side.bytes * weights_.l1_byte;
  }

  /// Register spills, for each item, or in a copy for each thread. The compiler can often do
  /// without the first few registers that a stage lacks, so the time grows with their square.
  void add_spills() {
    const int per_point = work_.is_double ? 4 : 2;
    const double spare = weights_.spare_registers * (work_.is_double ? weights_.double_spare : 1) +
                         (work_.filtered ? weights_.filter_spare : 0) +
                         (work_.groups > 1 ? weights_.cluster_spare : 0);
    const int available = registers_available(limits_, config_.threads, config_.resident);
    for (const stage_work& stage : work_.stages) {
      // Unless a stage must hold every item, the compiler may delay some loads.
      const double further_item = stage.holds_all ? 1 : weights_.overlapped_item;
      const int in_flight = items_in_flight(stage, config_.threads);
      const bool is_copy = stage.legs <= 2;  // A butterfly of radix 2 is as light as a copy.
      const double data =
          per_point * stage.legs * weights_.data_register * (1 + further_item * (in_flight - 1));
      const double addresses = is_copy ? weights_.copy_address * in_flight : 0;
      const double table_entries = per_point * stage.table_reads * weights_.table_register;
      const double spilled = std::max(0.0, data + addresses + table_entries + spare - available);
      const double time =
          weights_.spill * (is_copy ? config_.threads : stage.items) * spilled * spilled;
      issue += time;
      l2 += weights_.spill_in_l2 * time;
    }
  }

  const tile_work& work_;
  const pass_config& config_;
  const device_limits& limits_;
  const cost_weights& weights_;
};

/// How long a group takes from start to end, if it has its SM to itself.
double group_latency(const tile_work& work, const pass_config& config, const tile_times& times,
                     const cost_weights& weights) {
  // The first stage waits for memory once for each set of loads in flight. A prefetch hides that.
  const stage_work& first = work.stages.front();
  const double waits = static_cast<double>(iterations(first, config.threads)) /
                       items_in_flight(first, config.threads);
  const double loading = config.prefetch ? weights.prefetched_load * waits
                                         : weights.first_load + weights.later_load * (waits - 1) +
                                               weights.own_dram * times.dram;
  const double crossing = pulled_bytes(work, weights) * weights.pull_wait +
                          work.pushed_bytes * weights.push_wait +
                          (work.crosses_in_middle ? weights.middle_crossing : 0);
  const double ticket = config.count > 1 ? weights.ticket : 0;
  const double edges = work.revisits_edges ? weights.edge_leg * first.legs : 0;
  return ticket + loading + edges + crossing + weights.serial * times.warp_issue +
         times.table_waits + weights.own_compute * (times.issue + times.l1);
}

/// The groups that run on an SM, on average. A cluster lies within one set of SMs, and starts only
/// when there is room for all its groups. Those then move at the pace of the slowest.
double running_groups(const tile_work& work, const pass_config& config, int most,
                      const device_limits& limits, const cost_weights& weights) {
  if (work.groups == 1) return most;
  const int units = limits.max_cluster_groups, places = units * config.resident;
  const double placed = (places - weights.unused_place * (places % work.groups)) /
                        (units + weights.waiting_place * work.groups);
  return std::min<double>(most, placed) / weights.lockstep;
}

/// A smooth maximum. Resources within the chip delay each other long before one is saturated, so
/// they combine by the 2-norm. DRAM has deep queues, and joins them by the 4-norm.
double combined_time(double dram, std::initializer_list<double> on_chip) {
  double squares = 0;
  for (const double time : on_chip) squares += time * time;
  return std::sqrt(std::sqrt(dram * dram * dram * dram + squares * squares));
}

}  // namespace

double code_length(const tile_work& work, int threads) {
  double length = 0;
  for (const stage_work& stage : work.stages) {
    // The first stage is fully unrolled. The others loop over their sets of items in flight.
    const int copies = &stage == &work.stages.front() ? iterations(stage, threads)
                                                      : items_in_flight(stage, threads);
    length += copies * static_cast<double>(stage.arithmetic + stage.accesses + stage.indexing);
  }
  return length;
}

double pass_time(const tile_work& work, const pass_config& config, const device_limits& limits,
                 const cost_weights& weights) {
  const bool fused = config.count > 1;
  const double tiles_per_sm = work.tiles / limits.compute_units;
  const double groups = std::clamp<double>(std::ceil(tiles_per_sm), 1, config.resident);
  const tile_times times(work, config, limits, weights, static_cast<int>(groups));

  // With fewer tiles than SMs, the idle SMs leave their DRAM bandwidth to the others.
  const double dram = times.dram * std::min(1.0, tiles_per_sm);
  const double running = running_groups(work, config, static_cast<int>(groups), limits, weights);
  const double latency = group_latency(work, config, times, weights);
  const double per_tile =
      combined_time(dram, {times.l2, times.issue, times.l1, times.cluster, latency / running}) +
      weights.exposed_l2 * times.l2 + (fused ? weights.fused_tile : 0);
  // A pass that keeps all its results in the workspace takes the batch in chunks.
  const double chunks =
      fused ? 1 : std::max(1.0, std::ceil(work.scratch_bytes / usual_workspace_bytes));
  // A launch lasts at least one wave of resident groups, and loses part of one at its end.
  const double tiles =
      std::max(groups, tiles_per_sm + chunks * weights.tail * groups / config.count +
                           weights.uneven * (std::ceil(tiles_per_sm) - tiles_per_sm));
  // A fused launch costs two, since its counters are cleared first. Its passes divide that.
  const double overhead = launch_nanoseconds * (fused ? 2.0 / config.count : chunks);
  return (overhead + tiles * per_tile) / 1000;
}

}  // namespace tilefft::gpu
