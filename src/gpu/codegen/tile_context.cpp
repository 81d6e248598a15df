#include "gpu/codegen/tile_context.hpp"

#include <algorithm>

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

tile_context::tile_context(kernel_scope& scope, const planner::pass& step, const tile_plan& plan,
                           const device_limits& limits, tile_origin origin, const side_access& load,
                           const side_access& store)
    : scope(scope),
      step(step),
      plan(plan),
      box(step, plan),
      layout(lay_out(box, slot_bytes(plan, scope.plan.precision), limits,
                     scope.code.kernel().resident_groups)),
      load(load),
      store(store),
      scale(step.scale == 1 ? scope.real(1) : scope.scalar({source_kind::scale}, scope.precision)),
      local(scope, plan.held),
      origin_(std::move(origin)) {
  std::int64_t& bytes = scope.code.kernel().local_bytes;
  bytes = std::max(bytes, layout.size * slot_bytes(plan, scope.plan.precision));
}

value tile_context::work::is_active(value item) const {
  return item < count && (is_wanted ? is_wanted(item) : item.owner->boolean(true));
}

void tile_context::share(const work& items) const {
  if (plan.held) return share_held(items);
  ir::builder& code = scope.code;
  const std::int64_t threads = code.kernel().threads;
  const auto write_rounds = [&](value first_round, std::int64_t rounds) {
    const auto item = [&](std::int64_t r) { return code.thread() + (first_round + r) * threads; };
    std::vector<values> held;
    for (std::int64_t r = 0; r < rounds && rounds > 1; ++r) {
      held.push_back(items.read(item(r), items.is_active(item(r))));
    }
    for (std::int64_t r = 0; r < rounds; ++r) {
      code.when(items.is_active(item(r)), [&] {
        items.finish(item(r), rounds > 1 ? held[r] : items.read(item(r), scope.always()));
      });
    }
  };
  const std::int64_t rounds = math::ceil_div(items.count, threads);
  if (rounds == 0) return;
  const std::int64_t turns = math::ceil_div(rounds, items.together),
                     each = math::ceil_div(rounds, turns);
  if (!items.is_first)
    return code.repeat(turns, [&](value turn) { write_rounds(turn * each, each); });
  // Written out, all the loads from global memory can overlap.
  for (std::int64_t r = 0; r < rounds; r += each)
    write_rounds(code.integer(r), std::min(each, rounds - r));
}

/// Results must outlive the stage, so they cannot be made in a loop or a branch. A thread past the
/// last item repeats that item, and stores nothing.
void tile_context::share_held(const work& items) const {
  ir::builder& code = scope.code;
  std::vector<std::tuple<value, value, values>> rounds;
  for (std::int64_t first = 0; first < items.count; first += code.kernel().threads) {
    const value item = clamp(code.thread() + first, 0, items.count - 1);
    const value active = code.thread() + first < items.count && items.is_active(item);
    rounds.emplace_back(item, active, items.read(item, active));
  }
  if (local.is_reading_reals()) return;
  for (const auto& [item, active, x] : rounds) {
    local.writes_if(active);
    code.when(items.is_last ? active : scope.always(), std::bind_front(items.finish, item, x));
  }
}

value tile_context::is_inside(const position& at) const {
  value inside = scope.always();
  for (int d = 0; d < std::ssize(at); ++d) {
    if (!origin_.room[d].is(static_cast<double>(plan.width(d))))
      inside = inside && at[d] < origin_.room[d];
  }
  return inside;
}

place tile_context::in_pass(const position& at, value guard) const {
  place there{at, guard, shape(at.size())};
  for (std::size_t d = 0; d < at.size(); ++d) there.position[d] = origin_.first[d] + at[d];
  return there;
}

complex_value tile_context::fetch(const place& at) const {
  if (step.direction == direction::backward) return conj(load.read(at));
  if (!step.real) return load.read(at);
  const int axis = step.axes.front();
  const value even = at.position[axis] * 2;
  return {load.read(at.moved(axis, even)).re, load.read(at.moved(axis, even + 1)).re};
}

void tile_context::deliver(const place& at, complex_value v) const {
  v = scaled(step.direction == direction::backward ? conj(v) : v, scale);
  if (!step.real) return store.write(at, v);
  const int axis = step.axes.front();
  const value even = at.position[axis] * 2;
  store.write(at.moved(axis, even), {v.re, scope.real(0)});
  store.write(at.moved(axis, even + 1), {v.im, scope.real(0)});
}

/// Point g^j is input j of the convolution. Going back by a forward transform reverses the result,
/// so that bin g^j comes out in the same place.
value tile_context::rader_slot(value p, value guard) const {
  const int axis = step.axes.front();
  const std::int64_t prime = box.extents[axis];
  shape name{prime, layout.spare};
  for (std::size_t d = 0; d < box.digits.size(); ++d) {
    if (box.digits[d].dimension != axis) continue;
    name.insert(name.end(), {box.digits[d].extent, layout.strides[d]});
  }
  const auto make = [name](std::int64_t /*count*/) {
    std::vector<double> slots(name[0], static_cast<double>(name[1]));
    const std::vector<std::int64_t> powers = math::generator_powers(name[0]);
    for (std::size_t j = 0; j < powers.size(); ++j) {
      std::int64_t slot = 0, rest = static_cast<std::int64_t>(j);
      for (std::size_t d = 2; d < name.size(); rest /= name[d], d += 2) {
        slot += rest % name[d] * name[d + 1];
      }
      slots[powers[j]] = static_cast<double>(slot);
    }
    return slots;
  };
  return scope.lookup_index({"rader slots", name}, make, p, layout.size, guard);
}

value tile_context::slot(const position& at, bool of_result, value guard) const {
  value slot = scope.code.integer(0);
  for (int dimension = 0; dimension < std::ssize(at); ++dimension) {
    if (box.how == method::rader && dimension == step.axes.front()) {
      slot = slot + rader_slot(at[dimension], guard);
      continue;
    }
    shape extents, strides;
    for (std::size_t d = 0; d < box.digits.size(); ++d) {
      if (box.digits[d].dimension != dimension) continue;
      extents.push_back(box.digits[d].extent);
      strides.push_back(layout.strides[d]);
    }
    if (of_result && !box.round_trip) {
      std::ranges::reverse(extents);
      std::ranges::reverse(strides);
    }
    const std::vector<value> digits = digits_of(at[dimension], extents);
    for (std::size_t d = 0; d < digits.size(); ++d) slot = slot + digits[d] * strides[d];
  }
  return slot;
}

}  // namespace tilefft::gpu
