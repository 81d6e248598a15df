#include "ir/printer.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "ir/liveness.hpp"

namespace tilefft::ir {
namespace {

using std::string;
using std::to_string;

/// In the order of `operation`. The dialect has the rest.
constexpr std::array<std::string_view, 30> operations{
    "$0 + $1",  "$0 - $1",  "$0 * $1",       "$0 / $1",           "$0 % $1",
    "-$0",      "$0 & $1",  "$0 | $1",       "$0 ^ $1",           "$0 << $1",
    "$0 >> $1", "$0 < $1",  "$0 <= $1",      "$0 == $1",          "$0 && $1",
    "$0 || $1", "!$0",      "$0 ? $1 : $2",  "$1 < $0 ? $1 : $0", "$0 < $1 ? $1 : $0",
    "fabs($0)", "sqrt($0)", "exp($0)",       "log($0)",           "log10($0)",
    "sin($0)",  "cos($0)",  "atan2($0, $1)", "pow($0, $1)",       "floor($0)"};
static_assert(static_cast<std::size_t>(operation::floor) + 1 == operations.size());

/// Declares an index or a condition just before the first statement that needs it.
class printer {
 public:
  printer(const kernel& code, const dialect& language)
      : code_(code), language_(language), live_(code), declared_(code.nodes.size()) {}

  string text() {
    if (code_.rounds_as_written) require(language_.no_contraction);
    if (code_.cluster_groups > 1) require(language_.cluster_support);
    if (code_.local_bytes > 0) {
      line(fill(language_.local_array, {to_string(local_words() * groups_played())}));
    }
    if (code_.pushed_bytes > 0 && language_.has_clusters) {
      line(fill(language_.expect_pushes,
                {to_string(local_words() - 1), to_string(code_.pushed_bytes)}));
    }
    for (std::size_t s = 0; s < code_.body.size(); ++s) {
      if (live_.statements[s]) print_statement(s);
    }
    const auto uses = [&](auto test) {
      return std::ranges::any_of(code_.nodes, test, &node::type);
    };
    if (uses([](type t) { return t == type::float64; })) require(language_.double_support);
    if (uses(is_narrow)) require(language_.narrow_support);
    return support_ +
           fill(language_.header, {code_.name, to_string(code_.threads * groups_played()),
                                   to_string(code_.resident_groups), parameters()}) +
           " {\n" + string(language_.prologue) + body_ + "}\n";
  }

 private:
  void require(std::string_view definitions) {
    if (support_.find(definitions) == string::npos) support_ += definitions;
  }

  /// The groups that one work-group plays: see dialect::has_clusters.
  [[nodiscard]] int groups_played() const {
    return language_.has_clusters ? 1 : code_.cluster_groups;
  }
  /// A group's shared memory, in units of 16 bytes.
  [[nodiscard]] std::int64_t local_words() const { return (code_.local_bytes + 15) / 16; }
  [[nodiscard]] string played_rank() const {
    return fill("$0 / $1", {string(language_.thread), to_string(code_.threads)});
  }

  string shared_memory_of(id owner) {
    if (groups_played() > 1) {
      return fill("(tile + $0 * $1)",
                  {owner == none ? played_rank() : name(owner), to_string(local_words())});
    }
    return owner == none ? "tile" : fill("in_group(tile, $0)", {name(owner)});
  }

  void line(const string& text) { body_ += string(2 * scopes_.size(), ' ') + text + '\n'; }

  [[nodiscard]] string type_name(type t, int lanes = 1) const {
    const auto entry = static_cast<std::size_t>(t);
    return lanes == 1 ? string(language_.scalars[entry])
                      : string(language_.vectors[entry]) + to_string(lanes);
  }

  [[nodiscard]] string type_name(const node& n) const {
    return type_name(n.type != type::index ? n.type : n.wide ? type::int64 : type::int32);
  }

  [[nodiscard]] string parameters() const {
    string list;
    for (std::size_t a = 0; a < code_.arguments.size(); ++a) {
      const argument& given = code_.arguments[a];
      const bool read_only = std::ranges::all_of(code_.arrays, [&](const array& view) {
        return view.argument != static_cast<int>(a) || view.usage == usage::read_only;
      });
      list += a > 0 ? ", " : "";
      list += !given.is_pointer ? type_name(given.type == type::index ? type::int64 : given.type)
                                : fill(read_only ? "$0const char* __restrict__" : "$0char*",
                                       {string(language_.global)});
      list += " a" + to_string(a);
    }
    return list;
  }

