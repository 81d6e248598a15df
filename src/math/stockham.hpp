#pragma once

// A plain forward transform in double, for tables that are made before any engine exists.

#include <array>
#include <cstdint>
#include <vector>

#include "math/butterfly.hpp"
#include "math/factor.hpp"
#include "math/roots.hpp"

namespace tilefft::math {

/// V is double, or a vector of doubles that has one line in each lane.
template <class V>
class stockham {
 public:
  using line = std::vector<complex<V>>;

  explicit stockham(std::int64_t n) : roots_(n), other_(n) {
    const root_table exact(n);
    for (std::int64_t k = 0; k < n; ++k) {
      roots_[k] = 2 * k <= n ? exact.at<double>(k) : conj(roots_[n - k]);
    }
  }

  void transform(line& values) {
    constexpr std::array stages{stage<0>, stage<0>, stage<2>, stage<3>, stage<4>,
                                stage<5>, stage<6>, stage<7>, stage<8>};
    const std::size_t n = roots_.size();
    for (std::size_t done = 1; done < n;) {
      std::size_t radix = stages.size() - 1;
      while (n / done % radix != 0) --radix;
      const auto run = stages[radix];
      if (radix == 1) radix = prime_factors(static_cast<std::int64_t>(n / done)).front();
      run(values.data(), other_.data(), roots_.data(), n, radix, done);
      values.swap(other_);
      done *= radix;
    }
  }

 private:
  /// One stage, after stages whose radices multiply to `done`. With a Radix of 0 it takes any
  /// radix, and evaluates the sum that defines the DFT.
  template <int Radix>
  static void stage(const complex<V>* from, complex<V>* to, const complex<double>* roots,
                    std::size_t n, std::size_t radix, std::size_t done) {
    const std::size_t count = n / radix, blocks = count / done;
    for (std::size_t block = 0; block < blocks; ++block) {
      for (std::size_t k = 0; k < done; ++k) {
        const auto input = [&](std::size_t q)
                               TILEFFT_INLINE_LAMBDA { return from[block * done + k + q * count]; };
        const auto store = [&](std::size_t q, const complex<V>& value) TILEFFT_INLINE_LAMBDA {
          to[(block * radix + q) * done + k] = value;
        };
        if constexpr (Radix > 0) {
          const auto twiddled = [&](std::size_t q) TILEFFT_INLINE_LAMBDA {
            return q == 0 ? input(0) : input(q) * roots[q * k * blocks];
          };
          k == 0 ? butterfly<Radix, double>(input, store)
                 : butterfly<Radix, double>(twiddled, store);
        }
        for (std::size_t q = 0; Radix == 0 && q < radix; ++q) {
          complex<V> sum = input(0);
          for (std::size_t j = 1, extra = q; j < radix; ++j, extra += q) {
            extra -= extra < radix ? 0 : radix;
            const std::size_t exponent = j * k * blocks + extra * count;
            sum = sum + input(j) * roots[exponent - (exponent < n ? 0 : n)];
          }
          store(q, sum);
        }
      }
    }
  }

  std::vector<complex<double>> roots_;
  line other_;
};

}  // namespace tilefft::math
