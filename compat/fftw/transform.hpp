#pragma once

#include <array>
#include <atomic>
#include <string>

#include "problem.hpp"
#include "runner.hpp"

namespace tilefft::fftw {

/// What an fftw_plan points to. Threads may run it at once, each on its own arrays.
class transform {
 public:
  /// Never touches the arrays. Throws if the problem is invalid.
  transform(const problem& problem, const arrays& in, const arrays& out);
  ~transform();

  /// FFTW has no way to report a failure here, so one is printed and ends the process.
  void run(const arrays& in, const arrays& out) const noexcept;
  void run() const noexcept { run(in_, out_); }

  /// By the usual convention: 5 N log2 N for a complex transform, and half that for a real one.
  [[nodiscard]] double operations() const;
  [[nodiscard]] std::string description() const;

 private:
  [[nodiscard]] aliasing aliasing_of(const arrays& in, const arrays& out) const;
  [[nodiscard]] const runner& runner_for(const arrays& in, const arrays& out) const;

  translated_problem problem_;
  array_span in_span_, out_span_;
  arrays in_, out_;
  /// By aliasing, since new arrays need not lie as the planned ones did.
  mutable std::array<std::atomic<const runner*>, 3> runners_{};
};

}  // namespace tilefft::fftw
