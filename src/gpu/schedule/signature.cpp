// Lists of varying length go into a key after their size, so that no two keys run together.

#include "gpu/schedule/signature.hpp"

namespace tilefft::gpu {
namespace {

void add(shape& key, auto... numbers) { (key.push_back(static_cast<std::int64_t>(numbers)), ...); }

void add_list(shape& key, const auto& numbers) {
  add(key, numbers.size());
  key.insert(key.end(), numbers.begin(), numbers.end());
}

void add_side(shape& key, const planner::side& side) {
  add(key, side.role, side.index, side.element.scalar, side.element.is_complex, side.split,
      side.callback != nullptr, side.part_dimension, side.maps.size());
  for (const planner::map& map : side.maps) {
    add(key, map.kind, map.axis, most_n(map), map.a, map.b, map.other, map.n_bound);
  }
  add_list(key, side.strides);
}

/// What code generation reads of a side, beyond what the search does.
void add_values(shape& key, const planner::side& side) {
  for (const planner::map& map : side.maps) {
    add(key, map.n);
    add_bits(key, map.factor);
  }
  add(key, side.spectrum_axes.size());
  for (const auto& [dimension, extent, zero, middle, weight, is_inner] : side.spectrum_axes) {
    add(key, dimension, extent, zero, middle, weight, is_inner);
  }
}

}  // namespace

void add_signature(shape& key, const planner::pass& pass) {
  add_list(key, pass.extents);
  add_list(key, pass.axes);
  add(key, pass.direction, pass.real, pass.filter.has_value());
  add_side(key, pass.load);
  add_side(key, pass.store);
  if (pass.filter) add_side(key, *pass.filter);
}

void add_signature(shape& key, const planner::program& program) {
  add(key, program.precision, program.rank, program.in_place, program.rearranges,
      program.passes.size());
  for (const planner::pass& pass : program.passes) add_signature(key, pass);
  add_list(key, program.coupled_dimensions);
}

void add_signature(shape& key, const tile& tile) {
  add(key, tile.method, tile.digits.size(), tile.stages.size(), tile.spread_digit, tile.groups);
  for (const digit& digit : tile.digits) add(key, digit.extent, digit.in_weight);
  for (const stage& stage : tile.stages) {
    add(key, stage.radix_digit, stage.has_fixed_order, stage.divided_digit);
    add_list(key, stage.thread_digits);
  }
}

void add_signature(shape& key, const schedule& schedule) {
  add(key, schedule.precision, schedule.in_place, schedule.rank, schedule.dynamic_dimension,
      schedule.frame_dimension, schedule.most_frames, schedule.chirps.size(),
      schedule.scratch.size(), schedule.launches.size());
  for (const auto& [n, padded, rows] : schedule.chirps) add(key, n, padded, rows);
  for (const auto& [first_byte, slot_elements] : schedule.scratch)
    add(key, first_byte, slot_elements);
  for (const launch& launch : schedule.launches) {
    add_list(key, to_text({{}, {launch.recipe}}));
    add_list(key, launch.piece);
    add(key, launch.bands_per_piece, launch.lag, launch.ring_slots, launch.discards_ring);
    for (planner::pass pass : launch.passes) {
      if (schedule.dynamic_dimension >= 0) pass.extents[schedule.dynamic_dimension] = 0;
      add_signature(key, pass);
      add(key, pass.scale == 1);
      add_values(key, pass.load);
      add_values(key, pass.store);
      if (pass.filter) add_values(key, *pass.filter);
    }
  }
}

void add_signature(shape& key, const device_limits& limits) {
  // The binding stops compiling when a field is added, so that none can be left out.
  const auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, aa,
               ab] = limits;
  add(key, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, aa, ab);
}

}  // namespace tilefft::gpu
