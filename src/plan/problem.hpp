#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tilefft/descriptor.hpp>

#include "plan/layout.hpp"
#include "plan/pass.hpp"

namespace tilefft::planner {

/// One of the user's arrays, as one direction reads or writes it.
struct operand {
  std::string prefix;  ///< Begins the names of the fields that describe it.
  layout where;
  element_type element;  ///< In memory.
  bool split = false;
  bool overlapping = false;  ///< It may be read, but not written.
  std::shared_ptr<const detail::callback_body> callback;

  /// From index 0 to the end of the highest element.
  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(where.count()) * size_of(element);
  }
};

/// One direction of a valid descriptor, with every default worked out.
struct problem {
  scalar_type precision = scalar_type::float32;
  tilefft::domain domain = domain::complex;
  tilefft::direction direction = direction::forward;
  shape lengths;  ///< A descriptor with no axis gets one of length 1.
  /// For the trigonometric domain: what this direction computes on each axis.
  std::vector<trigonometric_kind> kinds;
  bool orthonormal = false;
  double scale = 1;
  bool in_place = false;
  operand input, output;
  std::optional<std::size_t> max_workspace_bytes{};
  bool conjugate_spectrum = false;
};

/// The layout of the forward or the backward domain.
layout domain_layout(const any_descriptor& fields, direction domain_of);

/// Checks every field, and throws invalid_configuration naming the first that is wrong.
problem validate(const any_descriptor& fields, direction direction);
/// The same for the other direction than that of `valid`, whose layouts need no second check.
problem validate_opposite(const any_descriptor& fields, const problem& valid);

/// All that decides which plan is fastest, as one line. Saved tunings are filed under it, so a
/// problem keeps its name in every release.
std::string name_of(const problem& problem);

/// The side that reads or writes a user's array, with no maps.
side operand_side(const operand& array, array_role role);

/// Throws invalid_configuration if the array's elements overlap.
void check_writable(const operand& output);

void check_precision(scalar_type precision);

}  // namespace tilefft::planner
