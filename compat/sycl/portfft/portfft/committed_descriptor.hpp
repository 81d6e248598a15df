#pragma once

#include <complex>
#include <concepts>
#include <memory>

#include <portfft/enums.hpp>
#include <tilefft/sycl/either_placement.hpp>

namespace portfft {

using base_error = tilefft::error;
using internal_error = tilefft::device_error;
using tilefft::invalid_configuration;
using tilefft::unsupported_configuration;
/// Never thrown: a transform that outgrows local memory takes more passes.
struct out_of_local_memory_error : unsupported_configuration {
  using unsupported_configuration::unsupported_configuration;
};

namespace detail {
/// A USM pointer or a buffer.
template <class T>
concept array = std::convertible_to<T&, tilefft::sycl_input>;
}  // namespace detail

template <class Scalar, domain Domain>
struct descriptor;

/// Each direction takes the data in place; the input and the output, or the split data in place; or
/// the split input and output.
template <class Scalar, domain Domain>
class committed_descriptor {
  using events = std::vector<sycl::event>;
  static constexpr auto forward = tilefft::direction::forward;
  static constexpr auto backward = tilefft::direction::backward;

 public:
  using scalar_type = Scalar;
  using complex_type = std::complex<Scalar>;

  sycl::event compute_forward(detail::array auto&& data, const events& dependencies = {}) {
    return plans_->compute(forward, dependencies, data);
  }
  sycl::event compute_forward(detail::array auto&& first, detail::array auto&& second,
                              const events& dependencies = {}) {
    return plans_->compute(forward, dependencies, first, second);
  }
  sycl::event compute_forward(detail::array auto&& in_real, detail::array auto&& in_imaginary,
                              detail::array auto&& out_real, detail::array auto&& out_imaginary,
                              const events& dependencies = {}) {
    return plans_->compute(forward, dependencies, in_real, in_imaginary, out_real, out_imaginary);
  }

  sycl::event compute_backward(detail::array auto&& data, const events& dependencies = {}) {
    return plans_->compute(backward, dependencies, data);
  }
  sycl::event compute_backward(detail::array auto&& first, detail::array auto&& second,
                               const events& dependencies = {}) {
    return plans_->compute(backward, dependencies, first, second);
  }
  sycl::event compute_backward(detail::array auto&& in_real, detail::array auto&& in_imaginary,
                               detail::array auto&& out_real, detail::array auto&& out_imaginary,
                               const events& dependencies = {}) {
    return plans_->compute(backward, dependencies, in_real, in_imaginary, out_real, out_imaginary);
  }

 private:
  friend struct descriptor<Scalar, Domain>;

  /// Preparing both directions also refuses a layout that overlaps in either domain.
  committed_descriptor(const tilefft::any_descriptor& fields, const sycl::queue& queue)
      : plans_(std::make_shared<tilefft::detail::either_placement>(
            fields, queue, tilefft::detail::require_coinciding_layouts)) {
    for (const auto direction : {forward, backward})
      plans_->plan_for(fields.placement).prepare(direction);
  }

  std::shared_ptr<tilefft::detail::either_placement> plans_;
};

}  // namespace portfft
