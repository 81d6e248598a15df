#include "ir/builder.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "ir/index.hpp"

namespace tilefft::ir {
namespace {

std::uint32_t hash_of(const node& n) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  auto hash = static_cast<std::uint64_t>(n.integer);
  const auto mix = [&](auto part) {
    hash = (std::rotl(hash, 23) + static_cast<std::uint64_t>(part)) * golden_ratio;
  };
  mix(n.op);
  for (const id operand : n.operands) mix(operand);
  for (const auto& [addend, multiplier] : n.addends) mix(addend + (multiplier << 20));
  return static_cast<std::uint32_t>(hash >> 32);
}

}  // namespace

bool value::is(double number) const {
  const node& n = definition();
  return n.kind == node_kind::constant &&
         (is_real(n.type) ? std::bit_cast<double>(n.integer) : static_cast<double>(n.integer)) ==
             number;
}

builder::builder(std::string name, int threads) {
  kernel_.name = std::move(name);
  kernel_.threads = threads;
}

void builder::grow_table() {
  constexpr std::size_t least_slots = 4096;
  const std::vector<slot> old =
      std::exchange(known_, std::vector<slot>(std::max(least_slots, 2 * known_.size())));
  kernel_.nodes.reserve(known_.size() / 2);
  const std::size_t mask = known_.size() - 1;
  for (const slot& moved : old) {
    if (moved.value == none) continue;
    std::size_t place = moved.hash & mask;
    while (known_[place].value != none) place = (place + 1) & mask;
    known_[place] = moved;
  }
}

value builder::intern(node definition) {
  if (2 * kernel_.nodes.size() >= known_.size()) grow_table();
  const std::uint32_t hash = hash_of(definition);
  const std::size_t mask = known_.size() - 1;
  std::size_t place = hash & mask;
  for (; known_[place].value != none; place = (place + 1) & mask) {
    const slot& held = known_[place];
    if (held.hash == hash && kernel_.nodes[held.value] == definition) return {this, held.value};
  }
  kernel_.nodes.push_back(std::move(definition));
  known_[place] = {hash, static_cast<id>(kernel_.nodes.size() - 1)};
  return {this, known_[place].value};
}

value builder::integer(std::int64_t number, type of) {
  const node constant{.type = of, .integer = number};
  return intern(of == type::index ? with_range(constant, {number, number}) : constant);
}

value builder::real(double number, type of) {
  const double rounded = of == type::float32 ? static_cast<float>(number) : number;
  return intern({.type = of, .integer = std::bit_cast<std::int64_t>(rounded)});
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
  for (const value operand : {a, b, c}) {
    made.varying = made.varying || (operand.id != none && operand.definition().varying);
  }
  if (result != type::index) return intern(std::move(made));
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

address builder::locate(int array, value index) {
  linear varying = without_remainders(index), uniform;
  const std::int64_t offset = std::exchange(varying.constant, 0);
  std::erase_if(varying.addends, [&](const auto& term) {
    if (kernel_.nodes[term.first].varying) return false;
    uniform.addends.push_back(term);
    return true;
  });
  return {array, make_index(*this, std::move(uniform)).id, make_index(*this, std::move(varying)).id,
          offset};
}

bool builder::completes_pair(const statement& first, const statement& second) const {
  address next = first.at;
  ++next.offset;
  const auto is_even = [&](id index) {
    const node& n = kernel_.nodes[index];
    return (n.kind == node_kind::sum || n.kind == node_kind::constant) &&
           std::ranges::all_of(n.addends, [](const auto& term) { return term.second % 2 == 0; });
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

value builder::load(int array, value index, value condition) {
  const ir::array scalars = kernel_.arrays[array];
  if (condition.is(0)) return integer(0, scalars.type);
  const statement next{statement_kind::load, condition.id, locate(array, index)};
  const read_key key{next.at, condition.id};
  if (const auto found = reads_.find(key); found != reads_.end()) return found->second;

  // No store lies among the loads at the end of the body, so this one may join any of them as the
  // second half of a vector load.
  std::size_t place = first_load_;
  while (place < kernel_.body.size() && !completes_pair(kernel_.body[place], next)) ++place;
  const id lane = place < kernel_.body.size() ? 1 : 0;
  if (lane == 0) add(next);
  kernel_.body[place].lanes = lane + 1;
  const value loaded = result(static_cast<int>(place), scalars.type, lane);
  if (scalars.usage == usage::read_only) reads_.emplace(key, loaded);
  return loaded;
}

void builder::store(int array, value index, value stored, value condition) {
  if (condition.is(0)) return;
  const statement next{statement_kind::store, condition.id, locate(array, index), 1, {stored.id}};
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

void builder::wait(int counters, value index, value count, value condition) {
  access(statement_kind::wait, counters, index, condition, count.id);
}

void builder::signal(int counters, value index, value condition) {
  access(statement_kind::signal, counters, index, condition);
}

void builder::barrier() {
  add({statement_kind::barrier});
  reads_.clear();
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
