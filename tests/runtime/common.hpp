#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <future>
#include <random>
#include <vector>

#include <tilefft/tilefft.hpp>

#include "support/check.hpp"
#include "support/depth.hpp"
#include "support/test_queue.hpp"

namespace tilefft::test {

using complex = std::complex<float>;
using complex_descriptor = descriptor<float, domain::complex>;

inline std::vector<complex> noise(std::size_t count, unsigned seed = 1) {
  std::mt19937 random(seed);
  const auto next = [&] { return static_cast<float>(random() % 2001) / 1000 - 1; };
  std::vector<complex> values(count);
  for (complex& value : values) value = {next(), next()};
  return values;
}

/// Runs body(0), body(1), ... on a thread each, and passes on what they throw.
inline void on_threads(int count, const auto& body) {
  std::vector<std::future<void>> running(count);
  for (int i = 0; i < count; ++i) running[i] = std::async(std::launch::async, body, i);
  for (auto& each : running) each.get();
}

/// A backward real transform too large for a GPU's local memory. Neither its input nor its output
/// can hold the data between its passes, so it needs workspace on every device.
struct needs_workspace {
  static any_descriptor fields(std::size_t batch = 2) {
    descriptor<float, domain::real> images({256, 512});
    images.number_of_transforms = batch;
    return images;
  }

  explicit needs_workspace(const queue& owner, unsigned seed = 1, std::size_t batch = 2)
      : in(owner, noise(fields(batch).input_count(direction::backward), seed)),
        out(owner, fields(batch).output_count(direction::backward)) {}

  std::vector<float> run(const plan& transform, const compute_options& options = {}) {
    out.write(std::vector<float>(out.size()));
    transform.compute_backward(in, out, options).wait();
    return out.to_host();
  }

  buffer<complex> in;
  buffer<float> out;
};

/// Starts and ends with an empty plan cache, its default limits and no hook.
class fresh_cache : public testing::Test {
 protected:
  void SetUp() override { TearDown(); }
  void TearDown() override {
    set_out_of_memory_hook(nullptr);
    set_plan_cache_limits({});
    clear_plan_cache();
  }

  const queue& target = test_queue();
  const bool on_cpu = target.device().backend() == backend::cpu;
};

}  // namespace tilefft::test
