#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "cpu/isa.hpp"
#include "cpu/search/machine.hpp"
#include "cpu/threads.hpp"
#include "plan/pass.hpp"
#include "runtime/executable.hpp"

namespace tilefft::cpu {

/// All that scheduling knows of the machine.
struct host_limits {
  std::vector<const isa*> isas;  ///< Widest first.
  int threads = 1;
  cache_sizes caches{};
};

/// Where the piece at hand starts on one dimension: a list of the loops around a node.
struct origin {
  const origin* outer;
  int dimension;
  std::int64_t start;
  /// Each piece of this loop has the scratch array to itself, from its start.
  bool reuses_scratch;
};

/// The memory of one call.
struct call_memory {
  const runtime::call& arrays;
  std::byte* scratch_array;
  /// For a line too long for a thread's own scratch.
  std::byte* long_line;

  [[nodiscard]] runtime::array_handles array_of(const planner::side& way) const {
    if (way.role == planner::array_role::input) return arrays.input;
    if (way.role == planner::array_role::output) return arrays.output;
    return {scratch_array};
  }
};

/// A part of a schedule: a pass, or a loop or a sequence of nodes.
class node {
 public:
  virtual ~node() = default;

  virtual void run(worker& self, const call_memory& memory, const origin* piece) const = 0;
  [[nodiscard]] virtual std::size_t long_line_bytes() const = 0;
  [[nodiscard]] virtual std::size_t table_bytes() const = 0;
  [[nodiscard]] virtual std::string explain(const std::string& indent) const = 0;
};

}  // namespace tilefft::cpu
