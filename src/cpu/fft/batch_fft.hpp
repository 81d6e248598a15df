#pragma once

#include <memory>

#include <tilefft/plan.hpp>

#include "cpu/kernels/kernels.hpp"
#include "cpu/search/recipe.hpp"
#include "cpu/threads.hpp"

namespace tilefft::cpu {

/// What a transform is built for.
template <class T>
struct target {
  const kernels<T>& code;
  const kernels<double>& exact;  ///< For the making of tables.
  machine host;
  int threads = 1;  ///< That may share one line.
};

/// What to compute on each line.
struct line_task {
  /// In complex values. A real line is taken as n pairs, and has n + 1 bins.
  std::int64_t n = 1;
  tilefft::direction direction = direction::forward;
  bool real = false;
  double scale = 1;
};

/// Transforms some lines that need no maps, and hold values of type T.
template <class T>
class batch_fft {
 public:
  virtual ~batch_fft() = default;

  /// A line may be written over itself. `scratch` has scratch_size() scalars.
  virtual void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
                   T* scratch) const = 0;
  [[nodiscard]] virtual std::int64_t scratch_size() const = 0;
  [[nodiscard]] virtual std::size_t table_bytes() const = 0;
};

enum class lane_use : std::uint8_t {
  across,  ///< All the lines of a call are one tile, whatever their strides.
  along,   ///< One line after another: see make_line_fft.
};

template <class T>
std::unique_ptr<batch_fft<T>> make_batch_fft(const target<T>& on, lane_use use, const recipe& how,
                                             const line_task& task);

}  // namespace tilefft::cpu
