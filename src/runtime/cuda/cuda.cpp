#include "runtime/cuda/cuda.hpp"

#include <tilefft/error.hpp>

namespace tilefft::runtime {

const device_list& cuda_devices() {
  static const device_list none{{}, "this back end is not built yet"};
  return none;
}

std::shared_ptr<queue> wrap_cuda_stream(CUstream_st* /*native*/) {
  throw unsupported_configuration("this back end is not built yet");
}

}  // namespace tilefft::runtime
