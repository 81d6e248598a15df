#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tilefft/descriptor.hpp>

namespace tilefft {

namespace detail {
struct convolution_state;
struct filter_state;
}  // namespace detail

/// For a signal of n elements and a filter of m along an axis. The linear modes are SciPy's.
enum class convolution_mode {
  circular,  ///< n outputs; the signal wraps around. Needs m <= n.
  full,      ///< n + m - 1 outputs.
  same,      ///< The n outputs of `full` from (m - 1) / 2 on.
  valid,     ///< The n - m + 1 outputs that use no padding. Needs m <= n.
};

/// A filter's spectrum on the device, made by convolution_plan::prepare_filter. Cheap to copy.
class prepared_filter {
 private:
  friend struct detail::access;
  explicit prepared_filter(std::shared_ptr<const detail::filter_state> state)
      : state_(std::move(state)) {}
  std::shared_ptr<const detail::filter_state> state_;
};

/// A committed convolution. It is immutable, cheap to copy, and safe to run from many threads.
class TILEFFT_API convolution_plan {
 public:
  /// Transforms packed, row-major taps: one filter, or one after another for each transform.
  /// Returns when the filter is ready.
  [[nodiscard]] prepared_filter prepare_filter(const input_data& taps) const;

  /// Out of place. The input is never changed.
  event compute(const input_data& in, const prepared_filter& filter, const output_data& out,
                const compute_options& options = detail::no_options()) const;

  /// The device memory that one call needs beside its arrays and its filter.
  [[nodiscard]] std::size_t workspace_bytes() const;
  /// The passes, radices, workspace and memory traffic, in words for people.
  [[nodiscard]] std::string explain() const;

 private:
  friend struct detail::access;
  convolution_plan(std::shared_ptr<const detail::convolution_state> state, tilefft::queue queue)
      : state_(std::move(state)), queue_(std::move(queue)) {}
  std::shared_ptr<const detail::convolution_state> state_;
  tilefft::queue queue_;
};

/// A convolution or correlation whose precision and domain are chosen at run time.
struct TILEFFT_API any_convolution_descriptor {
  any_convolution_descriptor(scalar_type precision, tilefft::domain domain,
                             std::vector<std::size_t> lengths,
                             std::vector<std::size_t> filter_lengths)
      : precision(precision),
        domain(domain),
        lengths(std::move(lengths)),
        filter_lengths(std::move(filter_lengths)) {}

  scalar_type precision;
  /// complex or real: the type of the signal, the filter and the result.
  tilefft::domain domain;
  /// Of the signal and of the filter, slowest axis first.
  std::vector<std::size_t> lengths, filter_lengths;
  convolution_mode mode = convolution_mode::full;
  /// Correlates instead. The linear modes equal scipy.signal.correlate; circular gives
  /// out[k] = sum over j of in[(k + j) % n] * conj(filter[j]).
  bool correlate = false;
  /// The size of the batch.
  std::size_t number_of_transforms = 1;
  /// Each transform of the batch has its own filter. By default they share one.
  bool filter_per_transform = false;

  /// As in any_descriptor: packed and row-major by default.
  std::vector<std::int64_t> input_strides, output_strides;
  std::optional<std::int64_t> input_distance, output_distance;
  std::int64_t input_offset = 0, output_offset = 0;
  /// Multiplies the result.
  double scale = 1;
  std::optional<std::size_t> max_workspace_bytes;
  std::optional<int> max_threads;

  /// The shape of one result.
  [[nodiscard]] std::vector<std::size_t> output_lengths() const;
  /// The fewest elements that the arrays must have.
  [[nodiscard]] std::size_t input_count() const;
  [[nodiscard]] std::size_t output_count() const;

  /// Checks the fields, plans the convolution and builds its kernels.
  [[nodiscard]] convolution_plan commit(const queue& target) const;
  /// The same, but with compilation::deferred it does not wait for a GPU's compiler.
  [[nodiscard]] convolution_plan commit(const queue& target, compilation when) const;

  friend bool operator==(const any_convolution_descriptor&,
                         const any_convolution_descriptor&) = default;
};

/// A convolution or correlation in float or double. The fields are any_convolution_descriptor's.
template <class Scalar, domain Domain>
struct convolution_descriptor : any_convolution_descriptor {
  convolution_descriptor(std::vector<std::size_t> lengths, std::vector<std::size_t> filter_lengths)
      : any_convolution_descriptor(element_type_of<Scalar>().scalar, Domain, std::move(lengths),
                                   std::move(filter_lengths)) {}
};

}  // namespace tilefft
