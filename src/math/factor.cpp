#include "math/factor.hpp"

#include <algorithm>
#include <utility>

namespace tilefft::math {
namespace {

std::int64_t power_mod(std::int64_t base, std::int64_t exponent, std::int64_t n) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = multiply_mod(base, base, n)) {
    if (exponent % 2 == 1) result = multiply_mod(result, base, n);
  }
  return result;
}

/// Calls visit(p) in rising order, with repeats.
template <class Visit>
void each_prime_factor(std::int64_t n, const Visit& visit) {
  for (; n > 1 && n % 2 == 0; n /= 2) visit(2);
  for (std::int64_t p = 3; p <= n / p; p += 2) {
    for (; n % p == 0; n /= p) visit(p);
  }
  if (n > 1) visit(n);
}

}  // namespace

std::vector<std::int64_t> prime_factors(std::int64_t n) {
  std::vector<std::int64_t> factors;
  each_prime_factor(n, [&](std::int64_t p) { factors.push_back(p); });
  return factors;
}

std::int64_t largest_prime_factor(std::int64_t n) {
  std::int64_t largest = 1;
  each_prime_factor(n, [&](std::int64_t p) { largest = p; });
  return largest;
}

bool is_prime(std::int64_t n) { return n > 1 && largest_prime_factor(n) == n; }

std::vector<std::int64_t> divisors(std::int64_t n) {
  constexpr std::size_t usual_count = 64;
  std::vector<std::int64_t> found;
  found.reserve(usual_count);
  found.push_back(1);
  std::size_t first = 0;  // A repeated prime extends only the divisors that its last copy added.
  std::int64_t previous = 0;
  each_prime_factor(n, [&](std::int64_t p) {
    const std::size_t count = found.size();
    for (std::size_t i = p == previous ? first : 0; i < count; ++i) found.push_back(found[i] * p);
    first = count;
    previous = p;
  });
  std::sort(found.begin(), found.end());
  return found;
}

std::vector<std::int64_t> smooth_numbers(std::int64_t low, std::int64_t high, int largest_prime) {
  std::vector<std::int64_t> found{1};
  for (int p = 2; p <= largest_prime; ++p) {
    if (!is_prime(p)) continue;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i] <= high / p) found.push_back(found[i] * p);
    }
  }
  std::erase_if(found, [&](std::int64_t n) { return n < low || n > high; });
  std::sort(found.begin(), found.end());
  return found;
}

std::int64_t multiply_mod(std::int64_t a, std::int64_t b, std::int64_t n) {
  __extension__ using wide = __int128;
  const auto rest = static_cast<std::int64_t>(static_cast<wide>(a) * b % n);
  return rest < 0 ? rest + n : rest;
}

std::int64_t inverse_mod(std::int64_t a, std::int64_t n) {
  // Euclid's algorithm, keeping x * a = r mod n for each remainder r.
  std::int64_t r = n, next_r = multiply_mod(a, 1, n), x = 0, next_x = 1;
  while (next_r != 0) {
    const std::int64_t quotient = r / next_r;
    r = std::exchange(next_r, r - quotient * next_r);
    x = std::exchange(next_x, x - quotient * next_x);
  }
  return multiply_mod(x, 1, n);
}

std::int64_t primitive_root(std::int64_t prime) {
  const std::vector<std::int64_t> factors = prime_factors(prime - 1);
  for (std::int64_t g = 1;; ++g) {
    const auto short_cycle = [&](std::int64_t f) {
      return power_mod(g, (prime - 1) / f, prime) == 1;
    };
    if (std::none_of(factors.begin(), factors.end(), short_cycle)) return g;
  }
}

}  // namespace tilefft::math
