// Values are placed as the printer places them: real arithmetic in the order in which it was
// written, and all else just before its first use. So a kernel needs about as many slots as its
// compiled form needs registers.

#include "ir/bytecode.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "ir/arithmetic.hpp"
#include "ir/assembler.hpp"
#include "ir/liveness.hpp"

namespace tilefft::ir {
namespace {

bool is_negation(const node& n) {
  return n.kind == node_kind::apply && n.op == operation::negate && is_real(n.type);
}

std::int64_t real_bits(double number, type of) {
  return of == type::float64 ? std::bit_cast<std::int64_t>(number)
                             : std::bit_cast<std::uint32_t>(static_cast<float>(number));
}

class translator {
 public:
  translator(const kernel& code, const dialect& language, const device_limits& device)
      : code_(code),
        language_(language),
        device_(device),
        live_(code),
        places_(code.nodes.size()),
        results_(code.body.size()) {}

  std::optional<bytecode> translate() {
    int pointers = 0, scalars = 0;
    for (const argument& given : code_.arguments) {
      made_.argument_places.push_back(given.is_pointer ? pointers++
                                                       : interpreter_pointers + scalars++);
    }
    require(code_.rounds_as_written && pointers <= interpreter_pointers &&
            scalars <= interpreter_scalars &&
            (code_.cluster_groups == 1 || language_.has_clusters));
    for (std::size_t s = 0; s < code_.body.size() && is_possible_; ++s) {
      if (live_.statements[s]) add_statement(s);
    }
    auto instructions = is_possible_ ? out_.finish() : std::nullopt;
    if (!instructions) return std::nullopt;
    made_.instructions = *std::move(instructions);
    made_.path_length += std::ssize(made_.instructions);
    return std::move(made_);
  }

 private:
  /// The address of an array's scalar number start + base, which many accesses share.
  struct base_address {
    int argument, shift;
    id start, base;
    operand bytes;
  };

  /// An open branch or loop.
  struct block {
    std::size_t statement;
    int start, exit;  ///< Its first instruction, and the jump that leaves it.
    /// The sizes of placed_ and bases_, and the path length, when it began.
    std::size_t placed, bases;
    std::int64_t path_length;
  };

  void require(bool condition) { is_possible_ = is_possible_ && condition; }
  operand required(const std::optional<operand>& result) {
    require(result.has_value());
    return result.value_or(operand{});
  }

  operand value(id v) {
    if (v == none) return {};
    const node& n = code_.nodes[v];
    if (n.kind == node_kind::loaded) return results_[n.integer][n.operands[0]];
    if (n.kind == node_kind::counter) return results_[n.integer][0];
    if (n.kind == node_kind::constant) {
      if (!is_real(n.type)) return truncated(out_, operand::constant(n.integer), machine_type(n));
      return operand::constant(real_bits(std::bit_cast<double>(n.integer), n.type));
    }
    if (is_real(n.type)) catch_up(v);
    if (!places_[v]) {
      places_[v] = compute(n);
      placed_.push_back(v);
    }
    return *places_[v];
  }

  /// Computes the real values that were made before this one. Most uses absorb a negation.
  void catch_up(id until) {
    while (next_real_ < until) {
      const id v = next_real_++;
      const node& n = code_.nodes[v];
      if (live_.values[v] && is_real(n.type) && !is_negation(n)) value(v);
    }
  }

  operand compute(const node& n) {
    const type of = machine_type(n);
    const auto [a, b, c] = n.operands;
    switch (n.kind) {
      case node_kind::argument: return truncated(out_, argument_value(n.integer, mode_of(of)), of);
      case node_kind::thread: return out_.compute(mode_of(of), opcode::thread);
      case node_kind::group: return out_.compute(mode_of(of), opcode::group);
      case node_kind::sum: return sum(n);
      case node_kind::reinterpret: return truncated(out_, value(a), of);
      case node_kind::convert:
        return required(converted(out_, value(a), machine_type(code_.nodes[a]), of));
      case node_kind::multiply_add:
        return multiply_add(of, {a, (n.integer & negated_product) != 0}, b,
                            {c, (n.integer & negated_addend) != 0});
      default: return application(n);
    }
  }

  operand argument_value(std::int64_t number, operand_mode mode) {
    return out_.compute(mode, opcode::argument, {},
                        operand::constant(made_.argument_places[number]));
  }

  operand sum(const node& n) {
    const operand_mode mode = mode_of(machine_type(n));
    std::optional<operand> total;
    for (const auto& [addend, multiplier] : n.addends) {
      const operand term = value(addend);
      total = !total && multiplier == 1
                  ? term
                  : out_.compute(mode, opcode::multiply_add, term, operand::constant(multiplier),
                                 total.value_or(operand{}));
    }
    if (n.integer == 0) return *total;
    return out_.compute(mode, opcode::add, *total, operand::constant(n.integer));
  }

  struct signed_id {
    id of;
    bool is_negated = false;
  };

