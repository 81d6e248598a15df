#include "support/os/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdlib>

#include <tilefft/error.hpp>

#include "support/message.hpp"

namespace tilefft::os {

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

std::string shared_library::real_file() const {
  link_map* loaded = nullptr;
  std::array<char, PATH_MAX> path{};
  const bool is_known = dlinfo(handle_, RTLD_DI_LINKMAP, &loaded) == 0 &&
                        realpath(loaded->l_name, path.data()) != nullptr;
  return is_known ? path.data() : file_;
}

void* shared_library::find(const char* symbol) const {
  if (void* const address = dlsym(handle_, symbol)) return address;
  throw unsupported_configuration(message(title_, " is too old: ", file_, " lacks ", symbol));
}

}  // namespace tilefft::os
