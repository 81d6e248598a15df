#include "ir/builder.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <memory>
#include <utility>

#include "ir/index.hpp"

namespace tilefft::ir {
namespace {

[[gnu::always_inline]] inline std::uint32_t hash_of(const node& n) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  const auto [a, b, c] = n.operands;
  // The bits of a real constant differ at the top, and a product carries differences only upwards.
  auto hash = static_cast<std::uint64_t>(n.integer);
  hash ^= hash >> 32;
  const auto mix = [&](std::uint64_t part) { hash = (std::rotl(hash, 23) + part) * golden_ratio; };
  mix(static_cast<std::uint64_t>(n.op) + (static_cast<std::uint64_t>(c) << 5));
  mix(a + (static_cast<std::uint64_t>(b) << 24));
  for (const auto& [addend, multiplier] : n.addends) mix(addend + (multiplier << 20));
  return static_cast<std::uint32_t>(hash >> 32);
}

[[gnu::always_inline]] inline bool are_equal(const node& a, const node& b) {
  return a.kind == b.kind && a.type == b.type && a.op == b.op && a.operands[0] == b.operands[0] &&
         a.operands[1] == b.operands[1] && a.operands[2] == b.operands[2] &&
         a.integer == b.integer && a.range == b.range && a.wide == b.wide &&
         a.varying == b.varying && std::ranges::equal(a.addends, b.addends);
}

}  // namespace

builder::builder(std::string name, int threads) {
  kernel_.name = std::move(name);
  kernel_.threads = threads;
  kernel_.term_memory = std::make_shared<std::pmr::monotonic_buffer_resource>();
  grow_table();
}

void builder::grow_table() {
  constexpr std::size_t least_slots = 4096, values_per_statement = 8;
  const std::vector<slot> old =
      std::exchange(known_, std::vector<slot>(std::max(least_slots, 2 * known_.size())));
  kernel_.nodes.reserve(known_.size() / 2);
  kernel_.body.reserve(known_.size() / 2 / values_per_statement);
  const std::size_t mask = known_.size() - 1;
  for (const slot& moved : old) {
    if (moved.value == none) continue;
    std::size_t place = moved.hash & mask;
    while (known_[place].value != none) place = (place + 1) & mask;
    known_[place] = moved;
  }
}

value builder::add_value(const node& definition, slot& place, std::uint32_t hash) {
  const auto made = static_cast<id>(kernel_.nodes.size());
  place = {hash, made};
  terms& addends = kernel_.nodes.emplace_back(definition).addends;
  if (!addends.empty()) {
    term* const kept =
        std::pmr::polymorphic_allocator<term>(kernel_.term_memory.get()).allocate(addends.size());
    addends = {kept, std::uninitialized_copy(addends.begin(), addends.end(), kept)};
  }
  if (2 * kernel_.nodes.size() >= known_.size()) grow_table();
  return {this, made};
}

// Inlined where most fields are constants, it hashes and compares only the others.
[[gnu::always_inline]] value builder::find_or_add(const node& definition) {
  const std::uint32_t hash = hash_of(definition);
  const std::size_t mask = known_.size() - 1;
  for (std::size_t place = hash & mask;; place = (place + 1) & mask) {
    slot& held = known_[place];
    if (held.value == none) return add_value(node(definition), held, hash);
    if (held.hash == hash && are_equal(definition, kernel_.nodes[held.value]))
      return {this, held.value};
  }
}

value builder::intern(const node& definition) { return find_or_add(definition); }

value builder::integer(std::int64_t number, type of) {
  const node constant{.type = of, .integer = number};
  return of == type::index ? find_or_add(with_range(constant, {number, number})) : intern(constant);
}

value builder::real(double number, type of) {
  const double rounded = of == type::float32 ? static_cast<float>(number) : number;
  return find_or_add({.type = of, .integer = std::bit_cast<std::int64_t>(rounded)});
}

value builder::thread() {
  return intern({.kind = node_kind::thread, .range = {0, kernel_.threads - 1}, .varying = true});
}

value builder::group() {
  return intern({.kind = node_kind::group, .range = {0, std::numeric_limits<int>::max() - 1}});
}

int builder::add_argument(ir::argument given) {
  kernel_.arguments.push_back(given);
  return static_cast<int>(kernel_.arguments.size()) - 1;
}

value builder::argument(int number, interval range) {
  const type of = kernel_.arguments[number].type;
  return intern(with_range({.kind = node_kind::argument, .type = of, .integer = number}, range));
}

value builder::apply(operation op, value a, value b, value c) {
  using enum operation;
  const bool compares = op == less || op == less_equal || op == equal;
  const type result = compares ? type::boolean : (op == select ? b : a).type();
  node made{node_kind::apply, result, op, {a.id, b.id, c.id}};
  const auto varies = [&](value v) { return v.id != none && kernel_.nodes[v.id].varying; };
  made.varying = varies(a) || varies(b) || varies(c);
  if (result != type::index) return find_or_add(made);
  // Of the operations that give an index, only `select` reaches this point.
  return intern(with_range(
      made, {std::min(b.range().low, c.range().low), std::max(b.range().high, c.range().high)}));
}

