#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "bench/contender.hpp"
#include "bench/journal.hpp"

namespace tilefft::bench {

/// Prints a run's results. The first contender is tilefft.
struct report {
  std::span<const contender> contenders;
  std::span<const workload> cases;
  std::span<const case_record> records;

  void print_heading(const device& target) const;
  void print_case(std::size_t index) const;
  /// Geometric means by family, the worst cases, planning, workspace, and every failure.
  void print_summary() const;
  /// A row for each finished case and peer. The time of a contender that failed or was wrong is
  /// left empty.
  [[nodiscard]] std::string csv() const;
};

}  // namespace tilefft::bench
