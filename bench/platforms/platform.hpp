#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <tilefft/queue.hpp>

#include "bench/contender.hpp"

namespace tilefft::bench {

/// What differs between back ends: the clock, the plain copy and the peers.
class platform {
 public:
  platform(tilefft::queue queue, double shortest_round)
      : queue(std::move(queue)), shortest_round(shortest_round) {}
  virtual ~platform() = default;

  /// Gives the queue a copy between two native handles.
  virtual void copy(void* to, void* from, std::size_t bytes) = 0;

  /// Gives the queue a fill with bytes of 0xff, which make NaN.
  virtual void poison(void* to, std::size_t bytes) = 0;

  /// The seconds that the work given to the queue by `enqueue` takes.
  virtual double time(const std::function<void()>& enqueue) {
    queue.wait();
    const auto start = std::chrono::steady_clock::now();
    enqueue();
    queue.wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  /// Host memory for transfers to and from the device. Call it once.
  virtual std::span<std::byte> allocate_staging(std::size_t bytes) {
    staging_.resize(bytes);
    return staging_;
  }

  /// Every contender runs on it.
  const tilefft::queue queue;
  /// In seconds: long enough that the clock's own cost does not count.
  const double shortest_round;
  std::vector<contender> peers;

 private:
  std::vector<std::byte> staging_;
};

struct cpu_settings {
  std::size_t threads = 1;
  std::string wisdom;  ///< The stem of FFTW's wisdom files, if any.
};

std::unique_ptr<platform> make_cpu_platform(const cpu_settings& settings);
std::unique_ptr<platform> make_cuda_platform(const device& target);
std::unique_ptr<platform> make_opencl_platform(const device& target);

}  // namespace tilefft::bench
