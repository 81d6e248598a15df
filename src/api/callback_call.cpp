#include "api/callback_call.hpp"

#include <algorithm>

#include <tilefft/error.hpp>

#include "launch/submission.hpp"
#include "plan/callback_reads.hpp"
#include "support/access.hpp"
#include "support/message.hpp"

namespace tilefft::detail {

callback_call::callback_call(const planner::operand& side, std::size_t rank,
                             const std::vector<callback_argument>& given, const char* field,
                             runtime::context& context, std::pmr::memory_resource& memory)
    : field_(field),
      arguments_(&memory),
      bounds_(given.size(), &memory),
      form_{{std::pmr::vector<planner::tape_instruction>(&memory)}} {
  const std::size_t count = side.callback ? side.callback->parameters.size() : 0;
  if (given.size() != count) {
    throw invalid_configuration(
        message(field, " has ", given.size(), " values, but the callback takes ", count));
  }
  if (!side.callback) return;
  arguments_.reserve(2 * count);
  for (std::size_t i = 0; i < count; ++i) take(given[i], i, side.callback->parameters[i], context);

  const bool has_bounds = std::ranges::any_of(
      bounds_, [](const array_bound& bound) { return bound.size != planner::unknown_count; });
  if (!has_bounds && context.device->backend == backend::cpu) return;
  form_.tape = planner::record_tape(*side.callback, rank, memory);
  if (!has_bounds) return;

  using enum planner::read_outcome;
  const planner::read_verdict verdict =
      planner::judge_reads(form_.tape, side.where.extents, arguments_, bounds_, memory);
  if (verdict.kind == outside) refuse_read(verdict.parameter, verdict.index);
  form_.checks_reads = verdict.kind == undecided;
  if (!form_.checks_reads) return;
  for (const array_bound& bound : bounds_) arguments_.push_back(&bound);
}

void callback_call::take(const callback_argument& given, std::size_t parameter,
                         parameter_type expected, runtime::context& context) {
  const array_view& array = access::first(access::array(given));
  const parameter_type type{array.type, access::is_array(given)};
  if (type != expected || access::is_split(access::array(given))) {
    const auto name = [](parameter_type p) {
      return (p.is_array ? "an array of " : "a ") + to_string(p.type);
    };
    throw invalid_configuration(message(field_, "[", parameter, "] is ", name(type),
                                        ", but the callback takes ", name(expected)));
  }
  const std::size_t bytes = type.is_array ? reachable_bytes(context, array, "array of a callback")
                                          : array_view::unknown_size;
  bounds_[parameter].size = bytes == array_view::unknown_size
                                ? planner::unknown_count
                                : static_cast<std::int64_t>(bytes / size_of(array.type));
  arguments_.push_back(type.is_array ? array.handle : access::scalar(given).data());
}

void callback_call::report_stray_reads() const {
  for (std::size_t i = 0; form_.checks_reads && i < bounds_.size(); ++i) {
    if (const std::int64_t index = bounds_[i].stray_index; index != 0) refuse_read(i, index);
  }
}

void callback_call::refuse_read(std::size_t parameter, std::int64_t index) const {
  const std::string read =
      message("the callback reads element ", index, " of ", field_, "[", parameter, "]");
  if (index < 0) throw invalid_configuration(read + "; an index must not be negative");
  throw invalid_configuration(message(read, ", which holds ", bounds_[parameter].size,
                                      " elements; give a longer array, or clamp the index"));
}

}  // namespace tilefft::detail
