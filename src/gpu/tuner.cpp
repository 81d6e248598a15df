#include "gpu/tuner.hpp"

#include <algorithm>
#include <future>
#include <limits>
#include <thread>

#include "gpu/executable.hpp"
#include "gpu/search/search.hpp"
#include "gpu/timing.hpp"
#include "support/log.hpp"

namespace tilefft::gpu {

recipe fastest_recipe(planner::program whole, runtime::device& device, std::size_t input_bytes,
                      std::size_t output_bytes) {
  constexpr std::size_t candidates = 24;
  for (planner::pass& step : whole.passes) step.load.callback = step.store.callback = nullptr;
  std::vector<ranked_recipe> ranked = rank_recipes(whole, device.limits, candidates);
  // The wider search can pass over the plain one's choice, which tuning must never lose to.
  for (const ranked_recipe& usual : rank_recipes(whole, device.limits)) {
    if (std::ranges::count(ranked, usual.how, &ranked_recipe::how) == 0) ranked.push_back(usual);
  }

  const std::shared_ptr<runtime::queue> target = device.make_queue();
  const auto output =
      noise(*target, whole.in_place ? std::max(input_bytes, output_bytes) : output_bytes);
  const auto input = whole.in_place ? output : noise(*target, input_bytes);
  // Split storage times the same with both of its parts in one array.
  runtime::call arrays;
  arrays.input = {input->handle, input->handle};
  arrays.output = {output->handle, output->handle};

  ranked_recipe best{std::numeric_limits<double>::infinity(), {}};
  const std::size_t at_once = std::max(1U, std::thread::hardware_concurrency());
  for (std::size_t first = 0; first < ranked.size(); first += at_once) {
    std::vector<std::future<std::unique_ptr<runtime::executable>>> jobs;
    for (std::size_t r = first; r < std::min(first + at_once, ranked.size()); ++r) {
      jobs.push_back(
          std::async([&, r] { return make_executable(whole, target->context, ranked[r].how); }));
    }
    for (const auto& job : jobs) job.wait();
    for (std::size_t j = 0; j < jobs.size(); ++j) {
      const std::unique_ptr<runtime::executable> code = jobs[j].get();
      if (!code) continue;
      const ranked_recipe timed{time_calls(*code, *target, arrays), ranked[first + j].how};
      log_line("tune", timed.microseconds, " us: ", to_text(timed.how));
      if (timed.microseconds < best.microseconds) best = timed;
    }
  }
  return best.how;
}

}  // namespace tilefft::gpu
