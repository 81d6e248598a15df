#pragma once

/// \file
/// Transforms on a sycl::queue of DPC++. Only the files that include this need a SYCL compiler.

#include <memory>
#include <string>
#include <vector>

#include <sycl/sycl.hpp>

#include <tilefft/descriptor.hpp>
#include <tilefft/error.hpp>
#include <tilefft/sycl/data.hpp>
#include <tilefft/sycl/launcher.hpp>

namespace tilefft {

/// What `descriptor.commit(sycl_queue)` returns. It is cheap to copy, and safe to run from many
/// threads. A call submits its kernels to that queue, after `dependencies`, and waits for nothing.
/// Destroying the last copy waits for the queue.
class sycl_plan {
 public:
  using events = std::vector<sycl::event>;

  sycl_plan(const any_descriptor& fields, const sycl::queue& target)
      : launcher_(std::make_shared<detail::sycl_launcher>(fields, target)) {}

  sycl::event compute(direction direction, const sycl_input& in, const sycl_output& out,
                      const events& dependencies = {}) const {
    return launcher_->compute(direction, &in, out, dependencies);
  }
  sycl::event compute(direction direction, const sycl_output& data,
                      const events& dependencies = {}) const {
    return launcher_->compute(direction, nullptr, data, dependencies);
  }

  sycl::event compute_forward(const sycl_input& in, const sycl_output& out,
                              const events& dependencies = {}) const {
    return compute(direction::forward, in, out, dependencies);
  }
  sycl::event compute_forward(const sycl_output& data, const events& dependencies = {}) const {
    return compute(direction::forward, data, dependencies);
  }
  sycl::event compute_backward(const sycl_input& in, const sycl_output& out,
                               const events& dependencies = {}) const {
    return compute(direction::backward, in, out, dependencies);
  }
  sycl::event compute_backward(const sycl_output& data, const events& dependencies = {}) const {
    return compute(direction::backward, data, dependencies);
  }

  /// Builds the kernels of one direction, and allocates their workspace, ahead of the first call.
  void prepare(direction direction) const { launcher_->prepare(direction); }
  /// Later calls, of this plan and its copies, take this memory in place of the plan's own.
  void set_workspace(const sycl_output& memory) const { launcher_->set_workspace(memory); }

  [[nodiscard]] std::size_t workspace_bytes(direction direction = direction::forward) const {
    return launcher_->native().workspace_bytes(direction);
  }
  [[nodiscard]] std::string explain(direction direction = direction::forward) const {
    return launcher_->native().explain(direction);
  }

 private:
  std::shared_ptr<detail::sycl_launcher> launcher_;
};

template <>
struct detail::foreign_plan<sycl::queue> {
  using type = sycl_plan;
};

}  // namespace tilefft
