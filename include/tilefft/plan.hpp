#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tilefft/callback.hpp>
#include <tilefft/data.hpp>
#include <tilefft/event.hpp>
#include <tilefft/export.hpp>
#include <tilefft/queue.hpp>

namespace tilefft {

namespace detail {
class plan_state;
}

/// The exponent of a forward transform is negative.
enum class direction { forward, backward };

/// The other direction.
constexpr direction opposite(direction direction) {
  return direction == direction::forward ? direction::backward : direction::forward;
}

/// When a plan's GPU kernels are compiled. Its results are the same, bit for bit, either way.
enum class compilation {
  immediate,  ///< Before they first run, so every call has full speed.
  /// In the background, once the plan has been used enough to repay that. Until then an interpreter
  /// runs them on the GPU, many times more slowly.
  deferred,
};

/// What one call may add. Name the fields you need: `{.wait_for = {upload}}`.
struct compute_options {
  /// Another queue on the plan's context.
  std::optional<tilefft::queue> queue{};
  /// The work starts after these events.
  std::vector<event> wait_for{};
  /// At least workspace_bytes() of device memory, of any element type, aligned to 16 bytes.
  /// Without it, the queue's allocator or pool lends one.
  std::optional<output_data> workspace{};
  /// The values of the callbacks' parameters, in order.
  std::vector<callback_argument> load_arguments{};
  std::vector<callback_argument> store_arguments{};
};

namespace detail {
/// Made once, since to make and destroy empty options takes as long as a short transform.
TILEFFT_API const compute_options& no_options();
}  // namespace detail

/// A committed transform. It is immutable, cheap to copy, and safe to run from many threads.
/// A call checks its arguments, and throws before it writes anything.
class TILEFFT_API plan {
 public:
  /// Out of place. The input is never changed.
  event compute(direction direction, const input_data& in, const output_data& out,
                const compute_options& options = detail::no_options()) const;
  /// In place.
  event compute(direction direction, const output_data& data,
                const compute_options& options = detail::no_options()) const;

  /// compute() with the direction in its name, out of place or in place.
  event compute_forward(const input_data& in, const output_data& out,
                        const compute_options& options = detail::no_options()) const {
    return compute(direction::forward, in, out, options);
  }
  event compute_forward(const output_data& data,
                        const compute_options& options = detail::no_options()) const {
    return compute(direction::forward, data, options);
  }
  event compute_backward(const input_data& in, const output_data& out,
                         const compute_options& options = detail::no_options()) const {
    return compute(direction::backward, in, out, options);
  }
  event compute_backward(const output_data& data,
                         const compute_options& options = detail::no_options()) const {
    return compute(direction::backward, data, options);
  }

  /// Compiles the kernels of one direction now, even under compilation::deferred. Commit builds one
  /// direction, and the other is otherwise built by its first use.
  void prepare(direction direction) const;

  /// The device memory that one call needs beside its input and output.
  [[nodiscard]] std::size_t workspace_bytes(direction direction = direction::forward) const;
  /// The passes, radices, workspace and memory traffic, in words for people.
  [[nodiscard]] std::string explain(direction direction = direction::forward) const;
  /// The generated kernels. Empty on the CPU, which generates none.
  [[nodiscard]] std::string kernel_source(direction direction = direction::forward) const;
  /// The queue to which the plan was committed.
  [[nodiscard]] const tilefft::queue& queue() const { return queue_; }

 private:
  friend struct detail::access;
  plan(std::shared_ptr<const detail::plan_state> state, tilefft::queue queue, compilation when)
      : state_(std::move(state)), queue_(std::move(queue)), compilation_(when) {}
  std::shared_ptr<const detail::plan_state> state_;
  tilefft::queue queue_;
  compilation compilation_;
};

}  // namespace tilefft