value builder::convert(value from, type to, interval range) {
  const type was = from.type();
  if (was == to) return from;
  if (to == type::index && was == type::int64 && from.definition().kind == node_kind::convert) {
    return convert({this, from.definition().operands[0]}, to, range);
  }
  if ((is_narrow(was) || is_narrow(to)) && was != type::float32 && to != type::float32) {
    from = convert(from, type::float32);
  }
  node made{.kind = node_kind::convert, .type = to, .operands = {from.id, none, none}};
  made.varying = from.definition().varying;
  return intern(with_range(made, range));
}

value builder::reinterpret(value from, type to) {
  const node& n = from.definition();
  if (n.type == to) return from;
  if (n.kind == node_kind::reinterpret) return reinterpret({this, n.operands[0]}, to);
  return intern({.kind = node_kind::reinterpret,
                 .type = to,
                 .operands = {from.id, none, none},
                 .varying = n.varying});
}

value builder::counter_below(value count) {
  return intern({.kind = node_kind::counter,
                 .integer = std::ssize(kernel_.body),
                 .range = {0, std::max<std::int64_t>(count.range().high - 1, 0)},
                 .wide = count.definition().wide,
                 .varying = count.definition().varying});
}

int builder::add_array(const array& scalars) {
  const auto number = std::ranges::find(kernel_.arrays, scalars) - kernel_.arrays.begin();
  if (number == std::ssize(kernel_.arrays)) kernel_.arrays.push_back(scalars);
  return static_cast<int>(number);
}

builder::located_terms builder::locate_terms(value index) {
  const terms given = index.definition().addends;
  const std::int64_t constant = given.empty() ? 0 : index.definition().integer;
  const linear all = without_remainders(index);
  linear varying, uniform;
  for (const term& part : all.addends) {
    (kernel_.nodes[part.addend].varying ? varying : uniform).addends.push_back(part);
  }
  return {given, make_index(*this, uniform).id, make_index(*this, varying).id,
          all.constant - constant};
}

address builder::locate(int array, value index) {
  const terms given = index.definition().addends;
  if (given.empty()) {
    const located_terms alone = locate_terms(index);
    return {array, alone.base, alone.index, alone.offset};
  }
  auto found = std::ranges::find_if(
      located_, [&](const located_terms& known) { return std::ranges::equal(known.given, given); });
  if (found == located_.end()) {
    found = located_.begin() + located_count_++ % located_.size();
    *found = locate_terms(index);
  }
  return {array, found->base, found->index, found->offset + index.definition().integer};
}

bool builder::completes_pair(const statement& first, const statement& second) const {
  if (first.at.offset + 1 != second.at.offset) return false;
  address next = first.at;
  ++next.offset;
  const auto is_even = [&](id index) {
    const node& n = kernel_.nodes[index];
    return (n.kind == node_kind::sum || n.kind == node_kind::constant) &&
           std::ranges::all_of(n.addends,
                               [](const term& part) { return part.multiplier % 2 == 0; });
  };
  return first.kind == second.kind && first.lanes == 1 && first.condition == second.condition &&
         next == second.at && kernel_.arrays[next.array].pairs && first.at.offset % 2 == 0 &&
         is_even(next.base) && is_even(next.index);
}

int builder::add(statement next) {
  next.values_before = static_cast<id>(kernel_.nodes.size());
  if (next.kind != statement_kind::load) first_load_ = kernel_.body.size() + 1;
  kernel_.body.push_back(std::move(next));
  return static_cast<int>(kernel_.body.size()) - 1;
}

value builder::result(int number, type of, int lane) {
  return intern({.kind = node_kind::loaded,
                 .type = of,
                 .operands = {lane, none, none},
                 .integer = number,
                 .varying = true});
}

value builder::load(int array, value index, value condition, value owner) {
  const ir::array scalars = kernel_.arrays[array];
  if (condition.is(0)) return integer(0, scalars.type);
  statement next{statement_kind::load, condition.id, locate(array, index)};
  next.at.owner = owner.id;
  const bool is_reusable = scalars.usage == usage::read_only;
  for (std::size_t r = first_read_; is_reusable && r < reads_.size(); ++r) {
    const earlier_read& read = reads_[r];
    if (read.at.offset == next.at.offset && read.at == next.at && read.condition == condition.id)
      return {this, read.result};
  }

  // No store lies among the loads at the end of the body, so this one may join any of them as the
  // second half of a vector load. The first half is usually the latest.
  std::size_t end = next.at.offset % 2 == 0 ? first_load_ : kernel_.body.size();
  while (end > first_load_ && !completes_pair(kernel_.body[end - 1], next)) --end;
  const id lane = end > first_load_ ? 1 : 0;
  const int place = lane == 1 ? static_cast<int>(end) - 1 : add(next);
  kernel_.body[place].lanes = lane + 1;
  const value loaded = result(place, scalars.type, lane);
  if (is_reusable) reads_.push_back({next.at, condition.id, loaded.id});
  return loaded;
}

