#include "cpu/pass_node.hpp"

#include <algorithm>
#include <optional>

#include "cpu/stage.hpp"
#include "math/factor.hpp"

namespace tilefft::cpu {
namespace {

using planner::array_role;
using planner::side;

runtime::array_handles array_of(const side& way, const call_memory& memory) {
  switch (way.role) {
    case array_role::input: return memory.arrays.input;
    case array_role::output: return memory.arrays.output;
    case array_role::filter: return {memory.arrays.filter};
    default: return {memory.scratch_arrays};
  }
}

template <class T>
class pass_node final : public node {
 public:
  pass_node(pass_plan planned, int rank)
      : plan_(std::move(planned)),
        code_(plan_.instructions->table<T>()),
        real_load_(step().real && step().way == direction::forward),
        real_store_(step().real && !real_load_),
        load_lines_(lines_of(step().load, real_load_)),
        store_lines_(lines_of(step().store, real_store_)) {
    const target<T> on{code_, plan_.host, plan_.line_threads};
    fft_ = make_batch_fft(on, plan_.use, plan_.how, plan_.task);
    if (step().filter) {
      inverse_ = make_batch_fft(on, plan_.use, plan_.how, {plan_.task.n, direction::backward});
    }
    const std::int64_t n = plan_.task.n, bins = step().real ? n + 1 : n;
    if (plan_.stages_load) {
      load_.emplace(step().load, true, rank, plan_.axis, plan_.across, real_load_ ? 2 * n : bins);
    }
    if (plan_.stages_store) {
      store_.emplace(step().store, false, rank, plan_.axis, plan_.across,
                     real_store_ ? 2 * n : bins);
    }
    // An odd number of cache lines between rows spreads them over the sets of the cache.
    constexpr auto line = static_cast<std::int64_t>(cache_line / sizeof(T));
    const auto pitch = [](std::int64_t count) {
      return (math::ceil_div(2 * count, line) | 1) * line;
    };
    const std::int64_t most = plan_.blocks.most();
    buffer_ = plan_.buffer_has_columns ? lines<T>{nullptr, pitch(most), 2}
                                       : lines<T>{nullptr, 2, pitch(bins)};
    if (load_ || store_ || inverse_) {
      buffer_size_ = plan_.buffer_has_columns ? bins * buffer_.step : most * buffer_.distance;
    }
    scratch_size_ = buffer_size_ + std::max({fft_->scratch_size(), load_ ? load_->spare_size() : 0,
                                             store_ ? store_->spare_size() : 0});
  }

  void run(worker& self, const call_memory& memory, const origin* piece) const override {
    parallel_for(self, plan_.block_threads, plan_.block_count,
                 [&](worker& runner, std::int64_t i) { run_block(runner, memory, piece, i); });
  }

  [[nodiscard]] std::size_t long_line_bytes() const override {
    return plan_.long_lines ? scratch_size_ * sizeof(T) : 0;
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    const auto of = [](const auto& part) { return part ? part->table_bytes() : 0; };
    return of(fft_) + of(inverse_) + of(load_) + of(store_);
  }

  [[nodiscard]] std::string explain(const std::string& indent) const override {
    return indent + to_string(plan_) + "\n";
  }

 private:
  /// Where a block's first line is: in elements of each side, and on each dimension.
  struct block {
    std::int64_t load, store, filter;
    position first;
  };

  [[nodiscard]] const planner::pass& step() const { return plan_.step; }

  /// A real line is taken as pairs.
  [[nodiscard]] lines<T> lines_of(const side& way, bool real) const {
    const std::int64_t stride = way.strides[plan_.axis];
    return {nullptr, 2 * stride, way.strides[plan_.across] * (real ? 1 : 2), real ? stride : 1};
  }

  [[nodiscard]] grid<T> buffer_grid(T* buffer, bool real) const {
    return {buffer, real ? nullptr : buffer + 1, real ? 1 : buffer_.step, buffer_.distance};
  }

