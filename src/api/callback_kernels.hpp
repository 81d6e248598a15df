#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "api/callback_call.hpp"
#include "gpu/commit.hpp"

namespace tilefft::detail {

/// The GPU code of a program with callbacks. Their captured values are constants in the kernels,
/// and one that was captured by reference may change. The CPU would see that, so each call takes
/// the code for the form that its callbacks have then. Many threads may ask at once.
class callback_kernels {
 public:
  using code = std::shared_ptr<const runtime::executable>;

  /// Builds the code for the callbacks as they are now, with no checks of their reads.
  callback_kernels(planner::program program, std::shared_ptr<runtime::context> context,
                   const std::optional<gpu::tunable_problem>& tunable, compilation when);

  [[nodiscard]] const code& first() const { return first_.built.executable; }
  /// It follows the recipe of the first where it can, and needs no more workspace.
  [[nodiscard]] code code_for(const callback_form& load, const callback_form& store,
                              compilation when) const;
  /// Whether the callbacks have the captured values that they had at commit.
  [[nodiscard]] bool are_as_committed(const callback_form& load, const callback_form& store) const {
    return load.tape == first_.load.tape && store.tape == first_.store.tape;
  }

 private:
  struct variant {
    callback_form load, store;
    gpu::committed_program built;

    [[nodiscard]] bool serves(const callback_form& a, const callback_form& b) const {
      return load == a && store == b;
    }
  };

  [[nodiscard]] variant build(const callback_form& load, const callback_form& store,
                              const std::optional<gpu::tunable_problem>& tunable,
                              const std::optional<gpu::recipe>& preferred, compilation when) const;

  planner::program program_;
  std::shared_ptr<runtime::context> context_;
  variant first_;
  mutable std::mutex mutex_;
  mutable std::list<variant> later_;  ///< The most recently used comes first.
};

}  // namespace tilefft::detail
