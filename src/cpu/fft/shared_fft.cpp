#include "cpu/fft/shared_fft.hpp"

#include <bit>
#include <cfenv>
#include <map>
#include <optional>

#include "support/os/fork.hpp"

namespace tilefft::cpu {
namespace {

/// All that decides a transform, beside its recipe.
struct settings {
  const void* kernels;
  machine host;
  int threads;
  lane_use use;
  std::int64_t n;
  tilefft::direction direction;
  bool real;
  std::uint64_t scale_bits;  ///< They tell -0 from 0.
  int rounding_mode;         ///< Of the thread that makes the tables.

  bool operator==(const settings&) const = default;
};

template <class T>
struct entry : std::enable_shared_from_this<entry<T>> {
  /// By length. Guarded by the state_lock.
  using list = std::multimap<std::int64_t, const entry*>;

  entry(const settings& key, cpu::recipe recipe, std::unique_ptr<batch_fft<T>> fft)
      : key(key), recipe(std::move(recipe)), fft(std::move(fft)) {}
  entry(const entry&) = delete;
  entry& operator=(const entry&) = delete;
  ~entry() {
    if (!place) return;
    const os::state_lock lock;
    in_use().erase(*place);
  }

  static list& in_use() {
    return os::made_once([] { return list(); });
  }

  const settings key;
  const cpu::recipe recipe;
  const std::unique_ptr<batch_fft<T>> fft;
  std::optional<typename list::iterator> place;
};

}  // namespace

// Two threads may both build the same transform. That wastes a little work, but neither waits.
template <class T>
std::shared_ptr<const batch_fft<T>> shared_fft(const target<T>& on, lane_use use,
                                               const recipe& recipe, const line_problem& problem) {
  const settings key{&on.code,         on.host,
                     on.threads,       use,
                     problem.n,        problem.direction,
                     problem.real,     std::bit_cast<std::uint64_t>(problem.scale),
                     std::fegetround()};
  auto& in_use = entry<T>::in_use();
  {
    const os::state_lock lock;
    for (auto [next, end] = in_use.equal_range(key.n); next != end; ++next) {
      const entry<T>& other = *next->second;
      if (other.key != key || other.recipe != recipe) continue;
      // It is null for one whose destructor is waiting for the lock.
      if (const auto held = other.weak_from_this().lock()) return {held, other.fft.get()};
    }
  }
  const auto made =
      std::make_shared<entry<T>>(key, recipe, make_batch_fft(on, use, recipe, problem));
  const os::state_lock lock;
  made->place = in_use.emplace(key.n, made.get());
  return {made, made->fft.get()};
}

template std::shared_ptr<const batch_fft<float>> shared_fft(const target<float>&, lane_use,
                                                            const recipe&, const line_problem&);
template std::shared_ptr<const batch_fft<double>> shared_fft(const target<double>&, lane_use,
                                                             const recipe&, const line_problem&);

}  // namespace tilefft::cpu
