#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <tilefft/export.hpp>

namespace tilefft {

namespace runtime {
class device;
}
namespace detail {
struct access;
}

enum class backend { cpu, cuda, opencl };

/// A processor that can run transforms. Cheap to copy.
class TILEFFT_API device {
 public:
  [[nodiscard]] tilefft::backend backend() const;
  /// What find_device takes: "cpu", "cuda:0", "opencl:1".
  [[nodiscard]] const std::string& id() const;
  /// The maker's name for it.
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] bool is_gpu() const;
  [[nodiscard]] bool supports_double() const;

  friend bool operator==(const device&, const device&) = default;

 private:
  friend struct detail::access;
  explicit device(std::shared_ptr<runtime::device> impl) : impl_(std::move(impl)) {}
  std::shared_ptr<runtime::device> impl_;
};

/// The CPU, then the CUDA devices, then the OpenCL ones. A missing driver adds none.
TILEFFT_API std::vector<device> devices();

/// The host's processor. It needs no driver.
TILEFFT_API device cpu_device();

/// The first CUDA device, else the first OpenCL GPU, else the CPU.
TILEFFT_API device best_device();

/// Takes "cpu", "cuda[:N]" or "opencl[:N]". The error for an absent device says what is missing.
TILEFFT_API device find_device(std::string_view id);

}  // namespace tilefft
