#pragma once

#include <array>
#include <memory>

#include <tilefft/descriptor.hpp>

#include "api/plan_cache.hpp"
#include "api/task.hpp"
#include "support/os/fork.hpp"

namespace tilefft::detail {

/// Both directions of a committed descriptor. Each is built once, when it is first needed.
class plan_state final : public cached_plan {
 public:
  /// Validates both directions, and builds `first` (or the other, if only that can be written).
  plan_state(const any_descriptor& fields, std::shared_ptr<runtime::context> context,
             direction first);

  /// Takes the state from the plan cache, and makes sure that the same direction is built.
  static plan commit(const any_descriptor& fields, const queue& target, direction first);

  /// Throws invalid_configuration if this direction would write overlapping elements.
  [[nodiscard]] const task& task_for(direction way) const {
    const lazy_task& entry = entry_for(way);
    const task* const ready = entry.built.find();
    return ready != nullptr ? *ready : build_late(entry);
  }
  [[nodiscard]] bool in_place() const { return directions_[0].problem.in_place; }
  [[nodiscard]] std::size_t bytes() const override;

 private:
  struct lazy_task {
    planner::problem problem;
    os::lazy<task> built{};
  };

  [[nodiscard]] const lazy_task& entry_for(direction way) const {
    return directions_[way == direction::forward ? 0 : 1];
  }
  [[nodiscard]] direction writable(direction preferred) const;
  const task& build(const lazy_task& entry) const;
  /// For a state that the plan cache may already hold.
  [[gnu::cold]] const task& build_late(const lazy_task& entry) const;

  std::shared_ptr<runtime::context> context_;
  int max_threads_;
  planning effort_;
  std::array<lazy_task, 2> directions_;
};

}  // namespace tilefft::detail
