#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "gpu/codegen/kernel_scope.hpp"

namespace tilefft::gpu {

/// The way from one stage of a tile to the next, through local memory.
///
/// In halves, a slot has room for one part of a point. A stage writes its real parts and keeps the
/// imaginary ones. The next reads the real parts; then the imaginary ones take their place.
class exchange {
 public:
  exchange(kernel_scope& scope, bool in_halves);

  [[nodiscard]] complex_value read(ir::value slot, ir::value guard);
  void write(ir::value slot, complex_value v, ir::value guard);

  /// Writes a stage that follows a barrier. In halves it calls `write_stage` twice, which must read
  /// the same slots both times, and do nothing else while is_reading_reals().
  void receive(const std::function<void()>& write_stage);
  [[nodiscard]] bool is_reading_reals() const { return is_reading_reals_; }
  /// In halves, a further guard on the writes from here on.
  void writes_if(ir::value condition) { may_write_ = condition; }

 private:
  struct kept_part {
    ir::value slot, imaginary, guard;
  };

  ir::builder& code_;
  int array_;
  bool in_halves_, is_reading_reals_ = false;
  ir::value may_write_;
  std::vector<kept_part> kept_;
  std::deque<ir::value> reals_;
};

}  // namespace tilefft::gpu
