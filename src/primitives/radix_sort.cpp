// One pass for each digit, from the lowest. A group orders a tile by digit in local memory, and
// then writes each digit's keys after those of the earlier tiles. It learns how many those are by
// looking back (Adinets and Merrill's onesweep), or from a count of each span that precedes each
// pass.

#include "primitives/algorithms.hpp"

namespace tilefft::detail::primitives {
namespace {

constexpr ir::type word = ir::type::uint32;

/// Stable ranks of a tile's digits. Each 32 threads hold consecutive keys, 32 at a time.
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

  /// Thread d's: how many keys have digit d, and how many a lower one.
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
    meet();
    for (const value digit : digits)
      update(ir::atomic_operation::add, places_, digit, code_.integer(1, word), threads_.always());
    code_.barrier();

    const value has_digit = threads_.thread < digits_;
    std::vector<value> before{code_.integer(0, word)};
    for (int row = 0; row < rows_; ++row)
      before.push_back(before.back() +
                       places_.load(threads_.thread + row * digits_, has_digit).front());
    publish(before.back());
    const auto add = [](const item& a, const item& b) { return item{a[0] + b[0]}; };
    const partial_sum lower =
        threads_.scan(places_.type, {before.back()}, add, code_.integer(threads_.size.threads))
            .before;
    const value start = select(lower.exists, lower.sum.front(), before.front());
    for (int row = 0; row < rows_; ++row)
      places_.store(threads_.thread + row * digits_, {start + before[row]}, has_digit);
    code_.barrier();
    return {before.back(), start};
  }

  /// The place in the tile of each thread's next key.
  [[nodiscard]] value rank(value digit) const {
    const value own_bit = code_.integer(1, word) << convert(threads_.lane, word);
    const value peers = masks_ ? peers_by_memory(digit, own_bit) : peers_by_ballot(digit);
    const value first = own_row(places_).load(digit).front();
    meet();
    const value place = first + code_.apply(operation::pop_count, peers & (own_bit - 1));
    const value is_last = equals(peers & -(own_bit + own_bit), 0);
    own_row(places_).store(digit, {place + 1}, is_last);
    if (masks_) {
      update(ir::atomic_operation::bit_xor, *masks_, digit, peers, is_last);
    } else {
      meet();
    }
    return to_index(place, {0, threads_.size.tile() - 1});
  }

 private:
  [[nodiscard]] item_array own_row(const item_array& table) const {
    return table.from(threads_.sub_group * digits_);
  }

  void update(ir::atomic_operation what, const item_array& table, value digit, value operand,
              value condition) const {
    atomic(threads_.device, what, own_row(table).from(digit).start, operand, condition);
  }

  void meet() const { masks_ ? code_.barrier() : code_.fence(ir::scope::sub_group); }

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
    meet();
    return own_row(*masks_).load(digit).front();
  }

  group& threads_;
  ir::builder& code_;
  int bits_, digits_, rows_;
  /// A row for each 32 threads: first their count of each digit, then the next place for it.
  item_array places_;
  std::optional<item_array> masks_;
};

/// A word for each tile and digit. Its two highest bits say whether the rest is the tile's own
/// count, or that of all tiles so far. Odd passes flip the highest, so that what the pass before
/// has left reads as neither.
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
        // Several tiles at once, since each trip to memory is as long as many tiles are apart.
        constexpr int window = 4;
        const value end = unread.get();
        std::vector<value> seen;
        for (int back = 1; back <= window; ++back)
          seen.push_back(words_.load((end - back) * digits_, !(end < back)).front() ^ flip_);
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

struct records {
  operand keys;
  std::optional<operand> values;
};

