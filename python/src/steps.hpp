#pragma once

// The work of one call from Python. A step holds what the call's arguments decide, and takes the
// layouts and the types from the arrays, so it cannot reach outside them. It needs no GIL.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <tilefft/array_transform.hpp>
#include <tilefft/convolution.hpp>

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

/// A Fourier or trigonometric transform along some axes.
class transform final : public step {
 public:
  explicit transform(array_transform settings) : settings_(std::move(settings)) {}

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
  };

  plan plan_for(const any_descriptor& fields, const queue& target);

  array_transform settings_;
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
