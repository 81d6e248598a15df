#pragma once

// The work of one call from Python. A step holds what the call's arguments decide, and takes the
// layouts and the types from the arrays, so it cannot reach outside them. It needs no GIL.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <tilefft/convolution.hpp>
#include <tilefft/descriptor.hpp>

#include "array.hpp"

namespace tilefft::python {

struct call {
  array in;
  array weights;  ///< The packed window or taps, for the steps that have them.
  array out;
  const queue& target;
  int threads;
};

class step {
 public:
  virtual ~step() = default;
  /// Returns false, with nothing written, if the output is in the way of the input.
  [[nodiscard]] virtual bool run(call& arrays) = 0;
};

/// A Fourier or trigonometric transform along some axes. Along those, the input is cropped or
/// padded to the lengths. The other axes are the batch.
struct transform_settings {
  tilefft::domain domain;
  direction way;
  std::vector<std::size_t> axes, lengths;
  double scale = 1;
  /// Conjugates the half spectrum, which flips the sign of a real transform's exponent.
  bool conjugate = false;
  std::optional<trigonometric_kind> kind{};
  bool orthonormal = false;
};

class transform final : public step {
 public:
  explicit transform(transform_settings settings) : settings_(std::move(settings)) {}

  /// A copy that keeps the plan of its first run, which must end before another begins.
  [[nodiscard]] transform keeping(bool measure) const;
  /// Of the kept plan.
  [[nodiscard]] std::string explain() const;
  [[nodiscard]] std::size_t workspace_bytes() const;

  bool run(call& arrays) override;

 private:
  struct kept_plan {
    any_descriptor fields;
    plan committed;
    direction way;
  };

  plan plan_for(const any_descriptor& fields, direction way, const queue& target);

  transform_settings settings_;
  planning planning_ = planning::estimate;
  bool keeps_ = false;
  std::optional<kept_plan> kept_;
};

/// The power spectra of windowed frames. In the output, frames and bins take the place of `axis`.
class spectrogram final : public step {
 public:
  spectrogram(std::size_t axis, std::size_t hop, std::size_t length)
      : axis_(axis), hop_(hop), length_(length) {}

  bool run(call& arrays) override;

 private:
  std::size_t axis_, hop_, length_;
};

/// Convolves signals of shape (groups, filters, ...) with taps of shape (filters, ...).
class convolution final : public step {
 public:
  explicit convolution(convolution_mode mode) : mode_(mode) {}

  bool run(call& arrays) override;

 private:
  convolution_mode mode_;
};

}  // namespace tilefft::python
