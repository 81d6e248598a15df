// Times varied recipes for each case on a device, and checks that their results agree.

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iostream>
#include <random>
#include <system_error>

#include <tilefft/tilefft.hpp>

#include "cases.hpp"
#include "gpu/executable.hpp"
#include "gpu/search/search.hpp"
#include "gpu/timing.hpp"
#include "support/access.hpp"

namespace tilefft::fit {
namespace {

using gpu::recipe;

/// The model's own choice, then the choices of models with other weights, and their neighbours.
std::vector<recipe> varied_recipes(const planner::program& program, const device_limits& limits,
                                   std::size_t count, std::mt19937& random) {
  std::vector<recipe> recipes{gpu::rank_recipes(program, limits).front().recipe};
  for (std::size_t attempt = 0; attempt < 2 * count && recipes.size() < count; ++attempt) {
    auto weights = std::bit_cast<weight_list>(gpu::cost_weights{});
    std::lognormal_distribution<double> factor(0, attempt % 2 == 0 ? 0.25 : 0.6);
    for (double& weight : weights) weight *= factor(random);
    const auto ranked =
        gpu::rank_recipes(program, limits, 12, std::bit_cast<gpu::cost_weights>(weights));
    for (const std::size_t place : {std::size_t{0}, random() % ranked.size()}) {
      if (std::ranges::count(recipes, ranked[place].recipe) == 0)
        recipes.push_back(ranked[place].recipe);
    }
  }
  return recipes;
}

/// A few stretches of an output, spread over its length.
template <class Real>
std::vector<double> sample(runtime::queue& target, void* array, std::size_t bytes) {
  constexpr std::size_t stretches = 8;
  std::vector<Real> stretch(std::min<std::size_t>(bytes / sizeof(Real), 8192));
  const std::size_t room = bytes / sizeof(Real) - stretch.size();
  std::vector<double> all;
  for (std::size_t s = 0; s <= stretches; ++s) {
    target.read(array, room * s / stretches * sizeof(Real), stretch.data(),
                stretch.size() * sizeof(Real));
    all.insert(all.end(), stretch.begin(), stretch.end());
  }
  return all;
}

bool agree(const std::vector<double>& a, const std::vector<double>& b) {
  double error = 0, size = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    error += (a[i] - b[i]) * (a[i] - b[i]);
    size += a[i] * a[i];
  }
  return std::sqrt(error / size) < 2e-6;
}

}  // namespace

void measure(const std::string& device, std::size_t count, unsigned seed,
             const std::string& lock_file) {
  const queue owner(find_device(device));
  runtime::queue& target = *detail::access::impl(owner);
  constexpr std::size_t most_bytes = 600U << 20;
  const auto input = gpu::noise(target, most_bytes), output = target.context->allocate(most_bytes);
  runtime::call arrays;
  arrays.input.first = arrays.filter = input->handle;
  arrays.output.first = output->handle;
  const int lock = open(lock_file.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  if (lock < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + lock_file);
  std::mt19937 random(seed);
  for (std::string line; std::getline(std::cin, line);) {
    const std::string name = line.substr(0, line.find('\t'));
    const planner::problem problem = problem_of(name);
    const planner::program program = program_of(name);
    const std::size_t bytes = problem.output.where.count() * size_of(problem.output.element);
    if (std::max(bytes, problem.input.where.count() * size_of(problem.input.element)) >
        most_bytes) {
      throw std::invalid_argument("too large: " + name);
    }
    std::vector<recipe> recipes;
    for (std::size_t tab = name.size(); tab < line.size();) {
      const std::size_t start = tab + 1;
      tab = line.find('\t', start);
      recipes.push_back(gpu::from_text(line.substr(start, tab - start)).value());
    }
    if (recipes.empty())
      recipes = varied_recipes(program, target.context->device->limits, count, random);
    std::vector<std::unique_ptr<runtime::executable>> codes;
    codes.reserve(recipes.size());
    for (const recipe& recipe : recipes)
      codes.push_back(make_executable(program, target.context, recipe));

    flock(lock, LOCK_EX);
    std::vector<double> first;
    for (std::size_t r = 0; r < recipes.size(); ++r) {
      if (!codes[r]) continue;
      target.fill_zero(output->handle, 0, bytes);
      const double time = gpu::time_calls(*codes[r], target, arrays);
      const auto result = (problem.precision == scalar_type::float32
                               ? sample<float>
                               : sample<double>)(target, output->handle, bytes);
      if (first.empty()) first = result;
      (agree(first, result) ? std::cout : std::cerr << "results differ: ")
          << name << '\t' << time << '\t' << to_text(recipes[r]) << std::endl;
    }
    codes.clear();
    flock(lock, LOCK_UN);
  }
}

}  // namespace tilefft::fit