  [[nodiscard]] string integer(std::int64_t number) const {
    const string suffix(language_.wide_suffix);
    if (number == std::numeric_limits<std::int64_t>::min()) {
      return fill("($0$1 - 1)", {to_string(number + 1), suffix});
    }
    return fill(number < 0 ? "($0$1)" : "$0$1",
                {to_string(number), number == static_cast<int>(number) ? "" : suffix});
  }

  [[nodiscard]] string literal(const node& n) const {
    if (n.type == type::index) return integer(n.integer);
    if (!is_real(n.type)) return "(" + type_name(n) + ")" + integer(n.integer);
    const auto number = std::bit_cast<double>(n.integer);
    const auto single = static_cast<float>(number);
    if (!std::isfinite(number)) {
      return n.type == type::float64
                 ? fill(language_.double_from_bits, {integer(n.integer)})
                 : fill(language_.float_from_bits,
                        {to_string(std::bit_cast<std::uint32_t>(single)) + "u"});
    }
    // The shortest digits that read back as the same number.
    std::array<char, 32> digits{};
    char* const first = digits.data();
    constexpr auto form = std::chars_format::scientific;
    const string text =
        n.type == type::float64
            ? string(first, std::to_chars(first, first + digits.size(), number, form).ptr)
            : string(first, std::to_chars(first, first + digits.size(), single, form).ptr) + "f";
    return std::signbit(number) ? fill("($0)", {text}) : text;
  }

  string sum(const node& n) {
    const string cast = n.wide ? "(" + type_name(n) + ")" : "";
    string text;
    for (const auto& [addend, multiplier] : n.addends) {
      text += (text.empty() ? "" : " + ") + cast + name(addend);
      if (multiplier != 1) text += " * " + integer(multiplier);
    }
    return n.integer == 0 ? text : text + " + " + integer(n.integer);
  }

  /// Compares a sum with a number, each addend on the side where it is positive.
  string balanced_comparison(std::string_view pattern, const node& difference, std::int64_t bound) {
    node left{.wide = difference.wide}, right{.integer = bound};
    std::vector<term> positive, negative;
    auto largest = static_cast<double>(std::abs(bound));
    for (const auto& [addend, multiplier] : difference.addends) {
      (multiplier > 0 ? positive : negative).push_back({addend, std::abs(multiplier)});
      const interval range = code_.nodes[addend].range;
      largest += static_cast<double>(std::abs(multiplier)) *
                 static_cast<double>(std::max(-range.low, range.high));
    }
    left.addends = positive;
    right.addends = negative;
    right.wide = largest > std::numeric_limits<std::int32_t>::max();
    if (left.addends.empty()) left.integer = -std::exchange(right.integer, 0);
    const auto side = [&](const node& n) {
      return n.addends.empty() ? integer(n.integer) : sum(n);
    };
    return fill(pattern, {side(left), side(right)});
  }

  string application(const node& n) {
    using enum operation;
    const auto entry = static_cast<std::size_t>(n.op);
    // Indices are always compared as a sum with no constant, and a constant.
    if (const node& compared = code_.nodes[n.operands[0]]; (n.op == less || n.op == equal) &&
                                                           compared.kind == node_kind::sum &&
                                                           !language_.compares_differences) {
      return balanced_comparison(operations[entry], compared, code_.nodes[n.operands[1]].integer);
    }
    string first = name(n.operands[0]);
    std::string_view pattern =
        entry < operations.size()
            ? operations[entry]
            : language_.bit_operations[2 * (entry - operations.size()) + bytes_of(n.type) / 8];
    if (n.op == abs && !is_real(n.type)) pattern = "$0 < 0 ? -$0 : $0";
    if (n.op == remainder && is_real(n.type)) pattern = "fmod($0, $1)";
    if (n.type == type::index && n.op == multiply) first = "(" + type_name(n) + ")" + first;
    if (n.type == type::index && (n.op == divide || n.op == remainder)) {
      first = "(" + type_name(code_.nodes[n.operands[0]].wide ? type::uint64 : type::uint32) + ")" +
              first;
    }
    return fill(pattern, {first, name(n.operands[1]), name(n.operands[2])});
  }

  string conversion(const node& n) {
    const type from = code_.nodes[n.operands[0]].type;
    const string operand = name(n.operands[0]);
    const auto word = [](type t) { return t == type::half ? "half" : "bfloat16"; };
    if (is_narrow(from)) return fill("from_$0($1)", {word(from), operand});
    if (is_narrow(n.type)) return fill("to_$0($1)", {word(n.type), operand});
    return "(" + type_name(n) + ")" + operand;
  }

