#pragma once

#include <string_view>
#include <vector>

#include <tilefft/element.hpp>

#include "cpu/kernels/kernels.hpp"

namespace tilefft::cpu {

/// The kernels of one instruction set.
struct isa {
  std::string_view name;
  kernels<float> single;
  kernels<double> twice;

  [[nodiscard]] int lanes(scalar_type precision) const {
    return precision == scalar_type::float32 ? single.lanes : twice.lanes;
  }

  template <class T>
  [[nodiscard]] const kernels<T>& table() const {
    if constexpr (sizeof(T) == sizeof(float)) {
      return single;
    } else {
      return twice;
    }
  }
};

/// The sets that this build holds and this processor runs, widest first.
const std::vector<isa>& available_isas();

/// The set that TILEFFT_ISA names, or else the widest, and those narrower than it, which serve
/// transforms too short to fill its vectors. Throws if the name is unknown or not available.
std::vector<const isa*> selected_isas();

}  // namespace tilefft::cpu