  [[nodiscard]] signed_id without_negations(signed_id v) const {
    while (v.of != none && is_negation(code_.nodes[v.of])) {
      v = {code_.nodes[v.of].operands[0], !v.is_negated};
    }
    return v;
  }

  /// a * b + c. With no b it is a sum, and with c = -0 a product, exactly and with the same zeros.
  operand multiply_add(type of, signed_id a, id b, signed_id c) {
    a = without_negations(a);
    c = without_negations(c);
    const signed_id factor = without_negations({b});
    operand first = value(a.of);
    operand second = b == none ? operand::constant(real_bits(1, of)) : value(factor.of);
    if (first.is_constant()) std::swap(first, second);
    const operand addend = value(c.of);
    const int flags =
        (a.is_negated != factor.is_negated ? negates_a : 0) | (c.is_negated ? negates_c : 0);
    return out_.compute(mode_of(of), opcode::multiply_add_float + (of == type::float64 ? 1 : 0),
                        first, second, addend, static_cast<std::uint8_t>(flags));
  }

  operand application(const node& n) {
    using enum operation;
    const auto [a, b, c] = n.operands;
    if (is_real(n.type)) {
      if (n.op == multiply) return multiply_add(n.type, {a}, b, {none, true});
      if (n.op == add || n.op == subtract) {
        return multiply_add(n.type, {a}, none, {b, n.op == subtract});
      }
      if (n.op == divide || n.op == sqrt) require(language_.divides_exactly);
    }
    const operand first = value(a), second = value(b);
    if (n.op == select) {
      return out_.compute(mode_of(machine_type(n)), opcode::select, second, value(c), first);
    }
    const type given = machine_type(code_.nodes[a]);
    if (n.type != type::index) return required(applied(out_, n.op, given, first, second));
    if (n.op != divide && n.op != remainder) {
      return required(applied(out_, n.op, machine_type(n), first, second));
    }
    // Indices are divided as unsigned numbers.
    const type dividend = unsigned_type(bytes_of(given));
    const operand result =
        required(applied(out_, n.op, dividend, truncated(out_, first, dividend), second));
    return truncated(out_, result, machine_type(n));
  }

  [[nodiscard]] bool is_constant(id v) const {
    return v == none || code_.nodes[v].kind == node_kind::constant;
  }

  operand base_of(const array& view, int shift, id start, id base) {
    for (const base_address& known : bases_) {
      if (known.argument == view.argument && known.shift == shift && known.start == start &&
          known.base == base) {
        return known.bytes;
      }
    }
    const bool is_local = view.argument == none;
    const operand_mode mode = is_local ? operand_mode::signed_word : operand_mode::two_words;
    operand bytes = is_local ? operand{} : argument_value(view.argument, mode);
    for (const id part : {start, base}) {
      if (part == none) continue;
      bytes = out_.compute(mode, opcode::multiply_add, value(part), operand::constant(1 << shift),
                           bytes);
    }
    return bases_.emplace_back(base_address{view.argument, shift, start, base, bytes}).bytes;
  }

  /// An instruction with the address and the condition of a statement.
  draft access(opcode op, const statement& current) {
    const array& view = code_.arrays[current.at.array];
    require(view.usage != usage::polled && current.lanes <= 2);
    const int shift = view.by_bytes ? 0 : std::countr_zero<unsigned>(bytes_of(view.type));
    std::int64_t offset = current.at.offset;
    const auto unless_constant = [&](id part) {
      if (!is_constant(part)) return part;
      if (part != none) offset += code_.nodes[part].integer;
      return none;
    };
    const id start = unless_constant(view.start), base = unless_constant(current.at.base);
    draft made{op, base_of(view, shift, start, base), value(unless_constant(current.at.index))};
    made.b = out_.in_register(made.b);
    made.offset = offset * (1 << shift);
    if (const id owner = current.at.owner; owner != none) {
      require(is_constant(owner));
      made.offset += code_.nodes[owner].integer << owner_shift;
    }
    made.flags = static_cast<std::uint8_t>(shift);
    const operand condition =
        current.condition == none ? operand::constant(1) : value(current.condition);
    if (!condition.is_constant()) {
      made.c = condition;
    } else if (condition.bits != 0) {
      made.flags |= negates_c;
    }
    return made;
  }

