// Slots are allocated by a linear scan: a register has its slot from the instruction that first
// names it to the one that last does.

#include "ir/assembler.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace tilefft::ir {
namespace {

std::array<int, 5> registers_of(const draft& d) {
  return {d.a.reg, d.b.reg, d.c.reg, d.low, d.high};
}

/// The free slots. Single words come from the bottom and pairs from the top, so that neither leaves
/// gaps among the other.
class slot_pool {
 public:
  slot_pool() {
    for (int slot = zero_slot + 1; slot < interpreter_slots; ++slot) release(slot, false);
  }

  /// None if there is no room.
  int take(bool pair) {
    constexpr std::uint64_t even_bits = 0x5555555555555555;
    for (int i = 0; i < words; ++i) {
      const int w = pair ? words - 1 - i : i;
      const std::uint64_t fitting = pair ? free_[w] & free_[w] >> 1 & even_bits : free_[w];
      if (fitting == 0) continue;
      const int slot = 64 * w + (pair ? 63 - std::countl_zero(fitting) : std::countr_zero(fitting));
      free_[w] &= ~mask(slot, pair);
      return slot;
    }
    return none;
  }
  void release(int slot, bool pair) { free_[slot / 64] |= mask(slot, pair); }

 private:
  static constexpr int words = (interpreter_slots + 63) / 64;
  static std::uint64_t mask(int slot, bool pair) {
    return std::uint64_t{pair ? 3U : 1U} << slot % 64;
  }

  std::array<std::uint64_t, words> free_{};
};

}  // namespace

operand assembler::new_register(operand_mode mode) {
  has_two_words_.push_back(mode == operand_mode::two_words);
  return {static_cast<int>(has_two_words_.size()) - 1, mode};
}

operand assembler::in_register(operand given, bool needs_two_words) {
  if (given.is_constant()) {
    if (given.bits == 0) return {};
    const auto mode =
        needs_two_words                                        ? operand_mode::two_words
        : given.bits == static_cast<std::uint32_t>(given.bits) ? operand_mode::unsigned_word
        : given.bits == static_cast<std::int32_t>(given.bits)  ? operand_mode::signed_word
                                                               : operand_mode::two_words;
    return compute(mode, opcode::add, {}, given);
  }
  if (!needs_two_words || given.mode == operand_mode::two_words) return given;
  return compute(operand_mode::two_words, opcode::add, given);
}

operand assembler::compute(operand_mode result, opcode op, operand a, operand b, operand c,
                           std::uint8_t flags) {
  a = in_register(a);
  c = in_register(c);
  const operand made = new_register(result);
  add({op, a, b, c, made.reg, none, flags});
  return made;
}

void assembler::jump_back(int start) {
  loops_.emplace_back(start, position());
  add({.op = opcode::jump_unless, .b = operand::constant(start)});
}

std::vector<int> assembler::last_uses() const {
  std::vector<int> first(has_two_words_.size(), none), last = first;
  for (int i = 0; i < position(); ++i) {
    for (const int reg : registers_of(drafts_[i])) {
      if (reg == none) continue;
      if (first[reg] == none) first[reg] = i;
      last[reg] = i;
    }
  }
  // What a loop takes from outside, its next iteration needs again.
  for (const auto& [start, end] : loops_) {
    for (std::size_t reg = 0; reg < last.size(); ++reg) {
      if (first[reg] < start && last[reg] >= start) last[reg] = std::max(last[reg], end);
    }
  }
  return last;
}

std::optional<std::vector<instruction>> assembler::finish() {
  // For each instruction, a linked list of the registers that it is the last to need.
  const std::vector<int> last = last_uses();
  std::vector<int> first_to_end(drafts_.size(), none), next_to_end(last.size());
  for (int reg = 0; reg < std::ssize(last); ++reg) {
    next_to_end[reg] = std::exchange(first_to_end[last[reg]], reg);
  }

  slot_pool pool;
  std::vector<int> slots(last.size(), none);
  const auto slot = [&](int reg) {
    return static_cast<std::uint8_t>(reg == none ? zero_slot : slots[reg]);
  };
  const auto mode = [](operand of, int shift) { return static_cast<int>(of.mode) << shift; };
  std::vector<instruction> program;
  program.reserve(drafts_.size() + 2);
  for (const draft& d : drafts_) {
    for (const int reg : {d.low, d.high}) {
      if (reg == none || slots[reg] != none) continue;
      slots[reg] = pool.take(has_two_words_[reg]);
      if (slots[reg] == none) return std::nullopt;
    }
    for (int reg = first_to_end[program.size()]; reg != none; reg = next_to_end[reg]) {
      pool.release(slots[reg], has_two_words_[reg]);
    }
    const bool spans_two = d.high == none && d.low != none && has_two_words_[d.low];
    program.push_back({d.op, slot(d.a.reg), slot(d.b.reg), slot(d.c.reg), slot(d.low),
                       static_cast<std::uint8_t>(spans_two ? slot(d.low) + 1 : slot(d.high)),
                       static_cast<std::uint8_t>(mode(d.a, 0) | mode(d.b, 2) | mode(d.c, 4)),
                       d.flags, d.b.is_constant() ? d.b.bits : d.offset});
  }
  program.resize(program.size() + 2);  // The interpreter fetches one instruction past the end.
  return program;
}

}  // namespace tilefft::ir
