#pragma once

// The rules of thumb that decide which candidates the cost model sees.
//
// A program has far too many recipes to weigh them all, so each level of the search keeps only the
// likely ones. Any values here give correct transforms, and unlike the cost model's weights they
// are not fitted. A comment that ends in "H100" marks a value whose only ground is that it gives
// good recipes on that card. "Search time" marks a bound whose only purpose is a quick commit.

#include <array>
#include <cstddef>
#include <cstdint>

namespace tilefft::gpu {

/// How many candidates each level of the search keeps. All of these bound the search time.
struct search_breadth {
  /// The partial recipes that the beam search carries from one pass to the next.
  std::size_t beam_width;
  /// The splits of a long axis into passes, and the same for each of Bluestein's padded lengths.
  std::size_t splits, padded_splits;
  /// Bluestein's padded lengths, for a convolution in several passes and for one in a tile.
  std::size_t long_paddings, tile_paddings;
  /// The lists of radices for each number of stages. Bluestein gets fewer, having several lengths.
  std::size_t radix_lists, bluestein_radix_lists;
  /// An axis's recipe is dropped if its rough work is above this multiple of the least.
  double work_ratio;
  /// The recipes of each axis that a tile tries, if it has one axis, two, or more.
  std::array<std::size_t, 3> recipes_per_axis;
  /// The rounds in which the best tiles of a pass try their radices in other orders.
  int reorderings = 0;
  /// Leaves out what only much data can repay: a launch more than is needed, tiles so wide that
  /// they leave SMs idle, a padded length that few other lengths share, paired tiles, and the
  /// candidates' layouts.
  bool for_small_data = false;
};

/// For small data, where a longer search could gain less than a microsecond for each call.
inline constexpr search_breadth quick_search{.beam_width = 1,
                                             .splits = 3,
                                             .padded_splits = 1,
                                             .long_paddings = 1,
                                             .tile_paddings = 2,
                                             .radix_lists = 1,
                                             .bluestein_radix_lists = 1,
                                             .work_ratio = 1.6,
                                             .recipes_per_axis = {4, 2, 1},
                                             .for_small_data = true};
/// For any other commit that takes the model's first choice.
inline constexpr search_breadth narrow_search{.beam_width = 2,
                                              .splits = 4,
                                              .padded_splits = 3,
                                              .long_paddings = 2,
                                              .tile_paddings = 4,
                                              .radix_lists = 2,
                                              .bluestein_radix_lists = 1,
                                              .work_ratio = 1.6,
                                              .recipes_per_axis = {7, 3, 2},
                                              .reorderings = 2};
/// For one that wants several recipes, to time them or to find one that fits.
inline constexpr search_breadth wide_search{.beam_width = 4,
                                            .splits = 6,
                                            .padded_splits = 5,
                                            .long_paddings = 3,
                                            .tile_paddings = 6,
                                            .radix_lists = 3,
                                            .bluestein_radix_lists = 2,
                                            .work_ratio = 1.8,
                                            .recipes_per_axis = {10, 4, 2},
                                            .reorderings = 2};

namespace heuristics {

// The radices of an axis (axis_choices.cpp). Work is in instructions for each point.

/// The work of a stage beside its butterflies: twiddles, and the exchange through shared memory.
inline constexpr double stage_work = 10;
/// The part of that which goes to twiddles.
inline constexpr double twiddle_work = 6;
/// For each leg of the largest butterfly, whose registers lower the occupancy. H100.
inline constexpr double work_per_largest_leg = 0.3;
/// Once the largest radix is this small, lists with still more stages are not tried. H100.
inline constexpr std::int64_t small_radix = 12;
/// A tile that lives in registers may fill one in this many of an SM's. The rest are for indices,
/// twiddles and the butterflies' temporaries.
inline constexpr std::int64_t register_tile_divisor = 2;

// Bluestein's padded lengths (axis_choices.cpp).

/// Their largest prime factor. Smooth numbers lie relatively closer together as they grow, so from
/// `long_padding` on the smaller primes are enough to keep the padding low.
inline constexpr int short_padding_prime = 13, long_padding_prime = 7;
inline constexpr std::int64_t long_padding = 4096;
/// A prime factor p costs log2(p) for each point, and an odd one (base + slope * p) times that:
/// powers of two have the cheapest butterflies, and divide evenly among warps. H100.
inline constexpr double odd_prime_base = 1.1, odd_prime_slope = 0.03;
/// For small data, a long padded length is one of this many in each octave. So neighbouring
/// lengths share their search and their kernels.
inline constexpr std::int64_t paddings_per_octave = 4;

// Cuts (cut_choices.cpp).

/// The most passes to merge into one tile, and the most to split one axis into. Search time.
inline constexpr std::size_t most_merged_passes = 7;
inline constexpr int most_split_factors = 8;
/// An axis that fits a tile is never split below the first length, or below the second if it is
/// contiguous. H100.
inline constexpr std::int64_t least_split_length = 512, least_contiguous_split_length = 4096;
/// With more lines than this, a tile for each fills the device, so a contiguous axis that a tile
/// can transform directly is not split. It is about two for each SM of an H100.
inline constexpr double lines_that_fill_device = 256;
/// A strided pass needs several lines in its tile for coalesced accesses. If so many lines of every
/// factor fit, splits with one more factor are not tried.
inline constexpr std::int64_t ample_lines = 32;
/// If fewer lines than this of a length's largest prime factor fit, Bluestein is tried as well.
inline constexpr std::int64_t few_lines = 16;
/// These add to the rough work of a factor of a split, in instructions for each point. H100.
/// The first is times the fraction of the largest tile that one line fills. The second is divided
/// by the factor, since a short one gets little done for its trip through memory.
inline constexpr double full_tile_penalty = 400, short_factor_penalty = 200;
/// A factor is the length of the other passes' rows. These apply if such rows, in single precision,
/// start inside a sector, and inside a cache line.
inline constexpr double split_sector_penalty = 6, split_line_penalty = 3;

// Tiles (tile_choices.cpp).

/// A tile takes lines until it has this many points, or this many lines if that is more. More would
/// only lengthen the kernel; the second bound leaves long strided lines their coalesced accesses.
inline constexpr std::int64_t ample_tile_points = 8192, ample_tile_lines = 32;
/// Tiles below this many points are tried only if larger ones would leave an SM fewer than
/// `ample_tiles_per_sm`. H100.
inline constexpr double small_tile_points = 1000, ample_tiles_per_sm = 8;
/// For small data, a tile of several lines and above `least_wide_points` is tried only if there is
/// still one for every `sms_per_wide_tile` SMs. Search time.
inline constexpr double least_wide_points = 512, sms_per_wide_tile = 2.5;
/// The numbers of lines to try, in quarters of each power of two. Search time.
inline constexpr std::array<std::int64_t, 3> line_quarters{4, 5, 6};
/// A width is adjusted to divide its dimension evenly only below this many tiles. With more, the
/// last tile wastes little, and the width stays independent of the batch size.
inline constexpr std::int64_t most_evened_tiles = 16;
/// Chained twiddles save no load below this radix.
inline constexpr std::int64_t least_chained_radix = 6;
/// A tile is also tried in a cluster if an SM holds fewer than this many of it. Then one group
/// cannot compute while others load and store.
inline constexpr int ample_resident = 3;
/// An SM holds from so many to so many groups of a cluster, by their shared memory. H100.
inline constexpr int least_resident_in_cluster = 2, most_resident_in_cluster = 8;

// Launches (launch_choices.cpp and search.cpp).

/// The occupancy is limited so that a thread has registers for its data, counted as at least
/// `least_data_registers`, and so many more for indices and temporaries. With fewer, it would spill
/// too much to be worth weighing. H100.
inline constexpr int least_data_registers = 16;
inline constexpr int spare_float_registers = 22, spare_double_registers = 33;
/// A stage at which the points cross a cluster holds them all only briefly, and needs fewer. H200.
inline constexpr int spare_crossing_registers = 16;
/// More points than this for each thread make a kernel long, and slow to compile.
inline constexpr std::int64_t most_points_per_thread = 64;
/// The thread counts to try give each thread at most this many items of some stage. Search time.
inline constexpr int most_iterations = 4;
/// A time grows by this fraction for each instruction of the kernel, so that among recipes of equal
/// speed the one that compiles soonest wins.
inline constexpr double compile_penalty = 8e-6;
/// The tiles that try other orders of their radices, in each round. Search time.
inline constexpr std::size_t reordered_tiles = 4;
/// Finding a layout is slow, so only this many candidates beyond those asked for get one.
/// Search time.
inline constexpr std::size_t extra_layouts = 11;

// Fused launches (launch_choices.cpp and search.cpp). The divisors divide the size of the L2 cache.

/// Three passes make a long convolution: columns, filtered rows, and columns again.
inline constexpr std::size_t most_fused_passes = 3;
/// The warps in a group to try. All the passes must use the same number. Search time.
inline constexpr std::array fused_warps{2, 3, 4, 5, 6, 8, 10, 12, 16, 32};
/// Data below this size stays in L2 between launches, its input and output together. It gains
/// nothing from fusing or from streaming.
inline constexpr std::int64_t cached_data_divisor = 2;
/// The size to aim for in a piece, which is 256 KiB on an H100. Small pieces keep little of the
/// cache in use.
inline constexpr std::int64_t usual_piece_divisor = 200;
/// A larger piece than this would leave L2 before the next pass read it.
inline constexpr std::int64_t largest_piece_divisor = 3;
/// The least margin by which a pass runs ahead of the next. H100.
inline constexpr std::int64_t least_lag_divisor = 32;
/// Beyond that, a piece and the margin together take at most this part of L2. H100.
inline constexpr std::int64_t most_percent_in_flight = 44;

}  // namespace heuristics

}  // namespace tilefft::gpu
