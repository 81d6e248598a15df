#include "plan/callback_reads.hpp"

#include <algorithm>
#include <bit>

#include <tilefft/error.hpp>

#include "plan/integer_range.hpp"
#include "support/message.hpp"

namespace tilefft::planner {
namespace {

using detail::operation;
using kind = instruction_kind;
using outcome = read_outcome;

/// How many boxes a call may try. An index that rises or falls with each coordinate needs one if it
/// stays inside, and two for each bit of the extents if it does not.
constexpr int most_boxes = 512;

/// Bounds the indices over a box of positions, and halves the box where that does not decide.
class read_search {
 public:
  read_search(const callback_tape& tape, const shape& extents,
              std::span<const void* const> arguments, std::span<const detail::array_bound> bounds,
              std::pmr::memory_resource& memory)
      : instructions_(tape.instructions),
        arguments_(arguments),
        bounds_(bounds),
        box_(&memory),
        values_(instructions_.size(), &memory) {
    box_.reserve(extents.size());
    for (const std::int64_t extent : extents) box_.push_back({scalar_type::int64, 0, extent - 1});
  }

  read_verdict judge() {
    read_verdict verdict;
    std::uint64_t to_halve = 0;
    for (std::size_t i = 0; i < instructions_.size(); ++i) {
      const tape_instruction& instruction = instructions_[i];
      values_[i] = evaluate(instruction);
      if (instruction.kind != kind::read || bounds_[instruction.number].size == unknown_count)
        continue;
      const value& index = values_[instruction.operands[0]];
      const std::int64_t size = bounds_[instruction.number].size;
      if (index.range.low >= 0 && index.range.high < size) continue;
      if (index.range.is_single() || size == 0) {
        return {outcome::outside, static_cast<std::size_t>(instruction.number),
                static_cast<std::int64_t>(index.range.low)};
      }
      verdict.kind = outcome::undecided;
      if (index.follows_position) to_halve |= index.coordinates;
    }
    return to_halve == 0 || --boxes_left_ <= 0 ? verdict : judge_halves(to_halve);
  }

 private:
  struct value {
    integer_range range;
    std::uint64_t coordinates = 0;  ///< A bit for each that it depends on, and that the box spans.
    bool follows_position = true;   ///< It has a single value at each position.
  };

  /// The upper half comes first, since most mistakes are past the end.
  read_verdict judge_halves(std::uint64_t coordinates) {
    integer_range* widest = &box_[std::countr_zero(coordinates)];
    for (std::size_t d = 0; d < box_.size(); ++d) {
      const bool is_wider = box_[d].high - box_[d].low > widest->high - widest->low;
      if ((coordinates >> d & 1) != 0 && is_wider) widest = &box_[d];
    }
    const integer_range whole = *widest;
    const wide_integer middle = (whole.low + whole.high) / 2;
    widest->low = middle + 1;
    const read_verdict upper = judge();
    *widest = {whole.type, whole.low, middle};
    const read_verdict lower = upper.kind == outcome::outside ? upper : judge();
    *widest = whole;
    return lower.kind == outcome::inside ? upper : lower;
  }

  [[nodiscard]] value evaluate(const tape_instruction& instruction) const {
    switch (instruction.kind) {
      case kind::integer:
        return {converted({instruction.type, instruction.number, instruction.number},
                          instruction.type)};
      case kind::boolean: return {{scalar_type::uint8, instruction.number, instruction.number}};
      case kind::position: return coordinate(static_cast<std::size_t>(instruction.number));
      case kind::apply: return apply(instruction);
      case kind::scalar: return made({range_at(arguments_[instruction.number], instruction.type)});
      case kind::convert: {
        value result = values_[instruction.operands[0]];
        result.range = converted(result.range, instruction.type);
        return made(result);
      }
      default: return {whole_range(instruction.type), 0, false};
    }
  }

  static value made(value result) {
    result.follows_position = result.follows_position && result.range.is_integer();
    return result;
  }

  [[nodiscard]] value coordinate(std::size_t entry) const {
    if (entry >= box_.size()) {
      throw invalid_configuration(message("a callback asks for entry ", entry,
                                          " of its position, which has only ", box_.size()));
    }
    return {box_[entry], box_[entry].is_single() ? 0 : std::uint64_t{1} << entry};
  }

  [[nodiscard]] value apply(const tape_instruction& instruction) const {
    const auto [a, b, c] = instruction.operands;
    value result{
        instruction.what == operation::select
            ? applied(instruction.what, values_[a].range, where(a, true, b), where(a, false, c))
            : applied(instruction.what, values_[a].range, values_[b].range, values_[c].range)};
    for (int i = 0; i < operand_count(instruction.what); ++i) {
      const value& operand = values_[instruction.operands[i]];
      result.coordinates |= operand.coordinates;
      result.follows_position = result.follows_position && operand.follows_position;
    }
    return result;
  }

  /// The range of a value where a condition holds or fails. This is what bounds min, max and clamp.
  [[nodiscard]] integer_range where(detail::value_id condition, bool holds,
                                    detail::value_id id) const {
    integer_range range = values_[id].range;
    const tape_instruction& test = instructions_[condition];
    if (test.kind != kind::apply || test.what != operation::less || !range.is_integer())
      return range;
    const detail::value_id lesser = test.operands[holds ? 0 : 1];
    const detail::value_id greater = test.operands[holds ? 1 : 0];
    const int gap = holds ? 1 : 0;
    if (id == lesser) range.high = std::min(range.high, values_[greater].range.high - gap);
    if (id == greater) range.low = std::max(range.low, values_[lesser].range.low + gap);
    return range;
  }

  std::span<const tape_instruction> instructions_;
  std::span<const void* const> arguments_;
  std::span<const detail::array_bound> bounds_;
  std::pmr::vector<integer_range> box_;
  std::pmr::vector<value> values_;
  int boxes_left_ = most_boxes / 2;
};

}  // namespace

read_verdict judge_reads(const callback_tape& tape, const shape& extents,
                         std::span<const void* const> arguments,
                         std::span<const detail::array_bound> bounds,
                         std::pmr::memory_resource& memory) {
  return read_search(tape, extents, arguments, bounds, memory).judge();
}

}  // namespace tilefft::planner
