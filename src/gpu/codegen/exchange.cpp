// Emits the loads, stores and barriers of an exchange.

#include "gpu/codegen/exchange.hpp"

#include <utility>

namespace tilefft::gpu {

using ir::value;

namespace {

bool goes_in_halves(tile_level level) {
  switch (level) {
    case tile_level::shared_memory: return false;
    case tile_level::registers: return true;
  }
  return false;
}

}  // namespace

exchange::exchange(kernel_scope& scope, tile_level level)
    : code_(scope.code),
      array_(code_.add_array({scope.precision})),
      in_halves_(goes_in_halves(level)),
      may_write_(scope.always()) {}

complex_value exchange::read(value offset, value guard) {
  if (!in_halves_) {
    const value first = offset * 2;
    return {code_.load(array_, first, guard), code_.load(array_, first + 1, guard)};
  }
  const value part = code_.load(array_, offset, guard);
  if (is_reading_reals_) return {reals_.emplace_back(part), part};
  const value real = reals_.front();
  reals_.pop_front();
  return {real, part};
}

void exchange::write(value offset, complex_value v, value guard) {
  if (!in_halves_) {
    const value first = offset * 2;
    code_.store(array_, first, v.re, guard);
    return code_.store(array_, first + 1, v.im, guard);
  }
  kept_.push_back({offset, v.im, guard && may_write_});
  code_.store(array_, offset, v.re, kept_.back().guard);
}

void exchange::receive(const std::function<void()>& write_stage) {
  if (in_halves_) {
    is_reading_reals_ = true;
    write_stage();
    is_reading_reals_ = false;
    code_.barrier();
    for (const auto& [offset, imaginary, guard] : std::exchange(kept_, {})) {
      code_.store(array_, offset, imaginary, guard);
    }
    code_.barrier();
  }
  write_stage();
}

}  // namespace tilefft::gpu
