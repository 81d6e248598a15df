#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "ir/kernel.hpp"

namespace tilefft::ir {

class builder;

/// A value of a kernel under construction. Arithmetic on it records new values.
struct value {
  builder* owner = nullptr;
  ir::id id = none;

  /// The reference holds until the next value is made.
  [[nodiscard]] inline const node& definition() const;
  [[nodiscard]] ir::type type() const { return definition().type; }
  [[nodiscard]] interval range() const { return definition().range; }
  /// Whether it is a constant equal to `number`.
  [[nodiscard]] inline bool is(double number) const;
};

/// A value of one thread that statements can change. It lasts until the end of its block.
class variable {
 public:
  /// An index must always lie in `range`.
  explicit variable(value initial, interval range = {});
  [[nodiscard]] value get() const;
  void set(value next) const;

 private:
  builder* owner_;
  type type_, declared_type_;  ///< They differ for an index, which is declared as a plain integer.
  interval range_;
  int number_;
};

/// Makes a kernel. Equal values are made once, and what is known of constants and ranges is folded.
class builder {
 public:
  builder(std::string name, int threads);
  builder(const builder&) = delete;
  builder& operator=(const builder&) = delete;

  value integer(std::int64_t number, type of = type::index);
  value real(double number, type of);
  value boolean(bool truth) { return integer(truth ? 1 : 0, type::boolean); }
  value thread();
  value group();
  int add_argument(ir::argument given);
  /// An argument that is not a pointer. An index must lie in `range`.
  value argument(int number, interval range = {});

  /// The operation just as C does it, with nothing folded.
  value apply(operation op, value a, value b = {}, value c = {});
  /// A conversion to an index promises that the value lies in `range`.
  value convert(value from, type to, interval range = {});

  /// The same bits as another type of their size.
  value reinterpret(value from, type to);

  /// The number of this array, which is added unless an equal one is there.
  int add_array(const array& scalars);
  /// With an `owner`, the access is to the shared memory of the group with that rank.
  value load(int array, value index, value condition, value owner = {});
  void store(int array, value index, value stored, value condition, value owner = {});
  void prefetch(int array, value index, value condition);
  void prefetch_run(int array, value index, value bytes, value condition);
  void discard(int array, value index, value bytes, value condition);
  void wait(int counters, value index, value count, value condition);
  void signal(int counters, value index, value condition);
  void barrier();
  void cluster_barrier(cluster_event awaited);
  void fence(scope among);
  /// Needs device_limits::has_sub_groups. All lanes must reach it. Gives a uint32.
  value across_lanes(lane_operation op, value a, value b = {});

  /// Adds a statement just as it is, and returns its number.
  int add(statement next);
  /// What a statement gives. It can be used until the end of the statement's block.
  value result(int number, type of, int lane = 0);
  address locate(int array, value index);

  /// The statements that `body` makes run only where the condition holds.
  template <class Body>
  void when(value condition, const Body& body) {
    if (condition.is(0)) return;
    if (condition.is(1)) return body();
    block({statement_kind::begin_branch, condition.id}, body);
  }

  /// The statements that `body` makes run `count` times. It gets the number of the iteration.
  template <class Body>
  void repeat(std::int64_t count, const Body& body) {
    if (count == 1) return body(integer(0));
    const value counter = intern(
        {.kind = node_kind::counter, .integer = std::ssize(kernel_.body), .range = {0, count - 1}});
    block({.kind = statement_kind::begin_loop, .values = {integer(count).id}},
          [&] { body(counter); });
  }

  /// The same for an index.
  template <class Body>
  void repeat(value count, const Body& body) {
    const value counter = counter_below(count);
    block({.kind = statement_kind::begin_loop, .values = {count.id}}, [&] { body(counter); });
  }

  /// The statements that `body` makes run until one of its leave_if finds its condition true.
  template <class Body>
  void forever(const Body& body) {
    block({statement_kind::begin_forever}, body);
  }
  void leave_if(value condition) { add({statement_kind::leave, condition.id}); }

  /// The value with this definition.
  value intern(const node& definition);
  /// The quotient that goes with a remainder. `divide` makes it, for the first who asks.
  value quotient_beside(value remainder, const auto& divide) {
    const auto found = quotients_.find(remainder.id);
    return found != quotients_.end() ? found->second : quotients_[remainder.id] = divide();
  }
  ir::kernel& kernel() { return kernel_; }

