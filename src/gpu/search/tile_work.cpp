// Counts the work of each stage. The counts follow what codegen/ writes, roughly: the cost model's
// fitted weights absorb their scale, so a change here calls for a new fit.

#include "gpu/search/tile_work.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "gpu/schedule/index_maps.hpp"
#include "gpu/schedule/loaded_runs.hpp"
#include "gpu/schedule/pass_sequence.hpp"
#include "gpu/schedule/shared_layout.hpp"
#include "math/butterfly.hpp"
#include "support/os/fork.hpp"

namespace tilefft::gpu {
namespace {

using planner::pass;

/// The instructions of a complex product.
constexpr float product = 4;
/// The instructions that rearrange a pair of bins for the special item: see codegen/bin_item.hpp.
constexpr float selects = 2;
/// The integer instructions to extract one digit from an index, or to permute a position.
constexpr float index_operations = 3;
/// The fraction of a copy's indexing that is left if its extents are powers of two.
constexpr float power_of_two_indexing = 0.25F;
/// The mean table reads for each point of a twiddle map, without and with chaining.
constexpr float twiddle_map_reads = 1.2F, chained_twiddle_map_reads = 0.6F;
/// Rader's permutation has bank conflicts, so each point counts as this many through shared memory.
constexpr float permuted_points = 2.5F;
/// Bluestein's tables over its padded length: the spectrum, and a chirp of about half that.
constexpr float bluestein_tables = 1.5F;

/// What the maps of a side do for each point.
struct map_work {
  float arithmetic = 0, table_reads = 0, indexing = 0;
  double elements = 1;  ///< The elements that it loads or stores.
};

map_work work_of_maps(const pass& pass, const planner::side& side, bool chained) {
  using enum planner::map_kind;
  map_work work;
  // A callback's code is in no signature, so every one counts as a product with a window.
  if (side.callback) work = {product, 1, index_operations};
  if (side.maps.empty()) return work;
  // The range of each position, as the next map sees it.
  small_vector<std::int64_t, 8> spans(pass.extents.begin(), pass.extents.end());
  for (const planner::map& map : side.maps) {
    const auto keep_only = [&](double positions) {
      work.elements *= std::min(1.0, positions / static_cast<double>(spans[map.axis]));
    };
    switch (map.kind) {
      case join: spans[map.axis] *= spans[map.other]; break;
      case window:
        keep_only(static_cast<double>(most_n(map)));
        spans[map.axis] = most_n(map);
        work.indexing += 1;
        break;
      case twiddle:
        work.arithmetic += 2 * product;
        work.table_reads += chained ? chained_twiddle_map_reads : twiddle_map_reads;
        break;
      case hermitian:
        keep_only(0.5 * static_cast<double>(most_n(map)));
        work.indexing += index_operations;
        break;
      case halves: spans[map.axis] *= 2; [[fallthrough]];
      case halfcomplex:
      case hartley:
      case fold: work.elements *= 2; break;
      case cosine_bins: work.elements *= 2; [[fallthrough]];
      case phase:
      case chirp:
        work.arithmetic += product * static_cast<float>(work.elements);
        work.table_reads += static_cast<float>(work.elements);
        break;
      case reverse:
      case rotate:
      case even_then_odd:
      case mirror_even:
      case mirror_odd:
      case negate_index:
      case alternate:
      case weigh_one: work.indexing += index_operations; break;
      case conjugate: break;
    }
  }
  return work;
}

void add_table_reads(stage_work& work, float reads, float bytes_each) {
  work.accesses += reads;
  work.table_reads += reads;
  work.l1_bytes += reads * bytes_each;
}

/// Counts the stages of one tile.
struct stage_counter {
  const planner::pass& pass;
  const tile_recipe& recipe;
  const gpu::tile& tile;
  float point_bytes;
  map_work load_maps, store_maps;
  double table_bytes = 0;

  [[nodiscard]] bool is_first(const stage& stage) const { return &stage == &tile.stages.front(); }
  [[nodiscard]] bool is_last(const stage& stage) const { return &stage == &tile.stages.back(); }

