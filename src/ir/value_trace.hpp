#pragma once

#include <tilefft/kernel/trace.hpp>

#include "ir/builder.hpp"

namespace tilefft::ir {

/// Records users' arithmetic into a kernel. `Interface` is detail::trace, or extends it.
template <class Interface>
class value_trace : public Interface {
 public:
  explicit value_trace(builder& code) : code_(code) {}

  id integer(std::int64_t number, scalar_type as) override {
    return code_.integer(number, type_of(as)).id;
  }
  id real(double number, scalar_type as) override {
    const type exact = as == scalar_type::float64 ? type::float64 : type::float32;
    return code_.convert(code_.real(number, exact), type_of(as)).id;
  }
  id boolean(bool truth) override { return code_.boolean(truth).id; }
  id convert(id from, scalar_type to) override { return code_.convert(of(from), type_of(to)).id; }
  id reinterpret(id from, scalar_type to) override {
    return code_.reinterpret(of(from), type_of(to)).id;
  }
  id apply(operation op, id a, id b, id c) override {
    const int count = operand_count(op);
    return code_.apply(op, of(a), of(count > 1 ? b : none), of(count > 2 ? c : none)).id;
  }

  [[nodiscard]] value of(id number) const { return {&code_, number}; }

 private:
  builder& code_;
};

}  // namespace tilefft::ir
