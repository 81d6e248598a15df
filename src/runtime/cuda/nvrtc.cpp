#include "runtime/cuda/nvrtc.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <memory>

#include <tilefft/error.hpp>

#include "runtime/cuda/driver.hpp"
#include "support/log.hpp"

namespace tilefft::runtime::cuda {
namespace {

/// A driver cannot load code from a later major version of CUDA than its own.
int newest_usable_major() {
  int version = 13000;
  try {
    driver().version(&version);
  } catch (const unsupported_configuration&) {
    // With no driver, any NVRTC will do.
  }
  return version / 1000;
}

std::vector<std::string> nvrtc_files() {
  std::vector<std::string> folders{""};  // The loader's own search comes first.
  for (const std::string_view root :
       {environment("CUDA_HOME"), environment("CUDA_PATH"), std::string_view("/usr/local/cuda")}) {
    if (root.empty()) continue;
    folders.push_back(message(root, "/lib64/"));
    folders.push_back(message(root, "/lib/"));
  }
  std::vector<std::string> files;
  for (int major = newest_usable_major(); major >= 11; --major) {
    for (const std::string& folder : folders) {
      // All of CUDA 11 from 11.2 on shares one name.
      files.push_back(message(folder, "libnvrtc.so.", major, major == 11 ? ".2" : ""));
    }
  }
  return files;
}

std::string version_of(const nvrtc_api& api) {
  int major = 0, minor = 0;
  api.version(&major, &minor);
  return message(major, '.', minor);
}

const nvrtc_api& nvrtc() {
  static const nvrtc_api* const instance = [] {
    const auto* const api = new nvrtc_api{{"NVRTC, the CUDA run-time compiler,", nvrtc_files()}};
    // NVRTC opens its other half by name, which fails in a folder that the loader does not search.
    const std::string& file = api->library.file();
    const std::string folder = file.substr(0, file.rfind('/') + 1);
    dlopen(message(folder, "libnvrtc-builtins.so.", version_of(*api)).c_str(), RTLD_NOW);
    log_line("device", "NVRTC ", version_of(*api), " from ", file);
    return api;
  }();
  return *instance;
}

void check(int status) {
  if (status == nvrtc_success) return;
  if (status == nvrtc_error_out_of_memory) throw out_of_memory("NVRTC ran out of host memory");
  throw device_error(message("NVRTC failed: ", nvrtc().error_text(status)));
}

/// The newest architecture that NVRTC knows and that the device can run.
int nearest_architecture(int wanted) {
  int count = 0;
  check(nvrtc().architecture_count(&count));
  std::vector<int> known(count);  // In ascending order.
  check(nvrtc().architectures(known.data()));
  const auto after = std::upper_bound(known.begin(), known.end(), wanted);
  if (after == known.begin()) {
    throw unsupported_configuration(message("NVRTC ", nvrtc_version(),
                                            " no longer compiles for sm_", wanted,
                                            "; install an older CUDA, or use OpenCL"));
  }
  return *(after - 1);
}

std::string fetch(nvrtc_api::program program, const auto& get_size, const auto& get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  if (size > 0) check(get(program, bytes.data()));
  return bytes;
}

}  // namespace

const std::string& nvrtc_version() {
  static const auto* const text =
      new std::string(message(version_of(nvrtc()), " (", nvrtc().library.real_file(), ")"));
  return *text;
}

compiled compile_cuda(const std::string& text, int architecture,
                      const std::vector<std::string>& options) {
  const nvrtc_api& api = nvrtc();
  const int nearest = nearest_architecture(architecture);
  const bool exact = nearest == architecture;
  const std::string target = message(exact ? "-arch=sm_" : "-arch=compute_", nearest);
  std::vector<const char*> words{target.c_str()};
  for (const std::string& option : options) words.push_back(option.c_str());

  nvrtc_api::program program = nullptr;
  check(api.create(&program, text.c_str(), "tilefft.cu", 0, nullptr, nullptr));
  const auto destroy = [&](nvrtc_api::program* made) { api.destroy(made); };
  const std::unique_ptr<nvrtc_api::program, decltype(destroy)> owner(&program, destroy);

  const int status = api.compile(program, static_cast<int>(words.size()), words.data());
  compiled result{{}, fetch(program, api.log_size, api.log)};
  std::erase(result.log, '\0');
  if (status == nvrtc_success) {
    result.image =
        exact ? fetch(program, api.cubin_size, api.cubin) : fetch(program, api.ptx_size, api.ptx);
  } else if (result.log.empty() || status == nvrtc_error_out_of_memory) {
    check(status);
  }
  return result;
}

}  // namespace tilefft::runtime::cuda
