#include "gpu/search/cost.hpp"

#include <algorithm>
#include <cmath>

#include "gpu/schedule/schedule.hpp"

namespace tilefft::gpu {
namespace {

constexpr double sector = 32, line = 128;

int rounds_of(const stage_work& s, int threads) { return (s.items + threads - 1) / threads; }

int rounds_together(const tile_work& work, const stage_work& s, int threads) {
  if (work.held) return rounds_of(s, threads);
  return std::clamp(static_cast<int>(points_in_flight) / s.legs, 1, rounds_of(s, threads));
}

/// The blocks of this size that runs touch, for each byte that is wanted.
double blocks_per_byte(double run, double alignment, double block) {
  if (run <= alignment && alignment <= block) return 1 / run;
  return (run + block - std::min(alignment, block)) / block / run;
}

/// The share of so many bytes that has left a cache by the time it is wanted again.
double miss_rate(double bytes, double room) {
  const double ratio = bytes / (room + 1), power = ratio * ratio * ratio;
  return power / (1 + power);
}

/// The time that one tile takes of each resource of a compute unit.
class demands {
 public:
  demands(const tile_work& work, const pass_setting& setting, const device_limits& limits,
          const cost_weights& weights, int together)
      : work_(work), setting_(setting), limits_(limits), w_(weights) {
    add_stages();
    add_side(work.load, true);
    add_side(work.store, false);
    // With little first-level cache, few loads can be in flight, and tables and spills drop out.
    const auto padded = std::llround(static_cast<double>(work.local_bytes) * setting.padding);
    const auto cache = static_cast<double>(first_level_bytes(limits, together, padded));
    const double crowding = std::min(1.0, static_cast<double>(limits.unit_local_bytes) / 7 / cache);
    add_spills(w_.spill * (1 + w_.crowded_spill * crowding * crowding));
    transfer *= 1 + w_.crowded_transfer * crowding;
    local *= 1 + w_.crowded_local * crowding;
    transfer +=
        work.table_bytes * w_.cache_byte * miss_rate(work.table_bytes, w_.table_room * cache);
  }

  double memory = 0, transfer = 0, issue = 0, local = 0;
  double serial = 0;  ///< What one thread issues.
  double waits = 0;   ///< How long it waits for tables.

 private:
  void add_stages() {
    const int lockstep = limits_.lockstep_threads;
    for (const stage_work& s : work_.stages) {
      const double each = s.arithmetic * (work_.is_double ? w_.double_arithmetic : w_.arithmetic) +
                          s.accesses * w_.access + s.indexing * w_.indexing;
      const int sets = (s.items + lockstep - 1) / lockstep;
      issue += sets * each;
      serial += rounds_of(s, setting_.threads) * each;
      waits += rounds_of(s, setting_.threads) * w_.table_wait * s.table_reads;
      local += static_cast<double>(sets) * lockstep * s.cache_bytes * w_.local_byte;
    }
    const double idle = serial * setting_.threads / lockstep - issue;
    const double code = code_length(work_, setting_.threads) * setting_.count / 1000;
    issue = (issue + w_.idle_threads * idle) * (1 + w_.long_code * code * code);
    local += w_.conflict_byte * (setting_.conflicts - 1) * static_cast<double>(work_.local_bytes) *
             static_cast<double>(work_.stages.size() - 1);
  }

  void add_side(const traffic& t, bool is_load) {
    const bool is_outer = setting_.index == (is_load ? 0 : setting_.count - 1);
    const double cache = w_.cache_room * static_cast<double>(limits_.cache_bytes);
    double misses = miss_rate((work_.load.bytes + work_.store.bytes) * work_.tiles, cache);
    // A tile of one stage has nothing to do while it waits for its turn.
    if (!is_outer && work_.stages.size() == 1) transfer += t.bytes * w_.one_stage_byte;
    if (!is_outer) {
      const double held = 2.0 * static_cast<double>(setting_.piece_bytes) * (setting_.count - 1) +
                          w_.tiles_in_flight * t.bytes * setting_.resident * limits_.compute_units;
      misses = std::min(misses, w_.fused_miss + miss_rate(held, cache));
    }
    double waste = is_load ? w_.load_run : 0;
    if (t.tile_alignment < line) waste += w_.split_line;
    if (t.tile_alignment < sector) waste += is_load ? w_.split_load : w_.split_store;

    // The first level of the cache joins what a tile reads, but passes on each write as it comes.
    const double sectors = is_load && is_outer
                               ? blocks_per_byte(t.tile_run, t.tile_alignment, sector)
                               : blocks_per_byte(t.access_run, t.access_alignment, sector);
    const double lines = blocks_per_byte(t.access_run, t.access_alignment, line);
    const stage_work& s = work_.stages.front();
    // The more bytes are under way, the less order there is in what reaches device memory, and
    // the longer a sector that is stored in parts waits for the rest.
    const double under_way = t.bytes * setting_.resident / 65536;
    double disorder = w_.disorder * under_way;
    if (is_load) disorder += w_.load_leg * s.legs + w_.load_table * s.table_reads;
    if (!is_load && sectors * sector > 1) disorder += w_.part_sector * under_way;
    memory += misses * t.bytes * w_.memory_byte * (1 + waste / t.tile_run + disorder);
    transfer += t.bytes * (sectors * sector * (is_load ? w_.cache_byte : w_.stored_byte) +
                           lines * (is_load ? w_.load_line : w_.store_line) +
                           (is_load && setting_.prefetch ? w_.prefetch_byte : 0));
    local += t.bytes * w_.local_byte;
  }

