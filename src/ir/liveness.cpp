#include "ir/liveness.hpp"

namespace tilefft::ir {

liveness::liveness(const kernel& code) : values(code.nodes.size()), statements(code.body.size()) {
  const auto keep = [&](id v) { values[v] = true; };
  const auto keep_statement = [&](std::size_t s) {
    statements[s] = true;
    for_each_operand(code.body[s], keep);
  };
  for (std::size_t s = 0; s < code.body.size(); ++s) {
    using enum statement_kind;
    const statement_kind kind = code.body[s].kind;
    if (kind != load && kind != read && kind != across_lanes) keep_statement(s);
  }
  // A value depends only on values that were made before it.
  for (std::size_t v = code.nodes.size(); v-- > 0;) {
    if (!values[v]) continue;
    const node& n = code.nodes[v];
    if (n.kind == node_kind::loaded) keep_statement(n.integer);
    for_each_operand(n, keep);
  }
}

}  // namespace tilefft::ir
