#pragma once

// The exchange of a tile's points between the threads of two stages, through shared memory.

#include <deque>
#include <functional>
#include <vector>

#include "gpu/codegen/kernel_scope.hpp"

namespace tilefft::gpu {

/// For a tile in shared memory, a stage writes its points, and the next reads them after a barrier.
///
/// For a tile in registers, shared memory holds one scalar for each point, so the exchange goes in
/// halves. A stage writes its real parts and keeps the imaginary ones. After a barrier the next
/// stage reads the real parts, and after two more it reads the imaginary parts from the same
/// offsets.
class exchange {
 public:
  exchange(kernel_scope& scope, tile_level level);

  /// Offsets count points, and come from the tile's shared_layout.
  [[nodiscard]] complex_value read(ir::value offset, ir::value guard);
  void write(ir::value offset, complex_value v, ir::value guard);

  /// Emits a stage that follows a barrier. In halves it calls `write_stage` twice. That must read
  /// the same offsets both times, and do nothing else while is_reading_reals().
  void receive(const std::function<void()>& write_stage);
  [[nodiscard]] bool is_reading_reals() const { return is_reading_reals_; }
  /// In halves, a further guard on the writes from here on.
  void writes_if(ir::value condition) { may_write_ = condition; }

 private:
  struct kept_part {
    ir::value offset, imaginary, guard;
  };

  ir::builder& code_;
  int array_;
  bool in_halves_, is_reading_reals_ = false;
  ir::value may_write_;
  std::vector<kept_part> kept_;
  std::deque<ir::value> reals_;
};

}  // namespace tilefft::gpu