  /// Returns the block's number of lines.
  std::int64_t locate(const origin* piece, std::int64_t index, block& at) const {
    const side &load = step().load, &store = step().store;
    at.load = load.offset;
    at.store = store.offset;
    at.filter = inverse_ ? step().filter->offset : 0;
    const bool positioned = load_ || store_;
    if (positioned) std::fill_n(at.first.begin(), step().extents.size(), 0);
    const auto advance = [&](int d, std::int64_t by, bool reuses_scratch) {
      if (!reuses_scratch || load.role != array_role::scratch) at.load += by * load.strides[d];
      if (!reuses_scratch || store.role != array_role::scratch) at.store += by * store.strides[d];
      if (inverse_) at.filter += by * step().filter->strides[d];
      if (positioned) at.first[d] += by;
    };
    for (; piece != nullptr; piece = piece->outer) {
      advance(piece->dimension, piece->start, piece->reuses_scratch);
    }
    if (!plan_.outer.empty()) {
      std::int64_t rest = index / plan_.blocks.count();
      index %= plan_.blocks.count();
      for (const int d : plan_.outer) {
        advance(d, rest % step().extents[d], false);
        rest /= step().extents[d];
      }
    }
    advance(plan_.across, plan_.blocks.first(index), false);
    return plan_.blocks.size(index);
  }

  void run_block(worker& self, const call_memory& memory, const origin* piece,
                 std::int64_t index) const {
    block at;
    const std::int64_t count = locate(piece, index, at);
    T* const buffer = plan_.long_lines ? reinterpret_cast<T*>(memory.long_line)
                                       : self.lines.get<T>(scratch_size_);
    T* const scratch = buffer + buffer_size_;
    const runtime::array_handles in = array_of(step().load, memory);
    const runtime::array_handles out = array_of(step().store, memory);
    const lines<const T> from =
        load_ ? buffer_.template at<const T>(buffer)
              : load_lines_.at(static_cast<const T*>(in.first) + at.load * (real_load_ ? 1 : 2));
    const lines<T> to =
        store_ ? buffer_.at(buffer)
               : store_lines_.at(static_cast<T*>(out.first) + at.store * (real_store_ ? 1 : 2));

    if (load_) {
      load_->move({in, at.load, count, at.first, memory.arrays.load_arguments},
                  buffer_grid(buffer, real_load_), scratch);
      for (std::int64_t i = 0; plan_.real_zero_bin && i < count; ++i) {
        buffer[i * buffer_.distance + 1] = 0;
      }
    }
    if (inverse_) {
      fft_->run(self, from, buffer_.at(buffer), count, scratch);
      multiply(static_cast<const T*>(memory.arrays.filter) + 2 * at.filter, buffer, count);
      inverse_->run(self, buffer_.template at<const T>(buffer), to, count, scratch);
    } else {
      fft_->run(self, from, to, count, scratch);
    }
    if (store_) {
      store_->move({out, at.store, count, at.first, memory.arrays.store_arguments},
                   buffer_grid(buffer, real_store_), scratch);
    }
  }

  /// Multiplies the buffer by the filter, along whichever way the buffer is contiguous.
  void multiply(const T* filter, T* buffer, std::int64_t count) const {
    const lines<T> taps = lines_of(*step().filter, false);
    const bool columns = plan_.buffer_has_columns;
    const std::int64_t rows = columns ? plan_.task.n : count,
                       length = columns ? count : plan_.task.n;
    const std::int64_t stride = columns ? taps.distance : taps.step;
    const std::int64_t stretch = stride == 2 ? length : 1;
    for (std::int64_t row = 0; row < rows; ++row) {
      T* const values = buffer + row * (columns ? buffer_.step : buffer_.distance);
      const T* const factors = filter + row * (columns ? taps.step : taps.distance);
      for (std::int64_t j = 0; j < length; j += stretch) {
        code_.multiply_line(values + 2 * j, 1, factors + j * stride, stretch, values + 2 * j);
      }
    }
  }

  pass_plan plan_;
  const kernels<T>& code_;
  bool real_load_, real_store_;
  /// Shapes, with no address.
  lines<T> load_lines_, store_lines_, buffer_;
  std::unique_ptr<batch_fft<T>> fft_, inverse_;
  std::optional<stage<T>> load_, store_;
  /// In scalars. The scratch holds the buffer, then what a stage or the transform needs.
  std::int64_t buffer_size_ = 0, scratch_size_ = 0;
};

}  // namespace

std::unique_ptr<node> make_pass_node(pass_plan plan, scalar_type precision, int rank) {
  if (precision == scalar_type::float32) {
    return std::make_unique<pass_node<float>>(std::move(plan), rank);
  }
  return std::make_unique<pass_node<double>>(std::move(plan), rank);
}

}  // namespace tilefft::cpu
