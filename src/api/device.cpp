#include <tilefft/device.hpp>

#include <algorithm>
#include <charconv>

#include <tilefft/error.hpp>

#include "runtime/backends.hpp"
#include "runtime/cpu/host.hpp"
#include "support/access.hpp"
#include "support/log.hpp"

namespace tilefft {

using detail::access;

namespace {

/// `origin` tells a message where the id came from.
device find_named_device(std::string_view id, std::string_view origin) {
  if (id == "cpu") return cpu_device();
  const std::string_view kind = id.substr(0, id.find(':'));
  std::size_t index = 0;
  const auto backends = runtime::gpu_backends();
  const auto named = std::ranges::find(backends, kind, &runtime::gpu_backend::name);
  bool well_formed = named != backends.end();
  if (kind.size() < id.size()) {
    const char* const end = id.data() + id.size();
    const auto parsed = std::from_chars(id.data() + kind.size() + 1, end, index);
    well_formed = well_formed && parsed.ec == std::errc{} && parsed.ptr == end;
  }
  if (!well_formed) {
    std::string forms = "cpu";
    for (const runtime::gpu_backend& each : backends) {
      forms += message(", ", each.name, &each == &backends.back() ? " or " : ", ", each.name, ":N");
    }
    throw invalid_configuration(message("unknown device \"", id, '"', origin, "; use ", forms));
  }
  const runtime::device_list& list = named->devices();
  if (index < list.devices.size()) return access::make<device>(list.devices[index]);
  throw unsupported_configuration(message(
      "device ", id, origin, " is not available: ",
      list.devices.empty() ? list.missing : message("the last one is ", list.devices.back()->id)));
}

}  // namespace

backend device::backend() const { return impl_->backend; }
const std::string& device::id() const { return impl_->id; }
const std::string& device::name() const { return impl_->name; }
bool device::is_gpu() const { return impl_->is_gpu; }
bool device::supports_double() const { return impl_->limits.has_double; }

const info::table& device::all_info() const { return impl_->all_info(); }

std::vector<device> device::partition(int compute_units) const {
  if (compute_units < 1 || compute_units > impl_->limits.compute_units) {
    throw invalid_configuration(message("compute_units is ", compute_units, "; ", id(),
                                        " has 1 to ", impl_->limits.compute_units, " to give"));
  }
  impl_->check_usable();
  std::vector<device> parts;
  for (auto& part : impl_->partition(compute_units)) parts.push_back(device(std::move(part)));
  if (parts.empty()) throw unsupported_configuration(message(id(), " cannot be partitioned"));
  return parts;
}

device cpu_device() { return access::make<device>(runtime::host_device()); }

std::vector<device> devices() {
  std::vector<device> all{cpu_device()};
  for (const runtime::gpu_backend& backend : runtime::gpu_backends()) {
    for (const auto& found : backend.devices().devices) all.push_back(access::make<device>(found));
  }
  return all;
}

device best_device() {
  if (const std::string_view wanted = environment("TILEFFT_DEVICE"); !wanted.empty()) {
    return find_named_device(wanted, " in TILEFFT_DEVICE");
  }
  // One back end at a time, so that a machine with CUDA never loads an OpenCL driver.
  for (const runtime::gpu_backend& backend : runtime::gpu_backends()) {
    for (const auto& found : backend.devices().devices) {
      if (found->is_gpu) return access::make<device>(found);
    }
  }
  return cpu_device();
}

device find_device(std::string_view id) { return find_named_device(id, ""); }

}  // namespace tilefft
