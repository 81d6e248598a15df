#include "ir/printer.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <limits>

namespace tilefft::ir {
namespace {

using std::string;
using std::to_string;

/// In the order of `operation`.
constexpr std::array<std::string_view, 30> operations{
    "$0 + $1",  "$0 - $1",  "$0 * $1",       "$0 / $1",           "$0 % $1",
    "-$0",      "$0 & $1",  "$0 | $1",       "$0 ^ $1",           "$0 << $1",
    "$0 >> $1", "$0 < $1",  "$0 <= $1",      "$0 == $1",          "$0 && $1",
    "$0 || $1", "!$0",      "$0 ? $1 : $2",  "$1 < $0 ? $1 : $0", "$0 < $1 ? $1 : $0",
    "fabs($0)", "sqrt($0)", "exp($0)",       "log($0)",           "log10($0)",
    "sin($0)",  "cos($0)",  "atan2($0, $1)", "pow($0, $1)",       "floor($0)"};
static_assert(static_cast<std::size_t>(operation::floor) + 1 == operations.size());

string fill(std::string_view pattern, std::initializer_list<string> operands) {
  string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '$') {
      text += std::data(operands)[pattern[++i] - '0'];
    } else {
      text += pattern[i];
    }
  }
  return text;
}

/// Declares an index or a condition just before the first statement that needs it.
class printer {
 public:
  printer(const kernel& code, const dialect& language)
      : code_(code),
        language_(language),
        needed_(code.nodes.size()),
        live_(code.body.size()),
        declared_(code.nodes.size()) {}

  string text() {
    for (std::size_t s = 0; s < code_.body.size(); ++s) {
      if (code_.body[s].is != statement::kind::load) keep_statement(s);
    }
    if (code_.local_bytes > 0) {
      line(fill(language_.local_array, {to_string((code_.local_bytes + 15) / 16)}));
    }
    for (std::size_t s = 0; s < code_.body.size(); ++s) {
      if (live_[s]) print_statement(s);
    }
    const auto uses = [&](auto test) {
      return std::ranges::any_of(code_.nodes, test, &node::type);
    };
    string text;
    if (uses([](type t) { return t == type::float64; })) text += language_.double_support;
    if (uses(is_narrow)) text += language_.narrow_support;
    return text +
           fill(language_.header, {code_.name, to_string(code_.threads),
                                   to_string(code_.resident_groups), parameters()}) +
           " {\n" + body_ + "}\n";
  }

 private:
  void keep_statement(std::size_t s) {
    if (live_[s]) return;
    live_[s] = true;
    const statement& step = code_.body[s];
    for (const id v :
         {step.condition, step.at.base, step.at.index, step.values[0], step.values[1]}) {
      keep(v);
    }
  }

  void keep(id v) {
    if (v == none || needed_[v]) return;
    needed_[v] = true;
    const node& n = code_.nodes[v];
    if (n.is == node::kind::loaded) return keep_statement(n.integer);
    for (const id operand : n.operands) keep(operand);
    for (const auto& term : n.addends) keep(term.first);
  }

  void line(const string& text) { body_ += string(2 * scopes_.size(), ' ') + text + '\n'; }

