#pragma once

/// \file
/// What the library keeps between calls: plans and workspace in memory, and kernels on disk.
/// Any thread may call these functions at any time.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include <tilefft/export.hpp>

namespace tilefft {

/// The cache drops its least recently used plans to stay within both. Either at 0 switches it off.
/// Idle workspace may fill the bytes that the plans leave, and more only for a plan that is held.
/// What planning remembers between shapes takes at most a sixteenth of `bytes` more.
struct plan_cache_limits {
  std::size_t plans = 256;
  std::size_t bytes = std::size_t{512} << 20;
};

/// The state of the plan cache.
struct plan_cache_info {
  plan_cache_limits limits;
  /// Counted from the start of the process.
  std::uint64_t hits = 0, misses = 0;
  std::size_t plans = 0;
  /// The tables and kernels of those plans, on the host and on devices.
  std::size_t bytes = 0;
  /// The idle workspace, which is kept to lend to calls.
  std::size_t workspace_bytes = 0;
};

/// The limits, contents and counts of the plan cache.
TILEFFT_API plan_cache_info get_plan_cache_info();
/// Changes the limits, and drops the plans that no longer fit.
TILEFFT_API void set_plan_cache_limits(const plan_cache_limits& limits);
/// Empties the cache, and frees the workspace that no call is using. Plans that are held, and CUDA
/// graphs that captured them, stay valid.
TILEFFT_API void clear_plan_cache();

/// When an allocation fails, the library drops its idle plans and workspace, calls this hook, and
/// tries once more. The hook runs on the failing thread, and may use the library. Null removes it.
TILEFFT_API void set_out_of_memory_hook(std::function<void()> hook);

/// The state of the folder that keeps compiled GPU kernels.
struct kernel_cache_info {
  /// Empty if the environment names none.
  std::string folder;
  /// Why kernels are not being kept; empty if they are.
  std::string problem;
  /// Kernels, and the recipes that go with them.
  std::size_t entries = 0;
  std::uint64_t bytes = 0, max_bytes = 0;
};

/// Where the kernel cache is, and how much it holds.
TILEFFT_API kernel_cache_info get_kernel_cache_info();
/// Removes the cache's own files and no others, and returns how many. Throws error if one stays.
TILEFFT_API std::size_t clear_kernel_cache();

}  // namespace tilefft
