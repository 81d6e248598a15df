#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <tilefft/export.hpp>
#include <tilefft/info.hpp>

namespace tilefft {

namespace runtime {
class device;
}
namespace detail {
struct access;
}

/// The interface through which a device is reached.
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

  /// Such as `get_info<info::compute_units>()`. Empty where the device has no such value.
  template <const auto& Query, class T = typename std::remove_cvref_t<decltype(Query)>::type>
  [[nodiscard]] std::optional<T> get_info() const {
    const auto found = all_info().find(Query.name);
    if (found == all_info().end()) return std::nullopt;
    return std::get<T>(found->second);
  }
  /// Every value that the device has. It lives as long as the device.
  [[nodiscard]] const info::table& all_info() const;

  /// As many sub-devices as fit, each of that many compute units. They keep this device's id.
  /// Throws unsupported_configuration unless info::partition_kinds has `equally`.
  [[nodiscard]] std::vector<device> partition(int compute_units) const;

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

/// The one that TILEFFT_DEVICE names, else the first CUDA device, else the first OpenCL GPU, else
/// the CPU.
TILEFFT_API device best_device();

/// Takes "cpu", "cuda[:N]" or "opencl[:N]". The error for an absent device says what is missing.
TILEFFT_API device find_device(std::string_view id);

}  // namespace tilefft
