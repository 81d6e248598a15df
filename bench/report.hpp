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
  /// Replaces the file with a row for each finished case and peer. The time of a contender that
  /// failed or was wrong is left empty.
  void write_csv(const std::string& path) const;
};

}  // namespace tilefft::bench
