#include "gpu/local_layout.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "gpu/schedule.hpp"

namespace tilefft::gpu {
namespace {

/// Local memory serves this many bytes a cycle, if no two of them share a bank.
constexpr int bank_bytes = 128;
constexpr int most_banks = 16;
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
    for (int access = 0; access < accesses_; ++access) {
      // An odd step through the accesses shows each way in which they straddle the digits.
      const std::int64_t first = access * ((count / width_ / accesses_ - 1) | 1) * width_;
      for (std::int64_t thread = first; thread < first + width_; ++thread) {
        std::int64_t rest = thread;
        for (const int d : lanes) {
          digits_.push_back(static_cast<int>(rest % box.digits[d].extent));
          rest /= box.digits[d].extent;
        }
      }
    }
  }

  [[nodiscard]] double mean_cycles(const shape& strides) const {
    int total = 0;
    auto digit_value = digits_.begin();
    for (int access = 0; access < accesses_; ++access) {
      std::array<int, most_banks> users{};
      for (int thread = 0; thread < width_; ++thread) {
        std::int64_t point = 0;
        for (const int d : lanes) point += *digit_value++ * strides[d];
        ++users[point & (banks_ - 1)];
      }
      total += *std::ranges::max_element(users);
    }
    return static_cast<double>(total) / accesses_;
  }

  std::vector<int> lanes;

 private:
  int banks_, width_ = 1, accesses_ = 1;
  std::vector<int> digits_;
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
/// remainder over the banks. A remainder of -1 asks for no padding.
local_layout nest(const tile& box, const std::vector<int>& remainders, int banks) {
  local_layout layout;
  layout.size = 1;
  std::int64_t inside_axis = 1;
  for (std::size_t d = 0; d < box.digits.size(); ++d) {
    const digit& it = box.digits[d];
    const std::int64_t padding =
        remainders[d] < 0 ? 0 : (remainders[d] - layout.size) & (banks - 1);
    layout.strides.push_back(layout.size + padding);
    if (it.in_weight == 1) inside_axis = layout.size;
    layout.size += (it.extent - 1) * layout.strides.back();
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
  for (const stage& s : box.stages) choices.push_back(lane_choices(box, s, banks));
  const auto best_choice = [&](std::size_t s, const shape& strides) {
    std::pair<double, const access_sample*> best{std::numeric_limits<double>::max(), nullptr};
    for (const access_sample& choice : choices[s]) {
      const double cycles = choice.mean_cycles(strides);
      if (cycles < best.first) best = {cycles, &choice};
    }
    return best;
  };
  const auto judged = [&](const std::vector<int>& remainders) {
    local_layout layout = nest(box, remainders, banks);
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
  std::vector<int> remainders(box.digits.size(), -1);
  local_layout best = judged(remainders);
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (std::size_t d = remainders.size(); d-- > 1 && best.conflicts > 1.001;) {
      std::vector<int> trial = remainders;
      for (trial[d] = -1; trial[d] < banks; ++trial[d]) {
        const local_layout layout = judged(trial);
        if (score(layout) >= score(best)) continue;
        best = layout;
        remainders = trial;
      }
    }
  }
  for (std::size_t s = 0; s < choices.size(); ++s) {
    box.stages[s].lanes = best_choice(s, best.strides).second->lanes;
  }
  return best;
}

}  // namespace tilefft::gpu
