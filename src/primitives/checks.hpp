#pragma once

// What is wrong with a call's arrays on any device. Each throws invalid_configuration.

#include <tilefft/primitives/call.hpp>

#include "runtime/runtime.hpp"

namespace tilefft::detail::primitives {

void check_same_size(const operand& a, const operand& b);

/// That an array of integers can hold `number`.
void check_can_hold(const operand& array, std::int64_t number);

/// That the device can reach all of it, at an address that suits its type.
void check_reachable(runtime::context& context, const operand& array);

/// With `may_coincide`, the two may also be the same elements.
void check_apart(const runtime::device& device, const operand& written, const operand& other,
                 bool may_coincide = false);

}  // namespace tilefft::detail::primitives
