#include "cpu/fft/line_fft.hpp"

#include "cpu/fft/bluestein.hpp"
#include "cpu/fft/four_step.hpp"
#include "cpu/fft/long_four_step.hpp"
#include "cpu/fft/rader.hpp"
#include "cpu/fft/short_four_step.hpp"

namespace tilefft::cpu {

template <class T>
std::unique_ptr<batch_fft<T>> make_line_fft(const target<T>& on, const recipe& recipe,
                                            direction direction, double scale) {
  const bool backward = direction == direction::backward;
  switch (recipe.method) {
    case method::rader: return make_rader_line(on, recipe, backward, scale);
    case method::bluestein: return make_bluestein_line(on, recipe, backward, scale);
    case method::strips: return std::make_unique<short_four_step<T>>(on, recipe, direction, scale);
    case method::four_step:
    case method::stages:  // These two are chosen only across lines.
    case method::one_strip: break;
  }
  if (on.host.is_long_line(recipe.n))
    return std::make_unique<long_four_step<T>>(on, recipe, direction, false, scale);
  return std::make_unique<four_step<T>>(on, recipe, direction, scale);
}

template std::unique_ptr<batch_fft<float>> make_line_fft(const target<float>&, const recipe&,
                                                         direction, double);
template std::unique_ptr<batch_fft<double>> make_line_fft(const target<double>&, const recipe&,
                                                          direction, double);

}  // namespace tilefft::cpu