void builder::store(int array, value index, value stored, value condition, value owner) {
  if (condition.is(0)) return;
  statement next{statement_kind::store, condition.id, locate(array, index), 1, {stored.id}};
  next.at.owner = owner.id;
  if (!kernel_.body.empty() && completes_pair(kernel_.body.back(), next)) {
    kernel_.body.back().lanes = 2;
    kernel_.body.back().values.push_back(stored.id);
  } else {
    add(next);
  }
}

void builder::access(statement_kind kind, int array, value index, value condition, id operand) {
  if (!condition.is(0)) add({kind, condition.id, locate(array, index), 1, {operand}});
}

void builder::prefetch(int array, value index, value condition) {
  access(statement_kind::prefetch, array, index, condition);
}

void builder::prefetch_run(int array, value index, value bytes, value condition) {
  access(statement_kind::prefetch_run, array, index, condition, bytes.id);
}

void builder::discard(int array, value index, value bytes, value condition) {
  access(statement_kind::discard, array, index, condition, bytes.id);
}

void builder::wait(int counters, value index, value count, value condition) {
  access(statement_kind::wait, counters, index, condition, count.id);
}

void builder::signal(int counters, value index, value condition) {
  access(statement_kind::signal, counters, index, condition);
}

void builder::barrier() {
  add({statement_kind::barrier});
  first_read_ = reads_.size();
}

void builder::cluster_barrier(cluster_event awaited) {
  add({.kind = statement_kind::cluster_barrier, .which = static_cast<int>(awaited)});
  first_read_ = reads_.size();
}

void builder::fence(scope among) {
  add({.kind = statement_kind::fence, .which = static_cast<int>(among)});
}

value builder::across_lanes(lane_operation op, value a, value b) {
  const int number = add({.kind = statement_kind::across_lanes,
                          .values = {a.id, b.id},
                          .which = static_cast<int>(op)});
  return result(number, type::uint32);
}

variable::variable(value initial, interval range)
    : owner_(initial.owner),
      type_(initial.type()),
      declared_type_(type_ != type::index         ? type_
                     : with_range({}, range).wide ? type::int64
                                                  : type::int32),
      range_(range),
      number_(owner_->add(
          {.kind = statement_kind::declare, .values = {convert(initial, declared_type_).id}})) {}

value variable::get() const {
  const int number = owner_->add({.kind = statement_kind::read, .which = number_});
  return owner_->convert(owner_->result(number, declared_type_), type_, range_);
}

void variable::set(value next) const {
  owner_->add({.kind = statement_kind::assign,
               .values = {convert(next, declared_type_).id},
               .which = number_});
}

value operator+(value a, value b) {
  if (a.type() == type::index) return add_multiple(a, b, 1);
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  return a.owner->apply(operation::add, a, b);
}

value operator-(value a, value b) {
  if (a.type() == type::index) return add_multiple(a, b, -1);
  if (a.is(0) || b.is(0)) return a.is(0) ? -b : a;
  return a.owner->apply(operation::subtract, a, b);
}

value operator*(value a, value b) {
  if (a.type() == type::index) return multiply_indices(a, b);
  if (a.is(0) || b.is(1)) return a;
  if (b.is(0) || a.is(1)) return b;
  return b.is(-1) ? -a : a.owner->apply(operation::multiply, a, b);
}

value operator-(value a) {
  const node& n = a.definition();
  if (n.type == type::index) return a * -1;
  if (a.is(0)) return a;
  if (n.kind == node_kind::constant && is_real(n.type)) {
    return a.owner->real(-std::bit_cast<double>(n.integer), n.type);
  }
  if (n.kind == node_kind::apply && n.op == operation::negate) return {a.owner, n.operands[0]};
  return a.owner->apply(operation::negate, a);
}

value operator&&(value a, value b) {
  if (a.is(0) || b.is(1) || a.id == b.id) return a;
  if (b.is(0) || a.is(1)) return b;
  return a.owner->apply(operation::logical_and, a, b);
}

value operator||(value a, value b) {
  if (a.is(1) || b.is(0) || a.id == b.id) return a;
  if (b.is(1) || a.is(0)) return b;
  return a.owner->apply(operation::logical_or, a, b);
}

value operator!(value a) {
  if (a.is(0) || a.is(1)) return a.owner->boolean(a.is(0));
  return a.owner->apply(operation::logical_not, a);
}

value select(value condition, value yes, value no) {
  if (condition.is(1) || yes.id == no.id) return yes;
  return condition.is(0) ? no : yes.owner->apply(operation::select, condition, yes, no);
}

value operator&(value a, value b) { return a.owner->apply(operation::bit_and, a, b); }
value operator|(value a, value b) { return a.is(0) ? b : a.owner->apply(operation::bit_or, a, b); }
value operator^(value a, value b) { return b.is(0) ? a : a.owner->apply(operation::bit_xor, a, b); }

value operator<<(value a, value b) {
  return b.is(0) ? a : a.owner->apply(operation::shift_left, a, b);
}

value operator>>(value a, value b) {
  return b.is(0) ? a : a.owner->apply(operation::shift_right, a, b);
}

}  // namespace tilefft::ir
