#pragma once

#include <cstdint>
#include <vector>

namespace tilefft::math {

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) { return ceil_div(a, b) * b; }

/// In rising order, with repeats. Empty for 1.
std::vector<std::int64_t> prime_factors(std::int64_t n);
/// 1 for 1.
std::int64_t largest_prime_factor(std::int64_t n);
bool is_prime(std::int64_t n);
/// In rising order, 1 and n included.
std::vector<std::int64_t> divisors(std::int64_t n);

/// The numbers in [low, high] with no prime factor above `largest_prime`, in rising order.
std::vector<std::int64_t> smooth_numbers(std::int64_t low, std::int64_t high, int largest_prime);

/// a * b mod n, in [0, n), for any a and b.
std::int64_t multiply_mod(std::int64_t a, std::int64_t b, std::int64_t n);
/// The x in [0, n) with a * x = 1 mod n. a and n must be coprime.
std::int64_t inverse_mod(std::int64_t a, std::int64_t n);
/// The least generator of the multiplicative group modulo a prime.
std::int64_t primitive_root(std::int64_t prime);

}  // namespace tilefft::math
