#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "bench/journal.hpp"
#include "bench/platforms/platform.hpp"

namespace tilefft::bench {

struct run_settings {
  std::size_t rounds = 7;
  std::size_t jobs = 1;  ///< How many plans are made at once.
};

/// Checks and times each contender on each case whose record is not finished. The first contender
/// is tilefft. `on_finished` is given the index of each case and tilefft's account of its plan.
void run_cases(platform& host, std::span<const contender> contenders,
               std::span<const workload> cases, std::span<case_record> records,
               const run_settings& settings,
               const std::function<void(std::size_t, const std::string&)>& on_finished);

}  // namespace tilefft::bench
