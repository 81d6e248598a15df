#include "cpu/real_bins.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/io/staging.hpp"

namespace tilefft::cpu {
namespace {

class real_bins final : public node {
 public:
  real_bins(std::unique_ptr<node> pass, const planner::pass& step)
      : pass_(std::move(pass)),
        way_(step.store),
        extents_(step.extents),
        element_bytes_(stored_bytes(way_)),
        scalar_bytes_(size_of(way_.element.scalar)) {
    while (extents_.size() > way_.spectrum_axes.size() + 1 && extents_.back() == 1) {
      extents_.pop_back();
    }
  }

  void run(worker& self, const call_memory& memory, const origin* piece) const override {
    pass_->run(self, memory, piece);
    position start;
    std::fill_n(start.begin(), way_.strides.size(), 0);
    std::int64_t offset = way_.offset;
    for (; piece != nullptr; piece = piece->outer) {
      start[piece->dimension] += piece->start;
      offset += piece->start * way_.strides[piece->dimension];
    }
    const runtime::array_handles output = memory.array_of(way_);
    std::byte* const imaginary = way_.split ? static_cast<std::byte*>(output.second)
                                            : static_cast<std::byte*>(output.first) + scalar_bytes_;
    clear(imaginary + offset * element_bytes_, start, 0);
  }

  [[nodiscard]] std::size_t long_line_bytes() const override { return pass_->long_line_bytes(); }
  [[nodiscard]] std::size_t table_bytes() const override { return pass_->table_bytes(); }
  [[nodiscard]] std::string explain(const std::string& indent) const override {
    return pass_->explain(indent);
  }

 private:
  /// Visits dimension d and those after it: one or two bins of an axis, and all of a batch.
  void clear(std::byte* first, const position& start, std::size_t d) const {
    const std::int64_t stride = way_.strides[d] * element_bytes_, extent = extents_[d];
    if (d < way_.spectrum_axes.size()) {
      const std::int64_t middle = way_.spectrum_axes[d].middle - start[d];
      if (start[d] == 0) clear(first, start, d + 1);
      if (middle >= 0 && middle < extent) clear(first + middle * stride, start, d + 1);
    } else if (d + 1 < extents_.size()) {
      for (std::int64_t i = 0; i < extent; ++i) clear(first + i * stride, start, d + 1);
    } else if (scalar_bytes_ == 8) {
      clear_scalars<8>(first, stride, extent);
    } else if (scalar_bytes_ == 4) {
      clear_scalars<4>(first, stride, extent);
    } else {
      clear_scalars<2>(first, stride, extent);
    }
  }

  template <std::size_t Bytes>
  static void clear_scalars(std::byte* first, std::int64_t stride, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) std::memset(first + i * stride, 0, Bytes);
  }

  std::unique_ptr<node> pass_;
  planner::side way_;
  planner::shape extents_;  ///< Of a piece, up to the last batch dimension that needs a loop.
  std::int64_t element_bytes_;
  std::size_t scalar_bytes_;
};

}  // namespace

std::unique_ptr<node> with_real_bins(std::unique_ptr<node> pass, const planner::pass& step) {
  if (step.store.spectrum_axes.empty() || step.real || step.store.callback) return pass;
  return std::make_unique<real_bins>(std::move(pass), step);
}

}  // namespace tilefft::cpu