/// The part of a pass that does not depend on how tiles learn of each other.
class scatterer {
 public:
  scatterer(launch& kernel, const radix_sort_work& work, int bits, int pass, const records& from,
            const records& to, const layout& offset_type)
      : count(kernel.index(from.keys.count)),
        bits_(kernel.fixed(bits)),
        offset_type_(kernel.fixed(offset_type)),
        keys_in_(kernel.input(from.keys)),
        keys_out_(kernel.array(to.keys)),
        which_digit_(kernel.given(constant(digit_of_pass(work.order, bits, pass)))),
        digit_(kernel.function(work.digit)) {
    if (!from.values) return;
    values_in_ = kernel.input(*from.values);
    values_out_ = kernel.array(*to.values);
  }

  /// Both get thread d's count of digit d. `first_place` gives where those keys go.
  void scatter(group& threads, const tile& part, const std::function<void(value)>& publish,
               const std::function<value(value)>& first_place) const {
    ir::builder& code = threads.code;
    const int items = threads.size.items, digits = 1 << bits_;
    const layout key_type = (*keys_in_).type,
                 value_type = values_in_ ? (*values_in_).type : key_type;
    const item_array room = threads.local_array(
        key_type.bytes > value_type.bytes ? key_type : value_type, threads.size.tile());
    const item_array staged_keys{room.start, key_type, room.alignment},
        staged_values{room.start, value_type, room.alignment};
    const item_array bases = threads.local_array(offset_type_, digits);
    const ranker ranks(threads, bits_);
    const auto digit_of = [&](const item& key) {
      return to_index(digit_(key, *which_digit_).front(), {0, digits - 1});
    };
    const auto source = [&](int i) {
      return threads.sub_group * (lanes * items) + threads.lane + i * lanes;
    };
    const auto target = [&](int i) { return threads.thread + i * threads.size.threads; };

    const auto work_on = [&](value length) {
      std::vector<item> keys(items), values(items);
      std::vector<value> own_digits(items), places(items), destinations(items);
      for (int i = 0; i < items; ++i)
        keys[i] = (*keys_in_).load(part.first + source(i), source(i) < length);
      // What lies past the end has the highest digit, and so stays there.
      for (int i = 0; i < items; ++i)
        own_digits[i] = select(source(i) < length, digit_of(keys[i]), code.integer(digits - 1));
      const ranker::digit_counts counted = ranks.count(own_digits, publish);
      for (int i = 0; i < items; ++i)
        staged_keys.store(places[i] = ranks.rank(own_digits[i]), keys[i]);
      for (int i = 0; values_in_ && i < items; ++i)
        values[i] = (*values_in_).load(part.first + source(i), source(i) < length);
      const value start = first_place(counted.count);
      bases.store(threads.thread, {start - convert(counted.start, start.type())},
                  threads.thread < digits);
      code.barrier();

      for (int i = 0; i < items; ++i) {
        const item key = staged_keys.load(target(i));
        const value base = bases.load(digit_of(key)).front();
        destinations[i] = to_index(base + convert(target(i), base.type()),
                                   {0, offset_type_.bytes == 4 ? INT32_MAX : most_elements});
        (*keys_out_).store(destinations[i], key, target(i) < length);
      }
      if (!values_in_) return;
      code.barrier();
      for (int i = 0; i < items; ++i) staged_values.store(places[i], values[i]);
      code.barrier();
      for (int i = 0; i < items; ++i)
        (*values_out_).store(destinations[i], staged_values.load(target(i)), target(i) < length);
    };
    // Some OpenCL compilers mishandle barriers inside branches.
    threads.size.has_sub_groups ? threads.split_on_full(part.count, work_on) : work_on(part.count);
  }

  parameter<value> count;

 private:
  int bits_;
  layout offset_type_;
  parameter<item_array> keys_in_, keys_out_, values_in_, values_out_;
  parameter<item> which_digit_;
  item_function digit_;
};

