#include "ir/index.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "ir/printer.hpp"

namespace tilefft::ir {
namespace {

constexpr int threads = 48;

/// What a printed index or condition computes for one thread.
std::int64_t evaluate(const kernel& code, id v, std::int64_t thread) {
  const node& n = code.nodes[v];
  const auto operand = [&](int i) { return evaluate(code, n.operands[i], thread); };
  if (n.kind == node_kind::thread) return thread;
  if (n.kind != node_kind::apply) {
    std::int64_t sum = n.integer;
    for (const auto& [addend, factor] : n.addends) sum += factor * evaluate(code, addend, thread);
    return sum;
  }
  const std::int64_t a = operand(0), b = operand(1);
  switch (n.op) {
    case operation::divide: EXPECT_GE(a, 0); return a / b;
    case operation::remainder: EXPECT_GE(a, 0); return a % b;
    case operation::multiply: return a * b;
    case operation::min: return std::min(a, b);
    case operation::max: return std::max(a, b);
    case operation::less: return a < b ? 1 : 0;
    default: return a != 0 ? b : operand(2);
  }
}

struct expression {
  value folded;
  std::function<std::int64_t(std::int64_t)> exact;
};

expression random_expression(builder& code, std::mt19937& random, int depth) {
  if (depth == 0) return {code.thread(), [](std::int64_t t) { return t; }};
  const expression x = random_expression(code, random, depth - 1);
  const expression y = random_expression(code, random, static_cast<int>(random() % depth));
  const auto k = static_cast<std::int64_t>(random() % 24 + 1);
  const auto f = x.exact, g = y.exact;
  const auto modulo = [k](std::int64_t a) { return (a % k + k) % k; };
  switch (random() % 7) {
    case 0: return {x.folded + y.folded * k, [=](auto t) { return f(t) + g(t) * k; }};
    case 1: return {5 * k - x.folded, [=](auto t) { return 5 * k - f(t); }};
    case 2: return {x.folded / k, [=](auto t) { return (f(t) - modulo(f(t))) / k; }};
    case 3: return {x.folded % k, [=](auto t) { return modulo(f(t)); }};
    case 4: return {x.folded * (y.folded % k), [=](auto t) { return f(t) * modulo(g(t)); }};
    case 5:
      return {clamp(x.folded, 2, 2 + k),
              [=](auto t) { return std::clamp<std::int64_t>(f(t), 2, 2 + k); }};
    default:
      return {select(x.folded < y.folded + k, x.folded, y.folded),
              [=](auto t) { return f(t) < g(t) + k ? f(t) : g(t); }};
  }
}

TEST(index, folding_keeps_every_value_and_its_range) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 400; ++trial) {
    builder code("k", threads);
    const expression e = random_expression(code, random, 1 + trial % 5);
    const value expanded = make_index(code, without_remainders(e.folded));
    for (int t = 0; t < threads; ++t) {
      const std::int64_t exact = e.exact(t);
      ASSERT_EQ(evaluate(code.kernel(), e.folded.id, t), exact) << "trial " << trial;
      ASSERT_EQ(evaluate(code.kernel(), expanded.id, t), exact) << "trial " << trial;
      ASSERT_TRUE(e.folded.range().low <= exact && exact <= e.folded.range().high) << trial;
    }
  }
}

TEST(index, is_wide_only_where_its_range_needs_it) {
  builder code("k", threads);
  EXPECT_FALSE((code.thread() * (1 << 25)).definition().wide);
  EXPECT_TRUE((code.thread() * (1 << 26)).definition().wide);
}

std::string copy_of_two(std::int64_t step, bool pairs) {
  builder code("k", threads);
  const int data = code.add_array(
      {type::float32, code.add_argument({.is_pointer = true}), none, usage::plain, pairs});
  const value at = code.thread() * step, always = code.boolean(true);
  const value first = code.load(data, at, always), second = code.load(data, at + 1, always);
  code.load(data, at + 77, always);
  code.store(data, at, second, always);
  code.store(data, at + 1, first * 0.5, always);
  return print(code.kernel(), cuda);
}

TEST(printer, subtracts_on_neither_side_of_a_comparison_in_opencl) {
  const auto text_of = [](const std::function<value(value, value)>& guard) {
    builder code("k", threads);
    const value thread = code.thread(), count = code.argument(code.add_argument({}), {0, 40});
    const int data = code.add_array({type::float32, code.add_argument({.is_pointer = true})});
    code.store(data, thread, code.real(1, type::float32), guard(thread, count));
    return print(code.kernel(), opencl);
  };
  const auto expect_guard = [](const std::string& text, const char* guard) {
    EXPECT_NE(text.find(guard), std::string::npos) << text;
  };
  expect_guard(text_of([](value t, value n) { return t < n; }), "= v0 < v1;");
  expect_guard(text_of([](value t, value n) { return t + 3 < n * 2; }), "= v0 < v1 * 2 + (-3);");
  expect_guard(text_of([](value t, value n) { return equals(n, t + 1); }), "= v1 == v0 + 1;");
  expect_guard(text_of([](value t, value n) { return 50 - t < n; }), "= 50 < v0 + v1;");
  expect_guard(text_of([](value t, value n) { return t * 30'000'000 - 1'300'000'000 < n * 1'000; }),
               "= v0 * 30000000 < (long)v1 * 1000 + 1300000000;");
}

TEST(printer, joins_neighbours_only_where_they_are_aligned_and_drops_unused_loads) {
  EXPECT_NE(copy_of_two(2, true).find("float2"), std::string::npos);
  EXPECT_EQ(copy_of_two(3, true).find("float2"), std::string::npos);
  EXPECT_EQ(copy_of_two(2, false).find("float2"), std::string::npos);
  EXPECT_EQ(copy_of_two(2, true).find("77"), std::string::npos);
}

}  // namespace
}  // namespace tilefft::ir
