#include "callbacks.hpp"

#include <complex>

#include <tilefft/kernel/make_callback.hpp>

#include "support/os/fork.hpp"

namespace tilefft::python {
namespace {

template <class Real>
const callbacks& callbacks_in() {
  using complex = std::complex<Real>;
  const auto window = [](auto x, auto at, auto weights) { return x * weights[at.index(0)]; };
  return os::made_once([&] {
    return callbacks{make_callback<complex>([](auto z, auto /*at*/) { return tilefft::norm(z); }),
                     make_callback<Real, const Real*>(window),
                     make_callback<complex, const Real*>(window)};
  });
}

}  // namespace

const callbacks& callbacks::of(scalar_type precision) {
  return precision == scalar_type::float64 ? callbacks_in<double>() : callbacks_in<float>();
}

}  // namespace tilefft::python
