#pragma once

// One item of a stage that meets a half spectrum: some pairs of bins k and m - k, and the points of
// the packed transform, of period m, that lie in the same places.
//
// Without butterflies, an item is one pair. With them, it is a butterfly and its mirror image,
// which make a pair for each leg. If the legs are J apart, butterfly j mirrors butterfly J - j, and
// leg l meets leg r - 1 - l. Butterfly 0 is special:
// - Where the legs run across the real axis, its leg l meets leg -l modulo r.
// - Where they run along it, butterflies 0 and J / 2 each mirror themselves. So they share an item,
//   in which each has half of the pairs, and bin m / 2 is left over.
// A few selects rearrange the special item, so all threads run the same code.

#include <array>
#include <cstddef>
#include <vector>

#include "gpu/codegen/tile_context.hpp"

namespace tilefft::gpu {

struct bin_pair {
  tile_context::position bin, mirror;
  ir::value k;
  ir::value exists;
  bool alone;  ///< The mirror is not this item's to store.
};

class bin_item {
 public:
  using values = tile_context::values;
  /// For each pair, the values at its bin and at its mirror.
  using pair_values = std::vector<std::array<complex_value, 2>>;

  /// `first` is the bin of its first pair.
  bin_item(const tile_context& context, std::size_t index, const tile_context::position& first,
           bool alone);

  /// The table entries from which `root` makes w(k, 2m) for any pair.
  [[nodiscard]] values read_roots(ir::value guard) const;
  [[nodiscard]] complex_value root(std::size_t pair, const values& roots) const;

  /// Reads from shared memory what `points_from` takes.
  [[nodiscard]] values read_legs(ir::value guard) const;
  [[nodiscard]] pair_values points_from(values legs) const;
  /// The reverse. The guard can keep out the points at the bins; those at the mirrors have their
  /// own.
  void write_points(const pair_values& points, ir::value guard) const;

  std::vector<bin_pair> pairs;

 private:
  /// Where a pair's two points lie among the legs of both butterflies.
  [[nodiscard]] std::array<std::int64_t, 2> legs_of(std::size_t pair, bool of_special_item) const;
  [[nodiscard]] bool is_in_upper_half(std::int64_t leg) const { return along_ && 2 * leg >= legs_; }

  const tile_context& context_;
  std::size_t index_;
  const stage& stage_;
  int axis_;  ///< The real one.
  std::int64_t digit::*weight_;
  std::int64_t legs_ = 1, leg_stride_ = 0;
  bool along_ = false;  ///< Whether the legs run along the real axis.
  ir::value is_special_, has_mirror_;
  /// The point of leg 0 in each of the two butterflies.
  std::array<tile_context::position, 2> origins_;
};

}  // namespace tilefft::gpu
