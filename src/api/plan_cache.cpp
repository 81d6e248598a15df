#include "api/plan_cache.hpp"

#include <algorithm>
#include <array>

#include "support/log.hpp"

namespace tilefft::detail {
namespace {

/// The variables that steer a commit on the CPU.
using settings = std::array<std::string_view, 2>;

settings current_settings(const runtime::context& context) {
  if (context.device->backend != backend::cpu) return {};
  return {environment("TILEFFT_ISA"), environment("TILEFFT_NUM_THREADS")};
}

/// Of the fields that differ most often. Equality compares them all.
std::size_t hash_of(const auto& fields) {
  std::size_t hash = fields.number_of_transforms;
  const auto mix = [&](auto number) { hash = hash * 1'000'003 + static_cast<std::size_t>(number); };
  mix(fields.precision);
  mix(fields.domain);
  std::ranges::for_each(fields.lengths, mix);
  return hash;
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
  /// Only the thread that builds an entry may remove it before the build has ended.
  bool is_building = true;
  plan_pointer plan;
};

plan_cache& plan_cache::instance() {
  static auto* const cache = new plan_cache;  // Never destroyed: the drivers may be gone by then.
  return *cache;
}

plan_cache::plan_pointer plan_cache::find(const key& wanted,
                                          const std::function<plan_pointer()>& build) {
  const settings now = current_settings(*wanted.context);
  const std::size_t hash = std::visit([](auto* given) { return hash_of(*given); }, wanted.fields);
  const auto log = [&](const char* outcome) {
    std::visit(
        [&](auto* given) {
          log_line("plan cache", outcome, " for lengths ", given->lengths, ", batch ",
                   given->number_of_transforms, " on ", wanted.context->device->id);
        },
        wanted.fields);
  };

  entry_list ours;
  std::unique_lock lock(mutex_);
  while (limits_.plans > 0 && limits_.bytes > 0) {
    const auto [first, last] = by_hash_.equal_range(hash);
    const auto match = std::find_if(
        first, last, [&](const auto& item) { return (*item.second)->matches(wanted, now); });
    if (match == last) break;
    entries_.splice(entries_.begin(), entries_, match->second);
    const std::shared_ptr<entry> found = entries_.front();
    build_ended_.wait(lock, [&] { return !found->is_building; });
    if (!found->plan) continue;  // That build failed. Ours will say why, or do better.
    ++hits_;
    lock.unlock();
    log("hit");
    return found->plan;
  }

  ++misses_;
  const auto place = ours.insert(ours.end(), std::make_shared<entry>(wanted, now, hash));
  by_hash_.emplace(hash, place);
  entries_.splice(entries_.begin(), ours);
  lock.unlock();

  const auto end_build = [&](const plan_pointer& result) {
    const std::lock_guard ending(mutex_);
    (*place)->plan = result;
    (*place)->is_building = false;
    if (!result) unlink(place, ours);
    build_ended_.notify_all();
  };
  plan_pointer plan;
  try {
    log("miss");
    plan = build();
  } catch (...) {
    end_build(nullptr);
    throw;
  }
  end_build(plan);
  trim();
  return plan;
}

void plan_cache::unlink(entry_list::iterator place, entry_list& into) {
  auto item = by_hash_.equal_range((*place)->hash).first;
  while (item->second != place) ++item;
  by_hash_.erase(item);
  into.splice(into.end(), entries_, place);
}

/// Asks of each plan in turn, from the most recently used. It allocates nothing.
void plan_cache::drop_if(const auto& condition) {
  entry_list dropped;  // Destroyed after the lock is released.
  const std::lock_guard lock(mutex_);
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto place = next++;
    if (!(*place)->is_building && condition((*place)->plan)) unlink(place, dropped);
  }
}

void plan_cache::trim() {
  std::size_t plans = 0, bytes = 0;
  drop_if([&](const plan_pointer& plan) {
    const std::size_t own = plan->bytes();
    if (own > limits_.bytes) return true;  // It must not push all the others out.
    return ++plans > limits_.plans || (bytes += own) > limits_.bytes;
  });
}

void plan_cache::drop_idle() {
  drop_if([](const plan_pointer& plan) { return plan.use_count() == 1; });
}

void plan_cache::clear() {
  drop_if([](const plan_pointer& /*plan*/) { return true; });
}

void plan_cache::set_limits(const plan_cache_limits& limits) {
  {
    const std::lock_guard lock(mutex_);
    limits_ = limits;
  }
  trim();
}

plan_cache_info plan_cache::info() {
  const std::lock_guard lock(mutex_);
  plan_cache_info result{limits_, hits_, misses_};
  for (const auto& each : entries_) {
    if (each->is_building) continue;
    ++result.plans;
    result.bytes += each->plan->bytes();
  }
  return result;
}

}  // namespace tilefft::detail
