#include "support/memo.hpp"

namespace tilefft {
namespace {

/// The start of a linked list. Guarded by the state_lock.
constinit any_memo* first_memo = nullptr;

}  // namespace

void any_memo::enlist() {
  const os::state_lock lock;
  next_ = std::exchange(first_memo, this);
}

std::size_t any_memo::all_bytes() {
  std::size_t sum = 0;
  const os::state_lock lock;
  for (const any_memo* each = first_memo; each != nullptr; each = each->next_) sum += each->bytes_;
  return sum;
}

void any_memo::clear_all() {
  const os::state_lock lock;
  for (any_memo* each = first_memo; each != nullptr; each = each->next_) each->clear();
}

}  // namespace tilefft
