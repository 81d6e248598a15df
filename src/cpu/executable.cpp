#include "cpu/executable.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include <tilefft/error.hpp>

#include "cpu/copy_node.hpp"
#include "cpu/search/schedule.hpp"
#include "math/factor.hpp"
#include "plan/symmetry.hpp"
#include "plan/table_limit.hpp"
#include "support/message.hpp"
#include "support/os/fork.hpp"

namespace tilefft::cpu {
namespace {

std::size_t bytes_of(const planner::scratch_array& array) {
  return math::round_up(array.count() * static_cast<std::int64_t>(size_of(array.element)),
                        cache_line);
}

/// Cuts the batch dimensions of the scratch array, outermost first, until it fits the budget or
/// holds one transform. Lowering makes one such array at most.
void shrink_scratch(planner::program& program, std::size_t budget) {
  planner::scratch_array& array = program.scratch.front();
  for (int d = static_cast<int>(array.extents.size()) - 1; d >= program.rank; --d) {
    if (!can_slice(program, program.passes, d)) continue;
    const std::size_t each = array.count() / array.extents[d] * size_of(array.element);
    array.extents[d] =
        std::clamp<std::int64_t>(budget / cache_line * cache_line / each, 1, array.extents[d]);
    array = planner::packed_like(array.element, array.extents, array.strides);
  }
  for (planner::pass& step : program.passes) {
    for (planner::side* way : {&step.load, &step.store}) {
      if (way->role == planner::array_role::scratch) way->strides = array.strides;
    }
  }
}

/// The workspace holds the scratch array, then a long line, from its first cache line on.
class executable final : public runtime::executable {
 public:
  executable(planner::program program, std::size_t scratch_budget, const host_limits& limits) {
    if (std::optional<copy_plan> transpose = plan_square_transpose(program, limits.threads)) {
      root_ = make_copy_node(std::move(*transpose));
      return;
    }
    program = planner::with_mirrored_spectrum(std::move(program));
    planner::shape held;
    if (!program.scratch.empty()) {
      shrink_scratch(program, scratch_budget);
      held = program.scratch.front().extents;
      scratch_bytes_ = bytes_of(program.scratch.front());
    }
    root_ = make_schedule(program, held, limits);
    has_callbacks_ = std::ranges::any_of(program.passes, [](const planner::pass& step) {
      return step.load.callback || step.store.callback;
    });
    const std::size_t bytes = scratch_bytes_ + root_->long_line_bytes();
    workspace_bytes_ = bytes > 0 ? bytes + cache_line : 0;
  }

  void run(runtime::queue& /*target*/, const runtime::call& arrays) const override {
    const std::size_t gap = -reinterpret_cast<std::uintptr_t>(arrays.workspace) % cache_line;
    std::byte* const start = static_cast<std::byte*>(arrays.workspace) + gap;
    const call_memory memory{arrays, start, start + scratch_bytes_};
    if (has_callbacks_) return run_with_callbacks(memory);
    root_->run(this_worker(), memory, nullptr);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return workspace_bytes_; }
  [[nodiscard]] std::size_t table_bytes() const override { return root_->table_bytes(); }
  [[nodiscard]] std::string explain() const override { return root_->explain(""); }
  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_bytes_; }

 private:
  [[gnu::noinline]] void run_with_callbacks(const call_memory& memory) const {
    root_->run(reserved_worker().get(), memory, nullptr);
  }

  std::unique_ptr<node> root_;
  bool has_callbacks_ = false;
  std::size_t scratch_bytes_ = 0, workspace_bytes_ = 0;
};

/// The system's figure for a cache, if it has one.
std::int64_t reported_bytes([[maybe_unused]] int level, std::int64_t otherwise) {
#ifdef _SC_LEVEL1_DCACHE_SIZE
  const std::array<long, 2>& sizes = os::made_once([] {
    return std::array{sysconf(_SC_LEVEL1_DCACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE)};
  });
  if (const long bytes = sizes[level == 1 ? 0 : 1]; bytes > 0) return bytes;
#endif
  return otherwise;
}

/// The caches on either side of the second are held to its scale. A server reports a third cache
/// for its whole socket, of which one core keeps only a part.
cache_sizes find_caches(std::int64_t level_2) {
  constexpr cache_sizes usual;
  return {std::min(reported_bytes(1, usual.level_1_bytes), level_2 / 4), level_2,
          std::min({reported_bytes(3, usual.level_3_bytes), 64 * level_2, std::int64_t{32} << 20})};
}

}  // namespace

std::unique_ptr<runtime::executable> make_executable(const planner::program& program,
                                                     const device_limits& device, int max_threads) {
  planner::check_tables_can_fit(program);
  const host_limits limits{selected_isas(), std::min(thread_count(), max_threads),
                           find_caches(device.cache_bytes)};
  // Enough to share among threads, and little enough to stay in the caches. It must not follow
  // their number, since the size of a piece can decide its method, and so the last bits.
  const auto budget =
      static_cast<std::size_t>(std::min<std::int64_t>(8 * limits.caches.level_2_bytes, 3 << 20));
  auto made = std::make_unique<executable>(program, budget, limits);
  const std::size_t allowed = program.max_workspace_bytes.value_or(made->workspace_bytes());
  if (made->workspace_bytes() <= allowed) return made;

  const std::size_t fixed = made->workspace_bytes() - made->scratch_bytes();
  made = std::make_unique<executable>(program, allowed - std::min(allowed, fixed), limits);
  if (made->workspace_bytes() <= allowed) return made;
  throw invalid_configuration(message("max_workspace_bytes is ", allowed,
                                      ", but one transform needs ", made->workspace_bytes()));
}

}  // namespace tilefft::cpu
