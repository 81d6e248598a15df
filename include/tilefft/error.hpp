#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include <tilefft/export.hpp>

namespace tilefft {

/// The base of every exception that the library throws.
class TILEFFT_API error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A descriptor or an argument is wrong on any device.
class TILEFFT_API invalid_configuration : public error {
 public:
  using error::error;
};

/// The request is valid, but this device or machine cannot serve it.
class TILEFFT_API unsupported_configuration : public error {
 public:
  using error::error;
};

/// An allocation failed, on the host or on the device.
class TILEFFT_API out_of_memory : public error {
 public:
  explicit out_of_memory(const std::string& what, std::size_t bytes = 0)
      : error(what), bytes_(bytes) {}

  /// What was asked for; 0 where the C++ runtime or a driver did not say.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_;
};

/// A driver or a kernel compiler reported a failure.
class TILEFFT_API device_error : public error {
 public:
  using error::error;
};

}  // namespace tilefft
