// Reductions and scans. A thread sums its consecutive items, and its group scans those sums.

#include "primitives/algorithms.hpp"
#include "primitives/checks.hpp"
#include "primitives/look_back.hpp"
#include "support/message.hpp"

namespace tilefft::detail::primitives {
namespace {

/// A group scans its threads' sums once for each tile, so large tiles spread that cost.
constexpr int reduce_threads = 512;
/// A thread loads four vectors at a time, so that their latencies overlap.
constexpr int reduce_bytes_per_thread = 4 * ir::widest_access;
constexpr int most_reduce_items = 32;

/// A scan keeps its tile in registers during the look-back. Its groups are smaller than those of a
/// reduction, so that several are resident and one's wait overlaps another's loads.
constexpr int scan_threads = 256;
/// The register bytes for a thread's items: 7 vectors, or 11 where an item has 8 bytes or more.
constexpr int narrow_scan_bytes = 7 * ir::widest_access, wide_scan_bytes = 11 * ir::widest_access;
/// Just under a register for each 4 bytes, so that the estimate errs toward higher occupancy.
constexpr double scan_registers_per_byte = 0.24;
/// Without look-back, the input is cut into spans for this many waves of groups, to balance the
/// load.
constexpr int scan_waves = 4;

/// A scan by key is a plain scan of terms with a flag: whether a run starts within them.
layout term_type(const sum_work& work) {
  layout type = work.output.type;
  if (!work.keys) return type;
  const int flag = (used_bytes(type) + 3) / 4 * 4;
  type.add(scalar_type::uint32, flag);
  type.alignment = std::max<std::uint16_t>(type.alignment, 4);
  type.bytes = (flag + 4 + type.alignment - 1) / type.alignment * type.alignment;
  return type;
}

item without_flag(const item& term) { return {term.begin(), term.end() - 1}; }

/// The terms of a sum, and their operator, inside one kernel.
class terms {
 public:
  terms(launch& kernel, const sum_work& work, access_method method)
      : type(term_type(work)),
        plain_op(kernel.function(work.op)),
        op(plain_op),
        count(kernel.index(work.input.count)),
        input_(kernel.array(work.input)),
        convert_(kernel.function(work.convert)),
        equal_(kernel.function(work.equal)),
        method_(kernel.fixed(method)) {
    kernel.fixed(type);
    if (!work.keys) return;
    keys_ = kernel.input(*work.keys);
    op = [plain = plain_op](const item& a, const item& b) {
      item sum =
          select(equals(b.back(), 0), plain(without_flag(a), without_flag(b)), without_flag(b));
      sum.push_back(a.back() | b.back());
      return sum;
    };
  }

  /// This thread's terms.
  std::vector<item> load(group& threads, const tile& part) const {
    std::vector<item> items = threads.load(*input_, part, method_);
    for (item& each : items) each = convert_(each);
    if (!keys_) return items;
    const std::vector<item> keys = threads.load(*keys_, part, method_);
    const value first = part.first + threads.thread * threads.size.items,
                has_previous = !equals(first, 0);
    const item previous = (*keys_).load(first - 1, has_previous && threads.holds(part, 0));
    for (std::size_t i = 0; i < items.size(); ++i) {
      const value goes_on = i > 0 ? equal_(keys[i - 1], keys[i]).front()
                                  : has_previous && equal_(previous, keys[0]).front();
      items[i].push_back(convert(!goes_on, ir::type::uint32));
    }
    return items;
  }

  /// The total leaves out what lies past the tile's end.
  group_sums sum(group& threads, const tile& part, const std::vector<item>& items) const {
    item own = items[0];
    for (int i = 1; i < threads.size.items; ++i) {
      own = select(threads.holds(part, i), op(own, items[i]), own);
    }
    return threads.scan(type, own, op,
                        (part.count + (threads.size.items - 1)) / threads.size.items);
  }

  layout type;
  item_function plain_op;
  combiner op;
  parameter<value> count;

 private:
  parameter<item_array> input_, keys_;
  item_function convert_, equal_;
  access_method method_;
};

/// A sum that grows from tile to tile.
class running_sum {
 public:
  explicit running_sum(const partial_sum& start) : exists_(start.exists), sum_(start.sum) {}

