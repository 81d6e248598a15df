#pragma once

#include <vector>

#include "ir/kernel.hpp"

namespace tilefft::ir {

/// The statements of a kernel that have an effect, and all that they depend on.
struct liveness {
  explicit liveness(const kernel& code);

  std::vector<bool> values, statements;
};

/// Calls `visit` with each value that a node is computed from.
void for_each_operand(const node& n, const auto& visit) {
  if (n.kind == node_kind::loaded) return;
  for (const id operand : n.operands) {
    if (operand != none) visit(operand);
  }
  for (const auto& term : n.addends) visit(term.first);
}

/// The same for the values that a statement takes.
void for_each_operand(const statement& s, const auto& visit) {
  for (const id operand : {s.condition, s.at.base, s.at.index}) {
    if (operand != none) visit(operand);
  }
  for (const id operand : s.values) {
    if (operand != none) visit(operand);
  }
}

}  // namespace tilefft::ir
