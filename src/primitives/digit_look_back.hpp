#pragma once

#include "primitives/group.hpp"

namespace tilefft::detail::primitives {

/// The radix sort's decoupled look-back, with a word for each tile and digit. The two highest bits
/// say whether the rest is the tile's own count, or that of all tiles so far. Odd passes flip the
/// highest bit, so that words left by the previous pass read as not ready, and need no clearing.
class digit_look_back {
 public:
  digit_look_back(group& threads, const item_array& words, int digits, value which, value phase)
      : threads_(threads),
        words_(words.from(threads.thread)),
        digits_(digits),
        which_(which),
        type_(phase.type()),
        shift_(8 * words.type.bytes - 2),
        flip_(phase << (shift_ + 1)) {
    words_.alignment = words.type.bytes;
  }

  void publish_own(value count) const {
    post(convert(count, type_),
         select(equals(which_, 0), constant_like(flip_, all_so_far), constant_like(flip_, own)),
         threads_.thread < digits_);
  }

  /// The count of the earlier tiles.
  [[nodiscard]] value exchange(value count) const {
    ir::builder& code = threads_.code;
    const ir::variable sum(code.integer(0, type_)), unread(which_, which_.range());
    code.when(threads_.thread < digits_ && !equals(which_, 0), [&] {
      code.forever([&] {
        // Poll several tiles at once, since many tiles start within the latency of one load.
        constexpr int window = 4;
        const value end = unread.get();
        std::vector<value> seen;
        for (int back = 1; back <= window; ++back) {
          seen.push_back(words_.load((end - back) * digits_, !(end < back)).front() ^ flip_);
        }
        value goes_on = code.boolean(true), is_done = code.boolean(false), total = sum.get(),
              left = end;
        for (const value entry : seen) {
          const value status = entry >> shift_, is_there = goes_on && !equals(status, 0);
          total = select(is_there, total + (entry & ((std::int64_t{1} << shift_) - 1)), total);
          left = select(is_there, left - 1, left);
          is_done = is_done || (goes_on && equals(status, all_so_far));
          goes_on = goes_on && equals(status, own);
        }
        sum.set(total);
        unread.set(left);
        code.leave_if(is_done);
      });
      post(sum.get() + convert(count, type_), constant_like(flip_, all_so_far), threads_.always());
    });
    return sum.get();
  }

 private:
  static constexpr int own = 1, all_so_far = 2;

  void post(value count, value status, value condition) const {
    words_.store(which_ * digits_, {(count | status << shift_) ^ flip_}, condition);
  }

  group& threads_;
  item_array words_;
  int digits_;
  value which_;
  ir::type type_;
  int shift_;
  value flip_;
};

}  // namespace tilefft::detail::primitives
