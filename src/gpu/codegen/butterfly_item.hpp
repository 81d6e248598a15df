#pragma once

// One butterfly of a stage: where its legs come from, its twiddles, and where its results go.

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "gpu/codegen/tile_context.hpp"

namespace tilefft::gpu {

class butterfly_item {
 public:
  using values = tile_context::values;

  /// A butterfly of stage `index`. Its number gives the values of the stage's thread digits.
  butterfly_item(const tile_context& context, std::size_t index, ir::value number);
  /// The one whose leg 0 has this position, by the input weights or by the output weights.
  butterfly_item(const tile_context& context, std::size_t index,
                 const tile_context::position& first, std::int64_t digit::*weight);

  /// A line that overhangs the data may compute on whatever shared memory holds, but it must not
  /// access global memory.
  [[nodiscard]] ir::value is_wanted() const;
  [[nodiscard]] values read(ir::value guard) const;
  /// Computes the butterfly with all that its kind of stage adds, and writes the results.
  void finish(values x, ir::value guard) const;

 private:
  butterfly_item(const tile_context& context, std::size_t index);
  /// `slot` is the digit's value, but counts within this group's share if the groups divide it.
  void set_digit(int d, ir::value digit, ir::value slot);

  /// A leg's position in the tile, by the input weights or by the output weights.
  [[nodiscard]] tile_context::position position(std::int64_t leg,
                                                std::int64_t digit::*weight) const;
  [[nodiscard]] guarded_position in_pass(const tile_context::position& at, ir::value guard,
                                         std::int64_t leg_stride) const;
  /// An owner waits for all its points, so even a line that overhangs the data is pushed, as zeros.
  [[nodiscard]] bool pushes_input() const { return index_ == 0 && tile_.spans_cluster(stage_); }

  [[nodiscard]] ir::value own_offset(std::int64_t leg) const;
  /// For a butterfly that spans the cluster: a leg's offset in its owner's memory, and the owner.
  [[nodiscard]] std::pair<ir::value, ir::value> place_in_cluster(std::int64_t leg) const;
  [[nodiscard]] complex_value read_shared(std::int64_t leg, ir::value guard) const;
  void write_shared(std::int64_t leg, complex_value v, ir::value guard) const;

  /// Whether a position lies before Bluestein's zero padding.
  [[nodiscard]] ir::value is_unpadded(const tile_context::position& at) const;
  /// Multiplies by Bluestein's chirp, if the tile has one.
  [[nodiscard]] complex_value chirped(complex_value v, const tile_context::position& at,
                                      ir::value guard) const;
  void twiddle(values& x) const;
  [[nodiscard]] complex_value kernel_spectrum(std::int64_t leg) const;
  void multiply(values& x) const;
  void write(const values& x, ir::value guard) const;

  const tile_context& context_;
  kernel_scope& scope_;
  const tile& tile_;
  std::size_t index_;
  const stage& stage_;
  const digit& radix_digit_;
  std::vector<ir::value> digits_;
  /// The offset of leg 0 in this group's memory, and in that of the groups that it spans.
  ir::value first_offset_, first_remote_;
  bool is_early_;  ///< It reads from the layout that holds until the tile's crossing.
  const shape& strides_;
  /// Those of leg 0, by the input and by the output weights. Each is empty until it is needed.
  mutable std::array<tile_context::position, 2> first_positions_;
};

}  // namespace tilefft::gpu
