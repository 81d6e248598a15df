#include "api/plan_cache.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "cpu/search/borrowed_search.hpp"
#include "launch/reclaim.hpp"
#include "support/log.hpp"
#include "support/memo.hpp"

namespace tilefft::detail {
namespace {

/// What planning remembers between shapes may take this part of the limit on bytes, beside it.
constexpr std::size_t memo_divisor = 16;

void forget_beyond(std::size_t most_bytes) {
  if (any_memo::all_bytes() + cpu::kept_search_bytes() <= most_bytes) return;
  any_memo::clear_all();
  cpu::forget_searches();
}

/// The variables that steer a commit on the CPU.
using settings = std::array<std::string_view, 2>;

settings current_settings(const runtime::context& context) {
  if (context.device->backend != backend::cpu) return {};
  return {environment("TILEFFT_ISA"), environment("TILEFFT_NUM_THREADS")};
}

/// Hashes only the fields that differ most often. Equality compares them all.
std::size_t hash_of(const auto& fields) {
  std::size_t hash = fields.number_of_transforms;
  const auto mix = [&](auto number) { hash = hash * 1'000'003 + static_cast<std::size_t>(number); };
  mix(fields.precision);
  mix(fields.domain);
  std::ranges::for_each(fields.lengths, mix);
  return hash;
}

/// The plan, by a pointer whose copies keep its workspace claimed.
std::shared_ptr<const cached_plan> with_claim(std::shared_ptr<const cached_plan> plan) {
  struct holder {
    explicit holder(std::shared_ptr<const cached_plan> given) : plan(std::move(given)) {
      plan->workspace.hold();
    }
    holder(const holder&) = delete;
    holder& operator=(const holder&) = delete;
    ~holder() { plan->workspace.let_go(); }
    const std::shared_ptr<const cached_plan> plan;
  };
  const cached_plan* const address = plan.get();
  return {std::make_shared<holder>(std::move(plan)), address};
}

}  // namespace

struct plan_cache::entry {
  entry(const key& wanted, const settings& now, std::size_t hash)
      : fields(std::visit([](auto* given) { return decltype(fields)(*given); }, wanted.fields)),
        context(wanted.context),
        variables(now.begin(), now.end()),
        hash(hash) {}

  [[nodiscard]] bool matches(const key& wanted, const settings& now) const {
    const auto equals = [&]<class Fields>(const Fields* given) {
      return std::holds_alternative<Fields>(fields) && std::get<Fields>(fields) == *given;
    };
    return context == wanted.context && std::ranges::equal(variables, now) &&
           std::visit(equals, wanted.fields);
  }

  // Holding the callbacks and the context keeps their addresses from being used again.
  const std::variant<any_descriptor, any_convolution_descriptor> fields;
  const std::shared_ptr<runtime::context> context;
  const std::vector<std::string> variables;
  const std::size_t hash;
  /// Locked by the thread that makes the entry, until its build has ended.
  os::fork_aware_mutex building;
  /// Written once, under the state_lock. It stays null if the build fails or is lost in a fork.
  plan_pointer plan;
  std::size_t counted_bytes = 0;  ///< What the plan held when it was built, or at the last trim.

