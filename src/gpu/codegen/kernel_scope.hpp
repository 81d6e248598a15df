#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpu/codegen/butterflies.hpp"
#include "gpu/codegen/tables.hpp"
#include "gpu/schedule/schedule.hpp"
#include "ir/builder.hpp"

namespace tilefft::gpu {

enum class source_kind : std::uint8_t {
  array,   ///< `index` is its planner::array_role. Part 1 holds the imaginary parts, if split.
  offset,  ///< Of the array in that role, for this round, in elements.
  scale,
  pieces,
  round_start,     ///< On dimension `index`.
  round_extent,    ///< On the open dimension.
  load_parameter,  ///< Number `index` of the callback. Part 1 is a scalar's imaginary part.
  store_parameter,
};

/// Where a launch finds one argument of a kernel.
struct argument_source {
  source_kind kind;
  int index = 0;
  int part = 0;

  friend bool operator==(argument_source, argument_source) = default;
};

/// A kernel under construction, with its arguments and the tables that it reads.
class kernel_scope {
 public:
  /// `aligned` promises that the user's arrays start on a pair of scalars.
  kernel_scope(const schedule& plan, const launch& run, table_set& tables, bool aligned);

  /// Both add the argument when it is first asked for.
  int pointer(argument_source source);
  ir::value scalar(argument_source source, ir::type type, ir::interval range = {});

  [[nodiscard]] ir::value real(double number) { return code.real(number, precision); }
  [[nodiscard]] ir::value always() { return code.boolean(true); }

  /// An entry of a table of complex numbers; `make` gives at least its first so many.
  complex_value lookup(const table_set::key& name,
                       const std::function<math::table(std::int64_t)>& make, ir::value index,
                       ir::value guard);
  /// An entry of a table of numbers below `limit`, which is at most 2^16.
  ir::value lookup_index(const table_set::key& name, const table_set::maker& make, ir::value index,
                         std::int64_t limit, ir::value guard);

  /// w(a * index + b, n), from a table with an entry for each index.
  complex_value root(ir::value index, std::int64_t a, std::int64_t b, std::int64_t n,
                     ir::value guard);
  /// w(index^2, 2n), for an index below n.
  complex_value chirp(ir::value index, std::int64_t n, ir::value guard);
  /// w(p * q, n), for the legs of a butterfly: they share q, and their p differ by constants.
  /// Where those are multiples of `chain_step`, most legs need no load of their own; 0 says not.
  complex_value root_of_product(ir::value p, ir::value q, std::int64_t n, std::int64_t chain_step);

  const schedule& plan;
  const ir::type precision;
  const bool aligned;
  ir::builder code;
  std::vector<argument_source> arguments;

  /// The way back of a round trip reads the tables through a second pointer. A compiler that saw
  /// the same reads again would keep their values in registers all the way, and spill them.
  bool going_back = false;

 private:
  int tables_pointer();
  /// w(a * index, n), from tables that stay small whatever the range of the index.
  complex_value far_root(ir::value index, std::int64_t a, std::int64_t n, std::int64_t longest);

  table_set& tables_;
};

}  // namespace tilefft::gpu
