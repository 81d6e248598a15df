// Each group sorts a tile in shared memory. Then each pass merges pairs of runs in two launches:
// one searches the merge path for the inputs of each tile of output, and one merges them.

#include "primitives/algorithms.hpp"
#include "primitives/checks.hpp"

namespace tilefft::detail::primitives {
namespace {

/// Large tiles leave fewer merge passes through global memory.
constexpr int group_threads = 512;
/// The registers that a thread gives to its keys and values. Single words take fewer, since the
/// comparisons of a thread's own sort grow with the square of its items.
constexpr int words_per_thread = 24, single_words_per_thread = 16;
/// The search for splits has only one thread for each tile, so small groups spread it over the
/// compute units.
constexpr int split_threads = 64;
/// The bounds and addresses of that search, some of them 64-bit.
constexpr double split_registers = 16;

/// Two sorted runs that lie side by side: [first, middle) and [middle, last).
struct run_pair {
  value first, middle, last;
};

/// The pair that holds unit `which`, where a run is `width` units, a power of two, of `unit` items.
run_pair pair_around(value which, value width, int unit, value count) {
  const ir::type word = ir::type::uint32;
  const value first =
      to_index(convert(which, word) & -convert(width * 2, word), which.range()) * unit;
  return {ir::min(first, count), ir::min(first + width * unit, count),
          ir::min(first + width * (2 * unit), count)};
}

/// The merge path: the position a in the first run when the merge has written all before `place`.
/// The position in the second run is then middle + place - a.
value merge_path(const item_array& keys, const run_pair& runs, value place, item_function less) {
  ir::builder& code = *place.owner;
  const ir::interval range{0, runs.last.range().high};
  const ir::variable low(ir::max(runs.first, place - (runs.last - runs.middle)), range),
      high(ir::min(runs.middle, place), range);
  code.forever([&] {
    const value from = low.get(), to = high.get(), probe = (from + to) / 2;
    code.leave_if(!(from < to));
    const value is_past =
        less(keys.load(runs.middle + place - probe - 1), keys.load(probe)).front();
    low.set(select(is_past, from, probe + 1));
    high.set(select(is_past, probe, to));
  });
  return low.get();
}

/// Keys, then values if there are any.
using columns = std::vector<item_array>;

/// A tile in shared memory.
class local_tile {
 public:
  local_tile(group& threads, const columns& like, item_function less)
      : threads_(threads), code_(threads.code), less_(less) {
    // A merge reads a little past the end of its runs.
    for (const item_array& column : like) {
      local_.push_back(
          threads.local_array(column.type, threads.size.tile() + threads.size.items + 1));
    }
  }

  /// Item i of the tile comes from source(i).
  void gather(const columns& from, value count, const std::function<value(value)>& source) const {
    for (std::size_t c = 0; c < local_.size(); ++c) {
      move(
          count, [&](value i, value inside) { return from[c].load(source(i), inside); }, local_[c]);
    }
    code_.barrier();
  }

  void write(const columns& to, const tile& part) const {
    for (std::size_t c = 0; c < local_.size(); ++c) {
      move(
          part.count, [&](value i, value inside) { return local_[c].load(i, inside); },
          to[c].from(part.first));
    }
  }

  /// Each thread sorts its own items, by odd-even transposition, which is stable.
  void sort_threads(value count) const {
    const int items = threads_.size.items;
    std::vector<std::vector<item>> own;
    for (const item_array& column : local_) {
      own.push_back(column.load_run(threads_.thread * items, items, threads_.always()));
    }
    for (int sweep = 0; sweep < items; ++sweep) {
      for (int i = sweep % 2; i + 1 < items; i += 2) {
        const value swaps =
            threads_.thread * items + i + 1 < count && less_(own[0][i + 1], own[0][i]).front();
        for (std::vector<item>& column : own) {
          const item lower = select(swaps, column[i + 1], column[i]);
          column[i + 1] = select(swaps, column[i], column[i + 1]);
          column[i] = lower;
        }
      }
    }
    put(own);
  }