shape shape_for(const radix_sort_work& work, const radix_sort_config& config,
                const device_limits& device) {
  const int key_bytes = work.keys_in.type.bytes,
            value_bytes = work.values_in ? work.values_in->type.bytes : 0;
  const int widest = std::max({key_bytes, value_bytes, 4});
  const bool has_sub_groups =
      device.has_sub_groups && config.algorithm != block_algorithm::local_memory;
  // Each 32 threads have a row of counts, and perhaps one of masks.
  const int row_bytes =
      (4 << std::clamp(config.radix_bits.value_or(8), 0, 10)) * (has_sub_groups ? 1 : 2);
  // Long tiles give long runs of each digit to write. Pairs write twice as many runs.
  const int threads = has_sub_groups && work.values_in ? 512 : 256;
  const int bytes_per_thread = !has_sub_groups ? 32 : work.values_in ? 128 : 256;
  const int items = std::clamp(bytes_per_thread / widest, 1, 32);
  const double registers = 0.75 + words_in(work.keys_in.type) + value_bytes / 4.0;
  return choose_shape(
      config,
      {threads, items, 1, std::max(key_bytes, value_bytes), row_bytes / lanes + 16, registers},
      device);
}

/// Lists the launches of each pass.
class pass_planner {
 public:
  pass_planner(job& plan, const radix_sort_work& work, const radix_sort_config& config)
      : plan_(plan),
        work_(work),
        count_(work.keys_in.count),
        size_(shape_for(work, config, plan.device)),
        offset_type_(count_ + size_.tile() < 1 << 30 ? layout_of<std::uint32_t>()
                                                     : layout_of<std::uint64_t>()),
        looks_back_(looks_back(config.prefix, size_, plan.device)),
        cut_(count_, size_, plan.groups_at_once(size_) * 2 + (count_ >> 31)) {
    const int most_bits =
        static_cast<int>(std::bit_width(static_cast<unsigned>(size_.threads))) - 1;
    bits_ = config.radix_bits.value_or(std::min(8, most_bits));
    check_field("radix_bits", bits_, 2, most_bits);
    passes = (*work.order.end_bit - work.order.begin_bit + bits_ - 1) / bits_;
    starts_ = plan.scratch(offset_type_, (looks_back_ ? passes : cut_.groups) << bits_);
    if (!looks_back_) return;

    tickets_ = plan.scratch(layout_of<std::uint32_t>(), passes);
    states_ = plan.scratch(offset_type_, size_.tiles(count_) << bits_);
    operand all_three = starts_;
    all_three.count = (states_.offset + states_.bytes() - starts_.offset) / offset_type_.bytes;
    plan.zero(all_three);
    histogram_work digits{work.keys_in, 1, work.digit};
    for (int pass = 0; pass < passes; ++pass)
      digits.channels.push_back(channel(pass, starts_of(pass)));
    plan_counting(plan, digits, {});
    scan_starts();
  }

  void plan_pass(int pass, const records& from, const records& to) const {
    looks_back_ ? plan_sweep(pass, from, to) : plan_count_and_scatter(pass, from, to);
  }

  int passes;

 private:
  [[nodiscard]] operand starts_of(int pass) const {
    return part_of(starts_, pass << bits_, 1 << bits_);
  }

  [[nodiscard]] histogram_channel channel(int pass, const operand& counts) const {
    return {0, counts, constant(digit_of_pass(work_.order, bits_, pass))};
  }

  [[nodiscard]] constant offset(std::int64_t number) const {
    return offset_type_.bytes == 4 ? constant(static_cast<std::uint32_t>(number))
                                   : constant(static_cast<std::uint64_t>(number));
  }

  void scan_starts() const {
    const auto add = []<class T>(T /*zero*/) { return tape_of<T, T, T>(std::plus()); };
    const tape op = offset_type_.bytes == 4 ? add(std::uint32_t{}) : add(std::uint64_t{});
    plan_scan(plan_, {starts_, starts_, identity_tape(offset_type_), op, offset(0)}, {});
  }

