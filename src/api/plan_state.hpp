#pragma once

#include <array>
#include <memory>

#include <tilefft/descriptor.hpp>

#include "api/commit.hpp"
#include "api/plan_cache.hpp"
#include "support/os/fork.hpp"

namespace tilefft::detail {

/// Both directions of a committed descriptor. Each is built once, when it is first needed.
class plan_state final : public cached_plan {
 public:
  /// Validates both directions, and builds `first` (or the other, if only that can be written).
  plan_state(const any_descriptor& fields, std::shared_ptr<runtime::context> context,
             direction first, compilation when);

  /// Takes the state from the plan cache, and makes sure that the same direction is built.
  static plan find(const any_descriptor& fields, const queue& target, direction first,
                   compilation when);

  /// Throws invalid_configuration if this direction would write overlapping elements.
  /// `when` counts only if the direction has yet to be built.
  [[nodiscard]] const program_runner& runner_for(direction direction, compilation when) const {
    const one_direction& entry = entry_for(direction);
    const program_runner* const ready = entry.built.find();
    return ready != nullptr ? *ready : build_late(entry, when);
  }
  /// The same, and under compilation::immediate it is compiled, whoever built it.
  const program_runner& prepared(direction direction, compilation when) const;
  [[nodiscard]] bool in_place() const { return directions_[0].problem.in_place; }
  [[nodiscard]] std::size_t bytes() const override;

 private:
  struct one_direction {
    planner::problem problem;
    os::lazy<program_runner> built{};
  };

  static std::array<one_direction, 2> both_directions(const any_descriptor& fields);
  [[nodiscard]] const one_direction& entry_for(direction direction) const {
    return directions_[direction == direction::forward ? 0 : 1];
  }
  [[nodiscard]] direction writable(direction preferred) const;
  const program_runner& build(const one_direction& entry, compilation when) const;
  /// For a state that the plan cache may already hold.
  [[gnu::cold]] const program_runner& build_late(const one_direction& entry,
                                                 compilation when) const;

  std::array<one_direction, 2> directions_;
  commit_target target_;
  planning effort_;
};

}  // namespace tilefft::detail