  string expression(const node& n) {
    switch (n.kind) {
      case node_kind::argument: return "a" + to_string(n.integer);
      case node_kind::thread:
        return fill(groups_played() > 1 ? "$0 % $1" : "$0",
                    {string(language_.thread), to_string(code_.threads)});
      case node_kind::group:
        return fill(groups_played() > 1 ? "$0 * $1 + $2" : "$0",
                    {string(language_.group), to_string(groups_played()), played_rank()});
      case node_kind::counter: return "i" + to_string(n.integer);
      case node_kind::sum: return sum(n);
      case node_kind::multiply_add:
        return fill("fma($0$1, $2, $3$4)",
                    {(n.integer & negated_product) != 0 ? "-" : "", name(n.operands[0]),
                     name(n.operands[1]), (n.integer & negated_addend) != 0 ? "-" : "",
                     name(n.operands[2])});
      case node_kind::convert: return conversion(n);
      case node_kind::reinterpret:
        require(language_.reinterpret_support);
        return fill(language_.reinterpret, {type_name(n), name(n.operands[0])});
      default: return application(n);
    }
  }

  string name(id v) {
    if (v == none) return {};
    const node& n = code_.nodes[v];
    if (n.kind == node_kind::constant) return literal(n);
    if (n.kind == node_kind::loaded) {
      const string lane{'.', "xyzw"[n.operands[0]]};
      return "m" + to_string(n.integer) + (code_.body[n.integer].lanes > 1 ? lane : "");
    }
    string variable = "v" + to_string(v);
    if (is_real(n.type)) catch_up(v);
    if (!declared_[v]) {
      // Clang looks through constants into both arms of a ?:, so a chain of those, as in a running
      // maximum, would take it exponential time.
      const string text = expression(n);
      const string qualifier = text.find('?') == string::npos ? "const " : "";
      line(qualifier + type_name(n) + " " + variable + " = " + text + ";");
      declared_[v] = true;
      scopes_.back().push_back(v);
    }
    return variable;
  }

  /// Declares the real values that were made before this one. Arithmetic keeps the order in which
  /// it was written, since a butterfly in any other order needs up to twice the registers.
  void catch_up(id until) {
    while (next_real_ < until) {
      const id v = next_real_++;
      if (live_.values[v] && is_real(code_.nodes[v].type)) name(v);
    }
  }

  [[nodiscard]] bool is_constant(id v, std::int64_t number) const {
    return v == none ||
           (code_.nodes[v].kind == node_kind::constant && code_.nodes[v].integer == number);
  }

  string pointer(const statement& current) {
    const array& view = code_.arrays[current.at.array];
    const bool is_local = view.argument == none;
    const string qualifiers = string(is_local ? language_.local : language_.global) +
                              (view.usage == usage::read_only ? "const "
                               : view.usage == usage::polled  ? "volatile "
                                                              : "");
    if (view.usage == usage::polled) require(language_.polling_support);
    string text = "(" + qualifiers + (view.by_bytes ? "char" : type_name(view.type)) + "*)" +
                  (is_local ? shared_memory_of(current.at.owner) : "a" + to_string(view.argument));
    string terms;
    bool may_precede_array = false;
    for (const id part : {view.start, current.at.base, current.at.index}) {
      if (is_constant(part, 0)) continue;
      terms += " + " + name(part);
      may_precede_array = may_precede_array || code_.nodes[part].range.low < 0;
    }
    if (current.at.offset != 0) terms += " + " + integer(current.at.offset);
    // C forbids a pointer before its array, even as a partial sum.
    text += is_local && may_precede_array ? " + (" + terms.substr(3) + ")" : terms;
    if (current.lanes == 1 && !view.by_bytes) return "(" + text + ")";
    return fill("($0$1*)($2)", {qualifiers, type_name(view.type, current.lanes), text});
  }

  /// The items, with commas between them.
  static string listed(const auto& items, const auto& text_of) {
    string list;
    for (const auto& item : items) list += (list.empty() ? "" : ", ") + text_of(item);
    return list;
  }

  string operands(const statement& current) {
    return listed(current.values, [&](id v) { return name(v); });
  }

  [[nodiscard]] string vector_of(const statement& current, const string& lanes) const {
    if (current.lanes == 1) return lanes;
    return fill(language_.make_vector,
                {type_name(code_.arrays[current.at.array].type, current.lanes), lanes});
  }

  /// Declares what a statement gives.
  void print_result(std::size_t number, type of, string given) {
    const statement& current = code_.body[number];
    if (!is_constant(current.condition, 1)) {
      const string zeros =
          listed(std::vector(current.lanes, "(" + type_name(of) + ")0"), std::identity());
      given = name(current.condition) + " ? " + given + " : " + vector_of(current, zeros);
    }
    line("const " + type_name(of, current.lanes) + " m" + to_string(number) + " = " + given + ";");
  }

