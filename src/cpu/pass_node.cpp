#include "cpu/pass_node.hpp"

#include <algorithm>
#include <optional>

#include "cpu/block_walk.hpp"
#include "cpu/io/staging.hpp"
#include "math/factor.hpp"

namespace tilefft::cpu {
namespace {

using planner::array_role;
using planner::side;
using block = block_walk::block;

/// An element's address, which may lie past its array.
const void* address_of(const side& way, const call_memory& memory, std::int64_t offset) {
  const auto array = reinterpret_cast<std::uintptr_t>(memory.array_of(way).first);
  return reinterpret_cast<const void*>(array + offset * stored_bytes(way));
}

template <class T>
void make_bin_zero_real(const lines<T>& spectra, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) spectra.line(i).data[spectra.imaginary] = 0;
}

template <class T>
class pass_node final : public node {
 public:
  pass_node(pass_plan planned, int rank)
      : plan_(std::move(planned)), code_(plan_.instructions->table<T>()) {
    const planner::pass& step = plan_.step;
    const target<T> on = target_of<T>(plan_);
    fft_ = make_batch_fft(on, plan_.use, plan_.how, plan_.task);
    if (step.filter) {
      inverse_ =
          make_batch_fft(on, plan_.use, plan_.how, {plan_.task.n, direction::backward, step.real});
    }
    // An odd number of cache lines between the buffer's rows spreads them over the cache's sets.
    const std::int64_t most = plan_.blocks.most(), bins = plan_.bins();
    constexpr auto line = static_cast<std::int64_t>(cache_line / sizeof(T));
    const std::int64_t pitch =
        (math::ceil_div(2 * (plan_.buffer_has_columns ? most : bins), line) | 1) * line;
    buffer_ = plan_.buffer_has_columns ? lines<T>{nullptr, pitch, 2} : lines<T>{nullptr, 2, pitch};
    if (plan_.has_buffer() && !plan_.buffer_is_output) {
      buffer_size_ = pitch * (plan_.buffer_has_columns ? bins : most);
    }
    scratch_size_ = buffer_size_ + std::max({fft_->scratch_size(), connect(in_, true, rank),
                                             connect(out_, false, rank)});
    if (plan_.block_count == 1 && scratch_size_ == 0 && !plan_.long_lines && !plan_.streams &&
        step.load.role == array_role::input && step.load.offset == 0 &&
        step.store.role == array_role::output && step.store.offset == 0) {
      only_lines_ = plan_.blocks.size(0);
    }
  }

  void run(worker& self, const call_memory& memory, const origin* piece) const override {
    if (only_lines_ == 0 || piece != nullptr) return walk_blocks(self, memory, piece);
    fft_->run(self, in_.shape.at(static_cast<const T*>(memory.arrays.input.first)),
              out_.shape.at(static_cast<T*>(memory.arrays.output.first)), only_lines_, nullptr);
  }

  [[nodiscard]] std::size_t long_line_bytes() const override {
    return plan_.long_lines ? scratch_size_ * sizeof(T) : 0;
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    const auto of = [](const auto& part) { return part ? part->table_bytes() : 0; };
    return of(fft_) + of(inverse_) + of(in_.staging) + of(out_.staging);
  }

  [[nodiscard]] std::string explain(const std::string& indent) const override {
    return indent + to_string(plan_) + "\n";
  }

 private:
  /// One end of the transform: the side's array, or the buffer and the stage between the two.
  struct end {
    bool real = false;
    lines<T> shape;
    std::optional<stage<T>> staging;

    [[nodiscard]] lines<T> find(runtime::array_handles array, std::int64_t offset,
                                T* buffer) const {
      return shape.at(staging ? buffer : static_cast<T*>(array.first) + offset * (real ? 1 : 2));
    }
    [[nodiscard]] grid<T> as_grid(T* buffer) const {
      return {buffer, real ? nullptr : buffer + 1, real ? shape.imaginary : shape.step,
              shape.distance};
    }
  };

  /// Returns the scalars of scratch that the end needs.
  std::int64_t connect(end& part, bool load, int rank) const {
    const side& way = load ? plan_.step.load : plan_.step.store;
    part.real = plan_.is_real(load);
    if (!(load ? plan_.stages_load : plan_.stages_store)) {
      part.shape = direct_lines<T>(plan_, load);
      return 0;
    }
    part.shape = part.real && plan_.buffer_has_columns
                     ? lines<T>{nullptr, buffer_.step, 1, buffer_.step / 2}
                     : buffer_;
    // A table of factors may be twice the line, and must not push it out of the caches.
    const line_shape shape{rank, plan_.axis, plan_.across, plan_.length(load),
                           !plan_.host.is_long_line(4 * plan_.task.n)};
    return part.staging.emplace(code_, way, load, shape).spare_size();
  }

