#include "primitives/look_back.hpp"

namespace tilefft::detail::primitives {
namespace {

/// In 64-bit words. The ticket counter has the first cache line to itself.
constexpr int first_entry = 16;

/// A node of the tree has a child for each lane of a warp.
constexpr int bits_per_level = 5;
static_assert(1 << bits_per_level == lanes);

/// The depth is compiled in, so it takes few values: 3 levels serve 32,768 tiles, then 5, then 7.
constexpr int least_levels = 3, level_increment = 2;

/// Each word of a sum travels with a flag of its own, in one atomic access of 64 bits. So a sum of
/// any size needs no fence.
struct entry {
  item_array words;
  int count;

  void post(const std::vector<value>& sum, value condition) const {
    for (int w = 0; w < count; ++w) {
      words.store(condition.owner->integer(w),
                  {convert(sum[w], ir::type::uint64) | std::int64_t{1} << 32}, condition);
    }
  }

  [[nodiscard]] item poll(value condition) const {
    item flagged;
    for (int w = 0; w < count; ++w) {
      flagged.push_back(words.load(condition.owner->integer(w), condition).front());
    }
    return flagged;
  }

  /// Spins until every word has its flag. `seen` is the result of a first poll.
  [[nodiscard]] std::vector<value> await(const item& seen, value condition) const {
    ir::builder& code = *condition.owner;
    const item_variable latest(seen);
    code.forever([&] {
      value is_there = code.boolean(true);
      for (const value word : latest.get()) is_there = is_there && !equals(word >> 32, 0);
      code.leave_if(is_there || !condition);
      latest.set(poll(code.boolean(true)));
    });
    std::vector<value> sum = latest.get();
    for (value& word : sum) word = convert(word, ir::type::uint32);
    return sum;
  }
};

}  // namespace

look_back::look_back(job& plan, launch& kernel, const layout& type, std::int64_t tiles)
    : type_(type), words_(words_in(type)), levels_(least_levels), tiles_(kernel.index(tiles)) {
  while (tiles > std::int64_t{1} << bits_per_level * levels_) levels_ += level_increment;
  kernel.fixed(levels_);
  const operand state = plan.scratch(layout_of<std::uint64_t>(),
                                     first_entry + (tiles + tiles / (lanes - 1)) * words_);
  plan.zero(state);
  state_ = kernel.array(state, ir::usage::polled);
}

partial_sum look_back::exchange(group& threads, value which, const item& total,
                                const combiner& op) const {
  ir::builder& code = threads.code;
  const auto tiles_under = [](int level) { return std::int64_t{1} << bits_per_level * level; };
  const auto entry_at = [&](int level, value index) {
    for (int below = 0; below < level; ++below) index = index + *tiles_ / tiles_under(below);
    item_array words = (*state_).from(index * words_ + first_entry);
    words.alignment = 8;
    return entry{words, words_};
  };
  const auto digit = [&](int level) { return which / tiles_under(level) % lanes; };
  const auto lane_entry = [&](int level) {
    return entry_at(level, which / tiles_under(level) - digit(level) + threads.lane);
  };

  const item_variable before(total);
  code.when(equals(threads.sub_group, 0), [&] {
    entry_at(0, which).post(words_of(type_, total), threads.is_first_thread());
    std::vector<item> seen;
    seen.reserve(levels_);
    for (int level = 0; level < levels_; ++level) {
      seen.push_back(lane_entry(level).poll(threads.lane < digit(level)));
    }
    for (int level = 0; level < levels_; ++level) {
      const std::vector<value> words =
          lane_entry(level).await(seen[level], threads.lane < digit(level));
      const item sums = threads.scan_lanes(type_, from_words(type_, words), op);
      const item earlier =
          threads.shuffle(ir::lane_operation::shuffle, type_, sums, digit(level) - 1);
      const partial_sum later{!equals(which % tiles_under(level), 0), before.get()};
      const item sum = select(equals(digit(level), 0), later.sum, later.after(op, earlier));
      before.set(sum);
      if (level + 1 == levels_) break;
      const value is_last_under = equals((which + 1) % tiles_under(level + 1), 0);
      entry_at(level + 1, which / tiles_under(level + 1))
          .post(words_of(type_, op(sum, total)), is_last_under && threads.is_first_thread());
    }
  });
  return {!equals(which, 0), threads.broadcast(type_, before.get())};
}

}  // namespace tilefft::detail::primitives
