// Times many calls back to back on the host's clock.

#include "gpu/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <random>
#include <vector>

namespace tilefft::gpu {

std::shared_ptr<runtime::memory> noise(runtime::queue& target, std::size_t bytes) {
  // Read as half, bfloat16, float or double, these words are all modest, finite numbers.
  std::vector<std::uint16_t> words(std::min<std::size_t>(bytes / 2 + 1, 1 << 22));
  std::minstd_rand random(1);
  for (std::uint16_t& word : words) word = (random() & 0x80ff) | 0x3f00;
  std::shared_ptr<runtime::memory> array = target.context->allocate(bytes);
  for (std::size_t done = 0; done < bytes; done += 2 * words.size()) {
    target.write(array->handle, done, words.data(), std::min(bytes - done, 2 * words.size()));
  }
  return array;
}

double time_calls(const runtime::executable& code, runtime::queue& target, runtime::call arrays) {
  const runtime::workspace_loan loan =
      target.borrow_workspace(std::max<std::size_t>(code.workspace_bytes(), 1));
  arrays.workspace = loan.block->handle;
  const auto mean_of = [&](int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) code.run(target, arrays);
    target.finish();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
               .count() /
           calls;
  };
  // A trial lasts long enough to dwarf the wait at its end.
  constexpr double trial_microseconds = 1500;
  constexpr int most_calls = 100;
  target.finish();
  mean_of(1);
  const int calls = std::clamp(static_cast<int>(trial_microseconds / mean_of(1)), 1, most_calls);
  return std::min({mean_of(calls), mean_of(calls), mean_of(calls)});
}

}  // namespace tilefft::gpu
