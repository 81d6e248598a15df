#include "plan/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include <tilefft/error.hpp>

#include "math/factor.hpp"

namespace tilefft::planner {
namespace {

/// Decides whether sum of step[i] * x[i] = target has a solution in bounded integers x[i].
class bounded_equation {
 public:
  explicit bounded_equation(std::int64_t target) : target_(target) {}

  /// Adds step * x, for low <= x <= high.
  void add(std::int64_t stride, std::int64_t low, std::int64_t high) {
    target_ -= stride * (stride < 0 ? high : low);
    if (stride != 0 && high > low) terms_.push_back({std::abs(stride), high - low});
  }

  bool solvable() {
    std::sort(terms_.begin(), terms_.end(), [](auto& a, auto& b) { return a.stride < b.stride; });
    // A term whose step the one before it can fill only lengthens that one.
    std::vector<term> merged;
    for (const term& next : terms_) {
      if (!merged.empty() && next.stride % merged.back().stride == 0 &&
          next.stride / merged.back().stride <= merged.back().most + 1) {
        merged.back().most += next.stride / merged.back().stride * next.most;
      } else {
        merged.push_back(next);
      }
    }
    terms_ = std::move(merged);
    for (std::size_t i = 1; i < terms_.size(); ++i) {
      const term& below = terms_[i - 1];
      terms_[i].reach_below = below.reach_below + below.stride * below.most;
      terms_[i].gcd_below = std::gcd(below.gcd_below, below.stride);
    }
    return search(terms_.size(), target_);
  }

 private:
  struct term {
    std::int64_t stride, most;
    std::int64_t reach_below = 0, gcd_below = 0;  // Of the terms with smaller steps.
  };

  // Tries only the values of the largest term that leave a rest which the others can reach, and
  // which their common divisor divides.
  bool search(std::size_t count, std::int64_t target) {
    if (count == 0 || target < 0) return target == 0;
    const term& top = terms_[count - 1];
    const std::int64_t common = std::gcd(top.stride, top.gcd_below);
    if (target % common != 0) return false;
    const std::int64_t period = std::max<std::int64_t>(top.gcd_below / common, 1);
    const std::int64_t residue =
        math::multiply_mod(target / common, math::inverse_mod(top.stride / common, period), period);
    const std::int64_t low =
        math::ceil_div(std::max<std::int64_t>(target - top.reach_below, 0), top.stride);
    const std::int64_t high = std::min(top.most, target / top.stride);
    for (std::int64_t x = low + math::multiply_mod(residue - low, 1, period); x <= high;
         x += period) {
      if (--budget_ < 0) {
        throw unsupported_configuration(
            "the strides and distances interleave too intricately to prove that no elements "
            "overlap; make each stride at least the span of the smaller ones");
      }
      if (search(count - 1, target - x * top.stride)) return true;
    }
    return false;
  }

  std::vector<term> terms_;
  std::int64_t target_;
  int budget_ = 1 << 20;
};

/// Whether each stride passes over all that the smaller ones reach, as in nearly every layout.
bool is_nested(const layout& where) {
  for (std::size_t d = 0; d < where.extents.size(); ++d) {
    if (where.extents[d] == 1) continue;
    const std::int64_t stride = std::abs(where.strides[d]);
    std::int64_t reach = 0;
    for (std::size_t other = 0; other < where.extents.size(); ++other) {
      const std::int64_t smaller = std::abs(where.strides[other]);
      if (other != d && smaller <= stride) reach += smaller * (where.extents[other] - 1);
    }
    if (stride <= reach) return false;
  }
  return true;
}

}  // namespace

bool overlaps_itself(const layout& where) {
  if (where.empty() || is_nested(where)) return false;
  // Two positions differ first on some dimension, and by symmetry that difference is positive.
  for (std::size_t first = 0; first < where.extents.size(); ++first) {
    if (where.extents[first] == 1) continue;
    bounded_equation difference(0);
    difference.add(where.strides[first], 1, where.extents[first] - 1);
    for (std::size_t d = first + 1; d < where.extents.size(); ++d) {
      difference.add(where.strides[d], 1 - where.extents[d], where.extents[d] - 1);
    }
    if (difference.solvable()) return true;
  }
  return false;
}

bool share_bytes(const layout& first, std::int64_t first_element_bytes, const layout& second,
                 std::int64_t second_element_bytes, std::int64_t distance) {
  if (first.empty() || second.empty()) return false;
  bounded_equation same_byte(distance + second.offset * second_element_bytes -
                             first.offset * first_element_bytes);
  same_byte.add(1, 1 - second_element_bytes, first_element_bytes - 1);
  for (std::size_t d = 0; d < first.extents.size(); ++d) {
    same_byte.add(first.strides[d] * first_element_bytes, 0, first.extents[d] - 1);
  }
  for (std::size_t d = 0; d < second.extents.size(); ++d) {
    same_byte.add(-second.strides[d] * second_element_bytes, 0, second.extents[d] - 1);
  }
  return same_byte.solvable();
}

}  // namespace tilefft::planner
