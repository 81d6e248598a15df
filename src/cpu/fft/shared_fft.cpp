#include "cpu/fft/shared_fft.hpp"

#include <bit>
#include <cfenv>
#include <string>

#include "support/key.hpp"
#include "support/sharing_table.hpp"

namespace tilefft::cpu {
namespace {

void append_recipe(std::string& key, const recipe& recipe) {
  append_key(key, recipe.method, recipe.n, recipe.radices.size(), recipe.parts.size());
  for (const int radix : recipe.radices) append_key(key, radix);
  for (const cpu::recipe& part : recipe.parts) append_recipe(key, part);
}

}  // namespace

template <class T>
std::shared_ptr<const batch_fft<T>> shared_fft(const target<T>& on, lane_use use,
                                               const recipe& recipe, const line_problem& problem) {
  // The kernels decide the rest of the machine. The thread's rounding mode goes into the tables.
  std::string key = key_of(problem.n, problem.direction, problem.real,
                           std::bit_cast<std::uint64_t>(problem.scale), use, &on.code,
                           static_cast<const cache_sizes&>(on.host), on.threads, std::fegetround());
  append_recipe(key, recipe);
  auto& in_use = os::made_once(
      [] { return sharing_table<std::string, const std::unique_ptr<batch_fft<T>>>(); });
  const auto held =
      in_use.find_or_make(std::move(key), [&] { return make_batch_fft(on, use, recipe, problem); });
  return {held, held->get()};
}

template std::shared_ptr<const batch_fft<float>> shared_fft(const target<float>&, lane_use,
                                                            const recipe&, const line_problem&);
template std::shared_ptr<const batch_fft<double>> shared_fft(const target<double>&, lane_use,
                                                             const recipe&, const line_problem&);

}  // namespace tilefft::cpu