 private:
  /// A place in the hash table of values.
  struct slot {
    std::uint32_t hash = 0;
    id value = none;
  };
  struct earlier_read {
    address at;
    id condition, result;
  };
  /// What `locate` made of the terms of an index.
  struct located_terms {
    terms given;
    id base = none, index = none;
    std::int64_t offset = 0;
  };

  template <class Body>
  void block(const statement& begin, const Body& body) {
    const std::size_t first = first_read_, end = reads_.size();
    add(begin);
    body();
    add({statement_kind::end_block});
    first_read_ = first;
    reads_.resize(end);
  }

  inline value find_or_add(const node& definition);
  value add_value(const node& definition, slot& place, std::uint32_t hash);
  void grow_table();
  located_terms locate_terms(value index);
  value counter_below(value count);
  [[nodiscard]] bool completes_pair(const statement& first, const statement& second) const;
  void access(statement_kind kind, int array, value index, value condition, id operand = none);

  ir::kernel kernel_;
  /// With linear probing, and at most half full. std::unordered_map would allocate for each value,
  /// which is a third of the time that it takes to write a kernel.
  std::vector<slot> known_;
  std::map<id, value> quotients_;
  /// The latest. The accesses of a stage differ mostly by constants, among a few arrays.
  std::array<located_terms, 4> located_{};
  std::size_t located_count_ = 0;
  /// The loads from read-only arrays in open blocks. Later ones reuse those from `first_read_` on,
  /// which came after the last barrier.
  std::vector<earlier_read> reads_;
  std::size_t first_read_ = 0;
  /// Where the run of loads at the end of the body starts.
  std::size_t first_load_ = 0;
};

const node& value::definition() const { return owner->kernel().nodes[id]; }

bool value::is(double number) const {
  const node& n = definition();
  return n.kind == node_kind::constant &&
         (is_real(n.type) ? std::bit_cast<double>(n.integer) : static_cast<double>(n.integer)) ==
             number;
}

// Arithmetic for the library's own algorithms, which folds constants. On reals it takes x * 0 to be
// 0 even if x is NaN, so that the zeros of padding cost no instructions.

value operator+(value a, value b);
value operator-(value a, value b);
value operator*(value a, value b);
value operator-(value a);
value operator&&(value a, value b);
value operator||(value a, value b);
value operator!(value a);
value select(value condition, value yes, value no);

// On integers of one type, but not on indices.
value operator&(value a, value b);
value operator|(value a, value b);
value operator^(value a, value b);
value operator<<(value a, value b);
value operator>>(value a, value b);

/// A number as a constant of the type of `like`.
template <class Number>
value constant_like(value like, Number number) {
  return is_real(like.type()) ? like.owner->real(static_cast<double>(number), like.type())
                              : like.owner->integer(static_cast<std::int64_t>(number), like.type());
}

template <class T>
concept number = std::is_arithmetic_v<T>;

/// index * factor + constant, without a value for either number.
value affine(value index, std::int64_t factor, std::int64_t constant);

value operator+(value a, number auto b) {
  return a.type() == type::index ? affine(a, 1, static_cast<std::int64_t>(b))
                                 : a + constant_like(a, b);
}
value operator-(value a, number auto b) {
  return a.type() == type::index ? affine(a, 1, -static_cast<std::int64_t>(b))
                                 : a - constant_like(a, b);
}
value operator-(number auto a, value b) { return constant_like(b, a) - b; }
value operator*(value a, number auto b) {
  return a.type() == type::index ? affine(a, static_cast<std::int64_t>(b), 0)
                                 : a * constant_like(a, b);
}
value operator&(value a, number auto b) { return a & constant_like(a, b); }
value operator|(value a, number auto b) { return a | constant_like(a, b); }
value operator^(value a, number auto b) { return a ^ constant_like(a, b); }
value operator<<(value a, number auto b) { return a << constant_like(a, b); }
value operator>>(value a, number auto b) { return a >> constant_like(a, b); }

/// See builder::convert and builder::reinterpret.
inline value convert(value from, type to) { return from.owner->convert(from, to); }
inline value to_index(value from, interval range) {
  return from.owner->convert(from, type::index, range);
}
inline value reinterpret(value from, type to) { return from.owner->reinterpret(from, to); }
inline value bits_of(value from) { return reinterpret(from, unsigned_type(bytes_of(from.type()))); }

}  // namespace tilefft::ir
