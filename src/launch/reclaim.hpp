#pragma once

#include <new>

#include <tilefft/error.hpp>

namespace tilefft::detail {

/// Drops idle plans and workspace, then calls the user's hook.
void reclaim_memory();

/// Runs `attempt`. If memory runs out on the host or a device, reclaims some and runs it once more.
/// The caller must hold no lock, since the user's hook may use the library.
template <class Attempt>
decltype(auto) retry_if_out_of_memory(const Attempt& attempt) {
  try {
    return attempt();
  } catch (const out_of_memory&) {
  } catch (const std::bad_alloc&) {
  }
  try {
    reclaim_memory();
    return attempt();
  } catch (const std::bad_alloc&) {
    throw out_of_memory("the host has too little memory for this transform's tables or scratch");
  }
}

}  // namespace tilefft::detail