  void plan_sweep(int pass, const records& from, const records& to) const {
    launch kernel(plan_, "radix_sweep", size_);
    const scatterer tiles(kernel, work_, bits_, pass, from, to, offset_type_);
    const auto starts = kernel.input(starts_of(pass)),
               states = kernel.array(states_, ir::usage::polled), tickets = kernel.array(tickets_);
    // The scan of the counts ran through all passes, so it counted each earlier pass's keys too.
    const auto excess = kernel.given(offset(pass * count_)), phase = kernel.given(offset(pass % 2));
    const auto ticket = kernel.index(pass);
    kernel.finish(size_.tiles(count_), [&](group& threads) {
      const value which = threads.take_ticket((*tickets).from(*ticket));
      const value start =
          (*starts).load(threads.thread, threads.thread < 1 << bits_).front() - (*excess).front();
      const digit_look_back earlier(threads, *states, 1 << bits_, which, (*phase).front());
      tiles.scatter(
          threads, threads.tile_at(which, *tiles.count),
          [&](value count) { earlier.publish_own(count); },
          [&](value count) { return start + earlier.exchange(count); });
    });
  }

  void plan_count_and_scatter(int pass, const records& from, const records& to) const {
    plan_counting(plan_, {from.keys, 1, work_.digit, {channel(pass, starts_)}},
                  {.local_bins = 1 << bits_}, &cut_);
    scan_starts();
    launch kernel(plan_, "radix_scatter", size_);
    const scatterer tiles(kernel, work_, bits_, pass, from, to, offset_type_);
    const auto starts = kernel.input(starts_);
    const auto span = kernel.index(cut_.length), groups = kernel.index(cut_.groups);
    const auto write = [&](group& threads) {
      const ir::variable next(
          (*starts)
              .load(threads.thread * *groups + threads.number, threads.thread < 1 << bits_)
              .front());
      threads.for_each_tile(*tiles.count, *span, [&](const tile& part) {
        tiles.scatter(
            threads, part, [](value) {},
            [&](value count) {
              const value start = next.get();
              next.set(start + convert(count, start.type()));
              return start;
            });
      });
    };
    kernel.finish(cut_.groups, write, cut_.length);
  }

  job& plan_;
  const radix_sort_work& work_;
  std::int64_t count_;
  shape size_;
  layout offset_type_;
  bool looks_back_;
  spans cut_;
  int bits_;
  /// Where each digit starts: for each pass when looking back, and else for each span.
  operand starts_;
  operand tickets_, states_;
};

void plan_radix_sort(job& plan, const radix_sort_work& work, const radix_sort_config& config) {
  const std::int64_t count = work.keys_in.count;
  if (count <= config.merge_sort_limit.value_or(plan.device.compute_units * 256))
    return plan_merge_sort(plan, work, config.merge_sort);
  const pass_planner planner(plan, work, config);
  records from{work.keys_in, work.values_in}, to{work.keys_out, work.values_out};
  records spare{plan.scratch(from.keys.type, count), {}};
  if (from.values) spare.values = plan.scratch(from.values->type, count);

  // Passes alternate so that the last writes the output. If the first does too, it may not read it.
  const auto move_aside = [&](operand& input, const operand& output, const operand& other) {
    if (!plan.coincide(input, output)) return;
    plan_copy(plan, input, other);
    input = other;
  };
  if (planner.passes % 2 == 1) {
    move_aside(from.keys, to.keys, spare.keys);
    if (from.values) move_aside(*from.values, *to.values, *spare.values);
  } else {
    std::swap(to, spare);
  }
  for (int pass = 0; pass < planner.passes; ++pass) {
    planner.plan_pass(pass, from, to);
    from = to;
    std::swap(to, spare);
  }
}

}  // namespace

event run(const call& given, const radix_sort_work& work, const radix_sort_config& config) {
  check_field("end_bit", *work.order.end_bit, 1, 8 * work.keys_in.type.bytes);
  check_field("begin_bit", work.order.begin_bit, 0, *work.order.end_bit - 1);
  return run_sort(given, work, [&](job& plan) { plan_radix_sort(plan, work, config); });
}

}  // namespace tilefft::detail::primitives
