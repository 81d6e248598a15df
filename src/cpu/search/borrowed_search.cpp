#include "cpu/search/borrowed_search.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>

namespace tilefft::cpu {
namespace {

using search_list = std::list<recipe_search>;

/// Owns its list. Null while that is borrowed.
constinit std::atomic<search_list*> kept = nullptr;

/// Another rounding mode may break a tie between two estimates the other way.
bool can_share() { return std::fegetround() == FE_TONEAREST; }

}  // namespace

borrowed_search::borrowed_search(const machine& host) {
  if (can_share()) all_.reset(kept.exchange(nullptr));
  if (!all_) all_ = std::make_unique<search_list>();
  const auto found = std::ranges::find(*all_, host, &recipe_search::host);
  search_ = found != all_->end() ? &*found : &all_->emplace_back(host);
}

borrowed_search::~borrowed_search() {
  std::size_t lengths = 0;
  for (const recipe_search& search : *all_) lengths += search.known_lengths();
  if (can_share() && lengths <= most_kept_lengths) all_.reset(kept.exchange(all_.release()));
}

void forget_searches() { delete kept.exchange(nullptr); }

}  // namespace tilefft::cpu
