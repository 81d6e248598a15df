#include <tilefft/descriptor.hpp>

#include "api/plan_state.hpp"
#include "plan/convolution.hpp"

namespace tilefft {

std::size_t any_descriptor::input_count(direction way) const {
  return static_cast<std::size_t>(planner::domain_layout(*this, way).count());
}

std::size_t any_descriptor::output_count(direction way) const {
  return input_count(way == direction::forward ? direction::backward : direction::forward);
}

plan any_descriptor::commit(const queue& target) const {
  return detail::plan_state::commit(*this, target, direction::forward);
}

std::size_t next_fast_length(std::size_t length, const device& /*target*/, domain kind) {
  const std::int64_t least = planner::checked_lengths({length}, "length").front();
  return static_cast<std::size_t>(
      planner::fast_length(least, kind != domain::complex && least > 1));
}

}  // namespace tilefft
