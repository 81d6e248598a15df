#pragma once

// The geometry of a tile: its digits, and the stages that transform them.
//
// The index of a point is written in mixed radix. An axis of length r0 r1 r2 has three digits: its
// input index is (d0 r1 + d1) r2 + d2, and its output index is d0 + r0 (d1 + r1 d2). A stage does
// the butterflies along one digit in place (decimation in frequency). So a point keeps its address
// in shared memory from first to last, a stage needs one barrier, and the threads of each stage may
// be assigned to the other digits in whatever order coalesces its accesses.
//
// In a cluster, each group has the points with a share of the values of one digit. So the
// butterflies along that digit span all the groups, and any other stays within one. The points
// cross between groups once. A first stage pushes its results to their owners, and a last stage
// pulls its legs from them. A stage in the middle also pushes, and up to there the tile is spread
// by the digit of the next stage.

#include <cstdint>
#include <vector>

#include "gpu/schedule/recipe.hpp"
#include "plan/layout.hpp"
#include "plan/pass.hpp"
#include "support/small_vector.hpp"

namespace tilefft::gpu {

using planner::volume;

/// The numbers of some digits, or of some dimensions.
using ordering = small_vector<int, 8>;

/// A thread issues the loads of this many points before it uses one, so their latencies overlap.
inline constexpr std::int64_t points_in_flight = 16;

/// With chained twiddles, leg 4h + l multiplies the table entries of legs 4h and l.
inline constexpr int chain_length = 4;

/// The index along a dimension is the sum of its digits times their weights. A dimension that is
/// not transformed has one digit, with weights of 1.
struct digit {
  int dimension;
  std::int64_t extent;
  std::int64_t in_weight, out_weight;
};

/// The kinds that meet a half spectrum have butterflies only in a paired tile.
enum class stage_kind : std::uint8_t {
  copy_in,   ///< From global to shared memory.
  pack,      ///< From a half spectrum in global memory to packed points.
  forward,   ///< A butterfly, then twiddles.
  multiply,  ///< The middle of a convolution: butterfly, product with a spectrum, butterfly.
  /// The middle of a real convolution. It unpacks pairs of bins, multiplies them by the filter, and
  /// packs them again.
  multiply_bins,
  inverse,   ///< Twiddles, then a butterfly. It undoes a forward stage.
  unpack,    ///< From packed points to a half spectrum in global memory.
  copy_out,  ///< From shared to global memory.
};

struct stage {
  stage_kind kind;
  /// The digit along which the butterflies run, or -1 if it has none. A butterfly's inputs are its
  /// legs.
  int radix_digit = -1;
  /// The other digits, which number the butterflies. Neighbouring threads differ in the first.
  ordering thread_digits{};
  /// Coalescing, in global memory or across a cluster, fixes the order of `thread_digits`.
  /// Otherwise lay_out may change it.
  bool has_fixed_order = false;
  /// In a cluster, a group takes the items with its share of this digit's values. It is -1 where a
  /// first or last stage spans the cluster, whose items are dealt out in runs.
  int divided_digit = -1;

  [[nodiscard]] bool is_copy() const { return radix_digit < 0; }
  [[nodiscard]] bool meets_bins() const {
    using enum stage_kind;
    return kind == pack || kind == unpack || kind == multiply_bins;
  }
};

struct tile {
  tile(const planner::pass& pass, const tile_recipe& recipe);

  /// Always direct, if the tile has several axes.
  fft_method method;
  /// It transforms, multiplies and transforms back, and so ends in input order. That serves a
  /// pass's filter, and Rader's and Bluestein's algorithms.
  bool convolves;
  /// For each dimension, the points that the tile loads and stores, without Bluestein's padding.
  shape extents;
  /// `extents`, without the points that the store crops off the end.
  shape stored;
  /// Sorted by the load's stride on their dimension, and within a dimension by rising input weight.
  small_vector<digit, 8> digits;
  std::vector<stage> stages;
  int groups;
  /// The digit that is spread among the groups, or -1 if there is one group.
  int spread_digit = -1;
  /// A group has the values v and r - v of that digit, and so each bin beside its mirror image.
  bool is_mirrored = false;

  /// How many values of digit d one group has, where the groups divide digit `divided`.
  [[nodiscard]] std::int64_t share(int d, int divided) const {
    return digits[d].extent / (d == divided ? groups : 1);
  }
  /// Whether the spread digit is one of this dimension's.
  [[nodiscard]] bool is_spread(int dimension) const {
    return groups > 1 && digits[spread_digit].dimension == dimension;
  }
  /// The stage in the middle at which the points cross between groups, if there is one.
  [[nodiscard]] const stage* crossing() const;
  /// Whether a stage reaches into the shared memory of other groups.
  [[nodiscard]] bool spans_cluster(const stage& stage) const {
    return !stage.is_copy() && stage.radix_digit == spread_digit;
  }
  /// The product of the digits' extents, which includes Bluestein's padding.
  [[nodiscard]] std::int64_t points() const;
  /// All digits but `except`, by rising stride in a side's memory. `by_output` says whether that
  /// memory is indexed by the output weights or by the input weights.
  [[nodiscard]] ordering in_memory_order(const planner::side& side, bool by_output,
                                         int except) const;
};

/// The complex points along an axis of a pass. A real axis packs two samples in each.
std::int64_t axis_points(const planner::pass& pass, int axis);

/// In a tile that lives in registers, even a thread with no butterfly of its own computes one. So
/// the middle stages must not read a filter from memory, or update Rader's point 0.
inline bool can_live_in_registers(const planner::pass& pass, fft_method method) {
  return !pass.filter && method != fft_method::rader;
}

/// Whether the tile can be paired, and shared by a cluster, as far as its recipe asks for those.
bool is_well_formed(const planner::pass& pass, const tile_recipe& recipe, const tile& tile);

/// A key for sorting dimensions: planner::effective_stride, but a stride of 0 comes last.
std::int64_t stride_rank(const planner::side& side, int dimension);

/// The dimensions of a pass, from the smallest stride in a side's memory to the largest.
ordering dimensions_by_stride(const planner::side& side);

}  // namespace tilefft::gpu
