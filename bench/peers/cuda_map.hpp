#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <tilefft/element.hpp>

#include "bench/platforms/late_cuda.hpp"

namespace tilefft::bench {

/// An element-wise CUDA kernel, such as a cuFFT user writes around a transform.
class cuda_map {
 public:
  /// Compiles `out[i] = formula` for each i below `count`, on the current device. The formula may
  /// use i, the arrays `in` and `table` of type `from`, and times(a, b) and norm(z).
  cuda_map(element_type from, element_type to, std::size_t count, const std::string& formula);

  /// `out` may be `in`.
  void launch(cudaStream_t stream, void* in, void* table, void* out) const;

 private:
  std::shared_ptr<CUmod_st> module_;
  CUfunction function_ = nullptr;
  unsigned blocks_;
};

}  // namespace tilefft::bench
