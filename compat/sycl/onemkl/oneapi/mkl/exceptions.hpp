#pragma once

#include <exception>
#include <string>

#include <sycl/sycl.hpp>

namespace oneapi::mkl {

class exception : public std::exception {
 public:
  exception(const std::string& domain, const std::string& function, const std::string& info = "")
      : message_("oneapi::mkl::" + domain + "::" + function + ": " + info) {}
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

struct invalid_argument : exception {
  using exception::exception;
};
struct uninitialized : exception {
  using exception::exception;
};
struct unimplemented : exception {
  using exception::exception;
};
struct computation_error : exception {
  using exception::exception;
};
struct host_bad_alloc : exception {
  using exception::exception;
};
struct device_bad_alloc : exception {
  using exception::exception;
  device_bad_alloc(const std::string& domain, const std::string& function, const sycl::device& on)
      : exception(domain, function, "no memory on " + on.get_info<sycl::info::device::name>()) {}
};
struct unsupported_device : exception {
  using exception::exception;
  unsupported_device(const std::string& domain, const std::string& function, const sycl::device& on)
      : exception(domain, function, "cannot run on " + on.get_info<sycl::info::device::name>()) {}
};

}  // namespace oneapi::mkl