  [[nodiscard]] partial_sum get() const { return {exists_.get(), sum_.get()}; }
  void add(const combiner& op, const item& next) const {
    sum_.set(get().then(op, next));
    exists_.set(next.front().owner->boolean(true));
  }

 private:
  ir::variable exists_;
  item_variable sum_;
};

/// Writes the sum of each span to an element of `totals`, after `initial` if there is one.
void plan_totals(job& plan, const sum_work& work, const shape& size, access_method method,
                 const spans& cut, const operand& totals, const constant* initial) {
  launch kernel(plan, "reduce", size);
  const terms source(kernel, work, method);
  const auto output = kernel.array(totals);
  const auto span = kernel.index(cut.length);
  const auto start = initial != nullptr ? kernel.given(*initial) : parameter<item>();
  const auto write = [&](group& threads) {
    const running_sum total({threads.code.boolean(initial != nullptr),
                             start ? *start : blank(threads.code, source.type)});
    threads.for_each_tile(*source.count, *span, [&](const tile& part) {
      total.add(source.op, source.sum(threads, part, source.load(threads, part)).total);
    });
    (*output).store(threads.number, total.get().sum, threads.is_first_thread());
  };
  kernel.finish(cut.groups, write, cut.length);
}

int widest_bytes(const sum_work& work) {
  return std::max({work.input.type.bytes, work.output.type.bytes,
                   work.keys ? work.keys->type.bytes : std::uint16_t{0}});
}

access_method or_else(access_method given, access_method otherwise) {
  return given == access_method::automatic ? otherwise : given;
}

void plan_reduce(job& plan, const sum_work& work, const reduce_config& config) {
  const int bytes = widest_bytes(work);
  const access_method method = or_else(config.load_method, access_method::direct);
  const shape size =
      choose_shape(config,
                   {.threads = reduce_threads,
                    .items = std::clamp(reduce_bytes_per_thread / bytes, 1, most_reduce_items),
                    .local_bytes_per_item = method == access_method::transpose ? bytes : 0,
                    .local_bytes_per_thread = 2 * bytes,
                    .registers_per_item = bytes / 4.0},
                   plan.device);
  const constant* const initial = work.initial ? &*work.initial : nullptr;
  // One tile holds the totals of the first launch.
  const spans cut(work.input.count, size, size.tile());
  if (cut.groups == 1) return plan_totals(plan, work, size, method, cut, work.output, initial);

  const operand totals = plan.scratch(work.output.type, cut.groups);
  plan_totals(plan, work, size, method, cut, totals, nullptr);
  plan_totals(plan, {totals, work.output, identity_tape(totals.type), work.op}, size, method,
              spans(cut.groups, size, 1), work.output, initial);
}

/// Scans one tile, and writes it. `exchange` takes its total, and gives the sum of earlier tiles.
class tile_scanner {
 public:
  tile_scanner(launch& kernel, const sum_work& work, access_method load, access_method store)
      : source(kernel, work, load),
        output_(kernel.array(work.output)),
        store_(kernel.fixed(store)),
        has_keys_(work.keys) {
    if (work.initial) initial_ = kernel.given(*work.initial);
  }

  void scan(group& threads, const tile& part,
            const std::function<partial_sum(const item&)>& exchange) const {
    std::vector<item> items = source.load(threads, part);
    const group_sums sums = source.sum(threads, part, items);
    const partial_sum tiles = exchange(sums.total);
    partial_sum before{
        tiles.exists || sums.before.exists,
        select(tiles.exists, sums.before.after(source.op, tiles.sum), sums.before.sum)};
    for (item& each : items) {
      const item through = before.then(source.op, each);
      each = initial_ ? exclusive(before, each) : has_keys_ ? without_flag(through) : through;
      before = {threads.always(), through};
    }
    threads.store(*output_, part, items, store_);
  }

  terms source;

 private:
  [[nodiscard]] item exclusive(const partial_sum& before, const item& term) const {
    const partial_sum in_run =
        has_keys_ ? partial_sum{equals(term.back(), 0), without_flag(before.sum)} : before;
    return in_run.after(source.plain_op, *initial_);
  }

