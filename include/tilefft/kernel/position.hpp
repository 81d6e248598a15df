#pragma once

// The `at` of a callback, in its two forms. Both give std::int64_t coordinates.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <tilefft/callback.hpp>
#include <tilefft/kernel/traced.hpp>

namespace tilefft::detail {

/// One of the transform's axes, known at compile time.
template <std::size_t Axis>
using fixed_axis = std::integral_constant<std::size_t, Axis>;

/// The position of element `step` of a line.
class cpu_position {
 public:
  cpu_position(const host_line& line, std::size_t entry, std::int64_t step)
      : first_(line.position.data()),
        rank_(line.rank),
        axis_(entry),
        batch_(entry < line.rank ? none : entry - line.rank),
        step_(step) {}
  template <std::size_t Axis>
  cpu_position(const host_line& line, fixed_axis<Axis> /*axis*/, std::int64_t step)
      : first_(line.position.data()), rank_(line.rank), axis_(Axis), batch_(none), step_(step) {}

  [[nodiscard]] std::int64_t index(std::size_t axis) const {
    return first_[axis] + (axis == axis_ ? step_ : 0);
  }
  [[nodiscard]] std::int64_t transform() const { return batch(0); }
  [[nodiscard]] std::int64_t outer_batch(std::size_t which) const { return batch(which + 1); }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  [[nodiscard]] std::int64_t batch(std::size_t level) const {
    return first_[rank_ + level] + (level == batch_ ? step_ : 0);
  }

  const std::int64_t* first_;
  std::size_t rank_;
  std::size_t axis_, batch_;  ///< The coordinate that counts up along the line.
  std::int64_t step_;
};

/// The kernel that the running callback records into.
inline callback_trace& calling_kernel() {
  return static_cast<callback_trace&>(recording::kernel());
}

class traced_position {
 public:
  [[nodiscard]] traced<std::int64_t> index(std::size_t axis) const {
    return {{}, {kernel_->position(axis)}};
  }
  [[nodiscard]] traced<std::int64_t> transform() const { return index(kernel_->rank()); }
  [[nodiscard]] traced<std::int64_t> outer_batch(std::size_t which) const {
    return index(kernel_->rank() + 1 + which);
  }

 private:
  callback_trace* kernel_ = &calling_kernel();
};

/// Records only which coordinates a callback asks for, so that commit can check that they exist.
class position_survey final : public callback_trace {
 public:
  std::size_t axes_used = 0;
  std::size_t outer_batches_used = 0;

  [[nodiscard]] std::size_t rank() const override { return ~std::size_t{0} / 2; }
  value_id position(std::size_t entry) override {
    if (entry < rank()) {
      axes_used = std::max(axes_used, entry + 1);
    } else {
      outer_batches_used = std::max(outer_batches_used, entry - rank());
    }
    return 0;
  }

  value_id integer(std::int64_t /*number*/, scalar_type /*type*/) override { return 0; }
  value_id real(double /*number*/, scalar_type /*type*/) override { return 0; }
  value_id boolean(bool /*truth*/) override { return 0; }
  value_id convert(value_id /*from*/, scalar_type /*type*/) override { return 0; }
  value_id reinterpret(value_id /*from*/, scalar_type /*type*/) override { return 0; }
  value_id apply(operation /*what*/, value_id /*a*/, value_id /*b*/, value_id /*c*/) override {
    return 0;
  }
  element_ids input() override { return {}; }
  void set_output(element_ids /*result*/) override {}
  element_ids scalar_argument(std::size_t /*parameter*/) override { return {}; }
  element_ids read_argument(std::size_t /*parameter*/, value_id /*index*/) override { return {}; }
};

}  // namespace tilefft::detail
