#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/opencl/loader.hpp"
#include "runtime/runtime.hpp"

namespace tilefft::runtime::opencl {

class opencl_context;

class opencl_device final : public device {
 public:
  /// The one object for a device of the driver.
  static std::shared_ptr<opencl_device> of(device_id native, const std::string& identifier);

  opencl_device(device_id native, std::string identifier);

  std::shared_ptr<queue> make_queue() override;
  std::vector<std::shared_ptr<device>> partition(int compute_units) override;
  [[nodiscard]] bool has_addresses() const override { return false; }
  [[nodiscard]] region region_of(const void* memory) const override;

  template <class T>
  [[nodiscard]] std::optional<T> ask(unsigned query) const {
    return opencl::ask<T>(loader().device_info, handle.get(), query);
  }
  /// Without the extension, its number may mean something else.
  template <class T>
  [[nodiscard]] std::optional<T> ask_if(std::string_view extension, unsigned query) const {
    return has_extension(extension) ? ask<T>(query) : std::nullopt;
  }
  [[nodiscard]] std::string text(unsigned query) const {
    return ask<std::string>(query).value_or("");
  }
  [[nodiscard]] std::string platform_text(unsigned query) const;
  [[nodiscard]] bool has_extension(std::string_view extension) const;
  [[nodiscard]] bool is_nvidia() const { return has_extension("cl_nv_device_attribute_query"); }
  [[nodiscard]] bool is_amd() const { return has_extension("cl_amd_device_attribute_query"); }
  [[nodiscard]] bool is_pocl() const;

  const owned<device_id> handle;

 private:
  void read_limits();
  void describe(description& result) const override;

  std::mutex mutex_;
  std::weak_ptr<opencl_context> context_;
};

}  // namespace tilefft::runtime::opencl