  parameter<item_array> output_;
  parameter<item> initial_;
  access_method store_;
  bool has_keys_;
};

/// The sum of the first `count` totals, which may be none.
partial_sum sum_of_totals(group& threads, const item_array& totals, value count,
                          const combiner& op) {
  const value each = (count + (threads.size.threads - 1)) / threads.size.threads;
  const value first = threads.thread * each;
  const running_sum own({threads.code.boolean(false), blank(threads.code, totals.type)});
  threads.code.repeat(ir::min(each, count - first),
                      [&](value i) { own.add(op, totals.load(first + i)); });
  const value divisor = convert(ir::max(each, threads.code.integer(1)), ir::type::uint32);
  const value active = threads.code.apply(operation::divide,
                                          convert(count, ir::type::uint32) + divisor - 1, divisor);
  return {!equals(count, 0),
          threads.scan(totals.type, own.get().sum, op, to_index(active, {0, threads.size.threads}))
              .total};
}

}  // namespace

void plan_scan(job& plan, const sum_work& work, const scan_config& config) {
  // A thread's items fill an odd number of vector accesses, which avoids bank conflicts.
  const int bytes = widest_bytes(work), run = std::max(ir::widest_access / bytes, 1);
  const int register_bytes = std::max(bytes, 4) + (work.keys ? 4 : 0);
  const int most_runs = (bytes < 8 ? narrow_scan_bytes : wide_scan_bytes) / register_bytes / run;
  const int runs = std::max((most_runs - 1) / 2, 0) * 2 + 1;
  const access_method load = or_else(config.load_method, access_method::transpose),
                      store = or_else(config.store_method, access_method::transpose);
  const bool is_staged = load == access_method::transpose || store == access_method::transpose;
  const shape size = choose_shape(
      config,
      {.threads = scan_threads,
       .items = runs * run,
       .item_decrement = 2 * run,
       .local_bytes_per_item = is_staged ? bytes : 0,
       .local_bytes_per_thread = plan.device.has_sub_groups ? 0 : 3 * term_type(work).bytes,
       .registers_per_item = register_bytes * scan_registers_per_byte},
      plan.device);
  const std::int64_t tiles = size.tiles(work.input.count);

  if (looks_back(config.prefix, size, plan.device) && tiles > 1) {
    launch kernel(plan, "scan_in_one_pass", size);
    const tile_scanner scanner(kernel, work, load, store);
    const look_back tree(plan, kernel, scanner.source.type, tiles);
    return kernel.finish(tiles, [&](group& threads) {
      const value which = tree.take_tile(threads);
      scanner.scan(threads, threads.tile_at(which, *scanner.source.count), [&](const item& total) {
        return tree.exchange(threads, which, total, scanner.source.op);
      });
    });
  }

  const spans cut(work.input.count, size, plan.groups_at_once(size) * scan_waves);
  const operand totals = plan.scratch(term_type(work), cut.groups > 1 ? cut.groups : 0);
  if (cut.groups > 1) plan_totals(plan, work, size, load, cut, totals, nullptr);
  launch kernel(plan, "scan", size);
  const tile_scanner scanner(kernel, work, load, store);
  const auto earlier = kernel.input(totals);
  const auto span = kernel.index(cut.length);
  const auto write = [&](group& threads) {
    const running_sum carry(sum_of_totals(threads, *earlier, threads.number, scanner.source.op));
    threads.for_each_tile(*scanner.source.count, *span, [&](const tile& part) {
      scanner.scan(threads, part, [&](const item& total) {
        partial_sum before = carry.get();
        carry.add(scanner.source.op, total);
        return before;
      });
    });
  };
  kernel.finish(cut.groups, write, cut.length);
}

event run(const call& given, const sum_work& work, const reduce_config& config) {
  if (work.output.count != 1) {
    throw invalid_configuration(message("the output has ", work.output.count,
                                        " elements, but a reduction writes 1; pass a subslice"));
  }
  return run_call(given, {&work.input}, {{&work.output}}, work.input.count == 0 && !work.initial,
                  [&](job& plan) { plan_reduce(plan, work, config); });
}

event run(const call& given, const sum_work& work, const scan_config& config) {
  check_same_size(work.input, work.output);
  std::vector inputs{&work.input};
  if (work.keys) {
    check_same_size(*work.keys, work.input);
    inputs.push_back(&*work.keys);
  }
  return run_call(given, inputs, {{&work.output, {&work.input}}}, work.input.count == 0,
                  [&](job& plan) { plan_scan(plan, work, config); });
}

}  // namespace tilefft::detail::primitives
