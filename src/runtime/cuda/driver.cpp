#include "runtime/cuda/driver.hpp"

#include <tilefft/error.hpp>

#include "support/message.hpp"
#include "support/os/fork.hpp"

namespace tilefft::runtime::cuda {

const driver_api& driver() {
  return os::made_once([] { return driver_api(); });
}

void fail(int status, const char* symbol) {
  const char* reason = nullptr;
  driver().error_text(status, &reason);
  const std::string text = message(symbol, " failed with CUDA error ", status, ": ",
                                   reason != nullptr ? reason : "unknown error");
  if (status == cuda_error_out_of_memory) throw out_of_memory(text);
  throw device_error(text);
}

// If a scope cannot be entered, the first call inside it fails and says why.

context_scope::context_scope(CUctx_st* context) noexcept {
  CUctx_st* current = nullptr;
  driver().current_context(&current);
  pushed_ = current != context && driver().push_context(context) == cuda_success;
}

context_scope::~context_scope() {
  CUctx_st* ours = nullptr;
  if (pushed_) driver().pop_context(&ours);
}

relaxed_scope::relaxed_scope(CUctx_st* context) noexcept : current_(context) {
  driver().exchange_capture_mode(&mode_);
}

relaxed_scope::~relaxed_scope() { driver().exchange_capture_mode(&mode_); }

}  // namespace tilefft::runtime::cuda
