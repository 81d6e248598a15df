#include "math/prime_tables.hpp"

#include <array>

#include "math/butterfly.hpp"
#include "math/factor.hpp"
#include "math/roots.hpp"
#include "support/os/host_memory.hpp"

namespace tilefft::math {
namespace {

/// One Stockham stage, after stages whose radices multiply to `done`. With a Radix of 0 it takes
/// any radix, and evaluates the sum that defines the DFT.
template <int Radix>
void stage(const table& from, table& to, const table& roots, std::size_t radix, std::size_t done) {
  const std::size_t count = from.size() / radix, blocks = count / done;
  for (std::size_t block = 0; block < blocks; ++block) {
    for (std::size_t k = 0; k < done; ++k) {
      const auto leg = [&](std::size_t q, std::size_t extra = 0) {
        const std::size_t exponent = q * k * blocks + extra;
        return from[block * done + k + q * count] *
               roots[exponent - (exponent < roots.size() ? 0 : roots.size())];
      };
      const auto store = [&](std::size_t q, complex<double> value) {
        to[(block * radix + q) * done + k] = value;
      };
      if constexpr (Radix > 0) butterfly<Radix, double>(leg, store);
      for (std::size_t q = 0; Radix == 0 && q < radix; ++q) {
        complex<double> sum = leg(0);
        for (std::size_t j = 1, extra = q; j < radix; ++j, extra += q) {
          extra -= extra < radix ? 0 : radix;
          sum = sum + leg(j, extra * count);
        }
        store(q, sum);
      }
    }
  }
}

}  // namespace

table normalised_spectrum(table values) {
  const auto n = static_cast<std::int64_t>(values.size());
  const root_table exact(n);
  table roots(values.size()), other(values.size());
  for (std::int64_t k = 0; k < n; ++k)
    roots[k] = 2 * k <= n ? exact.at<double>(k) : conj(roots[n - k]);
  constexpr std::array stages{stage<0>, stage<0>, stage<2>, stage<3>, stage<4>,
                              stage<5>, stage<6>, stage<7>, stage<8>};
  for (std::int64_t done = 1; done < n;) {
    std::size_t radix = stages.size() - 1;
    while (n / done % radix != 0) --radix;
    const auto run = stages[radix];
    if (radix == 1) radix = prime_factors(n / done).front();
    run(values, other, roots, radix, done);
    values.swap(other);
    done *= static_cast<std::int64_t>(radix);
  }
  const auto length = static_cast<double>(n);
  for (complex<double>& value : values) value = {value.re / length, value.im / length};
  return values;
}

table chirp(std::int64_t n) {
  // The chirp, its kernel of twice the length, and as much again to transform the kernel.
  os::check_fits_in_memory(5 * n * std::int64_t{sizeof(complex<double>)},
                           "the tables of Bluestein's algorithm, for a large prime factor,");
  const root_table roots(2 * n);
  table values(n);
  for (std::int64_t j = 0, square = 0; 2 * j <= n; square += 2 * j + 1, ++j) {
    if (square >= 2 * n) square -= 2 * n;
    values[j] = roots.at<double>(square);
    // (n - j)^2 = j^2 + n^2 (mod 2n), and w(n^2, 2n) = (-1)^n.
    if (j > 0) values[n - j] = scaled(values[j], n % 2 == 0 ? 1.0 : -1.0);
  }
  return values;
}

table chirp_kernel(const table& c, std::int64_t padded) {
  table wrapped(padded);
  wrapped[0] = conj(c[0]);
  for (std::int64_t j = 1; j < std::ssize(c); ++j) wrapped[j] = wrapped[padded - j] = conj(c[j]);
  return wrapped;
}

std::vector<std::int64_t> generator_powers(std::int64_t prime) {
  // The powers, their inverse, the kernel, and as much again to transform the kernel.
  os::check_fits_in_memory(3 * prime * std::int64_t{sizeof(complex<double>)},
                           "the tables of Rader's algorithm, for a large prime factor,");
  const std::int64_t generator = primitive_root(prime);
  std::vector<std::int64_t> powers(prime - 1, 1);
  for (std::size_t j = 1; j < powers.size(); ++j) {
    powers[j] = multiply_mod(powers[j - 1], generator, prime);
  }
  return powers;
}

table rader_kernel(const std::vector<std::int64_t>& powers) {
  const root_table roots(std::ssize(powers) + 1);
  table kernel(powers.size());
  for (std::size_t j = 0; j < powers.size(); ++j) {
    kernel[j] = roots.at<double>(powers[(powers.size() - j) % powers.size()]);
  }
  return kernel;
}

}  // namespace tilefft::math