  [[nodiscard]] bool is_abandoned() const { return !plan && !building.is_locked(); }
};

plan_cache& plan_cache::instance() {
  return os::made_once([] {
    set_idle_plan_dropper([] { instance().drop_idle(); });
    return plan_cache();
  });
}

std::shared_ptr<plan_cache::entry> plan_cache::find_entry(
    const key& wanted, std::unique_lock<os::fork_aware_mutex>& building) {
  const settings now = current_settings(*wanted.context);
  const std::size_t hash = std::visit([](auto* given) { return hash_of(*given); }, wanted.fields);
  const os::state_lock lock;
  if (limits_.plans > 0 && limits_.bytes > 0) {
    const auto [first, last] = by_hash_.equal_range(hash);
    const auto match = std::find_if(first, last, [&](const auto& item) {
      return (*item.second)->matches(wanted, now) && !(*item.second)->is_abandoned();
    });
    if (match != last) {
      entries_.splice(entries_.begin(), entries_, match->second);
      return entries_.front();
    }
  }
  ++misses_;
  entry_list ours{std::make_shared<entry>(wanted, now, hash)};
  by_hash_.emplace(hash, ours.begin());
  entries_.splice(entries_.begin(), ours);
  building = std::unique_lock(entries_.front()->building);
  return entries_.front();
}

plan_cache::plan_pointer plan_cache::find(const key& wanted,
                                          const std::function<plan_pointer()>& build) {
  wanted.context->device->check_usable();
  const auto log = [&](const char* outcome) {
    std::visit(
        [&](auto* given) {
          log_line("plan cache", outcome, " for lengths ", given->lengths, ", batch ",
                   given->number_of_transforms, " on ", wanted.context->device->id);
        },
        wanted.fields);
  };

  std::shared_ptr<entry> found;
  std::unique_lock<os::fork_aware_mutex> building;
  for (found = find_entry(wanted, building); !building; found = find_entry(wanted, building)) {
    found->building.wait_until_unlocked();
    if (!found->plan) continue;  // That build failed. Building it here reports why, or succeeds.
    ++hits_;
    log("hit");
    return with_claim(found->plan);
  }

  bool fits = false;
  std::size_t limit = 0;
  try {
    log("miss");
    plan_pointer plan = build();
    const os::state_lock lock;
    found->plan = std::move(plan);
    found->counted_bytes = found->plan->bytes();
    ++plans_;
    bytes_ += found->counted_bytes;
    limit = limits_.bytes;
    fits = found->counted_bytes <= limit;
  } catch (...) {
    building.unlock();
    trim();
    throw;
  }
  building.unlock();
  plan_pointer result = with_claim(found->plan);
  fits ? drop_oldest() : trim();
  forget_beyond(limit / memo_divisor);
  return result;
}

void plan_cache::unlink(entry_list::iterator place, entry_list& into) {
  auto item = by_hash_.equal_range((*place)->hash).first;
  while (item->second != place) ++item;
  by_hash_.erase(item);
  if ((*place)->plan) --plans_;
  bytes_ -= (*place)->counted_bytes;
  into.splice(into.end(), entries_, place);
}

/// Tests each plan, from the most recently used to the least. It allocates nothing.
void plan_cache::drop_if(const auto& condition) {
  entry_list dropped;  // Destroyed after the lock is released.
  const os::state_lock lock;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto place = next++;
    const plan_pointer& plan = (*place)->plan;
    if (plan ? condition(plan) : (*place)->is_abandoned()) {
      unlink(place, dropped);
    } else if (plan) {
      bytes_ -= std::exchange((*place)->counted_bytes, plan->bytes());
      bytes_ += (*place)->counted_bytes;
    }
  }
  runtime::workspace_pool::set_limit(limits_.bytes - std::min(bytes_, limits_.bytes));
}

/// What trim does where no plan has grown or is too large alone, without a visit to each plan.
void plan_cache::drop_oldest() {
  {
    entry_list dropped;  // Destroyed after the lock is released.
    const os::state_lock lock;
    auto kept = entries_.end();
    while (kept != entries_.begin() && (plans_ > limits_.plans || bytes_ > limits_.bytes)) {
      const auto place = std::prev(kept);
      if ((*place)->plan || (*place)->is_abandoned()) {
        unlink(place, dropped);
      } else {
        kept = place;
      }
    }
    runtime::workspace_pool::set_limit(limits_.bytes - std::min(bytes_, limits_.bytes));
  }
  runtime::workspace_pool::trim();
}

void plan_cache::trim() {
  std::size_t plans = 0, bytes = 0;
  drop_if([&](const plan_pointer& plan) {
    const std::size_t own = plan->bytes();
    if (own > limits_.bytes) return true;  // It must not push all the others out.
    return ++plans > limits_.plans || (bytes += own) > limits_.bytes;
  });
  runtime::workspace_pool::trim();
}

void plan_cache::drop_idle() {
  drop_if([](const plan_pointer& plan) { return plan.use_count() == 1; });
}

void plan_cache::clear() {
  drop_if([](const plan_pointer& /*plan*/) { return true; });
  forget_beyond(0);
}

void plan_cache::set_limits(const plan_cache_limits& limits) {
  {
    const os::state_lock lock;
    limits_ = limits;
  }
  trim();
  forget_beyond(limits.bytes / memo_divisor);
}

plan_cache_info plan_cache::info() {
  const os::state_lock lock;
  plan_cache_info result{limits_, hits_, misses_};
  for (const auto& each : entries_) {
    if (!each->plan) continue;
    ++result.plans;
    result.bytes += each->plan->bytes();
  }
  return result;
}

}  // namespace tilefft::detail
