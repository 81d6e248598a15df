#include <complex>
#include <iostream>
#include <vector>

#include <tilefft/tilefft.hpp>

namespace tf = tilefft;

int main() {
  const tf::queue queue(tf::cpu_device());
  const std::vector<std::complex<float>> ones(60, 1);
  std::vector<std::complex<float>> spectrum(60);
  const tf::plan plan = tf::descriptor<float, tf::domain::complex>({60}).commit(queue);
  plan.compute_forward(ones, spectrum).wait();
  std::cout << spectrum[0] << '\n';
  if (std::abs(spectrum[0] - 60.0F) > 1e-4F) return 1;

  try {  // An exception must keep its type across the edge of a shared library.
    plan.compute_forward(spectrum);
  } catch (const tf::invalid_configuration&) {
    return 0;
  }
  return 1;
}
