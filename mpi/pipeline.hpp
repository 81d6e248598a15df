#pragma once

// The steps of one exchange: each piece is packed, sent and unpacked.

#include "exchange.hpp"
#include "step.hpp"

namespace tilefft::mpi {

struct pipeline {
  int rank;
  std::vector<piece> pieces;
  /// Of the elements in a message.
  dimension_order order;
  stored source, target;
  /// The axes that the packing and the unpacking transform. With none, they copy each block.
  dimension_set packed, unpacked;
  /// Holds two pieces that leave and two that arrive, so that one travels while another is worked
  /// on. Without it all are packed, then sent, then unpacked, which needs no third array.
  std::optional<array_id> ring{};

  /// The elements that a ring needs.
  [[nodiscard]] std::int64_t ring_count() const;
  /// Throws unsupported_configuration if a piece has more elements than MPI can count.
  void add_steps(std::vector<step>& steps) const;
};

/// Whether a pass along `axes` can store each piece so that each of its blocks is one run.
bool can_fuse_packing(const std::vector<piece>& pieces, const region& source, dimension_set axes,
                      const dimension_order& order);

}  // namespace tilefft::mpi
