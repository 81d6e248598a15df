#include "gpu/codegen/kernel_scope.hpp"

#include <algorithm>
#include <bit>

#include "ir/index.hpp"
#include "math/factor.hpp"
#include "math/roots.hpp"

namespace tilefft::gpu {
namespace {

/// A root whose index can pass these is the product of two, from much shorter tables. Threads that
/// read all over a table need it shorter than threads that read along it.
constexpr std::int64_t longest_row = 8192, longest_scattered_table = 512;
/// In a chain, leg 4h + l takes the product of the roots of legs 4h and l.
constexpr std::int64_t chain_length = 4;

}  // namespace

kernel_scope::kernel_scope(const schedule& plan, const launch& run, table_set& tables, bool aligned)
    : plan(plan),
      precision(ir::type_of(plan.precision)),
      aligned(aligned),
      code("tilefft_kernel", run.plan.threads),
      tables_(tables) {
  code.kernel().resident_groups = run.plan.resident;
}

int kernel_scope::pointer(argument_source source) {
  const auto found = std::ranges::find(arguments, source);
  if (found != arguments.end()) return static_cast<int>(found - arguments.begin());
  arguments.push_back(source);
  return code.add_argument({.is_pointer = true});
}

int kernel_scope::tables_pointer() {
  return pointer(
      {source_kind::array, static_cast<int>(planner::array_role::table), going_back ? 1 : 0});
}

ir::value kernel_scope::scalar(argument_source source, ir::type type, ir::interval range) {
  const auto number = static_cast<int>(std::ranges::find(arguments, source) - arguments.begin());
  if (number == std::ssize(arguments)) {
    arguments.push_back(source);
    code.add_argument({type});
  }
  return code.argument(number, range);
}

complex_value kernel_scope::lookup(const table_set::key& name,
                                   const std::function<math::table(std::int64_t)>& make,
                                   ir::value index, ir::value guard) {
  const auto scalars = [make](std::int64_t count) { return interleaved(make(count / 2)); };
  const auto part = [&](int which) {
    return tables_.read(tables_pointer(), name, precision, scalars, index * 2 + which, guard);
  };
  return {part(0), part(1)};
}

ir::value kernel_scope::lookup_index(const table_set::key& name, const table_set::maker& make,
                                     ir::value index, std::int64_t limit, ir::value guard) {
  return code.convert(tables_.read(tables_pointer(), name, ir::type::uint16, make, index, guard),
                      ir::type::index, {0, limit - 1});
}

complex_value kernel_scope::root(ir::value index, std::int64_t a, std::int64_t b, std::int64_t n,
                                 ir::value guard) {
  if (a % n == 0 || index.range().low == index.range().high) {
    const auto [re, im] = math::root(math::multiply_mod(a, index.range().low, n) + b, n);
    return {real(static_cast<double>(re)), real(static_cast<double>(im))};
  }
  const auto make = [a, b, n](std::int64_t count) {
    const math::root_table exact(n);
    math::table roots;
    for (std::int64_t k = b % n + n; std::ssize(roots) < count; k = (k + a % n + n) % n) {
      roots.push_back(exact.at<double>(k));
    }
    return roots;
  };
  return lookup({"roots", {a, b, n}}, make, index, guard);
}

complex_value kernel_scope::chirp(ir::value index, std::int64_t n, ir::value guard) {
  return lookup(
      {"chirp", {n}}, [n](std::int64_t /*count*/) { return math::chirp(n); }, index, guard);
}

complex_value kernel_scope::far_root(ir::value index, std::int64_t a, std::int64_t n,
                                     std::int64_t longest) {
  const auto count = static_cast<std::uint64_t>(index.range().high);
  if (a % n == 0 || index.range().high < longest) return root(index, a, 0, n, always());
  const std::int64_t fine = std::int64_t{1} << (std::bit_width(count) / 2);
  return root(index / fine, math::multiply_mod(a, fine, n), 0, n, always()) *
         root(index % fine, a, 0, n, always());
}

complex_value kernel_scope::root_of_product(ir::value p, ir::value q, std::int64_t n,
                                            std::int64_t chain_step) {
  const std::int64_t leg = p.range().low;
  const std::int64_t near = chain_step > 0 ? leg % (chain_length * chain_step) : leg;
  return far_root((p - leg) * q, 1, n, longest_scattered_table) *
         far_root(q, near, n, longest_row) * far_root(q, leg - near, n, longest_row);
}

}  // namespace tilefft::gpu