  [[nodiscard]] string type_name(type t, int lanes = 1) const {
    const auto entry = static_cast<std::size_t>(t);
    return string(lanes == 2 ? language_.pairs[entry] : language_.scalars[entry]);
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

  string application(const node& n) {
    using enum operation;
    string first = name(n.operands[0]);
    std::string_view pattern = operations[static_cast<std::size_t>(n.what)];
    if (n.what == abs && !is_real(n.type)) pattern = "$0 < 0 ? -$0 : $0";
    if (n.what == remainder && is_real(n.type)) pattern = "fmod($0, $1)";
    if (n.type == type::index && n.what == multiply) first = "(" + type_name(n) + ")" + first;
    if (n.type == type::index && (n.what == divide || n.what == remainder)) {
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
    switch (n.is) {
      case node::kind::argument: return "a" + to_string(n.integer);
      case node::kind::thread: return string(language_.thread);
      case node::kind::group: return string(language_.group);
      case node::kind::counter: return "i" + to_string(n.integer);
      case node::kind::sum: return sum(n);
      case node::kind::convert: return conversion(n);
      default: return application(n);
    }
  }

  string name(id v) {
    if (v == none) return {};
    const node& n = code_.nodes[v];
    if (n.is == node::kind::constant) return literal(n);
    if (n.is == node::kind::loaded) {
      const char* const lane = n.operands[0] == 0 ? ".x" : ".y";
      return "m" + to_string(n.integer) + (code_.body[n.integer].lanes == 2 ? lane : "");
    }
    string variable = "v" + to_string(v);
    if (is_real(n.type)) catch_up(v);
    if (!declared_[v]) {
      line("const " + type_name(n) + " " + variable + " = " + expression(n) + ";");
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
      if (needed_[v] && is_real(code_.nodes[v].type)) name(v);
    }
  }

  [[nodiscard]] bool is_constant(id v, std::int64_t number) const {
    return v == none ||
           (code_.nodes[v].is == node::kind::constant && code_.nodes[v].integer == number);
  }

  string pointer(const statement& step) {
    const array& view = code_.arrays[step.at.array];
    const bool is_local = view.argument == none;
    const string qualifiers = string(is_local ? language_.local : language_.global) +
                              (view.usage == usage::read_only ? "const " : "");
    string text = "(" + qualifiers + type_name(view.type) + "*)" +
                  (is_local ? "tile" : "a" + to_string(view.argument));
    for (const id part : {view.start, step.at.base, step.at.index}) {
      if (!is_constant(part, 0)) text += " + " + name(part);
    }
    if (step.at.offset != 0) text += " + " + integer(step.at.offset);
    return step.lanes == 2 ? fill("($0$1*)($2)", {qualifiers, type_name(view.type, 2), text})
                           : "(" + text + ")";
  }

  string lanes(const statement& step, const string& first, const string& second) const {
    const string pair = type_name(code_.arrays[step.at.array].type, 2);
    return step.lanes == 2 ? fill(language_.make_pair, {pair, first, second}) : first;
  }

  void print_load(const statement& step, std::size_t number) {
    const array& view = code_.arrays[step.at.array];
    string loaded = fill(language_.load[static_cast<std::size_t>(view.usage)], {pointer(step)});
    if (!is_constant(step.condition, 1)) {
      const string zero = "(" + type_name(view.type) + ")0";
      loaded = name(step.condition) + " ? " + loaded + " : " + lanes(step, zero, zero);
    }
    line("const " + type_name(view.type, step.lanes) + " m" + to_string(number) + " = " + loaded +
         ";");
  }

  void print_effect(const statement& step, std::string_view pattern) {
    const string text =
        fill(pattern, {pointer(step), lanes(step, name(step.values[0]), name(step.values[1]))});
    line(is_constant(step.condition, 1) ? text : "if (" + name(step.condition) + ") " + text);
  }

  void print_statement(std::size_t number) {
    const statement& step = code_.body[number];
    if (step.is != statement::kind::store) catch_up(step.values_before);
    switch (step.is) {
      case statement::kind::load: return print_load(step, number);
      case statement::kind::store:
        return print_effect(
            step, language_.store[static_cast<std::size_t>(code_.arrays[step.at.array].usage)]);
      case statement::kind::prefetch: return print_effect(step, language_.prefetch);
      case statement::kind::wait: return print_effect(step, language_.wait);
      case statement::kind::signal: return print_effect(step, language_.signal);
      case statement::kind::barrier: return line(string(language_.barrier));
      case statement::kind::begin_branch:
        line("if (" + name(step.condition) + ") {");
        scopes_.emplace_back();
        return;
      case statement::kind::begin_loop:
        line("#pragma unroll 1");
        line(fill("for (int i$0 = 0; i$0 < $1; ++i$0) {",
                  {to_string(number), name(step.values[0])}));
        scopes_.emplace_back();
        return;
      case statement::kind::end_block:
        for (const id v : scopes_.back()) declared_[v] = false;
        scopes_.pop_back();
        return line("}");
    }
  }

  const kernel& code_;
  const dialect& language_;
  std::vector<bool> needed_, live_, declared_;
  /// The values declared in each open block.
  std::vector<std::vector<id>> scopes_{1};
  id next_real_ = 0;
  string body_;
};

}  // namespace

std::string print(const kernel& code, const dialect& language) {
  return printer(code, language).text();
}

}  // namespace tilefft::ir
