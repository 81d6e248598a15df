#include "plan/layout.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include <tilefft/error.hpp>

#include "support/message.hpp"

namespace tilefft::planner {
namespace {

constexpr auto element_limit = static_cast<double>(max_elements);

// Sizes are summed in double, which cannot overflow and is exact up to the limit.
double product(const shape& extents) {
  double count = 1;
  for (const std::int64_t extent : extents) count *= static_cast<double>(extent);
  return count;
}

/// One transform's strides, and the default distance: the largest extent times stride.
std::int64_t resolve_strides(const layout_fields& fields, shape& strides) {
  const std::size_t rank = fields.extents.size();
  strides = fields.strides;
  if (strides.empty()) {
    strides.assign(rank, 1);
    for (std::size_t d = rank - 1; d > 0; --d) {
      strides[d - 1] = strides[d] * fields.padded_extents[d];
    }
  } else if (strides.size() != rank) {
    throw invalid_configuration(message(fields.prefix, "strides has ", strides.size(),
                                        " entries for ", rank,
                                        " lengths; give one for each axis, or none"));
  }
  double size = 1, span = 1;
  for (std::size_t d = 0; d < rank; ++d) {
    if (fields.padded_extents[d] == 1) continue;
    const double stride = std::abs(static_cast<double>(strides[d]));
    size = std::max(size, stride * static_cast<double>(fields.padded_extents[d]));
    span += stride * static_cast<double>(fields.extents[d] - 1);
  }
  return static_cast<std::int64_t>(std::min(std::max(size, span), 2 * element_limit));
}

}  // namespace

std::int64_t volume(const shape& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

bool layout::empty() const { return std::find(extents.begin(), extents.end(), 0) != extents.end(); }

std::int64_t layout::lowest() const {
  std::int64_t index = offset;
  for (std::size_t d = 0; d < extents.size(); ++d) {
    index += std::min<std::int64_t>(strides[d], 0) * (extents[d] - 1);
  }
  return index;
}

std::int64_t layout::highest() const {
  std::int64_t index = offset;
  for (std::size_t d = 0; d < extents.size(); ++d) {
    index += std::max<std::int64_t>(strides[d], 0) * (extents[d] - 1);
  }
  return index;
}

layout resolve_layout(const layout_fields& fields) {
  const std::string& prefix = fields.prefix;
  layout result{{}, {}, fields.offset};
  const std::size_t dimensions = fields.extents.size() + fields.batch_counts.size();
  result.extents.reserve(dimensions);
  result.strides.reserve(dimensions);
  result.extents = fields.extents;
  const std::int64_t packed_distance = resolve_strides(fields, result.strides);
  result.strides.push_back(fields.distance.value_or(packed_distance));
  result.strides.insert(result.strides.end(), fields.outer_distances.begin(),
                        fields.outer_distances.end());
  result.extents.insert(result.extents.end(), fields.batch_counts.begin(),
                        fields.batch_counts.end());
  if (result.extents.size() > max_dimensions) {
    throw invalid_configuration(message("lengths and outer_batches give ", result.extents.size(),
                                        " axes with the batch; the limit is ", max_dimensions));
  }

  double span = std::abs(static_cast<double>(result.offset));
  for (std::size_t d = 0; d < result.extents.size(); ++d) {
    if (result.extents[d] <= 1 || result.empty()) result.strides[d] = 0;
    span += std::abs(static_cast<double>(result.strides[d])) *
            static_cast<double>(result.extents[d] - 1);
  }
  if (product(result.extents) > element_limit) {
    throw invalid_configuration(message("lengths, number_of_transforms and outer_batches ",
                                        result.extents, " overflow the limit of 2^48 elements"));
  }
  if (span >= element_limit) {
    throw invalid_configuration(message(prefix, "strides and ", prefix, "distance ", result.strides,
                                        " with ", prefix, "offset ", result.offset,
                                        " overflow the limit of 2^48 elements"));
  }
  if (!result.empty() && result.lowest() < 0) {
    throw invalid_configuration(message(prefix, "offset is ", result.offset,
                                        ", so the layout reaches index ", result.lowest(),
                                        "; it must be at least ", result.offset - result.lowest()));
  }
  return result;
}

shape checked_lengths(const std::vector<std::size_t>& lengths, const std::string& field) {
  if (lengths.empty()) throw invalid_configuration(field + " is empty; give at least one length");
  shape result;
  for (const std::size_t length : lengths) {
    if (length == 0) {
      throw invalid_configuration(
          message(field, " is ", lengths, "; every length must be at least 1"));
    }
    result.push_back(checked_count(length, field));
  }
  if (product(result) > element_limit) {
    throw invalid_configuration(
        message(field, " ", lengths, " overflow the limit of 2^48 elements"));
  }
  return result;
}

std::int64_t checked_count(std::size_t count, const std::string& field) {
  if (count > static_cast<std::size_t>(max_elements)) {
    throw invalid_configuration(
        message(field, " holds ", count, ", which overflows the limit of 2^48 elements"));
  }
  return static_cast<std::int64_t>(count);
}

}  // namespace tilefft::planner
