#include "gpu/search/tile_work.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "gpu/schedule/local_layout.hpp"
#include "gpu/schedule/schedule.hpp"
#include "math/butterfly.hpp"
#include "support/os/fork.hpp"

namespace tilefft::gpu {
namespace {

using planner::map_kind;
using planner::pass;
using planner::side;

constexpr std::int64_t line_bytes = 128;
constexpr double lockstep = 32;
constexpr float product = 4;  ///< The operations of a complex product.

/// What a side's maps do to each point.
struct map_work {
  float arithmetic = 0, table_reads = 0, indexing = 0;
  double share = 1;  ///< The elements of memory for each point.
};

map_work work_of_maps(const pass& step, const side& way, bool chained) {
  map_work work;
  shape spans = step.extents;
  for (const planner::map& m : way.maps) {
    switch (m.kind) {
      case map_kind::join: spans[m.axis] *= spans[m.other]; break;
      case map_kind::window:
        work.share *= std::min(1.0, static_cast<double>(m.n) / static_cast<double>(spans[m.axis]));
        spans[m.axis] = m.n;
        work.indexing += 1;
        break;
      case map_kind::twiddle:
        work.arithmetic += 2 * product;
        work.table_reads += chained ? 0.6F : 1.2F;
        break;
      case map_kind::hermitian:
        work.share *=
            std::min(1.0, 0.5 * static_cast<double>(m.n) / static_cast<double>(spans[m.axis]));
        work.indexing += 3;
        break;
      case map_kind::halfcomplex:
      case map_kind::hartley:
      case map_kind::fold: work.share *= 2; break;
      case map_kind::cosine_bins: work.share *= 2; [[fallthrough]];
      case map_kind::phase:
      case map_kind::chirp:
        work.arithmetic += product * static_cast<float>(work.share);
        work.table_reads += static_cast<float>(work.share);
        break;
      default: work.indexing += 3;
    }
  }
  return work;
}

/// Extents with their steps in memory, in elements, from the fastest.
using walk = std::vector<std::pair<std::int64_t, std::int64_t>>;

/// The contiguous bytes with which a walk starts, and what the starts of all such runs align to.
std::pair<double, double> first_run(const walk& inside, const walk& outside, std::int64_t first,
                                    std::int64_t element_bytes) {
  std::int64_t run = first, alignment = line_bytes;
  bool contiguous = true;
  for (const walk* steps : {&inside, &outside}) {
    for (const auto& [extent, step] : *steps) {
      if (extent == 1) continue;
      contiguous = contiguous && steps == &inside && step == run;
      if (contiguous) {
        run *= extent;
      } else {
        alignment = std::gcd(alignment, step * element_bytes);
      }
    }
  }
  return {static_cast<double>(run * element_bytes), static_cast<double>(alignment)};
}

traffic traffic_of(const pass& step, const tile_plan& plan, const tile& box, bool is_load,
                   double share) {
  const side& way = is_load ? step.load : step.store;
  const stage& s = is_load ? box.stages.front() : box.stages.back();
  const int real_axis = step.real ? step.axes.front() : -1;
  const bool holds_reals = is_load == (step.direction == direction::forward);
  const auto element_bytes = static_cast<std::int64_t>(size_of(way.element)) / (way.split ? 2 : 1);

  walk whole, between;
  double elements = share;
  for (const int d : dimensions_by_speed(way)) {
    const std::int64_t extent = d != real_axis ? box.extents[d]
                                : holds_reals  ? step.extents[d]
                                               : box.extents[d] + 1;
    whole.emplace_back(is_load || d == real_axis ? extent : box.stored[d],
                       effective_stride(way, d));
    if (!is_transformed(step, d) && step.extents[d] > extent) {
      between.emplace_back(2, effective_stride(way, d) * extent);
    }
    elements *= static_cast<double>(extent);
  }
  traffic result{elements * static_cast<double>(size_of(way.element))};
  std::tie(result.tile_run, result.tile_alignment) = first_run(whole, between, 1, element_bytes);

  // A thread moves two reals at once where they are neighbours.
  const bool packed = step.real && holds_reals;
  const std::int64_t per_thread = packed && effective_stride(way, real_axis) == 1 ? 2 : 1;
  walk lanes;
  const auto digit_step = [&](const digit& d) {
    const std::int64_t weight = is_load || box.round_trip ? d.in_weight : d.out_weight;
    return effective_stride(way, d.dimension) * weight *
           (packed && d.dimension == real_axis ? 2 : 1);
  };
  if (s.legs >= 0) {
    for (const int d : s.lanes) lanes.emplace_back(box.digits[d].extent, digit_step(box.digits[d]));
    between.emplace_back(box.digits[s.legs].extent, digit_step(box.digits[s.legs]));
  } else {
    lanes = whole;
    if (step.real && !holds_reals && effective_stride(way, real_axis) == 1 &&
        !(is_load ? plan.copy_in : plan.copy_out)) {
      lanes.front().first = (lanes.front().first + 1) / 2;
      between.emplace_back(2, 1);
    }
  }
  std::tie(result.access_run, result.access_alignment) =
      first_run(lanes, between, s.legs >= 0 ? per_thread : 1, element_bytes);
  const double most = lockstep * static_cast<double>(per_thread * element_bytes);
  if (result.access_run > most) {
    const auto run = static_cast<std::int64_t>(result.access_run);
    result.access_alignment =
        static_cast<double>(std::gcd(static_cast<std::int64_t>(result.access_alignment), run));
    result.access_run = most;
  }
  return result;
}

}  // namespace

double butterfly_operations(int radix) {
  const auto& table = os::made_once([] {
    std::array<double, largest_radix + 1> count{0, 0, 4};
    for (int n = 3; n <= largest_radix; ++n) {
      const int p = math::butterflies::first_factor(n), q = n / p;
      const double rotations = std::gcd(p, q) == 1 ? 0 : 2.0 * (p - 1) * (q - 1);
      count[n] = p == n ? (n - 1.0) * (n + 4.0) : p * count[q] + q * count[p] + rotations;
    }
    return count;
  });
  return table[radix];
}

tile_work::tile_work(const pass& step, const tile_plan& plan, const tile& box,
                     scalar_type precision, double tiles)
    : tiles(tiles),
      is_double(precision == scalar_type::float64),
      filtered(step.filter.has_value()),
      held(plan.held),
      local_bytes(least_local_points(box) * slot_bytes(plan, precision)) {
  const auto bytes = static_cast<float>(point_bytes(precision));
  const map_work in = work_of_maps(step, step.load, plan.chained);
  const map_work out = work_of_maps(step, step.store, plan.chained);
  load = traffic_of(step, plan, box, true, in.share);
  store = traffic_of(step, plan, box, false, out.share);
  const auto unpadded = static_cast<float>(volume(box.extents));
  const auto points = static_cast<float>(box.points());
  const auto axis_bytes = static_cast<float>(plan.axes.front().points()) * bytes;

  for (const stage& s : box.stages) {
    const bool first = &s == &box.stages.front(), last = &s == &box.stages.back();
    const bool copies = s.legs < 0;
    const bool pairs = copies && step.real && first == (step.direction == direction::backward);
    const bool alone = first ? plan.copy_in : plan.copy_out;
    const float legs =
        copies ? (pairs && !alone ? 2.0F : 1.0F) : static_cast<float>(box.digits[s.legs].extent);
    const float used = copies ? legs : legs * std::min(1.0F, unpadded / points);
    const float local = legs * static_cast<float>((first ? 0 : 1) + (last ? 0 : 1));
    const float copied = first ? unpadded : static_cast<float>(volume(box.stored));
    stage_work work{static_cast<int>((copies ? copied : points) / legs),
                    static_cast<int>(legs),
                    0,
                    local * (plan.held ? 2.0F : 1.0F),
                    3.0F * static_cast<float>(s.lanes.size()),
                    local * bytes};
    const auto read_table = [&](float reads, float each) {
      work.accesses += reads;
      work.table_reads += reads;
      work.cache_bytes += reads * each;
    };
    for (const map_work* maps : {first ? &in : nullptr, last ? &out : nullptr}) {
      if (maps == nullptr) continue;
      work.arithmetic += used * maps->arithmetic;
      work.indexing += used * maps->indexing;
      work.accesses += used * static_cast<float>(maps->share);
      read_table(used * maps->table_reads, bytes);
    }
    if (pairs) {
      work.arithmetic += 8 + 4 * legs;
      read_table(alone ? 2 : 1, bytes);
    }
    if (copies) {
      // Each point works out its own place, which only powers of two make free.
      const bool regular = !(pairs && alone) && std::has_single_bit(static_cast<unsigned>(copied));
      work.indexing *= legs * (regular ? 0.25F : 1.0F);
      if (box.how == method::rader) read_table(legs, 2.5F * bytes);  // With its bank conflicts.
      stages.push_back(work);
      continue;
    }

    const digit& d = box.digits[s.legs];
    const auto radix = static_cast<int>(d.extent);
    data_registers = std::max(data_registers, radix * static_cast<int>(bytes) / 4);
    work.arithmetic += static_cast<float>(butterfly_operations(radix)) *
                       (s.kind == stage_kind::turn ? 2.0F : 1.0F);
    if (s.kind == stage_kind::turn) {
      work.arithmetic += legs * product;
      read_table(legs, bytes);
      table_bytes += axis_bytes * (box.how == method::bluestein ? 1.5F : 1.0F);
    } else if (d.in_weight > 1) {
      const int entries = plan.chained && radix > 4 ? 3 + (radix - 1) / 4 : radix - 1;
      const auto reads = static_cast<float>(entries);
      const bool shared_by_lanes = box.digits[s.lanes.front()].dimension != d.dimension;
      work.arithmetic += (2 * (legs - 1) - reads) * product;
      read_table(reads, shared_by_lanes ? bytes / 2 : bytes);
      if (s.kind == stage_kind::forward)
        table_bytes += reads * static_cast<float>(d.in_weight) * bytes;
    }
    if (box.how == method::bluestein && d.out_weight == 1) {
      work.arithmetic += used * product;
      read_table(used, bytes);
    }
    stages.push_back(work);
  }
}

}  // namespace tilefft::gpu
