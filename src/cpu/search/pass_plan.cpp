#include "cpu/search/pass_plan.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "cpu/io/staging.hpp"
#include "math/factor.hpp"
#include "support/message.hpp"

namespace tilefft::cpu {
namespace {

using planner::side;

/// What a pass may plan to take of each thread's 4 MiB, beyond one copy of a transform.
constexpr std::int64_t thread_bytes = 3400 << 10;

/// An odd real line has no pairs to take as complex values, so it is widened to a complex line.
void widen_odd_real(pass_plan& plan) {
  planner::pass& step = plan.step;
  const std::int64_t n = step.extents[plan.axis];
  if (!step.real || n % 2 == 0) return;
  step.real = false;
  plan.real_zero_bin = true;
  if (step.direction == direction::backward) {
    step.load.maps.insert(step.load.maps.begin(), planner::maps::hermitian(plan.axis, n));
  } else {
    step.store.maps.insert(step.store.maps.begin(), planner::maps::window(plan.axis, n / 2 + 1));
  }
}

/// A real signal has a real filter, so half of each spectrum tells the rest.
void halve_real_filter(pass_plan& plan) {
  planner::pass& step = plan.step;
  if (!step.filter || step.load.element.is_complex || step.store.element.is_complex) return;
  step.real = step.extents[plan.axis] % 2 == 0;
}

/// Lines should be near each other in memory, but above all enough to fill the lanes.
void choose_dimensions(pass_plan& plan, std::int64_t lanes) {
  const planner::pass& step = plan.step;
  for (int d = 0; d < std::ssize(step.extents); ++d) {
    if (d != plan.axis && step.extents[d] > 1) plan.outer.push_back(d);
  }
  const auto spacing = [&](int d) {
    return effective_stride(step.load, d) + effective_stride(step.store, d);
  };
  std::stable_sort(plan.outer.begin(), plan.outer.end(),
                   [&](int a, int b) { return spacing(a) < spacing(b); });
  plan.across = plan.axis == 0 ? 1 : 0;
  if (plan.outer.empty()) return;
  const auto best = std::max_element(plan.outer.begin(), plan.outer.end(), [&](int a, int b) {
    return std::min(step.extents[a], lanes) < std::min(step.extents[b], lanes);
  });
  plan.across = *best;
  plan.outer.erase(best);
}

/// One side, as the transform could reach it.
struct side_shape {
  bool plain;  ///< It needs no stage, if the lanes can take its strides.
  access way;
};

side_shape shape_of(const pass_plan& plan, bool load, scalar_type precision) {
  const side& way = load ? plan.step.load : plan.step.store;
  const bool plain = way.maps.empty() && !way.callback && !way.split &&
                     way.element == element_type{precision, !plan.is_real(load)};
  if (way.strides[plan.axis] == 1) return {plain, access::rows};
  return {plain, way.strides[plan.across] == 1 ? access::columns : access::scattered};
}

/// How many groups a thread may hold, beside their tables and perhaps a buffer as large as they.
std::int64_t most_groups(const recipe& how, const machine& host, bool buffered) {
  const std::int64_t packs = group_packs(how), tables = how.n * (2 * host.point_bytes + 16);
  return (thread_bytes - tables) / (packs * host.pack_bytes() * (buffered ? 2 : 1));
}

/// Whether a line's positions share so few sets of the first cache that they evict each other.
bool is_crowded(const pass_plan& plan) {
  const auto crowds = [&](const side& way) {
    return plan.task.n > 8 && way.strides[plan.axis] * stored_bytes(way) % crowding_bytes == 0;
  };
  return crowds(plan.step.load) || crowds(plan.step.store);
}

/// Takes the cheapest of the instruction sets, and of the two uses of their lanes. Returns its
/// cycles for the lines along `across`.
double choose_method(pass_plan& plan, const side_shape& in, const side_shape& out, bool far,
                     scalar_type precision, const host_limits& limits) {
  constexpr double gather_cycles = 3;      // For each element of a line that is not contiguous.
  constexpr double pair_cycles = 3;        // For each pack of a real line.
  constexpr double pair_line_cycles = 30;  // For each line that is paired alone.
  const std::int64_t n = plan.task.n, count = plan.step.extents[plan.across];
  const access buffered = plan.buffer_has_columns ? access::columns : access::rows;
  const auto way_of = [&](const side_shape& shape) { return shape.plain ? shape.way : buffered; };
  const bool needs_no_tile =
      !plan.task.real && way_of(in) == way_of(out) &&
      (way_of(in) == access::rows || (way_of(in) == access::columns && !far && !is_crowded(plan)));
  double best = std::numeric_limits<double>::infinity();
  for (const isa* set : limits.isas) {
    const machine host{limits.caches, set->lanes(precision),
                       static_cast<std::int64_t>(2 * size_of(precision))};
    cookbook book(host);
    const auto consider = [&](lane_use use, recipe how, std::int64_t times, double extra) {
      const double cycles = (how.cycles + extra) * static_cast<double>(times);
      if (cycles >= best) return;
      best = cycles;
      std::tie(plan.instructions, plan.host, plan.use) = std::tuple(set, host, use);
      plan.how = std::move(how);
    };
    const auto reached = [&](const side_shape& shape) {
      const access way = way_of(shape);
      const bool fills = way == access::columns ? count >= host.lanes : 2 * n >= host.lanes;
      return fills ? way : access::scattered;
    };
    const double pairing = plan.task.real ? pair_cycles * static_cast<double>(n) : 0;
    if (const std::int64_t strip = host.lanes / 2;
        needs_no_tile && (way_of(in) == access::rows || count >= strip)) {
      consider(lane_use::across, one_strip(n, way_of(in)), count / strip + count % strip, 0);
    }
    if (!plan.long_lines) {
      recipe how = book.across_lanes(n, reached(in), reached(out));
      if (most_groups(how, host, !in.plain || !out.plain || plan.step.filter) > 0) {
        consider(lane_use::across, std::move(how), math::ceil_div(count, host.lanes), pairing);
      }
    }
    const int gathered = (in.way != access::rows ? 1 : 0) + (out.way != access::rows ? 1 : 0);
    consider(lane_use::along, book.along_line(n, far && in.plain && out.plain), count,
             gathered * gather_cycles * static_cast<double>(n) +
                 (plan.task.real ? pair_line_cycles + 1.5 * pairing / host.lanes : 0));
    // Narrower vectors can only win where these are not filled.
    if (std::min(count, n) >= host.lanes || n >= 4 * host.lanes * host.lanes) break;
  }
  return best;
}

void choose_stages(pass_plan& plan, scalar_type precision) {
  const bool takes_strides = plan.use == lane_use::across || plan.tiled;
  const auto is_staged = [&](bool load) {
    const side_shape shape = shape_of(plan, load, precision);
    return !shape.plain || (!takes_strides && shape.way != access::rows);
  };
  plan.stages_load = is_staged(true);
  plan.stages_store = is_staged(false);
}

/// A buffer for a long line would be a second copy of it, so a matrix stages its tiles instead.
/// `given` is the pass before any widening.
void avoid_long_buffer(pass_plan& plan, const planner::pass& given, scalar_type precision) {
  if (!plan.long_lines || given.filter || plan.how.method != method::four_step) return;
  if (!plan.stages_load && !plan.stages_store) return;
  if (given.real) {
    const std::int64_t n = given.extents[plan.axis];
    recipe how = cookbook(plan.host).real_matrix(n);
    if (how.parts.empty()) return;
    plan.how = std::move(how);
    plan.task = {n, given.direction, true, given.scale};
    plan.step = given;
    auto& maps = (given.direction == direction::forward ? plan.step.store : plan.step.load).maps;
    maps.insert(maps.begin(), planner::maps::hermitian(plan.axis, n));
  }
  plan.tiled = true;
  choose_stages(plan, precision);
}

tiling choose_blocks(const pass_plan& plan, bool columns, const reuse& data) {
  const machine& host = plan.host;
  const std::int64_t count = plan.step.extents[plan.across];
  if (plan.use == lane_use::across) {
    const bool far = data.before > static_cast<double>(host.level_2_bytes) / 3;
    const bool has_tile = plan.how.method != method::one_strip || plan.has_buffer();
    const std::int64_t width = tile_width(host, plan.how, columns && far) * (has_tile ? 1 : 4);
    const std::int64_t most = most_groups(plan.how, host, plan.has_buffer()) * host.lanes;
    // Where the last tile has no room for the rest, that is a tile of its own.
    return {count, std::min(width, most), width < most ? host.lanes : 1};
  }
  if (plan.long_lines) return {count, 1, 1};
  // Lines that are gathered from columns come a cache line at a time, if there is room beside the
  // middle array and the tables.
  const std::int64_t bytes = plan.task.n * host.point_bytes;
  const std::int64_t room = (thread_bytes - 3 * bytes / 2) / bytes;
  const std::int64_t gathered =
      columns ? std::min<std::int64_t>(cache_line / host.point_bytes, room) : 1;
  return {count, std::max(host.lines_together(plan.task.n), gathered), 1};
}

/// The memory of a block on one side, where it is made of rows.
region block_region(const pass_plan& plan, bool load) {
  const side& way = load ? plan.step.load : plan.step.store;
  const std::int64_t bytes = stored_bytes(way), n = plan.length(load), count = plan.blocks.size(0);
  const std::int64_t step = way.strides[plan.axis], distance = way.strides[plan.across];
  if (step == 1 && distance > 0 && distance <= n + 2) return {count * distance * bytes};
  if (step == 1) return {n * bytes, count, distance * bytes};
  return distance == 1 ? region{count * bytes, n, step * bytes} : region{};
}

/// Whether the transform ends on columns, in whole groups and whole cache lines.
bool ends_on_cache_lines(const pass_plan& plan, const side_shape& out) {
  if (plan.stages_store || (plan.task.real && !plan.tiled)) return false;
  if (plan.how.method == method::one_strip) return false;
  const std::int64_t unit = plan.host.streamed_points() * (plan.task.real ? 2 : 1);
  const planner::shape& strides = plan.step.store.strides;
  if (plan.use == lane_use::along) {
    return out.way == access::rows && plan.how.method == method::four_step &&
           plan.how.parts[0].n % unit == 0 && strides[plan.across] % unit == 0;
  }
  return out.way == access::columns && plan.step.extents[plan.across] % unit == 0 &&
         strides[plan.axis] % unit == 0;
}

void choose_traffic(pass_plan& plan, const reuse& data, const side_shape& out) {
  plan.streams =
      data.fresh_store && plan.host.outlasts_caches(data.after) && ends_on_cache_lines(plan, out);
  // A long line fetches its own tiles, and near data gains less than the fetches cost.
  if (plan.long_lines || data.before < 8 * static_cast<double>(plan.host.level_2_bytes)) return;
  plan.next_block = block_region(plan, true);
  const region stored = block_region(plan, false);
  plan.fetches_store = data.fresh_store && stored.rows == plan.next_block.rows &&
                       stored.stride == plan.next_block.stride;
  const bool moves = plan.use == lane_use::across && out.way == access::rows &&
                     plan.how.method != method::one_strip;
  plan.sweeps = 0.9 * (sweeps(plan.how) + (moves ? 2 : 0));  // A little ahead of need.
  const std::int64_t piece_bytes =
      plan.next_block.row_bytes / plan.blocks.size(0) * plan.step.extents[plan.across];
  plan.fetches_piece = data.followers > 0 && plan.outer.empty() && plan.next_block.rows == 1 &&
                       piece_bytes <= plan.host.level_2_bytes / 6;
  if (plan.fetches_piece) {
    plan.next_block.row_bytes = piece_bytes;
    plan.sweeps += 1.8 * data.followers;
  }
}

void choose_threads(pass_plan& plan, double cycles, int available) {
  const int threads = useful_threads(available, cycles);
  // Each line wakes its threads at least twice.
  const bool shared = plan.use == lane_use::along && !is_fused(plan.how, plan.host);
  const int line_threads = shared ? useful_threads(threads, plan.how.cycles / 2) : 1;
  if (plan.long_lines || plan.block_count < line_threads) {
    plan.line_threads = line_threads;
  } else {
    plan.block_threads = static_cast<int>(std::min<std::int64_t>(threads, plan.block_count));
  }
}

}  // namespace

bool has_long_lines(const planner::pass& step, scalar_type precision, const cache_sizes& caches) {
  const std::int64_t n = step.extents[step.axes.front()];
  return caches.is_long((step.real && n % 2 == 0 ? n : 2 * n) *
                        static_cast<std::int64_t>(size_of(precision)));
}

pass_plan plan_pass(planner::pass given, const reuse& data, scalar_type precision,
                    const host_limits& limits) {
  if (given.real) given.store.spectrum_axes.clear();  // Its own bins 0 and n / 2 come out real.
  pass_plan plan{planner::merge_batch_dimensions(std::move(given))};
  const planner::pass& step = plan.step;
  plan.axis = step.axes.front();
  halve_real_filter(plan);
  plan.long_lines = has_long_lines(step, precision, limits.caches);
  const planner::pass unwidened = step;
  widen_odd_real(plan);
  choose_dimensions(plan, limits.isas.front()->lanes(precision));
  const std::int64_t count = step.extents[plan.across];
  plan.task = {step.extents[plan.axis] / (step.real ? 2 : 1), step.direction, step.real,
               step.scale};

  const side_shape in = shape_of(plan, true, precision), out = shape_of(plan, false, precision);
  const bool columns = count > 1 && effective_stride(step.store, plan.across) <
                                        effective_stride(step.store, plan.axis);
  plan.buffer_has_columns = columns;
  double cycles =
      choose_method(plan, in, out, limits.caches.outlasts_caches(data.before), precision, limits) *
      (step.filter ? 2 : 1);

  const bool along = plan.use == lane_use::along;
  plan.buffer_has_columns = columns && !along;
  choose_stages(plan, precision);
  avoid_long_buffer(plan, unwidened, precision);
  // The real output of a backward transform has no room for the last bin.
  plan.buffer_is_output =
      plan.long_lines && data.fresh_store && !plan.stages_store && !plan.is_real(false);
  plan.blocks = choose_blocks(plan, columns || in.way == access::columns, data);
  plan.block_count = plan.blocks.count();
  for (const int d : plan.outer) {
    plan.block_count *= step.extents[d];
    cycles *= static_cast<double>(step.extents[d]);
  }
  choose_traffic(plan, data, out);
  choose_threads(plan, cycles, limits.threads);
  return plan;
}

std::string to_string(const pass_plan& plan) {
  const planner::pass& step = plan.step;
  std::int64_t lines = step.extents[plan.across];
  for (const int d : plan.outer) lines *= step.extents[d];
  const int threads = std::max(plan.block_threads, plan.line_threads);
  const auto bytes = [&](bool load) {
    const side& way = load ? step.load : step.store;
    return lines * plan.length(load) * static_cast<std::int64_t>(size_of(way.element));
  };
  return message(
      "axis ", plan.axis, ": ", lines, step.real ? " real" : "", lines == 1 ? " line" : " lines",
      " of ", step.extents[plan.axis], step.filter ? ", filtered" : "", "; ", to_string(plan.how),
      "; ", plan.host.lanes, " ", plan.instructions->name, " lanes ",
      plan.use == lane_use::across ? "across lines" : "within a line", "; loads ", bytes(true),
      " bytes", plan.stages_load ? " through a buffer" : "", ", stores ", bytes(false),
      plan.stages_store ? " through a buffer" : "", plan.streams ? " past the caches" : "", "; ",
      threads, threads == 1 ? " thread" : " threads");
}

}  // namespace tilefft::cpu
