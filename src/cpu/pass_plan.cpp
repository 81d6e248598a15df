#include "cpu/pass_plan.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "math/factor.hpp"
#include "support/message.hpp"

namespace tilefft::cpu {
namespace {

using planner::map_kind;
using planner::side;

/// An odd real line has no pairs to take as complex values, so it is widened to a complex line.
void widen_odd_real(pass_plan& plan) {
  planner::pass& step = plan.step;
  const std::int64_t n = step.extents[plan.axis];
  if (!step.real || n % 2 == 0) return;
  step.real = false;
  plan.real_zero_bin = step.way == direction::backward;
  if (plan.real_zero_bin) {
    step.load.maps.insert(step.load.maps.begin(), {map_kind::hermitian, plan.axis, n});
  } else {
    step.store.maps.insert(step.store.maps.begin(), {map_kind::window, plan.axis, n / 2 + 1});
  }
}

/// Lines should be near each other in memory, but above all enough to fill the lanes.
void choose_dimensions(pass_plan& plan, int lanes) {
  const planner::pass& step = plan.step;
  for (int d = 0; d < std::ssize(step.extents); ++d) {
    if (d != plan.axis && step.extents[d] > 1) plan.outer.push_back(d);
  }
  const auto spacing = [&](int d) { return step_size(step.load, d) + step_size(step.store, d); };
  std::stable_sort(plan.outer.begin(), plan.outer.end(),
                   [&](int a, int b) { return spacing(a) < spacing(b); });
  plan.across = plan.axis == 0 ? 1 : 0;
  if (plan.outer.empty()) return;
  const auto best = std::max_element(plan.outer.begin(), plan.outer.end(), [&](int a, int b) {
    return std::min<std::int64_t>(step.extents[a], lanes) <
           std::min<std::int64_t>(step.extents[b], lanes);
  });
  plan.across = *best;
  plan.outer.erase(best);
}

/// One side, as the transform could reach it.
struct side_shape {
  bool plain;  ///< It needs no stage, if the lanes can take its strides.
  access way;
};

side_shape shape_of(const pass_plan& plan, const side& way, bool real, scalar_type precision) {
  const bool plain = way.maps.empty() && !way.callback && !way.split &&
                     way.element == element_type{precision, !real};
  if (way.strides[plan.axis] == 1) return {plain, access::rows};
  return {plain, !real && way.strides[plan.across] == 1 ? access::columns : access::scattered};
}

/// Takes the cheapest of the instruction sets, and of the two uses of their lanes.
double choose_method(pass_plan& plan, const side_shape& in, const side_shape& out,
                     scalar_type precision, const host_limits& limits) {
  constexpr double gather_cycles = 3;  // For each element of a line that is not contiguous.
  const std::int64_t n = plan.task.n, count = plan.step.extents[plan.across];
  const access buffered = plan.buffer_has_columns ? access::columns : access::rows;
  double best = std::numeric_limits<double>::infinity();
  for (const isa* set : limits.isas) {
    const int lanes = precision == scalar_type::float32 ? set->single.lanes : set->twice.lanes;
    const machine host{lanes, 2 * lanes * static_cast<std::int64_t>(size_of(precision)),
                       limits.level_1_bytes, limits.level_2_bytes};
    cookbook book(host);
    const auto consider = [&](lane_use use, recipe how, double times, double extra) {
      if (how.cycles * times + extra >= best) return;
      best = how.cycles * times + extra;
      std::tie(plan.instructions, plan.host, plan.use) = std::tuple(set, host, use);
      plan.how = std::move(how);
    };
    if (!plan.long_lines && n * host.pack_bytes <= 4 * limits.level_2_bytes) {
      const auto reached = [&](const side_shape& shape) {
        const access way = shape.plain ? shape.way : buffered;
        return way == access::columns && count < lanes ? access::scattered : way;
      };
      consider(lane_use::across, book.across_lanes(n, reached(in), reached(out)),
               static_cast<double>(math::ceil_div(count, lanes)), 0);
    }
    const int gathered = (in.way != access::rows ? 1 : 0) + (out.way != access::rows ? 1 : 0);
    consider(lane_use::along, book.along_line(n), static_cast<double>(count),
             gathered * gather_cycles * static_cast<double>(n * count));
    // Narrower vectors can only win where these are not filled.
    if (count >= lanes || n >= 4 * lanes * lanes) break;
  }
  return best;
}

std::int64_t block_width(const pass_plan& plan, bool columns) {
  const std::int64_t packs = plan.how.parts.empty() ? plan.task.n : 2 * plan.how.parts[0].n;
  const std::int64_t line_bytes = plan.task.n * plan.host.pack_bytes / plan.host.lanes;
  if (plan.use == lane_use::along) {
    // Lines that are gathered from columns come a cache line at a time.
    const std::int64_t least =
        columns && !plan.long_lines ? cache_line * plan.task.n / line_bytes : 1;
    return std::max(plan.host.level_1_bytes / 4 / line_bytes, least);
  }
  const std::int64_t all_bytes = line_bytes * plan.step.extents[plan.across];
  return tile_width(plan.host, (packs + 1) * plan.host.pack_bytes,
                    columns && all_bytes > plan.host.level_2_bytes * 0.3);
}

}  // namespace

bool has_long_lines(const planner::pass& step, scalar_type precision, const host_limits& limits) {
  const auto point_bytes = static_cast<std::int64_t>(2 * size_of(precision));
  return step.extents[step.axes.front()] * point_bytes > 2 * limits.level_2_bytes;
}

pass_plan plan_pass(planner::pass given, scalar_type precision, const host_limits& limits) {
  pass_plan plan{planner::merge_batch_dimensions(std::move(given)), 0, 0, {}};
  const planner::pass& step = plan.step;
  plan.axis = step.axes.front();
  plan.long_lines = has_long_lines(step, precision, limits);
  widen_odd_real(plan);
  choose_dimensions(plan, limits.isas.front()->single.lanes);
  const std::int64_t count = step.extents[plan.across];
  plan.task = {step.extents[plan.axis] / (step.real ? 2 : 1), step.way, step.real, step.scale};

  const bool forward = step.way == direction::forward;
  const side_shape in = shape_of(plan, step.load, step.real && forward, precision);
  const side_shape out = shape_of(plan, step.store, step.real && !forward, precision);
  const bool columns =
      count > 1 && step_size(step.store, plan.across) < step_size(step.store, plan.axis);
  plan.buffer_has_columns = columns && !step.real;
  double cycles = choose_method(plan, in, out, precision, limits) * (step.filter ? 2 : 1);

  const bool along = plan.use == lane_use::along;
  plan.buffer_has_columns = plan.buffer_has_columns && !along;
  plan.stages_load = !in.plain || (along && in.way != access::rows);
  plan.stages_store = !out.plain || (along && out.way != access::rows);
  plan.blocks = tiling(count, block_width(plan, columns || in.way == access::columns),
                       along ? 1 : plan.host.lanes);
  plan.block_count = plan.blocks.count();
  for (const int d : plan.outer) {
    plan.block_count *= step.extents[d];
    cycles *= static_cast<double>(step.extents[d]);
  }

  const int threads = useful_threads(limits.threads, cycles);
  // Each line wakes its threads at least twice.
  const int line_threads = along ? useful_threads(threads, plan.how.cycles / 2) : 1;
  if (plan.long_lines || plan.block_count < line_threads) {
    plan.line_threads = line_threads;
  } else {
    plan.block_threads = threads;
  }
  return plan;
}

std::string to_string(const pass_plan& plan) {
  const planner::pass& step = plan.step;
  std::int64_t lines = step.extents[plan.across];
  for (const int d : plan.outer) lines *= step.extents[d];
  const int threads = std::max(plan.block_threads, plan.line_threads);
  return message("axis ", plan.axis, ": ", lines, step.real ? " real" : "",
                 lines == 1 ? " line" : " lines", " of ", step.extents[plan.axis],
                 step.filter ? ", filtered" : "", "; ", to_string(plan.how), "; ", plan.host.lanes,
                 " ", plan.instructions->name, " lanes ",
                 plan.use == lane_use::across ? "across lines" : "within a line",
                 plan.stages_load ? "; loads through a buffer" : "",
                 plan.stages_store ? "; stores through a buffer" : "", "; ", threads,
                 threads == 1 ? " thread" : " threads");
}

}  // namespace tilefft::cpu
