// The loops over a stage's items, and the addresses of a tile's points.

#include "gpu/codegen/tile_context.hpp"

#include <algorithm>
#include <utility>

#include "gpu/schedule/index_maps.hpp"
#include "ir/index.hpp"
#include "math/factor.hpp"

namespace tilefft::gpu {

using ir::value;

std::vector<value> digits_of(value number, const shape& extents) {
  std::vector<value> digits(extents.size(), number.owner->integer(0));
  std::size_t count = extents.size();
  while (count > 0 && extents[count - 1] == 1) --count;
  for (std::size_t d = 0; d < count; ++d) {
    digits[d] = d + 1 < count ? number % extents[d] : number;
    number = number / extents[d];
  }
  return digits;
}

tile_context::tile_context(kernel_scope& scope, const planner::pass& pass,
                           const tile_recipe& recipe, const device_limits& limits,
                           tile_origin origin, const side_access& load, const side_access& store)
    : scope(scope),
      pass(pass),
      recipe(recipe),
      limits(limits),
      tile(pass, recipe),
      layout(lay_out(tile, shared_bytes_per_point(recipe, scope.schedule.precision), limits,
                     scope.code.kernel().resident_groups)),
      load(load),
      store(store),
      scale(pass.scale == 1 ? scope.real(1) : scope.scalar({source_kind::scale}, scope.precision)),
      shared(scope, recipe.exchange_steps()),
      rank(scope.code.group() % recipe.groups),
      origin(std::move(origin)) {
  const std::int64_t point_bytes = shared_bytes_per_point(recipe, scope.schedule.precision);
  ir::kernel& kernel = scope.code.kernel();
  kernel.local_bytes = std::max(kernel.local_bytes, layout.size * point_bytes);
  if (tile.spans_cluster(tile.stages.front()) || tile.crossing() != nullptr) {
    kernel.pushed_bytes = unpadded_shared_points(tile) * point_bytes;
    kernel.local_bytes += push_count_bytes;
  }
}

value tile_context::stage_items::is_active(value item) const {
  return item < count && (is_wanted ? is_wanted(item) : item.owner->boolean(true));
}

/// The last run may be shorter than the others.
tile_context::stage_items tile_context::own_run_of(const stage_items& all) const {
  stage_items own = all;
  own.count = math::ceil_div(all.count, tile.groups);
  const value first = rank * own.count;
  own.read = [=](value item, value guard) { return all.read(first + item, guard); };
  own.finish = [=](value item, values x) { all.finish(first + item, std::move(x)); };
  own.is_wanted = [=, is_even = all.count % tile.groups == 0](value item) {
    if (!is_even) return all.is_active(first + item);
    return all.is_wanted ? all.is_wanted(first + item) : item.owner->boolean(true);
  };
  return own;
}

void tile_context::for_each_item(const stage& stage, stage_items items) const {
  if (tile.groups > 1 && stage.divided_digit < 0) items = own_run_of(items);
  items.read = [this, read = std::move(items.read)](value item, value guard) {
    scope.forget_factors();
    return read(item, guard);
  };
  items.finish = [this, finish = std::move(items.finish)](value item, values x) {
    scope.forget_factors();
    finish(item, std::move(x));
  };
  if (recipe.in_registers()) return for_each_item_in_registers(items);
  ir::builder& code = scope.code;
  const std::int64_t threads = code.kernel().threads;
  // A stage's further items go to the warps that its last iteration left idle, if they fit there.
  const std::int64_t busy =
      &stage == latest_stage_ ? math::round_up(busy_threads_, limits.warp_size) : 0;
  const value thread = busy > 0 && busy + items.count <= threads
                           ? (code.thread() + (threads - busy)) % threads
                           : code.thread();
  latest_stage_ = &stage;
  busy_threads_ = items.count % threads;
  // A group can be pushed to once it has started, and has read all that the pushes will overwrite.
  const bool pushes = tile.spans_cluster(stage) && !items.is_last;
  if (pushes && !items.is_first) items.in_flight = items.count;
  // Emits some iterations unrolled, with all their reads before the first of them finishes.
  const auto write_iterations = [&](value first_iteration, std::int64_t iterations) {
    const auto item = [&](std::int64_t i) { return thread + (first_iteration + i) * threads; };
    std::vector<values> loaded;
    const bool reads_ahead = iterations > 1 || (pushes && !may_push_);
    for (std::int64_t i = 0; i < iterations && reads_ahead; ++i) {
      loaded.push_back(items.read(item(i), items.is_active(item(i))));
    }
    if (pushes && !std::exchange(may_push_, true)) {
      using enum ir::cluster_event;
      code.cluster_barrier(items.is_first ? arrival : own_memory);
    }
    for (std::int64_t i = 0; i < iterations; ++i) {
      code.when(items.is_active(item(i)), [&] {
        items.finish(item(i), reads_ahead ? loaded[i] : items.read(item(i), scope.always()));
      });
    }
  };
  const std::int64_t iterations = math::ceil_div(items.count, threads);
  if (iterations == 0) return;
  // The iterations form equal sets, each with at most `in_flight` of them.
  const std::int64_t sets = math::ceil_div(iterations, items.in_flight),
                     set_size = math::ceil_div(iterations, sets);
  if (!items.is_first) {
    return code.repeat(sets, [&](value set) { write_iterations(set * set_size, set_size); });
  }
  // The first stage is fully unrolled, so that the compiler can overlap all its global loads.
  for (std::int64_t i = 0; i < iterations; i += set_size)
    write_iterations(code.integer(i), std::min(set_size, iterations - i));
}

/// The results stay in registers after the stage, so they cannot be made inside a loop or a branch.
/// A thread past the last item repeats that item, and stores nothing.
void tile_context::for_each_item_in_registers(const stage_items& items) const {
  ir::builder& code = scope.code;
  std::vector<std::tuple<value, value, values>> iterations;
  for (std::int64_t first = 0; first < items.count; first += code.kernel().threads) {
    const value item = clamp(code.thread() + first, 0, items.count - 1);
    const value active = code.thread() + first < items.count && items.is_active(item);
    iterations.emplace_back(item, active, items.read(item, active));
  }
  if (shared.is_incomplete()) return;
  for (const auto& [item, active, x] : iterations) {
    shared.writes_if(active);
    code.when(items.is_last ? active : scope.always(), std::bind_front(items.finish, item, x));
  }
}

value tile_context::is_inside(const position& at) const {
  value inside = scope.always();
  for (int d = 0; d < std::ssize(at); ++d) {
    if (!origin.valid[d].is(static_cast<double>(recipe.width(d))))
      inside = inside && at[d] < origin.valid[d];
  }
  return inside;
}

guarded_position tile_context::in_pass(const position& at, value guard) const {
  guarded_position there{at, guard, shape(at.size())};
  for (std::size_t d = 0; d < at.size(); ++d) {
    there.position[d] = at[d].is(0)             ? origin.first[d]
                        : origin.first[d].is(0) ? at[d]
                                                : origin.first[d] + at[d];
  }
  return there;
}

complex_value tile_context::load_point(const guarded_position& at) const {
  if (pass.direction == direction::backward) return conj(load.read(at));
  if (!pass.real) return load.read(at);
  const int axis = pass.axes.front();
  const value even = at.position[axis] * 2;
  return {load.read(at.moved(axis, even)).re, load.read(at.moved(axis, even + 1)).re};
}

void tile_context::store_point(const guarded_position& at, complex_value v) const {
  if (pass.direction == direction::backward) v = conj(v);
  const side_access out = store.scaling(scale);
  if (!pass.real) return out.write(at, v);
  const int axis = pass.axes.front();
  const value even = at.position[axis] * 2;
  out.write(at.moved(axis, even), {v.re, scope.real(0)});
  out.write(at.moved(axis, even + 1), {v.im, scope.real(0)});
}

/// The offset of point p under Rader's permutation, from a table. With g the generator, point g^j
/// is input j of the convolution. The inverse stages are a forward transform, which reverses the
/// result, so bin g^j comes out at the same offset.
value tile_context::rader_offset(value p, value guard) const {
  const int axis = pass.axes.front();
  const std::int64_t prime = tile.extents[axis];
  // The table's key holds all that decides it: these two, then each digit's extent and stride.
  small_vector<std::int64_t, 8> name{prime, layout.point_zero};
  for (std::size_t d = 0; d < tile.digits.size(); ++d) {
    if (tile.digits[d].dimension != axis) continue;
    name.push_back(tile.digits[d].extent);
    name.push_back(layout.strides[d]);
  }
  const auto make = [name, along = recipe.axes.front()](const table_writer& out) {
    std::vector<std::uint16_t> offsets(name[0], static_cast<std::uint16_t>(name[1]));
    const std::vector<std::int64_t> powers = math::generator_powers(name[0]);
    const index_maps maps(along);
    for (std::size_t j = 0; j < powers.size(); ++j) {
      std::int64_t offset = 0, rest = maps.slot_of_input(static_cast<std::int64_t>(j));
      for (std::size_t d = 2; d < name.size(); rest /= name[d], d += 2) {
        offset += rest % name[d] * name[d + 1];
      }
      offsets[powers[j]] = static_cast<std::uint16_t>(offset);
    }
    out.write(offsets);
  };
  return scope.lookup_index({"rader slots", name}, make, p, layout.size, guard);
}

value tile_context::offset(const position& at, bool by_output, value guard) const {
  value offset = scope.code.integer(0);
  for (int dimension = 0; dimension < std::ssize(at); ++dimension) {
    if (tile.method == fft_method::rader && dimension == pass.axes.front()) {
      offset = offset + rader_offset(at[dimension], guard);
      continue;
    }
    shape extents, strides;
    for (std::size_t d = 0; d < tile.digits.size(); ++d) {
      if (tile.digits[d].dimension != dimension) continue;
      extents.push_back(tile.digits[d].extent);
      strides.push_back(layout.strides[d]);
    }
    if (by_output) {  // These weights rise in the opposite order.
      std::ranges::reverse(extents);
      std::ranges::reverse(strides);
    }
    std::vector<value> digits = digits_of(at[dimension], extents);
    // A copy stage in a cluster has the spread digit as the lowest of its dimension.
    if (tile.is_spread(dimension)) {
      digits.front() = spread(tile.spread_digit).own_slot_of(digits.front());
    }
    for (std::size_t d = 0; d < digits.size(); ++d) offset = offset + digits[d] * strides[d];
  }
  return offset;
}

}  // namespace tilefft::gpu