  [[gnu::noinline]] void walk_blocks(worker& self, const call_memory& memory,
                                     const origin* piece) const {
    parallel_ranges(self, plan_.block_threads, plan_.block_count,
                    [&](worker& runner, std::int64_t begin, std::int64_t end) {
                      run_blocks(runner, memory, block_walk(plan_, piece, begin), end - begin);
                    });
    if (plan_.streams) finish_streaming();
  }

  void run_blocks(worker& self, const call_memory& memory, block_walk&& walk,
                  std::int64_t count) const {
    const side &load = plan_.step.load, &store = plan_.step.store;
    const runtime::array_handles in = memory.array_of(load), out = memory.array_of(store);
    T* buffer = plan_.long_lines ? reinterpret_cast<T*>(memory.long_line)
                                 : self.lines.get<T>(scratch_size_);
    T* const scratch = buffer + buffer_size_;
    const bool fetches = plan_.next_block.row_bytes > 0;
    const bool forward = plan_.task.direction == direction::forward;
    for (position first; count > 0; --count) {
      const block at = walk.here();
      if (in_.staging || out_.staging) walk.find_position(first);
      if (count > 1 || fetches) walk.advance();
      lines<T> to = out_.find(out, at.store, buffer);
      if (plan_.buffer_is_output) buffer = to.data;
      const lines<T> from = in_.find(in, at.load, buffer);
      to.stream = plan_.streams && is_on_cache_line(to.data);
      if (fetches) fetch(self, memory, at, walk.here(), to.stream);
      if (in_.staging) {
        in_.staging->move({in, at.load, at.count, first, memory.arrays.load_arguments},
                          in_.as_grid(buffer), scratch);
        if (plan_.real_zero_bin && !forward) make_bin_zero_real(from, at.count);
      }
      if (inverse_) {
        fft_->run(self, from.read_only(), buffer_.at(buffer), at.count, scratch);
        multiply(static_cast<const T*>(memory.arrays.filter) + 2 * at.filter, buffer, at.count);
        inverse_->run(self, buffer_.at(buffer).read_only(), to, at.count, scratch);
      } else {
        fft_->run(self, from.read_only(), to, at.count, scratch);
      }
      if (out_.staging) {
        if (plan_.real_zero_bin && forward) make_bin_zero_real(to, at.count);
        out_.staging->move({out, at.store, at.count, first, memory.arrays.store_arguments},
                           out_.as_grid(buffer), scratch);
      }
    }
  }

  /// Aims the lookahead, as work on block `at` begins.
  void fetch(worker& self, const call_memory& memory, const block& at, block next,
             bool streams) const {
    const side &load = plan_.step.load, &store = plan_.step.store;
    if (plan_.fetches_piece) {
      if (at.tile > 0) return;
      next.load = at.load + plan_.step.extents[plan_.across] * load.strides[plan_.across];
      next.store = at.store + plan_.step.extents[plan_.across] * store.strides[plan_.across];
    }
    self.ahead.aim(
        address_of(load, memory, next.load), plan_.next_block, plan_.sweeps,
        plan_.fetches_store && !streams ? address_of(store, memory, next.store) : nullptr);
  }

  void multiply(const T* filter, T* buffer, std::int64_t count) const {
    const planner::shape& strides = plan_.step.filter->strides;
    const grid<T> spectrum{buffer, buffer + 1, buffer_.step, buffer_.distance};
    copy<T>(code_, spectrum, spectrum, plan_.bins(), count,
            {.factors = reinterpret_cast<const math::complex<T>*>(filter),
             .factor_step = strides[plan_.axis],
             .factor_distance = strides[plan_.across]});
  }

  pass_plan plan_;
  const kernels<T>& code_;
  std::unique_ptr<batch_fft<T>> fft_, inverse_;
  end in_, out_;
  lines<T> buffer_;  ///< Its shape, as complex values.
  /// In scalars. The scratch holds the buffer, then what a stage or the transform needs.
  std::int64_t buffer_size_ = 0, scratch_size_ = 0;
  /// Set where the pass is one call of the transform, on the input and the output as they are
  /// given.
  std::int64_t only_lines_ = 0;
};

}  // namespace

std::unique_ptr<node> make_pass_node(pass_plan plan, scalar_type precision, int rank) {
  if (precision == scalar_type::float32) {
    return std::make_unique<pass_node<float>>(std::move(plan), rank);
  }
  return std::make_unique<pass_node<double>>(std::move(plan), rank);
}

}  // namespace tilefft::cpu
