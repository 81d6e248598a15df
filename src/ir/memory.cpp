#include "ir/memory.hpp"

#include <algorithm>

#include <tilefft/error.hpp>

#include "ir/index.hpp"

namespace tilefft::ir {
namespace {

int end_of(const field& last) { return last.offset + bytes_of(last.type); }

statement access(statement_kind kind, pointer at, type of, int lanes, value condition) {
  builder& code = *at.offset.owner;
  const int scalars = code.add_array(
      {.type = of, .argument = at.argument, .usage = at.usage, .pairs = false, .by_bytes = true});
  return {kind, condition.id, code.locate(scalars, at.offset), lanes};
}

/// One access: `lanes` words of one type, which hold these fields or a part of one.
struct word_run {
  int offset, word_bytes, lanes;

  [[nodiscard]] int bytes() const { return word_bytes * lanes; }
};

std::vector<word_run> word_runs_of(std::span<const field> fields, int alignment) {
  const bool all_wide =
      std::ranges::all_of(fields, [](const field& part) { return bytes_of(part.type) == 8; });
  const int total = end_of(fields.back());
  std::vector<word_run> runs;
  for (int offset = 0; offset < total; offset += runs.back().bytes()) {
    const int bytes =
        std::min({alignment, widest_access,
                  static_cast<int>(std::bit_floor(static_cast<unsigned>(total - offset)))});
    const int word_bytes = std::min(bytes, all_wide ? 8 : 4);
    runs.push_back({offset, word_bytes, bytes / word_bytes});
  }
  return runs;
}

/// The unsigned integer `wanted`, from the bytes that it shares with `fields`.
value splice(field wanted, std::span<const field> fields, std::span<const value> values) {
  value joined = values.front().owner->integer(0, wanted.type);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (end_of(fields[i]) <= wanted.offset || end_of(wanted) <= fields[i].offset) continue;
    const int shift = 8 * (fields[i].offset - wanted.offset);
    joined = joined | convert(bits_of(values[i]) >> std::max(-shift, 0), wanted.type)
                          << std::max(shift, 0);
  }
  return joined;
}

/// The same bytes, cut into other fields.
std::vector<value> recut(std::span<const field> to, std::span<const field> from,
                         std::span<const value> values) {
  std::vector<value> result;
  for (const field& part : to) {
    const field bits{unsigned_type(bytes_of(part.type)), part.offset};
    result.push_back(reinterpret(splice(bits, from, values), part.type));
  }
  return result;
}

std::vector<field> words_of(const word_run& run) {
  std::vector<field> words = packed(unsigned_type(run.word_bytes), run.lanes);
  for (field& word : words) word.offset += run.offset;
  return words;
}

value native_atomic(atomic_operation op, pointer at, value operand, value condition,
                    value expected = {}) {
  builder& code = *operand.owner;
  at.usage = usage::plain;
  statement update = access(statement_kind::atomic, at, operand.type(), 1, condition);
  update.which = static_cast<int>(op);
  if (expected.id != none) update.values.push_back(expected.id);
  update.values.push_back(operand.id);
  return code.result(code.add(update), operand.type());
}

/// A compare-and-swap loop, for an operation that has no atomic instruction.
value atomic_by_exchange(operation op, pointer at, value operand, value condition) {
  builder& code = *operand.owner;
  const variable seen(constant_like(bits_of(operand), 0));
  code.when(condition, [&] {
    code.forever([&] {
      const value expected = seen.get();
      const value next = code.apply(op, reinterpret(expected, operand.type()), operand);
      const value found = native_atomic(atomic_operation::compare_exchange, at, bits_of(next),
                                        code.boolean(true), expected);
      code.leave_if(equals(found, expected));
      seen.set(found);
    });
  });
  return reinterpret(seen.get(), operand.type());
}

}  // namespace

pointer add_pointer(builder& code, usage use) {
  return {code.add_argument({.is_pointer = true}), code.integer(0), use};
}

pointer allocate_local(builder& code, std::int64_t bytes) {
  std::int64_t& used = code.kernel().local_bytes;
  const std::int64_t start = (used + widest_access - 1) / widest_access * widest_access;
  used = start + bytes;
  return {none, code.integer(start)};
}

std::vector<field> packed(type of, int count) {
  std::vector<field> fields;
  fields.reserve(count);
  for (int i = 0; i < count; ++i) fields.push_back({of, i * bytes_of(of)});
  return fields;
}

std::vector<value> load(pointer from, std::span<const field> fields, int alignment,
                        value condition) {
  builder& code = *from.offset.owner;
  std::vector<field> places;
  std::vector<value> words;
  for (const word_run& run : word_runs_of(fields, alignment)) {
    const type word = unsigned_type(run.word_bytes);
    const int number =
        code.add(access(statement_kind::load, from + run.offset, word, run.lanes, condition));
    for (int lane = 0; lane < run.lanes; ++lane) words.push_back(code.result(number, word, lane));
    std::ranges::copy(words_of(run), std::back_inserter(places));
  }
  return recut(fields, places, words);
}

void store(pointer to, std::span<const field> fields, std::span<const value> values, int alignment,
           value condition) {
  if (condition.is(0)) return;
  for (const word_run& run : word_runs_of(fields, alignment)) {
    statement write = access(statement_kind::store, to + run.offset, unsigned_type(run.word_bytes),
                             run.lanes, condition);
    for (const value word : recut(words_of(run), fields, values)) write.values.push_back(word.id);
    to.offset.owner->add(write);
  }
}

value load(pointer from, type of, value condition) {
  return load(from, packed(of, 1), bytes_of(of), condition).front();
}

void store(pointer to, value stored, value condition) {
  store(to, packed(stored.type(), 1), {&stored, 1}, bytes_of(stored.type()), condition);
}

value atomic(const device_limits& device, atomic_operation op, pointer at, value operand,
             value condition, value expected) {
  using enum atomic_operation;
  const type of = operand.type();
  if (bytes_of(of) == 8 && !device.has_64_bit_atomics) {
    throw unsupported_configuration("the device has no atomic operations on 64 bits");
  }
  // Only these depend on what the bits mean.
  if (op == min || op == max) {
    if (!is_real(of)) return native_atomic(op, at, operand, condition);
    return atomic_by_exchange(op == min ? operation::min : operation::max, at, operand, condition);
  }
  if (op == add && is_real(of)) {
    return device.has_real_atomics ? native_atomic(add, at, operand, condition)
                                   : atomic_by_exchange(operation::add, at, operand, condition);
  }
  const value old_bits = op == compare_exchange ? bits_of(expected) : value{};
  return reinterpret(native_atomic(op, at, bits_of(operand), condition, old_bits), of);
}

std::vector<value> pack(std::span<const field> fields, std::span<const value> values,
                        int word_bytes) {
  const int words = (end_of(fields.back()) + word_bytes - 1) / word_bytes;
  return recut(packed(unsigned_type(word_bytes), words), fields, values);
}

std::vector<value> unpack(std::span<const field> fields, std::span<const value> words) {
  return recut(fields, packed(words.front().type(), static_cast<int>(words.size())), words);
}

}  // namespace tilefft::ir