  /// Two scalars of 32 bits move in one instruction, and any others singly.
  void add_transfer(std::size_t number) {
    const statement& current = code_.body[number];
    const array& view = code_.arrays[current.at.array];
    const bool loads = current.kind == statement_kind::load;
    const int bytes = bytes_of(view.type), together = bytes == 4 ? current.lanes : 1;
    const opcode kind = view.argument == none
                            ? (loads ? opcode::load_local : opcode::store_local)
                            : (loads ? opcode::load_global : opcode::store_global);
    const int size = std::countr_zero<unsigned>(bytes * together);
    require(current.at.owner == none || bytes >= 4);
    const opcode in_cluster = loads ? opcode::load_in_cluster : opcode::store_in_cluster;
    draft transfer =
        access(current.at.owner == none ? kind + size : in_cluster + (size - 2), current);
    if (!is_possible_) return;
    std::array<operand, 2>& data = results_[number];
    for (int lane = 0; lane < current.lanes; ++lane) {
      data[lane] = loads ? out_.new_register(mode_of(view.type))
                         : out_.in_register(value(current.values[lane]), bytes == 8);
    }
    for (int lane = 0; lane < current.lanes; lane += together, transfer.offset += bytes) {
      transfer.low = data[lane].reg;
      transfer.high = together == 2 ? data[1].reg : none;
      out_.add(transfer);
    }
    for (int lane = 0; loads && lane < current.lanes; ++lane) {
      if (data[lane].mode == operand_mode::signed_word) {
        data[lane] = truncated(out_, data[lane], view.type);
      }
    }
  }

  /// The ticket, the waits and the signals of a fused launch.
  void add_hand_over(opcode op, std::size_t number) {
    const statement& current = code_.body[number];
    const array& view = code_.arrays[current.at.array];
    require(device_.groups_can_wait && view.argument != none && bytes_of(view.type) == 4 &&
            !is_real(view.type));
    draft made = access(op, current);
    made.low = out_.in_register(value(current.values[0])).reg;
    if (op == opcode::atomic_add) {
      require(current.which == static_cast<int>(atomic_operation::add));
      results_[number][0] = out_.new_register(mode_of(view.type));
      made.high = std::exchange(made.low, results_[number][0].reg);
    }
    out_.add(made);
  }

  void begin_block(std::size_t number) {
    const statement& current = code_.body[number];
    const bool is_loop = current.kind == statement_kind::begin_loop;
    operand condition = value(is_loop ? current.values[0] : current.condition);
    if (is_loop) {
      results_[number][0] =
          out_.compute(mode_of(machine_type(code_.nodes[current.values[0]])), opcode::add);
    }
    const int start = out_.position();
    if (is_loop) {
      condition = out_.compute(operand_mode::unsigned_word, opcode::less_signed,
                               results_[number][0], condition);
    }
    out_.add({.op = opcode::jump_unless, .c = out_.in_register(condition)});
    blocks_.push_back(
        {number, start, out_.position() - 1, placed_.size(), bases_.size(), made_.path_length});
  }

  void end_block() {
    const block ended = blocks_.back();
    blocks_.pop_back();
    if (const statement& first = code_.body[ended.statement];
        first.kind == statement_kind::begin_loop) {
      const operand counter = results_[ended.statement][0];
      out_.add({opcode::add, counter, operand::constant(1), {}, counter.reg});
      out_.jump_back(ended.start);
      // A count that is known only at run time is taken to be the least that it can be.
      const std::int64_t count = code_.nodes[first.values[0]].range.low;
      const std::int64_t body =
          out_.position() - ended.start + made_.path_length - ended.path_length;
      made_.path_length += std::max<std::int64_t>(count - 1, 0) * body;
    }
    out_.land(ended.exit);
    for (; placed_.size() > ended.placed; placed_.pop_back()) places_[placed_.back()].reset();
    bases_.resize(ended.bases);
  }

  void add_statement(std::size_t number) {
    const statement& current = code_.body[number];
    if (current.kind != statement_kind::store) catch_up(current.values_before);
    switch (current.kind) {
      case statement_kind::load:
      case statement_kind::store: return add_transfer(number);
      case statement_kind::prefetch:
      case statement_kind::prefetch_run:
      case statement_kind::discard: return;
      case statement_kind::barrier: return out_.add({opcode::barrier});
      case statement_kind::cluster_barrier: return out_.add({opcode::cluster_barrier});
      case statement_kind::begin_branch:
      case statement_kind::begin_loop: return begin_block(number);
      case statement_kind::end_block: return end_block();
      case statement_kind::atomic: return add_hand_over(opcode::atomic_add, number);
      case statement_kind::wait: return add_hand_over(opcode::wait, number);
      case statement_kind::signal: return add_hand_over(opcode::signal, number);
      default: return require(false);  // Only primitives and users' kernels have the others.
    }
  }

  const kernel& code_;
  const dialect& language_;
  const device_limits& device_;
  const liveness live_;
  assembler out_;
  bytecode made_;
  bool is_possible_ = true;

  /// Where each value is, if it was computed in an open block. placed_ lists those in order.
  std::vector<std::optional<operand>> places_;
  std::vector<id> placed_;
  /// For each statement, its lanes or its loop counter.
  std::vector<std::array<operand, 2>> results_;
  std::vector<base_address> bases_;
  std::vector<block> blocks_;
  id next_real_ = 0;
};

}  // namespace

std::optional<bytecode> to_bytecode(const kernel& code, const dialect& language,
                                    const device_limits& device) {
  return translator(code, language, device).translate();
}

}  // namespace tilefft::ir
