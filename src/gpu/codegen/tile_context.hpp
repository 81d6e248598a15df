#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "gpu/codegen/exchange.hpp"
#include "gpu/codegen/side_access.hpp"
#include "gpu/schedule/local_layout.hpp"
#include "gpu/schedule/tile.hpp"

namespace tilefft::gpu {

/// Which tile a group has. For each dimension: its first position, and how many from there on
/// lie within the pass.
struct tile_origin {
  std::vector<ir::value> first, room;
};

/// One group's tile, as its stages see it: the ways to global and to local memory.
class tile_context {
 public:
  /// A position within the tile, for each dimension.
  using position = std::vector<ir::value>;
  using values = std::vector<complex_value>;

  tile_context(kernel_scope& scope, const planner::pass& step, const tile_plan& plan,
               const device_limits& limits, tile_origin origin, const side_access& load,
               const side_access& store);

  /// The work of a stage, as items that the threads share. Each function gets an item's number.
  struct work {
    std::int64_t count;
    /// So many rounds read before the first of them finishes, so that their loads wait for memory
    /// side by side.
    std::int64_t together;
    /// Whether the stage meets global memory on the tile's way in, and on its way out.
    bool is_first, is_last;
    /// Reads where its second argument holds.
    std::function<values(ir::value, ir::value)> read;
    std::function<void(ir::value, values)> finish;
    /// If set, the items for which it fails are skipped.
    std::function<ir::value(ir::value)> is_wanted{};

    [[nodiscard]] ir::value is_active(ir::value item) const;
  };
  void share(const work& items) const;

  /// Whether a position lies within the pass, which the last tiles may overhang.
  [[nodiscard]] ir::value is_inside(const position& at) const;
  [[nodiscard]] place in_pass(const position& at, ir::value guard) const;
  /// The point that enters the forward transform here: reals are paired, and a backward transform
  /// is the conjugate of the forward transform of the conjugates.
  [[nodiscard]] complex_value fetch(const place& at) const;
  /// The reverse of fetch, with the pass's scale.
  void deliver(const place& at, complex_value v) const;

  /// The place in local memory of an input or of a result.
  [[nodiscard]] ir::value slot(const position& at, bool of_result, ir::value guard) const;

  kernel_scope& scope;
  const planner::pass& step;
  const tile_plan& plan;
  tile box;
  const local_layout layout;
  const side_access load, store;
  const ir::value scale;
  mutable exchange local;

 private:
  void share_held(const work& items) const;
  [[nodiscard]] ir::value rader_slot(ir::value p, ir::value guard) const;

  tile_origin origin_;
};

/// The digits of a number, the lowest first, one for each extent. The last takes all that is left.
std::vector<ir::value> digits_of(ir::value number, const shape& extents);

}  // namespace tilefft::gpu
