#include "kernel/survey.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <tilefft/error.hpp>

namespace tilefft::kernel {
namespace {

using detail::operation;
using detail::traced_address;
using detail::value_id;

/// Writes down each call as a letter and some numbers. Every result gets a new id.
class surveyor final : public detail::kernel_trace {
 public:
  explicit surveyor(bool has_groups) : in_item_(!has_groups) {}

  value_id integer(std::int64_t number, scalar_type type) override {
    return note('i', number, type);
  }
  value_id real(double number, scalar_type type) override { return note('r', number, type); }
  value_id boolean(bool truth) override { return note('b', truth); }
  value_id convert(value_id from, scalar_type type) override { return note('c', use(from), type); }
  value_id reinterpret(value_id from, scalar_type type) override {
    return note('C', use(from), type);
  }
  value_id apply(operation what, value_id a, value_id b, value_id c) override {
    const int count = operand_count(what);
    return note('a', what, use(a), count > 1 ? use(b) : 0, count > 2 ? use(c) : 0);
  }

  value_id where(position which) override { return note('w', which); }
  detail::element_ids scalar_argument(int number) override {
    return {note('p', number), note('P')};
  }

  void load(traced_address from, scalar_type type, int alignment,
            std::span<value_id> lanes) override {
    note('l', use(from), type, alignment);
    renew(lanes);
  }
  void store(traced_address to, int alignment, std::span<const value_id> lanes) override {
    require_item();
    note('s', use(to), alignment);
    use(lanes);
  }
  value_id atomic(atomic_op what, traced_address at, value_id operand, value_id expected) override {
    require_item();
    return note('A', what, use(at), use(operand), use(expected));
  }
  void fence(memory_scope among) override { note('f', among); }
  void barrier() override {
    if (in_item_) throw invalid_configuration("a barrier lies between phases, not inside one");
    note('B');
  }

  void nest(block kind, value_id control, std::span<value_id> state,
            const std::function<void(value_id)>& body) override {
    const bool is_phase = kind == block::phase;
    if (is_phase && in_item_) throw invalid_configuration("a phase cannot lie inside another");
    use(state);
    const value_id turn = note('{', kind, is_phase ? 0 : use(control));
    renew(state);
    const bool was_in_item = std::exchange(in_item_, in_item_ || is_phase);
    body(turn);
    in_item_ = was_in_item;
    use(state);
    note('}');
    std::fill(in_scope_.begin() + turn, in_scope_.end(), 0);
    renew(state);
  }

  std::string key;

 private:
  template <class... Parts>
  value_id note(const Parts&... parts) {
    (key.append(reinterpret_cast<const char*>(&parts), sizeof parts), ...);
    in_scope_.push_back(1);
    return static_cast<value_id>(in_scope_.size()) - 1;
  }

  void renew(std::span<value_id> results) {
    for (value_id& id : results) id = note('>');
  }

  [[nodiscard]] value_id use(value_id id) const {
    if (static_cast<std::size_t>(id) >= in_scope_.size() || in_scope_[id] == 0) {
      throw invalid_configuration(
          "a value leaves a phase or a repeat through a captured variable; return it instead");
    }
    return id;
  }
  [[nodiscard]] traced_address use(traced_address at) const {
    return {at.array, use(at.bytes), use(at.condition)};
  }
  void use(std::span<const value_id> ids) {
    for (const value_id id : ids) note('<', use(id));
  }

  void require_item() const {
    if (!in_item_) throw invalid_configuration("a group's stores and atomics must lie in a phase");
  }

  bool in_item_;
  std::vector<char> in_scope_;
};

}  // namespace

std::string survey(const detail::user_kernel& user, bool has_groups) {
  surveyor notes(has_groups);
  user.record(notes);
  return std::move(notes.key);
}

}  // namespace tilefft::kernel
