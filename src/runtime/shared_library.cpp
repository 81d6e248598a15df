#include "runtime/shared_library.hpp"

#include <dlfcn.h>

#include <tilefft/error.hpp>

#include "support/message.hpp"

namespace tilefft::runtime {

shared_library::shared_library(std::string title, const std::vector<std::string>& files)
    : title_(std::move(title)) {
  std::string first_failure;
  for (const std::string& file : files) {
    handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      file_ = file;
      return;
    }
    const char* const reason = dlerror();
    if (first_failure.empty()) first_failure = reason != nullptr ? reason : file;
  }
  throw unsupported_configuration(message(title_, " is missing (", first_failure, ")"));
}

void* shared_library::find(const char* symbol) const {
  if (void* const address = dlsym(handle_, symbol)) return address;
  throw unsupported_configuration(message(title_, " is too old: ", file_, " lacks ", symbol));
}

}  // namespace tilefft::runtime
