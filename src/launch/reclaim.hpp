#pragma once

// What the library does when memory runs out.

#include <functional>
#include <new>

#include <tilefft/error.hpp>

namespace tilefft::detail {

/// The plan cache, which is a layer above this one, registers here when it is first used.
void set_idle_plan_dropper(void (*drop)());

/// Sets the user's hook. An empty function removes it.
void set_reclaim_hook(std::function<void()> hook);

/// Frees the pooled workspace that is not on loan, and all that destroyed CUDA graphs held.
void release_idle_workspace();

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
