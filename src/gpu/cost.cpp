#include "gpu/cost.hpp"

#include <algorithm>
#include <cmath>

#include "gpu/schedule.hpp"

namespace tilefft::gpu {
namespace {

constexpr double sector = 32, line = 128;

/// The blocks of this size that runs touch, for each byte that is wanted.
double blocks_per_byte(double run, double alignment, double block) {
  if (run <= alignment && alignment <= block) return 1 / run;
  return (run + block - std::min(alignment, block)) / block / run;
}

int rounds_together(const stage_work& s, int rounds) {
  return std::clamp(static_cast<int>(points_in_flight) / s.legs, 1, rounds);
}

/// The share of so many bytes that has left the cache by the time it is wanted again.
double miss_rate(double bytes, double room) {
  const double ratio = bytes / room, power = ratio * ratio * ratio;
  return power / (1 + power);
}

/// The registers that a thread lacks, over all its rounds.
double spilled_registers(const tile_work& work, const pass_setting& setting, const device_limits& limits, const cost_weights& w) {
  const double spare = w.spare_registers * (work.is_double ? w.double_spare : 1) +
                       (work.round_trip ? w.round_trip_spare : 0) + (setting.count > 1 ? w.fused_spare : 0);
  const int available = registers_available(limits, setting.threads, setting.resident);
  double total = 0;
  for (const stage_work& s : work.stages) {
    const int rounds = (s.items + setting.threads - 1) / setting.threads;
    const double held = (work.is_double ? 4 : 2) * s.legs * (1 + w.held_rounds * (rounds_together(s, rounds) - 1));
    total += rounds * std::max(0.0, held * (1 + w.spare_share) + spare - available);
  }
  return total;
}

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
    const int rounds = (s.items + threads - 1) / threads;
    
    length += (&s == work.stages.data() ? rounds : rounds_together(s, rounds)) *
              static_cast<double>(s.arithmetic + s.accesses + s.indexing);
  }
  return length;
}

double pass_time(const tile_work& work, const pass_setting& setting, const device_limits& limits,
                 const cost_weights& w) {
  const int lockstep = limits.lockstep_threads;
  const bool fused = setting.count > 1;
  const double per_unit = work.tiles / limits.compute_units;
  const double together = std::clamp<double>(std::ceil(per_unit), 1, setting.resident);

  double issue = 0, serial = 0, local = 0, slots = 0;
  for (const stage_work& s : work.stages) {
    const double each = s.arithmetic * (work.is_double ? w.double_arithmetic : w.arithmetic) +
                        s.accesses * w.access + s.indexing * w.indexing + w.round;
    const int sets = (s.items + lockstep - 1) / lockstep;
    const int rounds = (s.items + setting.threads - 1) / setting.threads;
    issue += sets * each;
    serial += rounds * each;
    slots += rounds * each * setting.threads / lockstep;
    local += static_cast<double>(sets) * lockstep * s.cache_bytes * w.local_byte;
  }
  const double code = code_length(work, setting.threads) * setting.count / 1000;
  issue = (issue + w.idle_threads * (slots - issue)) * (1 + w.long_code * code * code);
  const auto room = static_cast<double>(local_room(limits, setting.resident));
  if (static_cast<double>(work.local_bytes) * 1.06 > room) local *= 1 + w.unpadded;

  const double cache = w.cache_share * static_cast<double>(limits.cache_bytes) + 1;
  const double outer = miss_rate((work.load.bytes + work.store.bytes) * work.tiles, cache);
  const double inner = std::min(
      outer,
      w.fused_miss +
          miss_rate(2.0 * static_cast<double>(setting.piece_bytes) * (setting.count - 1), cache));
  double memory = 0, transfer = 0;
  for (const bool is_load : {true, false}) {
    const traffic& t = is_load ? work.load : work.store;
    const bool is_outer = setting.index == (is_load ? 0 : setting.count - 1);
    const double waste =
        (is_load ? w.short_load : w.short_store) +
        (t.tile_alignment < sector ? (is_load ? w.misaligned_load : w.misaligned_store) : 0);
    memory += t.bytes * w.memory_byte * (is_outer ? outer : inner) * (1 + waste / t.tile_run + (t.tile_alignment < line ? w.split_line / t.tile_run : 0));
    const double lines = t.bytes * blocks_per_byte(t.access_run, t.access_alignment, line);
    // The first level of the cache joins what a tile reads, but passes on each write as it comes.
    const double sectors = is_load && is_outer
                               ? blocks_per_byte(t.tile_run, t.tile_alignment, sector)
                               : blocks_per_byte(t.access_run, t.access_alignment, sector);
    transfer += t.bytes * sectors * sector * w.cache_byte * (is_load ? 1 : w.cache_store) +
                lines * (is_load ? w.load_line : w.store_line);
    local += t.bytes * w.local_byte + lines * w.local_line;
  }
  if (setting.prefetch) transfer += work.load.bytes * w.prefetch_byte;
  const double spilled = spilled_registers(work, setting, limits, w) * setting.threads;
  transfer += spilled * w.spill;
  issue += spilled * w.spill_issue;
  // The first level of the cache has what local memory leaves, which takes it in eighths.
  const double eighth = static_cast<double>(limits.unit_local_bytes) / 7.125;
  const double first_level = eighth * (8 - std::ceil(together * static_cast<double>(work.local_bytes + 1024) / eighth - 0.125));
  const double crowding = eighth / std::max(first_level, eighth);
  transfer *= 1 + w.crowded_transfer * crowding;
  local *= 1 + w.crowded_local * crowding;
  memory *= 1 + w.crowded_memory * crowding;
  transfer += work.table_bytes * w.cache_byte *
              miss_rate(work.table_bytes, w.table_miss * std::max(first_level, line));

  // A first stage of several rounds waits for memory more than once.
  const stage_work& first = work.stages.front();
  const double trips = std::ceil(static_cast<double>(first.items) / setting.threads) * first.legs /
                       std::max<double>(first.legs, points_in_flight);
  const double waiting =
      (w.latency + w.more_trips * std::max(0.0, trips - 1) + w.own_memory * (memory + transfer)) *
      (setting.prefetch ? w.prefetched : 1) * (1 + w.crowded_latency * crowding);
  const double alone = waiting + (fused ? w.fused_latency : 0) + w.wide_group * setting.threads * static_cast<double>(work.stages.size()) +
                       w.stage_latency * static_cast<double>(work.stages.size()) +
                       w.serial * serial + w.own_compute * (issue + local);
  double sum = 0;
  const double busy = std::min(1.0, per_unit);  // Idle units leave their share of memory to others.
  for (const double demand : {memory * busy, transfer * (fused ? w.fused_transfer : 1), issue + w.group, local, alone / together}) {
    sum += std::pow(demand, w.sharpness);
  }
  const double period = std::pow(sum, 1 / w.sharpness);
  const double waves = std::max(together, per_unit + w.tail * together / setting.count);
  return (w.launch * (fused ? 2.0 / setting.count : 1) + waves * period) / 1000;
}

}  // namespace tilefft::gpu
