#include "cpu/fft/batch_fft.hpp"

#include "cpu/fft/across_lanes.hpp"
#include "cpu/fft/line_fft.hpp"
#include "cpu/fft/one_butterfly.hpp"
#include "cpu/fft/real.hpp"
#include "cpu/fft/scaled_lines.hpp"

namespace tilefft::cpu {

template <class T>
std::unique_ptr<batch_fft<T>> make_batch_fft(const target<T>& on, lane_use use,
                                             const recipe& recipe, const line_problem& problem) {
  if (recipe.method == method::one_strip)
    return std::make_unique<one_butterfly<T>>(on, recipe, problem);
  if (use == lane_use::across) return std::make_unique<across_lanes<T>>(on, recipe, problem);
  if (problem.real) return std::make_unique<real_lines<T>>(on, recipe, problem);
  if (problem.scale != 1) return std::make_unique<scaled_lines<T>>(on, recipe, problem);
  return make_line_fft(on, recipe, problem.direction, 1);
}

template std::unique_ptr<batch_fft<float>> make_batch_fft(const target<float>&, lane_use,
                                                          const recipe&, const line_problem&);
template std::unique_ptr<batch_fft<double>> make_batch_fft(const target<double>&, lane_use,
                                                           const recipe&, const line_problem&);

}  // namespace tilefft::cpu
