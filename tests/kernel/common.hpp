#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include <tilefft/kernel.hpp>

#include "support/depth.hpp"
#include "support/test_queue.hpp"

namespace tilefft::test {

inline std::mt19937_64 seeded_random() {
  return std::mt19937_64(std::stoull(environment("TILEFFT_TEST_SEED", "0")));
}

/// Any integers; or multiples of 1/8 within 16 of zero, whose sums are exact in every type.
template <class T>
std::vector<T> random_values(std::mt19937_64& random, std::size_t count) {
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(random());
    } else {
      value = cast<T>(static_cast<float>(random() % 257) / 8 - 16);
    }
  }
  return values;
}

/// Compares bits, and names the first element that differs.
inline testing::AssertionResult same_bits(const void* a, const void* b, std::size_t count,
                                          std::size_t size) {
  for (std::size_t i = 0; i < count; ++i) {
    std::uint64_t x = 0, y = 0;
    std::memcpy(&x, static_cast<const char*>(a) + i * size, size);
    std::memcpy(&y, static_cast<const char*>(b) + i * size, size);
    if (x != y) {
      return testing::AssertionFailure() << "element " << i << " has bits " << x << ", not " << y;
    }
  }
  return testing::AssertionSuccess();
}

template <class T>
testing::AssertionResult holds(const buffer<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  return same_bits(actual.to_host().data(), expected.data(), expected.size(), sizeof(T));
}

template <class T>
buffer<T> on_device(const std::vector<T>& values) {
  return buffer<T>(test_queue(), values);
}

}  // namespace tilefft::test
