#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <variant>

#include <tilefft/cache.hpp>
#include <tilefft/convolution.hpp>
#include <tilefft/descriptor.hpp>

#include "runtime/runtime.hpp"
#include "support/os/fork.hpp"

namespace tilefft::detail {

class cached_plan {
 public:
  virtual ~cached_plan() = default;
  /// What it holds now. Call plan_cache::trim when this grows.
  [[nodiscard]] virtual std::size_t bytes() const = 0;

  /// Add to it the workspace of each direction that is built.
  mutable runtime::workspace_claim workspace;
};

/// The plans of the process, by descriptor and context. The state_lock guards it, so no plan is
/// built or destroyed under that lock.
class plan_cache {
 public:
  static plan_cache& instance();

  /// The cached State, or else a new State(fields, context, more...). It counts as held for as long
  /// as a copy of this pointer lives.
  template <class State, class Fields, class... More>
  std::shared_ptr<const State> find(const Fields& fields,
                                    const std::shared_ptr<runtime::context>& context,
                                    More... more) {
    const auto build = [&] { return std::make_shared<const State>(fields, context, more...); };
    return std::static_pointer_cast<const State>(find({&fields, context}, std::cref(build)));
  }

  void set_limits(const plan_cache_limits& limits);
  [[nodiscard]] plan_cache_info info();
  /// Drops plans until the limits hold, and then the idle workspace that they leave no room for.
  void trim();
  /// Drops the plans that nobody else holds.
  void drop_idle();
  void clear();

 private:
  using plan_pointer = std::shared_ptr<const cached_plan>;
  /// Refers to its parts, so that a hit copies nothing.
  struct key {
    std::variant<const any_descriptor*, const any_convolution_descriptor*> fields;
    const std::shared_ptr<runtime::context>& context;
  };
  struct entry;
  using entry_list = std::list<std::shared_ptr<entry>>;

  plan_pointer find(const key& wanted, const std::function<plan_pointer()>& build);
  /// Gives the entry for a key. A new one is locked for the caller to build, by `building`.
  std::shared_ptr<entry> find_entry(const key& wanted,
                                    std::unique_lock<os::fork_aware_mutex>& building);
  void unlink(entry_list::iterator place, entry_list& into);
  void drop_if(const auto& condition);
  void drop_oldest();

  entry_list entries_;  ///< The most recently used first.
  std::unordered_multimap<std::size_t, entry_list::iterator> by_hash_;
  plan_cache_limits limits_;
  /// The entries that have a plan, and the sum of their counted_bytes.
  std::size_t plans_ = 0, bytes_ = 0;
  std::atomic<std::uint64_t> hits_ = 0, misses_ = 0;
};

}  // namespace tilefft::detail
