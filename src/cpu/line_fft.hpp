#pragma once

#include <memory>

#include <tilefft/plan.hpp>

#include "cpu/kernels.hpp"
#include "cpu/recipe.hpp"
#include "cpu/threads.hpp"

namespace tilefft::cpu {

/// What a transform is built for.
template <class T>
struct target {
  const kernels<T>& code;
  machine host;
  int threads = 1;  ///< That may share one line.
};

/// Transforms contiguous lines of complex values, one after another.
template <class T>
class line_fft {
 public:
  virtual ~line_fft() = default;

  /// A line may be written over itself. `scratch` has scratch_size() scalars.
  virtual void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
                   T* scratch) const = 0;
  [[nodiscard]] virtual std::int64_t scratch_size() const = 0;
  [[nodiscard]] virtual std::size_t table_bytes() const = 0;
};

template <class T>
std::unique_ptr<line_fft<T>> make_line_fft(const target<T>& on, const recipe& how, direction way,
                                           double scale);

/// Calls body(begin, end) on ranges that cover [0, n), for work along a line that threads can
/// share.
template <class Body>
void each_stretch(worker& self, int threads, std::int64_t n, const Body& body) {
  constexpr std::int64_t stretch = 8192;
  parallel_for(self, threads, (n + stretch - 1) / stretch, [&](worker& /*runner*/, std::int64_t i) {
    body(i * stretch, i * stretch + stretch < n ? i * stretch + stretch : n);
  });
}

}  // namespace tilefft::cpu
