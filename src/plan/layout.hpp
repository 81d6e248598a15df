#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "plan/pass.hpp"

namespace tilefft::planner {

/// No array may have or span more elements, so that sizes in bytes, padded lengths and the
/// arguments of roots of unity stay far from overflow.
inline constexpr std::int64_t max_elements = std::int64_t{1} << 48;
/// The most axes and batch axes that a transform may have, together.
inline constexpr std::size_t max_dimensions = 64;

/// The product of some extents, which must have passed the checks below.
std::int64_t volume(const shape& extents);

/// Where the elements of a whole batch lie. The dimensions are numbered as in a pass.
struct layout {
  shape extents;
  shape strides;
  std::int64_t offset = 0;

  [[nodiscard]] bool empty() const;
  /// The least and the greatest index in use.
  [[nodiscard]] std::int64_t lowest() const;
  [[nodiscard]] std::int64_t highest() const;
  /// The fewest elements that an array must have to hold the layout.
  [[nodiscard]] std::int64_t count() const { return empty() ? 0 : highest() + 1; }
};

/// The fields of a descriptor that give one layout. `prefix` begins their names, for messages.
struct layout_fields {
  std::string prefix;
  shape extents;         ///< Of one transform.
  shape padded_extents;  ///< What the default strides and distance leave room for.
  shape strides;
  std::optional<std::int64_t> distance;
  std::int64_t offset = 0;
  shape batch_counts;  ///< The batch, then the outer batches.
  shape outer_distances;
};

/// Fills in the defaults. Throws invalid_configuration for a wrong count of strides, a layout that
/// reaches below index 0, or one past max_elements.
layout resolve_layout(const layout_fields& fields);

/// Checks a list of lengths: at least one, none zero, and a product of at most max_elements.
shape checked_lengths(const std::vector<std::size_t>& lengths, const std::string& field);

/// Checks a count against max_elements.
std::int64_t checked_count(std::size_t count, const std::string& field);

}  // namespace tilefft::planner
