#include "gpu/codegen/exchange.hpp"

#include <utility>

namespace tilefft::gpu {

using ir::value;

exchange::exchange(kernel_scope& scope, bool in_halves)
    : code_(scope.code),
      array_(code_.add_array({scope.precision})),
      in_halves_(in_halves),
      may_write_(scope.always()) {}

complex_value exchange::read(value slot, value guard) {
  if (!in_halves_) {
    return {code_.load(array_, slot * 2, guard), code_.load(array_, slot * 2 + 1, guard)};
  }
  const value part = code_.load(array_, slot, guard);
  if (is_reading_reals_) return {reals_.emplace_back(part), part};
  const value real = reals_.front();
  reals_.pop_front();
  return {real, part};
}

void exchange::write(value slot, complex_value v, value guard) {
  if (!in_halves_) {
    code_.store(array_, slot * 2, v.re, guard);
    return code_.store(array_, slot * 2 + 1, v.im, guard);
  }
  kept_.push_back({slot, v.im, guard && may_write_});
  code_.store(array_, slot, v.re, kept_.back().guard);
}

void exchange::receive(const std::function<void()>& write_stage) {
  if (in_halves_) {
    is_reading_reals_ = true;
    write_stage();
    is_reading_reals_ = false;
    code_.barrier();
    for (const auto& [slot, imaginary, guard] : std::exchange(kept_, {})) {
      code_.store(array_, slot, imaginary, guard);
    }
    code_.barrier();
  }
  write_stage();
}

}  // namespace tilefft::gpu
