#include "cpu/four_step.hpp"

#include <cmath>

#include "math/factor.hpp"
#include "math/roots.hpp"

namespace tilefft::cpu {
namespace {

/// The columns, from `first` on, of a line taken as a matrix of this width.
template <class T>
lines<T> as_matrix(const lines<T>& line, std::int64_t width, std::int64_t first) {
  return {line.data + first * line.step, width * line.step, line.step, line.imaginary, line.stream};
}

}  // namespace

template <class T>
four_step<T>::four_step(const target<T>& on, const recipe& how, direction way, double scale)
    : on_(on),
      first_(on.code, how.parts[0], way),
      second_(on.code, how.parts[1], way),
      rows_(first_.length()),
      columns_(second_.length()),
      long_(on.host.is_long_line(how.n)),
      backward_(way == direction::backward),
      streams_middle_(long_ && on.host.outlasts_caches(static_cast<double>(how.n * 2 * sizeof(T)))),
      together_(on.host.lines_together(how.n)),
      first_sweeps_(sweeps(how.parts[0]) + 1),
      second_sweeps_(sweeps(how.parts[1])),
      first_tiles_(columns_, tile_width(on.host, how.parts[0], long_), on.code.lanes),
      second_tiles_(rows_, tile_width(on.host, how.parts[1], long_), on.code.lanes),
      middle_pitch_(second_.pitch()) {
  if (long_ || how.parts[1].method != method::steps) {
    const std::int64_t pack = 2 * on.code.lanes;
    for (std::int64_t j = 0; j < columns_; ++j) middle_places_.push_back(j * pack);
    middle_pitch_ = (columns_ + 1) * pack;
  }
  if (is_fused(how, on.host)) first_and_turn_ = on.code.radix[rows_].first_and_turn;
  make_twiddles(way, scale);
}

template <class T>
void four_step<T>::make_twiddles(direction way, double scale) {
  const int lanes = on_.code.lanes;
  const std::int64_t n = rows_ * columns_;
  const math::root_table roots(n);
  const auto root = [&](std::int64_t k, double factor) {
    const math::complex<double> w = roots.at<double>(way == direction::forward ? k : n - k);
    return math::complex<T>{static_cast<T>(w.re * factor), static_cast<T>(w.im * factor)};
  };
  const std::int64_t groups = math::ceil_div(columns_, lanes);
  group_twiddles_ = math::round_up(rows_, lanes) * 2 * lanes;
  twiddles_ = aligned_array<T>(group_twiddles_ * (long_ ? 1 : groups));
  T* pack = twiddles_.data();
  for (std::int64_t group = 0; group < (long_ ? 1 : groups); ++group) {
    for (std::int64_t row = 0; row < rows_; row += lanes) {
      for (int i = 0; i < lanes; ++i, pack += 2 * lanes) {
        const std::int64_t j =
            std::min(group * lanes, columns_ - lanes) + line_of_lane<T>(i, lanes);
        for (int lane = 0; lane < lanes; ++lane) {
          const std::int64_t k = std::min(row, rows_ - lanes) + line_of_lane<T>(lane, lanes);
          const math::complex<T> w = root(j * k, scale);
          pack[lane] = w.re;
          pack[lanes + lane] = w.im;
        }
      }
    }
  }
  if (!long_) return;
  const auto add_row = [&](std::vector<math::complex<T>>& table, std::int64_t column) {
    for (std::int64_t k = 0; k < rows_; ++k) table.push_back(root(column * k, 1));
  };
  fine_rows_ = static_cast<std::int64_t>(std::sqrt(groups));
  for (std::int64_t group = 0; group < fine_rows_; ++group) add_row(fine_, group * lanes);
  for (std::int64_t group = 0; group < groups; group += fine_rows_) add_row(coarse_, group * lanes);
  add_row(coarse_, columns_ - lanes);
}

template <class T>
std::int64_t four_step<T>::scratch_size() const {
  return first_and_turn_ != nullptr ? 0 : middle_pitch_ * math::ceil_div(rows_, on_.code.lanes);
}

template <class T>
std::size_t four_step<T>::table_bytes() const {
  return first_.table_bytes() + second_.table_bytes() +
         bytes_of(middle_places_, twiddles_, coarse_, fine_);
}

template <class T>
void four_step<T>::first_half(worker& self, const lines<const T>& from, std::int64_t index,
                              T* middle) const {
  const int lanes = on_.code.lanes;
  const std::int64_t first = first_tiles_.first(index), count = first_tiles_.size(index);
  const std::int64_t tile_size = on_.code.groups(count) * first_.pitch();
  T* const data = self.tile.get<T>(tile_size + 2 * rows_);
  const lines<const T> source = as_matrix(from, columns_, first);
  if (long_ && from.are_rows() && index + 1 < first_tiles_.count()) {
    self.ahead.aim(source.data + 2 * count,
                   {2 * count * scalar_bytes, rows_, source.step * scalar_bytes}, first_sweeps_);
  }
  first_.run(&source, data, count, nullptr, 1, self.ahead);

  const place* const places =
      middle_places_.empty() ? second_.input(middle, rows_).places : middle_places_.data();
  if (!long_) {
    on_.code.turn(first_.output(data, count),
                  {twiddles_.data() + on_.code.groups(first) * group_twiddles_},
                  {middle, middle_pitch_, rows_, places + first}, false, self.ahead);
    return;
  }
  for (std::int64_t line = 0; line < count; line += lanes) {
    const std::int64_t column = std::min(first + line, columns_ - lanes);
    const T* factors = &coarse_[coarse_.size() - rows_].re;
    if (const std::int64_t group = column / lanes; column % lanes == 0) {
      factors = data + tile_size;
      on_.code.multiply_line(&coarse_[group / fine_rows_ * rows_].re, 1,
                             &fine_[group % fine_rows_ * rows_].re, rows_, data + tile_size);
    }
    on_.code.turn(first_.output(data + line / lanes * first_.pitch(), lanes),
                  {twiddles_.data(), factors}, {middle, middle_pitch_, rows_, places + column},
                  streams_middle_, self.ahead);
  }
}

template <class T>
void four_step<T>::second_half(worker& self, T* middle, std::int64_t index,
                               const lines<T>& to) const {
  const std::int64_t first = second_tiles_.first(index), count = second_tiles_.size(index);
  T* const groups = middle + on_.code.groups(first) * middle_pitch_;
  const lines<T> result = as_matrix(to, rows_, first);
  if (middle_places_.empty()) return second_.run(nullptr, groups, count, &result, 1, self.ahead);
  if (long_ && to.stream && index + 1 < second_tiles_.count()) {
    const std::int64_t size = on_.code.groups(count) * middle_pitch_;
    self.ahead.aim(groups + size, {size * scalar_bytes}, second_sweeps_);
  } else if (long_ && !to.stream && to.are_rows()) {
    // The hardware foresees reads of the middle array, which are in order, but not these writes.
    self.ahead.aim(result.data, {2 * count * scalar_bytes, columns_, result.step * scalar_bytes},
                   second_sweeps_ - 1);
  }
  T* const data = self.tile.get<T>(on_.code.groups(count) * second_.pitch());
  second_.run_packs(groups, middle_pitch_, data, count, result, self.ahead);
}

template <class T>
void four_step<T>::run(worker& self, const lines<const T>& from, const lines<T>& to,
                       std::int64_t count, T* scratch) const {
  if (first_and_turn_ != nullptr) {
    T* const data = self.tile.get<T>(together_ * on_.code.groups(rows_) * second_.pitch());
    for (std::int64_t line = 0; line < count; line += together_) {
      const std::int64_t taken = std::min(together_, count - line);
      first_and_turn_(from.line(line), taken, columns_, backward_, twiddles_.data(),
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
