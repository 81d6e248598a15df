#pragma once

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include "problem.hpp"
#include "steps.hpp"

namespace tilefft::fftw {

/// What an fftw_plan points to. Threads may run it at once, each on its own arrays.
class transform {
 public:
  /// Never touches the arrays. Throws if the problem is invalid.
  transform(problem whole, const arrays& in, const arrays& out);
  ~transform();

  /// FFTW has no way to report a failure here, so one is printed and ends the process.
  void run(const arrays& in, const arrays& out) const noexcept;
  void run() const noexcept { run(in_, out_); }

  /// By the usual convention: 5 N log2 N for a complex transform, and half that for a real one.
  [[nodiscard]] double operations() const;
  [[nodiscard]] std::string description() const;

 private:
  [[nodiscard]] aliasing aliasing_of(const arrays& in, const arrays& out) const;
  /// The first step writes the output, and the others work in it.
  [[nodiscard]] const std::vector<step>& steps_for(const arrays& in, const arrays& out) const;

  problem whole_;
  layout from_, to_;
  arrays in_, out_;
  /// By aliasing, since new arrays need not lie as the planned ones did.
  mutable std::array<std::atomic<const std::vector<step>*>, 3> steps_{};
};

}  // namespace tilefft::fftw