  /// What any stage does: it reads and writes its legs, in shared memory or through a side's maps.
  /// Only `unpadded_legs` of them, on average, lie outside Bluestein's padding.
  [[nodiscard]] stage_work moves(const stage& stage, float points, float legs,
                                 float unpadded_legs) const {
    const float shared =
        legs * static_cast<float>((is_first(stage) ? 0 : 1) + (is_last(stage) ? 0 : 1));
    // A step takes the time of a whole word, even if it moves only half of one.
    const auto steps = static_cast<float>(recipe.exchange_steps());
    stage_work work{.items = static_cast<int>(points / legs) / tile.groups,
                    .legs = static_cast<int>(legs),
                    .holds_all = recipe.in_registers() || &stage == tile.crossing(),
                    .accesses = shared * steps,
                    .indexing = index_operations * static_cast<float>(stage.thread_digits.size()),
                    .l1_bytes = shared * std::max(point_bytes, steps * register_bytes)};
    const auto add_side = [&](const map_work& maps) {
      work.arithmetic += unpadded_legs * maps.arithmetic;
      work.indexing += unpadded_legs * maps.indexing;
      work.accesses += unpadded_legs * static_cast<float>(maps.elements);
      add_table_reads(work, unpadded_legs * maps.table_reads, point_bytes);
    };
    if (is_first(stage)) add_side(load_maps);
    if (is_last(stage)) add_side(store_maps);
    return work;
  }

  [[nodiscard]] stage_work copy(const stage& stage) const {
    const bool first = is_first(stage);
    const bool multiplies = stage.kind == stage_kind::multiply_bins;
    const bool is_half_spectrum = stage.meets_bins();
    const bool single_bins = pass.has_bins(first) && (first ? recipe.copy_in : recipe.copy_out);
    const float legs = is_half_spectrum && !single_bins ? 2.0F : 1.0F;
    const auto points = static_cast<float>(volume(first ? tile.extents : tile.stored));
    stage_work work = moves(stage, points, legs, legs);
    if (is_half_spectrum) {
      // The even and odd parts and their twiddle, then each bin: see codegen/copy_stage.cpp.
      work.arithmetic += 2 * product + product * legs;
      add_table_reads(work, single_bins ? 2 : 1, point_bytes);
    }
    if (multiplies) {  // The filter, and the same pairing in reverse.
      work.arithmetic += 2 * product + 2 * product * legs;
      add_table_reads(work, legs, point_bytes);
    }
    // Each point works out its own address, by divisions that only powers of two make cheap.
    const bool is_cheap = !single_bins && std::has_single_bit(static_cast<unsigned>(points));
    work.indexing *= legs * (is_cheap ? power_of_two_indexing : 1.0F);
    if (tile.method == fft_method::rader)
      add_table_reads(work, legs, permuted_points * point_bytes);
    return work;
  }

  /// Also adds the stage's tables to `table_bytes`.
  stage_work butterflies(const stage& stage) {
    const digit& digit = tile.digits[stage.radix_digit];
    const auto radix = static_cast<int>(digit.extent);
    const auto legs = static_cast<float>(radix), points = static_cast<float>(tile.points());
    const float unpadded_legs =
        legs * std::min(1.0F, static_cast<float>(volume(tile.extents)) / points);
    const bool multiplies = stage.kind == stage_kind::multiply;
    const bool is_bluestein = tile.method == fft_method::bluestein;

    stage_work work = moves(stage, points, legs, unpadded_legs);
    const bool transforms_twice = multiplies || stage.kind == stage_kind::multiply_bins;
    work.arithmetic += static_cast<float>(butterfly_operations(radix) * (transforms_twice ? 2 : 1));
    if (multiplies) {
      work.arithmetic += legs * product;
      add_table_reads(work, legs, point_bytes);
      table_bytes += static_cast<float>(recipe.axes.front().points()) * point_bytes *
                     (is_bluestein ? bluestein_tables : 1.0F);
    } else if (index_maps(recipe.axes.front()).has_twiddles(digit.in_weight)) {
      // Every leg but the first has a twiddle. One that is not read costs a second product.
      const bool chains = recipe.chained && radix > chain_length;
      const auto reads =
          static_cast<float>(chains ? chain_length - 1 + (radix - 1) / chain_length : radix - 1);
      work.arithmetic += (2 * (legs - 1) - reads) * product;
      // Neighbouring threads that differ in another dimension read the same entry, in a broadcast.
      const bool is_broadcast =
          tile.digits[stage.thread_digits.front()].dimension != digit.dimension;
      add_table_reads(work, reads, is_broadcast ? point_bytes / 2 : point_bytes);
      // An inverse stage reads the table of its forward one.
      if (stage.kind != stage_kind::inverse) {
        table_bytes += reads * static_cast<float>(digit.in_weight) * point_bytes;
      }
    }
    // The first and the last butterflies multiply by the chirp.
    if (is_bluestein && digit.out_weight == 1) {
      work.arithmetic += unpadded_legs * product;
      add_table_reads(work, unpadded_legs, point_bytes);
    }
    return work;
  }