  /// Each thread makes its own items of the merge.
  void merge(const run_pair& runs) const {
    const int items = threads_.size.items;
    const item_array& keys = local_[0];
    const value place = ir::min(threads_.thread * items, runs.last);
    value a = merge_path(keys, runs, place, less_), b = runs.middle + place - a;
    item key_a = keys.load(a), key_b = keys.load(b);
    std::vector<std::vector<item>> own(local_.size());
    for (int i = 0; i < items; ++i) {
      const value takes_b = b < runs.last && (!(a < runs.middle) || less_(key_b, key_a).front());
      const value taken = select(takes_b, b, a);
      own[0].push_back(select(takes_b, key_b, key_a));
      if (local_.size() > 1) own[1].push_back(local_[1].load(taken));
      const item next = keys.load(taken + 1);
      a = select(takes_b, a, taken + 1);
      b = select(takes_b, taken + 1, b);
      key_a = select(takes_b, key_a, next);
      key_b = select(takes_b, next, key_b);
    }
    code_.barrier();
    put(own);
  }

 private:
  void put(const std::vector<std::vector<item>>& own) const {
    for (std::size_t c = 0; c < local_.size(); ++c) {
      local_[c].store_run(threads_.thread * threads_.size.items, own[c], threads_.always());
    }
    code_.barrier();
  }

  /// A coalesced copy. All its loads come before the first store, so that their latencies overlap.
  void move(value count, const std::function<item(value, value)>& load,
            const item_array& to) const {
    threads_.split_on_full(count, [&](value known) {
      const auto place = [&](int i) { return threads_.thread + i * threads_.size.threads; };
      std::vector<item> items;
      items.reserve(threads_.size.items);
      for (int i = 0; i < threads_.size.items; ++i) {
        items.push_back(load(place(i), place(i) < known));
      }
      for (int i = 0; i < threads_.size.items; ++i) to.store(place(i), items[i], place(i) < known);
    });
  }

