// Fits the weights by coordinate descent, so that the model ranks recipes as their timings do.

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>
#include <iostream>
#include <map>
#include <numeric>

#include "cases.hpp"
#include "gpu/search/launch_choices.hpp"
#include "support/gpu_limits.hpp"
#include "support/message.hpp"

namespace tilefft::fit {
namespace {

struct timed_recipe {
  double microseconds;
  std::string text;
  const device_limits* limits;
  std::vector<std::pair<gpu::tile_work, gpu::pass_config>> passes{};
};

using timings = std::map<std::string, std::vector<timed_recipe>>;

/// By the names that `measure` prints.
const std::map<std::string, device_limits> cards{
    {"NVIDIA H100 80GB HBM3", test::h100_cuda_limits()}, {"NVIDIA H200", test::h200_cuda_limits()}};

timings read_timings() {
  timings all;
  for (std::string card, name, time, text;
       std::getline(std::cin, card, '\t') && std::getline(std::cin, name, '\t') &&
       std::getline(std::cin, time, '\t') && std::getline(std::cin, text);) {
    if (!cards.contains(card)) throw std::invalid_argument("fit.cpp has no limits for " + card);
    const device_limits& limits = cards.at(card);
    const planner::program program = program_of(name);
    const gpu::recipe recipe = gpu::from_text(text).value();
    const planner::program after_cuts = gpu::after_cuts({program, limits}, recipe.cuts).value();
    timed_recipe& timed =
        all[message(card, ": ", name)].emplace_back(timed_recipe{std::stod(time), text, &limits});
    for (const gpu::launch_recipe& launch : recipe.launches) {
      const int count = static_cast<int>(launch.tiles.size());
      const gpu::pass_sequence passes(after_cuts, timed.passes.size(), count, launch.piece_kib);
      for (int p = 0; p < count; ++p) {
        timed.passes.emplace_back(work_of(passes, p, launch.tiles[p], program.precision, limits),
                                  config_of(passes, p, launch, program.precision, limits));
      }
    }
  }
  std::erase_if(all, [](const auto& entry) {
    // The host, not the device, sets the pace of shorter calls.
    constexpr double least_microseconds = 5.5;
    return std::ranges::min(entry.second, {}, &timed_recipe::microseconds).microseconds <
           least_microseconds;
  });
  return all;
}

double estimate(const timed_recipe& timed, const gpu::cost_weights& weights) {
  double sum = 0;
  for (const auto& [work, config] : timed.passes)
    sum += pass_time(work, config, *timed.limits, weights);
  return sum;
}

/// The cases in which the model's choice is furthest from the best, to show what it overlooks.
void report_worst(const timings& all, const gpu::cost_weights& weights) {
  std::multimap<double, std::string> worst;
  for (const auto& [name, recipes] : all) {
    const timed_recipe& best = *std::ranges::min_element(recipes, {}, &timed_recipe::microseconds);
    const timed_recipe& chosen = *std::ranges::min_element(
        recipes, {}, [&](const timed_recipe& r) { return estimate(r, weights); });
    const auto line = [&](const timed_recipe& r) {
      return message("\n  ", r.microseconds, " us, estimated ", estimate(r, weights), ": ", r.text);
    };
    worst.emplace(best.microseconds / chosen.microseconds, name + line(chosen) + line(best));
  }
  int shown = 0;
  for (auto entry = worst.begin(); entry != worst.end() && shown++ < 40; ++entry)
    std::cerr << entry->second << '\n';
}

struct quality {
  double error = 0;   ///< Of the logarithm of the time.
  double regret = 0;  ///< The logarithm of the chosen recipe's time over the best one's.
  double loss = 0;
};

/// How much a wrong choice counts in this case. Near the speed of a copy all good libraries tie, so
/// there a small miss decides which is faster.
double stakes(const timed_recipe& best) {
  constexpr double of_peak_rate = 0.88;  // What a copy reads and writes.
  const double copied_per_microsecond =
      of_peak_rate *
      static_cast<double>(best.limits->unit_memory_rate * best.limits->compute_units);
  const gpu::tile_work& work = best.passes.front().first;
  const double copy = (work.load.bytes + work.store.bytes) * work.tiles / copied_per_microsecond;
  return best.microseconds > copy * 0.95 && best.microseconds < copy * 1.2 ? 6 : 1;
}

/// The loss of a case is half its mean error plus its regret. To make the regret smooth, the model
/// is taken to choose by a softmax, in which an estimate 1.2% higher is e times less likely. Each
/// weight is also drawn to its present value, which it keeps if the timings say little about it.
quality judge(const timings& all, const weight_list& list) {
  const auto weights = std::bit_cast<gpu::cost_weights>(list);
  constexpr double temperature = 0.012;
  constexpr double timing_noise = 0.02;  // An error below this counts for little.
  constexpr double inertia = 0.0002;
  quality total;
  const auto present = std::bit_cast<weight_list>(gpu::cost_weights{});
  for (std::size_t w = 0; w < list.size(); ++w) {
    total.loss += inertia * std::abs(std::log(list[w] / present[w]));
  }
  const auto cases = static_cast<double>(all.size());
  std::vector<double> estimates;
  for (const auto& [name, recipes] : all) {
    estimates.clear();
    for (const timed_recipe& timed : recipes)
      estimates.push_back(std::log(estimate(timed, weights)));
    const auto chosen = std::ranges::min_element(estimates);
    const auto fastest = std::ranges::min_element(recipes, {}, &timed_recipe::microseconds);
    const double best = std::log(fastest->microseconds);
    double error = 0, expected_regret = 0, chances = 0;
    for (std::size_t r = 0; r < recipes.size(); ++r) {
      const double actual = std::log(recipes[r].microseconds);
      const double chance = std::exp((*chosen - estimates[r]) / temperature);
      error +=
          std::hypot(estimates[r] - actual, timing_noise) / static_cast<double>(recipes.size());
      expected_regret += chance * (actual - best);
      chances += chance;
    }
    total.error += error / cases;
    total.regret += (std::log(recipes[chosen - estimates.begin()].microseconds) - best) / cases;
    total.loss += (error / 2 + stakes(*fastest) * expected_regret / chances) / cases;
  }
  return total;
}

}  // namespace

void fit(const std::string& weights_file, int sweeps) {
  std::ifstream old(weights_file);
  // An empty result would be moved over the weights.
  if (old.peek() == EOF) throw std::runtime_error(weights_file + " is empty or cannot be read");
  const timings all = read_timings();
  auto weights = std::bit_cast<weight_list>(gpu::cost_weights{});
  weight_list log_changes;
  log_changes.fill(0.2);
  quality best = judge(all, weights);
  weight_list earlier = weights;
  const auto accept_if_better = [&](const weight_list& trial) {
    const quality tried = judge(all, trial);
    if (tried.loss >= best.loss - 1e-6) return false;
    std::tie(weights, best) = std::pair(trial, tried);
    return true;
  };
  // One weight at a time is scaled by a factor, which grows while it helps and is inverted when it
  // does not.
  for (int sweep = 0; sweep <= sweeps; ++sweep) {
    if (sweep % 10 == 0) {
      std::cerr << "sweep " << sweep << ": error " << best.error << ", regret " << best.regret
                << '\n';
    }
    if (sweep == sweeps) break;
    for (std::size_t w = 0; w < weights.size(); ++w) {
      weight_list trial = weights;
      trial[w] *= std::exp(log_changes[w]);
      const bool better = accept_if_better(trial);
      log_changes[w] =
          std::copysign(std::clamp(std::abs(log_changes[w]) * (better ? 1.5 : 0.7), 0.01, 0.5),
                        better ? log_changes[w] : -log_changes[w]);
    }
    // Weights that only improve together creep along a valley, so follow their recent drift.
    if (sweep % 4 < 3) continue;
    weight_list drift, trial;
    std::ranges::transform(weights, earlier, drift.begin(), std::divides());
    do {
      std::ranges::transform(weights, drift, trial.begin(), std::multiplies());
    } while (accept_if_better(trial));
    earlier = weights;
  }
  report_worst(all, std::bit_cast<gpu::cost_weights>(weights));
  std::cout.precision(4);
  const double* weight = weights.data();
  for (std::string line; std::getline(old, line);) {
    if (!line.starts_with("double ")) {
      std::cout << line << '\n';
      continue;
    }
    std::cout << line.substr(0, line.find('=') + 2) << *weight++ << line.substr(line.find(';'))
              << '\n';
  }
}

}  // namespace tilefft::fit
