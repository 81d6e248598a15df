#pragma once

#include <string>

#include <tilefft/convolution.hpp>
#include <tilefft/descriptor.hpp>

namespace tilefft::test {

/// One line, with every field that differs from its default.
std::string describe(const any_descriptor& fields, direction direction);
std::string describe(const any_convolution_descriptor& fields);

}  // namespace tilefft::test
