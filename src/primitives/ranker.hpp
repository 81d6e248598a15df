#pragma once

#include <optional>

#include "primitives/group.hpp"

namespace tilefft::detail::primitives {

/// Stable ranks of a tile's digits. A warp holds consecutive keys, and ranks 32 at a time.
class ranker {
 public:
  ranker(group& threads, int bits)
      : threads_(threads),
        code_(threads.code),
        bits_(bits),
        digits_(1 << bits),
        rows_(threads.size.threads / lanes),
        places_(threads.local_array(layout_of<std::uint32_t>(), rows_ * digits_)) {
    if (!threads.size.has_sub_groups) masks_ = threads.local_array(places_.type, rows_ * digits_);
  }

  /// In thread d: how many keys have digit d, and how many a lower one.
  struct digit_counts {
    value count, start;
  };

  /// `publish` gets the count as soon as it is known.
  digit_counts count(const std::vector<value>& digits,
                     const std::function<void(value)>& publish) const {
    for (int d = 0; d < digits_; d += lanes) {
      const value digit = threads_.lane + d;
      own_row(places_).store(digit, {code_.integer(0, word)}, digit < digits_);
      if (masks_) own_row(*masks_).store(digit, {code_.integer(0, word)}, digit < digits_);
    }
    synchronize();
    for (const value digit : digits) {
      update(ir::atomic_operation::add, places_, digit, code_.integer(1, word), threads_.always());
    }
    code_.barrier();

    const value has_digit = threads_.thread < digits_;
    std::vector<value> before{code_.integer(0, word)};
    for (int row = 0; row < rows_; ++row) {
      before.push_back(before.back() +
                       places_.load(threads_.thread + row * digits_, has_digit).front());
    }
    publish(before.back());
    const auto add = [](const item& a, const item& b) { return item{a[0] + b[0]}; };
    const partial_sum lower =
        threads_.scan(places_.type, {before.back()}, add, code_.integer(threads_.size.threads))
            .before;
    const value start = select(lower.exists, lower.sum.front(), before.front());
    for (int row = 0; row < rows_; ++row) {
      places_.store(threads_.thread + row * digits_, {start + before[row]}, has_digit);
    }
    code_.barrier();
    return {before.back(), start};
  }

  /// The place in the tile of each thread's next key.
  [[nodiscard]] value rank(value digit) const {
    const value own_bit = code_.integer(1, word) << convert(threads_.lane, word);
    const value peers = masks_ ? peers_by_memory(digit, own_bit) : peers_by_ballot(digit);
    const value first = own_row(places_).load(digit).front();
    synchronize();
    const value place = first + code_.apply(operation::pop_count, peers & (own_bit - 1));
    const value is_last = equals(peers & -(own_bit + own_bit), 0);
    own_row(places_).store(digit, {place + 1}, is_last);
    if (masks_) {
      update(ir::atomic_operation::bit_xor, *masks_, digit, peers, is_last);
    } else {
      synchronize();
    }
    return to_index(place, {0, threads_.size.tile() - 1});
  }

 private:
  static constexpr ir::type word = ir::type::uint32;

  [[nodiscard]] item_array own_row(const item_array& table) const {
    return table.from(threads_.sub_group * digits_);
  }

  void update(ir::atomic_operation op, const item_array& table, value digit, value operand,
              value condition) const {
    atomic(threads_.device, op, own_row(table).from(digit).start, operand, condition);
  }

  void synchronize() const { masks_ ? code_.barrier() : code_.fence(ir::scope::sub_group); }

  /// A bit for each lane that has the same digit.
  [[nodiscard]] value peers_by_ballot(value digit) const {
    value peers = code_.integer(0xffffffff, word);
    for (int bit = 0; bit < bits_; ++bit) {
      peers =
          peers & code_.across_lanes(ir::lane_operation::match_bit, digit, code_.integer(1 << bit));
    }
    return peers;
  }

  /// Bits are set and cleared by xor, so the next key need not wait for the clearing.
  [[nodiscard]] value peers_by_memory(value digit, value own_bit) const {
    update(ir::atomic_operation::bit_xor, *masks_, digit, own_bit, threads_.always());
    synchronize();
    return own_row(*masks_).load(digit).front();
  }

  group& threads_;
  ir::builder& code_;
  int bits_, digits_, rows_;
  /// A row for each warp: first its count of each digit, then the next place for it.
  item_array places_;
  std::optional<item_array> masks_;
};

}  // namespace tilefft::detail::primitives