  void print_load(const statement& current, std::size_t number) {
    const array& view = code_.arrays[current.at.array];
    print_result(number, view.type,
                 fill(language_.load[static_cast<std::size_t>(view.usage)], {pointer(current)}));
  }

  void print_atomic(const statement& current, std::size_t number) {
    const type of = code_.arrays[current.at.array].type;
    const bool wide = bytes_of(of) == 8;
    if (wide) require(language_.wide_atomic_support);
    print_result(number, of,
                 fill("$0$1($2, $3)", {string(language_.atomic_prefixes[wide ? 1 : 0]),
                                       string(language_.atomics[current.which]), pointer(current),
                                       operands(current)}));
  }

  void print_guarded(const statement& current, const string& text) {
    line(is_constant(current.condition, 1) ? text : "if (" + name(current.condition) + ") " + text);
  }

  void print_effect(const statement& current, std::string_view pattern) {
    print_guarded(current,
                  fill(pattern, {pointer(current), vector_of(current, operands(current))}));
  }

  void print_store(const statement& current) {
    if (current.at.owner == none || !language_.has_clusters) {
      const usage use = code_.arrays[current.at.array].usage;
      return print_effect(current, language_.store[static_cast<std::size_t>(use)]);
    }
    statement own = current;
    own.at.owner = none;
    print_guarded(current, fill(language_.push, {pointer(own), vector_of(own, operands(own)),
                                                 name(current.at.owner)}));
  }

  [[nodiscard]] type variable_type(std::size_t declaration) const {
    return code_.nodes[code_.body[declaration].values[0]].type;
  }

  void print_statement(std::size_t number) {
    const statement& current = code_.body[number];
    if (current.kind != statement_kind::store) catch_up(current.values_before);
    switch (current.kind) {
      case statement_kind::load: return print_load(current, number);
      case statement_kind::store: return print_store(current);
      case statement_kind::prefetch: return print_effect(current, language_.prefetch);
      case statement_kind::prefetch_run:
        require(language_.cache_support);
        return print_effect(current, language_.prefetch_run);
      case statement_kind::discard:
        require(language_.cache_support);
        return print_effect(current, language_.discard);
      case statement_kind::wait: return print_effect(current, language_.wait);
      case statement_kind::signal: return print_effect(current, language_.signal);
      case statement_kind::barrier: return line(string(language_.barrier));
      case statement_kind::cluster_barrier:
        return line(string(language_.has_clusters ? language_.cluster_barriers[current.which]
                                                  : language_.barrier));
      case statement_kind::atomic: return print_atomic(current, number);
      case statement_kind::across_lanes:
        require(language_.lane_support);
        return print_result(number, type::uint32,
                            fill(language_.lane_operations[current.which],
                                 {name(current.values[0]), name(current.values[1])}));
      case statement_kind::fence: return line(string(language_.fences[current.which]));
      case statement_kind::declare:
        return line(fill("$0 x$1 = $2;",
                         {type_name(variable_type(number)), to_string(number), operands(current)}));
      case statement_kind::read:
        return print_result(number, variable_type(current.which), "x" + to_string(current.which));
      case statement_kind::assign:
        return line(fill("x$0 = $1;", {to_string(current.which), operands(current)}));
      case statement_kind::leave: return print_guarded(current, "break;");
      case statement_kind::begin_forever:
        line("for (;;) {");
        scopes_.emplace_back();
        return;
      case statement_kind::begin_branch:
        line("if (" + name(current.condition) + ") {");
        scopes_.emplace_back();
        return;
      case statement_kind::begin_loop: {
        const string count = name(current.values[0]);
        line("#pragma unroll 1");
        line(fill("for ($0 i$1 = 0; i$1 < $2; ++i$1) {",
                  {type_name(code_.nodes[current.values[0]]), to_string(number), count}));
        scopes_.emplace_back();
        return;
      }
      case statement_kind::end_block:
        for (const id v : scopes_.back()) declared_[v] = false;
        scopes_.pop_back();
        return line("}");
    }
  }

  const kernel& code_;
  const dialect& language_;
  const liveness live_;
  std::vector<bool> declared_;
  /// The values declared in each open block.
  std::vector<std::vector<id>> scopes_{1};
  id next_real_ = 0;
  string support_, body_;
};

}  // namespace

std::string print(const kernel& code, const dialect& language) {
  return printer(code, language).text();
}

}  // namespace tilefft::ir
