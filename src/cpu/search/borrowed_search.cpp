#include "cpu/search/borrowed_search.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>

namespace tilefft::cpu {
namespace {

using search_list = std::list<recipe_search>;

/// A length, with its factors and its place in the table.
constexpr std::size_t length_bytes = 512, most_kept_bytes = 1 << 20;
constinit std::atomic<std::size_t> kept_bytes = 0;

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
  if (!can_share()) return;
  std::size_t bytes = 0;
  for (const recipe_search& search : *all_) bytes += search.known_lengths() * length_bytes;
  if (bytes > most_kept_bytes) all_.reset();
  kept_bytes = all_ ? bytes : 0;
  all_.reset(kept.exchange(all_.release()));
}

std::size_t kept_search_bytes() { return kept_bytes; }

void forget_searches() {
  kept_bytes = 0;
  delete kept.exchange(nullptr);
}

}  // namespace tilefft::cpu
