#pragma once

// Whether a callback's reads stay within its arrays, decided before a call by interval arithmetic.

#include <cstdint>
#include <memory_resource>
#include <span>

#include "plan/callback_tape.hpp"
#include "plan/pass.hpp"

namespace tilefft::planner {

/// The size of an array that a bare pointer names.
inline constexpr std::int64_t unknown_count = INT64_MAX;

enum class read_outcome : std::uint8_t {
  inside,
  outside,  ///< At some position, element `index` of `parameter` is read.
  /// An index depends on the data or on real arithmetic, or is too intricate to bound quickly.
  undecided,
};

struct read_verdict {
  read_outcome kind = read_outcome::inside;
  std::size_t parameter = 0;
  std::int64_t index = 0;
};

/// For a callback that runs at every position within `extents`. For each parameter, `arguments`
/// holds the address of its scalar, or `bounds` the size of its array.
read_verdict judge_reads(const callback_tape& tape, const shape& extents,
                         std::span<const void* const> arguments,
                         std::span<const detail::array_bound> bounds,
                         std::pmr::memory_resource& memory);

}  // namespace tilefft::planner
