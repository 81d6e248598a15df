#include "cpu/fft/four_step.hpp"

#include "cpu/fft/tables.hpp"
#include "cpu/search/footprint.hpp"
#include "math/factor.hpp"

namespace tilefft::cpu {
namespace {

/// The columns, from `first` on, of a line taken as a matrix of this width.
template <class T>
lines<T> as_matrix(const lines<T>& line, std::int64_t width, std::int64_t first) {
  return {line.data + first * line.stride, width * line.stride, line.stride, line.imaginary,
          line.stream};
}

}  // namespace

template <class T>
four_step<T>::four_step(const target<T>& on, const recipe& recipe, direction direction,
                        double scale)
    : on_(on),
      first_(on, recipe.parts[0], direction),
      second_(on, recipe.parts[1], direction),
      rows_(first_.length()),
      columns_(second_.length()),
      backward_(direction == direction::backward),
      together_(on.host.lines_together(recipe.n)),
      first_tiles_(columns_, tile_width(on.host, recipe.parts[0], false), on.code.lanes),
      second_tiles_(rows_, tile_width(on.host, recipe.parts[1], false), on.code.lanes),
      middle_pitch_(cached_middle(recipe, on.host).pitch) {
  if (recipe.parts[1].method != method::stages) {
    const std::int64_t pack = 2 * on.code.lanes;
    middle_places_.resize(columns_);
    for (std::int64_t j = 0; j < columns_; ++j) middle_places_[j] = j * pack;
  }
  if (is_fused(recipe, on.host)) first_and_transpose_ = on.code.radix[rows_].first_and_transpose;
  make_twiddles(scale);
}

template <class T>
void four_step<T>::make_twiddles(double scale) {
  const int lanes = on_.code.lanes;
  const auto roots = all_roots<T>(rows_ * columns_, scale, backward_);
  const auto root = [&](std::int64_t k) { return roots[k]; };
  const twiddle_squares<T> squares(lanes);
  group_twiddles_ = math::round_up(rows_, lanes) * 2 * lanes;
  twiddles_ = aligned_array<T>(group_twiddles_ * on_.code.groups(columns_));
  T* square = twiddles_.data();
  for (std::int64_t column = 0; column < columns_; column += lanes) {
    for (std::int64_t row = 0; row < rows_; row += lanes, square += 2 * lanes * lanes) {
      squares.fill(root, std::min(row, rows_ - lanes), std::min(column, columns_ - lanes), 1,
                   square);
    }
  }
}

template <class T>
std::size_t four_step<T>::table_bytes() const {
  return first_.table_bytes() + second_.table_bytes() + bytes_of(middle_places_, twiddles_);
}

template <class T>
void four_step<T>::first_half(worker& self, const lines<const T>& from, std::int64_t index,
                              T* middle) const {
  const std::int64_t first = first_tiles_.first(index), count = first_tiles_.size(index);
  T* const data = self.tile.get<T>(on_.code.groups(count) * first_.pitch());
  const lines<const T> source = as_matrix(from, columns_, first);
  first_.run(&source, data, count, nullptr, 1, self.ahead);
  const place* const places =
      middle_places_.empty() ? second_.input(middle, rows_).places : middle_places_.data();
  on_.code.twiddle_transpose(first_.output(data, count),
                             {twiddles_.data() + on_.code.groups(first) * group_twiddles_},
                             {middle, middle_pitch_, rows_, places + first}, false, self.ahead);
}

template <class T>
void four_step<T>::second_half(worker& self, T* middle, std::int64_t index,
                               const lines<T>& to) const {
  const std::int64_t first = second_tiles_.first(index), count = second_tiles_.size(index);
  T* const groups = middle + on_.code.groups(first) * middle_pitch_;
  const lines<T> result = as_matrix(to, rows_, first);
  if (middle_places_.empty()) return second_.run(nullptr, groups, count, &result, 1, self.ahead);
  T* const data = self.tile.get<T>(on_.code.groups(count) * second_.pitch());
  second_.run_packs(groups, middle_pitch_, data, count, &result, 1, self.ahead);
}

template <class T>
void four_step<T>::run(worker& self, const lines<const T>& from, const lines<T>& to,
                       std::int64_t count, T* scratch) const {
  if (first_and_transpose_ != nullptr) {
    T* const data = self.tile.get<T>(together_ * on_.code.groups(rows_) * second_.pitch());
    for (std::int64_t line = 0; line < count; line += together_) {
      const std::int64_t taken = std::min(together_, count - line);
      first_and_transpose_(from.line(line), taken, columns_, backward_, twiddles_.data(),
                           second_.input(data, rows_), self.ahead);
      second_.run_tiles(data, rows_, as_matrix(to.line(line), rows_, 0), {taken, to.distance},
                        self.ahead);
    }
    return;
  }
  for (std::int64_t line = 0; line < count; ++line) {
    parallel_for(self, on_.threads, first_tiles_.count(), [&](worker& runner, std::int64_t i) {
      first_half(runner, from.line(line), i, scratch);
    });
    parallel_for(self, on_.threads, second_tiles_.count(), [&](worker& runner, std::int64_t i) {
      second_half(runner, scratch, i, to.line(line));
    });
  }
}

template class four_step<float>;
template class four_step<double>;

}  // namespace tilefft::cpu