  /// Two butterflies, and a pair of bins for each of their legs.
  stage_work paired_butterflies(const stage& stage) {
    stage_work work = butterflies(stage);
    const auto pairs = static_cast<float>(work.legs);
    const bool multiplies = stage.kind == stage_kind::multiply_bins;
    const bool is_along = tile.digits[stage.radix_digit].dimension == pass.axes.front();
    work.items = (work.items + 1) / 2;
    work.legs *= 2;
    for (float* count :
         {&work.arithmetic, &work.accesses, &work.indexing, &work.l1_bytes, &work.table_reads}) {
      *count *= 2;
    }
    work.arithmetic +=
        pairs * ((multiplies ? 2 : 1) * (4 * product + selects) + (is_along ? product : 0));
    add_table_reads(work, 2 + (multiplies ? 2 * pairs : 0), point_bytes);
    return work;
  }
};

}  // namespace

double butterfly_operations(int radix) {
  // An odd prime n takes (n - 1)(n + 4). A product p q takes p butterflies of q and q of p, with
  // twiddles between them unless p and q are coprime (the prime-factor algorithm).
  const auto& table = os::made_once([] {
    std::array<double, largest_radix + 1> count{0, 0, 4};
    for (int n = 3; n <= largest_radix; ++n) {
      const int p = math::butterflies::first_factor(n), q = n / p;
      const double twiddles = std::gcd(p, q) == 1 ? 0 : 2.0 * (p - 1) * (q - 1);
      count[n] = p == n ? (n - 1.0) * (n + 4.0) : p * count[q] + q * count[p] + twiddles;
    }
    return count;
  });
  return table[radix];
}

tile_work::tile_work(const pass& pass, const tile_recipe& recipe, const tile& tile,
                     scalar_type precision, const device_limits& limits, double tiles)
    : tiles(tiles),
      is_double(precision == scalar_type::float64),
      filtered(pass.filter.has_value()),
      prefetches_in_bulk(tiles > limits.compute_units &&
                         loaded_runs(pass, tile).suit_bulk_prefetch(limits)),
      reads_long_table(gpu::reads_long_table(pass, precision, limits)),
      stores_scratch(pass.store.role == planner::array_role::scratch),
      revisits_edges(pass.has_bins(true) && pass.axes.size() > 1),
      exchange_steps(recipe.exchange_steps()),
      shared_bytes(unpadded_shared_points(tile) * shared_bytes_per_point(recipe, precision)),
      groups(tile.groups),
      crosses_in_middle(tile.crossing() != nullptr),
      pulls_pairs(tile.stages.back().meets_bins()),
      load(traffic_of(pass, recipe, tile, true, work_of_maps(pass, pass.load, false).elements,
                      limits)),
      store(traffic_of(pass, recipe, tile, false, work_of_maps(pass, pass.store, false).elements,
                       limits)) {
  count_stages(pass, recipe, tile, precision);
  if (stores_scratch || pass.load.role == planner::array_role::scratch) {
    scratch_bytes = tiles * (stores_scratch ? store : load).bytes;
  }
  const double remote_bytes = static_cast<double>(shared_bytes) * (groups - 1) / groups;
  for (const stage& stage : tile.stages) {
    if (!tile.spans_cluster(stage)) continue;
    (&stage == &tile.stages.back() ? pulled_bytes : pushed_bytes) += remote_bytes;
  }
}

void tile_work::count_stages(const pass& pass, const tile_recipe& recipe, const tile& tile,
                             scalar_type precision) {
  stage_counter counter{pass,
                        recipe,
                        tile,
                        static_cast<float>(point_bytes(precision)),
                        work_of_maps(pass, pass.load, recipe.chained),
                        work_of_maps(pass, pass.store, recipe.chained)};
  stages = {};
  for (const stage& stage : tile.stages) {
    stages.push_back(stage.is_copy()      ? counter.copy(stage)
                     : stage.meets_bins() ? counter.paired_butterflies(stage)
                                          : counter.butterflies(stage));
    if (stage.is_copy()) continue;
    const std::int64_t bytes = stages.back().legs * point_bytes(precision);
    data_registers = std::max(data_registers, static_cast<int>(bytes / register_bytes));
  }
  table_bytes = counter.table_bytes;
}

}  // namespace tilefft::gpu
