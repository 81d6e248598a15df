#pragma once

// Keeps the recipe searches of the process from one commit to the next. Different lengths share
// most of their divisors and padded lengths, so a search that has met a few finds the next quickly.

#include <cstddef>
#include <list>
#include <memory>

#include "cpu/search/recipe_search.hpp"

namespace tilefft::cpu {

/// Takes the kept searches for as long as it lives, and gives the use of one machine's.
///
/// A thread that finds them taken, by another thread or by one that was lost in a fork, starts its
/// own. So nothing waits, and since a search chooses the same whatever it knows, only time is lost.
class borrowed_search {
 public:
  explicit borrowed_search(const machine& host);
  borrowed_search(const borrowed_search&) = delete;
  borrowed_search& operator=(const borrowed_search&) = delete;
  ~borrowed_search();

  recipe_search* operator->() const { return search_; }

 private:
  std::unique_ptr<std::list<recipe_search>> all_;
  recipe_search* search_;
};

/// An estimate of the memory that the kept searches hold, which is at most 1 MiB.
std::size_t kept_search_bytes();
/// Frees the kept searches.
void forget_searches();

}  // namespace tilefft::cpu