  void add_spills(double each) {
    const double spare = w_.spare_registers * (work_.is_double ? w_.double_spare : 1) +

                         (work_.filtered ? w_.filter_spare : 0);
    const int available = registers_available(limits_, setting_.threads, setting_.resident);
    for (const stage_work& s : work_.stages) {
      const double held = (work_.is_double ? 4 : 2) * s.legs * w_.data_register *
                          (1 + (work_.held ? 1 : w_.held_round) *
                                   (rounds_together(work_, s, setting_.threads) - 1));
      // A copy holds a place for each of its points as well.
      const double places =
          s.legs <= 2 ? w_.copy_round * rounds_together(work_, s, setting_.threads) : 0;
      const double entries = (work_.is_double ? 4 : 2) * s.table_reads * w_.table_register;
      const int threads_at_work = s.legs <= 2 ? setting_.threads : s.items;
      issue += each * threads_at_work * std::max(0.0, held + places + entries + spare - available);
    }
  }

  const tile_work& work_;
  const pass_setting& setting_;
  const device_limits& limits_;
  const cost_weights& w_;
};

}  // namespace

int registers_available(const device_limits& limits, int threads, int resident) {
  // A unit has four parts, each with its own registers for whole sets of threads in lockstep.
  const int part = 4 * limits.lockstep_threads;
  const int shares = (threads * resident + part - 1) / part * part;
  return std::min(255, limits.unit_registers / shares / 8 * 8);
}

double code_length(const tile_work& work, int threads) {
  double length = 0;
  for (const stage_work& s : work.stages) {
    const int copies =
        &s == work.stages.data() ? rounds_of(s, threads) : rounds_together(work, s, threads);
    length += copies * static_cast<double>(s.arithmetic + s.accesses + s.indexing);
  }
  return length;
}

double pass_time(const tile_work& work, const pass_setting& setting, const device_limits& limits,
                 const cost_weights& w) {
  const bool fused = setting.count > 1;
  const double per_unit = work.tiles / limits.compute_units;
  const double together = std::clamp<double>(std::ceil(per_unit), 1, setting.resident);
  const demands tile(work, setting, limits, w, static_cast<int>(together));

  // A first stage of several rounds waits for memory more than once.
  const stage_work& first = work.stages.front();
  const double trips = static_cast<double>(rounds_of(first, setting.threads)) /
                       rounds_together(work, first, setting.threads);
  const double waiting =
      setting.prefetch ? 0 : w.latency + w.more_trips * (trips - 1) + w.own_memory * tile.memory;
  const double alone =
      waiting + w.serial * tile.serial + tile.waits + w.own_compute * (tile.issue + tile.local);

  // A smooth maximum, since resources that are all nearly full get in each other's way. Idle
  // units leave their share of device memory to the others.
  double sum = 0;
  for (const double demand : {tile.memory * std::min(1.0, per_unit), tile.transfer, tile.issue,
                              tile.local, alone / together}) {
    sum += demand * demand * demand * demand;
  }
  const double waves = std::max(together, per_unit + w.tail * together / setting.count);
  const double pace = std::sqrt(std::sqrt(sum)) + w.transfer_drag * tile.transfer +
                      w.compute_drag * (tile.issue + tile.local) + (fused ? w.fused_tile : 0);
  return (w.launch * (fused ? 2.0 / setting.count : 1) + waves * pace) / 1000;
}

}  // namespace tilefft::gpu
