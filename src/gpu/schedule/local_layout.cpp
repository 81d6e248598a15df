#include "gpu/schedule/local_layout.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "gpu/schedule/schedule.hpp"

namespace tilefft::gpu {
namespace {

/// Local memory serves this many bytes a cycle, if no two of them share a bank.
constexpr int bank_bytes = 128;
constexpr int most_banks = 32;
/// The accesses of a stage to look at.
constexpr int samples = 6;

/// A few accesses of one stage under one order of its lanes.
class access_sample {
 public:
  access_sample(const tile& box, std::vector<int> order, int banks)
      : lanes(std::move(order)), banks_(banks) {
    std::int64_t count = 1;
    for (const int d : lanes) count *= box.digits[d].extent;
    width_ = static_cast<int>(std::min<std::int64_t>(count, banks));
    accesses_ = static_cast<int>(std::min<std::int64_t>(count / width_, samples));
    digits_.resize(lanes.size());
    for (int access = 0; access < accesses_; ++access) {
      // An odd step through the accesses shows each way in which they straddle the digits.
      const std::int64_t first = access * ((count / width_ / accesses_ - 1) | 1) * width_;
      for (int thread = 0; thread < width_; ++thread) {
        std::int64_t rest = first + thread;
        for (std::size_t i = 0; i < lanes.size(); ++i) {
          digits_[i][access * width_ + thread] = rest % box.digits[lanes[i]].extent;
          rest /= box.digits[lanes[i]].extent;
        }
      }
    }
  }

  [[nodiscard]] double mean_cycles(const shape& strides) const {
    per_thread points{};
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      const auto stride = static_cast<std::uint8_t>(strides[lanes[i]]);
      for (std::size_t t = 0; t < points.size(); ++t) points[t] += digits_[i][t] * stride;
    }
    int total = 0;
    for (int access = 0; access < accesses_; ++access) {
      std::array<std::uint8_t, most_banks> users{};
      for (int t = 0; t < width_; ++t) ++users[points[access * width_ + t] & (banks_ - 1)];
      total += std::ranges::max(users);
    }
    return static_cast<double>(total) / accesses_;
  }

  std::vector<int> lanes;

 private:
  /// The low bits are enough to tell the bank.
  using per_thread = std::array<std::uint8_t, std::size_t{samples} * most_banks>;

  int banks_, width_ = 1, accesses_ = 1;
  std::vector<per_thread> digits_;
};

/// The orders that a stage may take: its own, and if it is free, by output weight.
std::vector<access_sample> lane_choices(const tile& box, const stage& s, int banks) {
  std::vector<access_sample> choices{{box, s.lanes, banks}};
  if (s.meets_memory) return choices;
  std::vector<int> order = box.stages.back().lanes;
  if (box.stages.back().legs >= 0) order.push_back(box.stages.back().legs);
  std::erase(order, s.legs);
  if (order != s.lanes) choices.emplace_back(box, order, banks);
  return choices;
}

/// Each digit's stride is the least that clears the digits inside it and leaves the given
/// remainder over the banks. A remainder of -1 asks for no padding. The digits nest in their own
/// order, but for the innermost.
local_layout nest(const tile& box, std::size_t innermost, const std::vector<int>& remainders,
                  int banks) {
  local_layout layout{shape(box.digits.size())};
  layout.size = 1;
  std::int64_t inside_axis = 1;
  for (std::size_t place = 0; place < box.digits.size(); ++place) {
    const std::size_t d = place == 0 ? innermost : place <= innermost ? place - 1 : place;
    const digit& it = box.digits[d];
    const std::int64_t padding =
        remainders[d] < 0 ? 0 : (remainders[d] - layout.size) & (banks - 1);
    layout.strides[d] = layout.size + padding;
    if (it.in_weight == 1) inside_axis = layout.size;
    layout.size += (it.extent - 1) * layout.strides[d];
    if (box.how == method::rader && static_cast<int>(d) == box.stages[1].legs) {
      layout.spare = layout.size;
      layout.size += inside_axis;
    }
  }
  return layout;
}

}  // namespace

std::int64_t least_local_points(const tile& box) {
  if (box.stages.size() == 1) return 0;
  return box.how == method::rader ? volume(box.extents) : box.points();
}

local_layout lay_out(tile& box, std::int64_t point_bytes, const device_limits& limits,
                     int resident) {
  const std::int64_t room = local_room(limits, resident) / point_bytes;
  if (box.stages.size() == 1) return {shape(box.digits.size())};
  const int banks = bank_bytes / static_cast<int>(point_bytes);
  std::vector<std::vector<access_sample>> choices;
  choices.reserve(box.stages.size());
  for (const stage& s : box.stages) choices.push_back(lane_choices(box, s, banks));
  const auto best_choice = [&](std::size_t s, const shape& strides) {
    std::pair<double, const access_sample*> best{std::numeric_limits<double>::max(), nullptr};
    for (const access_sample& choice : choices[s]) {
      const double cycles = choice.mean_cycles(strides);
      if (cycles < best.first) best = {cycles, &choice};
    }
    return best;
  };
  const auto judged = [&](std::size_t innermost, const std::vector<int>& remainders) {
    local_layout layout = nest(box, innermost, remainders, banks);
    layout.conflicts = layout.size > room ? std::numeric_limits<double>::max() : 0;
    for (std::size_t s = 0; s < choices.size() && layout.size <= room; ++s) {
      const int accesses = s == 0 || s + 1 == choices.size() ? 1 : 2;
      layout.conflicts += accesses * best_choice(s, layout.strides).first /
                          static_cast<double>(2 * choices.size() - 2);
    }
    return layout;
  };
  // Padding must earn the first-level cache that it takes.
  const auto score = [&](const local_layout& layout) {
    const std::int64_t cache = first_level_bytes(limits, resident, layout.size * point_bytes);
    return layout.conflicts +
           0.2 * static_cast<double>(layout.size) / static_cast<double>(box.points()) +
           0.08 * static_cast<double>(limits.unit_local_bytes) / static_cast<double>(cache);
  };

  // One digit at a time, from the outermost, whose padding costs least.
  const auto padded = [&](std::size_t innermost) {
    std::vector<int> remainders(box.digits.size(), -1);
    local_layout best = judged(innermost, remainders);
    for (int sweep = 0, sweeps = 1; sweep < sweeps; ++sweep) {
      for (std::size_t d = remainders.size(); d-- > 0 && best.conflicts > 1.001;) {
        std::vector<int> trial = remainders;
        for (trial[d] = -1; trial[d] < banks && d != innermost; ++trial[d]) {
          const local_layout layout = judged(innermost, trial);
          if (score(layout) >= score(best)) continue;
          best = layout;
          remainders = trial;
          sweeps = 2;
        }
      }
    }
    return best;
  };
  local_layout best = padded(0);
  // Around short digits, padding takes too much room. Around the longest it takes least.
  const auto longest =
      std::ranges::max_element(box.digits, {}, &digit::extent) - box.digits.begin();
  if (best.conflicts > 1.1 && longest > 0 && box.how != method::rader) {
    const local_layout other = padded(longest);
    if (score(other) + 0.05 < score(best)) best = other;
  }
  for (std::size_t s = 0; s < choices.size(); ++s) {
    box.stages[s].lanes = best_choice(s, best.strides).second->lanes;
  }
  return best;
}

}  // namespace tilefft::gpu