  group& threads_;
  ir::builder& code_;
  item_function less_;
  columns local_;
};

/// The arrays that one launch reads or writes.
using operands = std::vector<operand>;

parameter<columns> add_columns(launch& kernel, const operands& arrays, ir::usage use) {
  std::vector<parameter<item_array>> each;
  for (const operand& array : arrays) each.push_back(kernel.array(array, use));
  return parameter<columns>([each] {
    columns all;
    for (const auto& column : each) all.push_back(*column);
    return all;
  });
}

void plan_tile_sort(job& plan, const shape& size, const tape& order, const operands& from,
                    const operands& to) {
  launch kernel(plan, "sort_tiles", size);
  const auto input = add_columns(kernel, from, ir::usage::plain),
             output = add_columns(kernel, to, ir::usage::plain);
  const auto count = kernel.index(from[0].count);
  const item_function less = kernel.function(order);
  kernel.finish(size.tiles(from[0].count), [&](group& threads) {
    const tile part = threads.tile_at(threads.number, *count);
    const local_tile in_shared(threads, *input, less);
    in_shared.gather(*input, part.count, [&](value i) { return part.first + i; });
    in_shared.sort_threads(part.count);
    threads.code.repeat(std::bit_width(static_cast<unsigned>(size.threads - 1)), [&](value level) {
      const value width =
          to_index(threads.code.integer(1, ir::type::int32) << convert(level, ir::type::int32),
                   {1, size.threads});
      in_shared.merge(pair_around(threads.thread, width, size.items, part.count));
    });
    in_shared.write(*output, part);
  });
}

/// Merges runs of `run_tiles` tiles.
void plan_merge_pass(job& plan, const shape& size, const tape& order, std::int64_t run_tiles,
                     const operand& splits, const operands& from, const operands& to) {
  const std::int64_t tiles = splits.count;
  const shape one_each = choose_shape(transform_config{},
                                      {.threads = split_threads,
                                       .items = 1,
                                       .registers_per_item = split_registers + from[0].type.bytes},
                                      plan.device);
  {
    launch kernel(plan, "split_merges", one_each);
    const auto keys = kernel.input(from[0]), output = kernel.array(splits);
    const auto count = kernel.index(from[0].count), width = kernel.index(run_tiles);
    const item_function less = kernel.function(order);
    const int tile_items = kernel.fixed(size.tile());
    kernel.finish(one_each.tiles(tiles), [&](group& threads) {
      const value which = threads.number * one_each.threads + threads.thread,
                  place = which * tile_items;
      threads.code.when(place < *count, [&] {
        (*output).store(
            which,
            {convert(merge_path(*keys, pair_around(which, *width, tile_items, *count), place, less),
                     ir::type::int64)});
      });
    });
  }
  launch kernel(plan, "merge", size);
  const auto input = add_columns(kernel, from, ir::usage::read_only),
             output = add_columns(kernel, to, ir::usage::plain);
  const auto starts = kernel.input(splits);
  const auto count = kernel.index(from[0].count), width = kernel.index(run_tiles);
  const item_function less = kernel.function(order);
  kernel.finish(tiles, [&](group& threads) {
    const tile part = threads.tile_at(threads.number, *count);
    const run_pair runs = pair_around(threads.number, *width, size.tile(), *count);
    const auto split = [&](value which, value exists) {
      return to_index((*starts).load(which, exists).front(), {0, most_elements});
    };
    const value goes_on = part.first + part.count < runs.last;
    const value a = split(threads.number, threads.always()), b = runs.middle + part.first - a;
    const value a_end = select(goes_on, split(threads.number + 1, goes_on), runs.middle);
    // The clamp matters only if `less` is not a strict weak order. It keeps accesses in bounds.
    const value from_a =
        assume(ir::max(ir::min(a_end - a, part.count), threads.code.integer(0)), {0, size.tile()});
    const local_tile in_shared(threads, *input, less);
    const value b_shifted = assume(b - from_a, {0, most_elements});
    in_shared.gather(*input, part.count,
                     [&](value i) { return select(i < from_a, a, b_shifted) + i; });
    in_shared.merge({threads.code.integer(0), from_a, part.count});
    in_shared.write(*output, part);
  });
}

}  // namespace

void plan_merge_sort(job& plan, const sort_work& work, const merge_sort_config& config) {
  operands in{work.keys_in}, out{work.keys_out};
  if (work.values_in) {
    in.push_back(*work.values_in);
    out.push_back(*work.values_out);
  }
  int bytes = 0, words = 0;
  for (const operand& column : in) {
    bytes += column.type.bytes;
    words += words_in(column.type);
  }
  // An odd number of items avoids bank conflicts, and a decrement of 2 keeps it odd.
  const int items = (words == 1 ? single_words_per_thread : words_per_thread / words) | 1;
  const shape size = choose_shape(config,
                                  {.threads = group_threads,
                                   .items = items,
                                   .item_decrement = 2,
                                   .local_bytes_per_item = bytes,
                                   .local_bytes_per_thread = bytes / 2,
                                   .registers_per_item = 1.0 * words},
                                  plan.device);
  const std::int64_t tiles = size.tiles(in[0].count);
  if (tiles == 1) return plan_tile_sort(plan, size, work.less, in, out);

  operands spare;
  for (const operand& column : in) spare.push_back(plan.scratch(column.type, column.count));
  const operand splits = plan.scratch(layout_of<std::int64_t>(), tiles);
  // Passes alternate so that the last writes the output.
  if (std::bit_width(static_cast<std::uint64_t>(tiles - 1)) % 2 == 1) std::swap(out, spare);
  plan_tile_sort(plan, size, work.less, in, out);
  for (std::int64_t run_tiles = 1; run_tiles < tiles; run_tiles *= 2) {
    plan_merge_pass(plan, size, work.less, run_tiles, splits, out, spare);
    std::swap(out, spare);
  }
}

event run_sort(const call& given, const sort_work& work, const std::function<void(job&)>& plan) {
  check_same_size(work.keys_in, work.keys_out);
  std::vector inputs{&work.keys_in};
  std::vector<output> outputs{{&work.keys_out, {&work.keys_in}}};
  if (work.values_in) {
    check_same_size(work.keys_in, *work.values_in);
    check_same_size(*work.values_in, *work.values_out);
    inputs.push_back(&*work.values_in);
    outputs.push_back({&*work.values_out, {&*work.values_in}});
  }
  return run_call(given, inputs, outputs, work.keys_in.count == 0, plan);
}

event run(const call& given, const sort_work& work, const merge_sort_config& config) {
  return run_sort(given, work, [&](job& plan) { plan_merge_sort(plan, work, config); });
}

}  // namespace tilefft::detail::primitives
