#include "cpu/fft/long_four_step.hpp"

#include <algorithm>

#include "cpu/fft/tables.hpp"
#include "math/factor.hpp"

namespace tilefft::cpu {

template <class T>
long_four_step<T>::half::half(const target<T>& on, const recipe& recipe, direction direction,
                              std::int64_t width, bool real, bool meets_bins)
    : matrix_columns(on.host, width, real, meets_bins),
      fft(on, recipe, direction),
      tiles(columns, per_lane * tile_width(on.host, recipe, true), static_cast<int>(unit)),
      sweeps(cpu::sweeps(recipe)) {}

template <class T>
template <class Visit>
void long_four_step<T>::half::each_band(std::int64_t first, std::int64_t count,
                                        const Visit& visit) const {
  const std::int64_t filled = count & -unit;
  visit(band{first, filled, first});
  if (filled < count) visit(band{first + count - unit, unit, first + filled});
}

template <class T>
lines<T> long_four_step<T>::half::columns_of(const lines<T>& line, const band& part) const {
  if (line.data == nullptr) return line;
  const std::int64_t stride = line.stride / per_lane;
  return {line.data + part.first * stride, width * stride, line.stride, line.imaginary,
          line.stream};
}

template <class T>
void long_four_step<T>::half::prefetch(const line_end<T>& end, const band& part, double within,
                                       lookahead& ahead) const {
  constexpr std::int64_t bytes = sizeof(T);
  const std::int64_t row_bytes = 2 * lanes_of(part) * bytes;
  ahead.begin(within * static_cast<double>(row_bytes * fft.length()));
  if (end.staging != nullptr) {
    end.staging->prefetch(*end.memory, {part.first, part.count, fft.length(), width}, ahead);
  } else if (const lines<T> source = columns_of(end.direct, part); source.are_columns()) {
    ahead.add(source.data, {row_bytes, fft.length(), source.stride * bytes});
  }
}

template <class T>
long_four_step<T>::long_four_step(const target<T>& on, const recipe& recipe, direction direction,
                                  bool real, double scale)
    : on_(on),
      n_(recipe.n),
      sign_(direction == direction::forward ? 1 : -1),
      first_(on, recipe.parts[0], direction, recipe.parts[1].n, real,
             direction == direction::backward),
      second_(on, recipe.parts[1], direction, recipe.parts[0].n, real,
              direction == direction::forward),
      middle_(long_middle(recipe, on.host, real, direction == direction::forward)),
      // Real columns reach it a pack at a time, which may be less than a cache line.
      streams_middle_(on.host.outlasts_caches(static_cast<double>(middle_.size() * sizeof(T))) &&
                      (first_.per_lane == 1 || on.host.pack_bytes() % cache_line == 0)),
      roots_(on.code, n_) {
  for (int i = 0; i < on.code.lanes; ++i) lane_places_.push_back(i * 2 * first_.unit);
  const std::int64_t rows = first_.fft.length();
  for (std::int64_t k = 0; first_.per_lane == 2 && k < second_.columns; ++k)
    mirror_places_.push_back(first_.fft.output(nullptr, 0).places[(rows - k) % rows]);
  make_twiddles(scale);
}

template <class T>
void long_four_step<T>::make_twiddles(double scale) {
  const int lanes = on_.code.lanes;
  twiddles_ = aligned_array<T>(math::round_up(second_.columns, second_.unit) * 2 * lanes);
  const auto root = [&](std::int64_t k) -> math::complex<T> {
    const auto [re, im] = scaled(roots_.exact().template at<double>(k), scale);
    return {static_cast<T>(re), static_cast<T>(sign_ < 0 ? -im : im)};
  };
  const twiddle_squares<T> squares(lanes);
  second_.each_band(0, second_.columns, [&](const band& rows) {
    for (std::int64_t row = 0; row < rows.count; row += lanes) {
      squares.fill(root, rows.first + row, 0, first_.per_lane,
                   &twiddles_[(rows.slot + row) * 2 * lanes]);
    }
  });
}

template <class T>
std::size_t long_four_step<T>::table_bytes() const {
  return first_.fft.table_bytes() + second_.fft.table_bytes() + roots_.table_bytes() +
         bytes_of(lane_places_, mirror_places_, twiddles_);
}

/// Stages a tile, through a buffer of a few rows that stays in L1.
template <class T>
void long_four_step<T>::move_tile(worker& self, const line_end<T>& end, bool load, const band& part,
                                  T* data) const {
  const half& matrix = load ? first_ : second_;
  const std::int64_t lanes = matrix.lanes_of(part), length = matrix.fft.length();
  const std::int64_t together =
      std::min(on_.host.lines_together(lanes), segment_points / part.count);
  T* const buffer = self.lines.get<T>(2 * lanes * together + end.staging->spare_size());
  T* const spare = buffer + 2 * lanes * together;
  const lines<T> packs{buffer, 2 * lanes, 2};
  const grid<T> values = matrix.per_lane == 2 ? grid<T>{buffer, nullptr, 1, packs.stride}
                                              : grid<T>{buffer, buffer + 1, 2, packs.stride};
  for (std::int64_t row = 0; row < length; row += together) {
    const segment rows{part.first + row * matrix.width, part.count,
                       std::min(together, length - row), matrix.width};
    tile<T> work = load ? matrix.fft.input(data, lanes) : matrix.fft.output(data, lanes);
    work.places += row;
    if (load) {
      end.staging->move(*end.memory, rows, values, spare);
    } else {
      on_.code.store(work, rows.rows, end.scale, packs, self.ahead);
    }
    // The bins that are their own mirror images are real.
    for (std::int64_t bin = 0; matrix.mirrored && 2 * bin <= n_; bin += (n_ + 1) / 2) {
      const std::int64_t i = bin / matrix.width - row, j = bin % matrix.width - part.first;
      if (i >= 0 && i < rows.rows && j >= 0 && j < rows.count) *values.from(j, i).im = 0;
    }
    if (load) {
      on_.code.load(packs.read_only(), rows.rows, work, self.ahead);
    } else {
      end.staging->move(*end.memory, rows, values, spare);
    }
  }
}

/// With Z the transform of a + i b, for real columns a and b, 2 A[k] = Z[k] + conj Z[-k] and
/// 2 B[k] = -i (Z[k] - conj Z[-k]). The `odd` columns are the b.
template <class T>
void long_four_step<T>::twiddle_transpose(worker& self, T* group, std::int64_t column, bool odd,
                                          T* spare, T* middle) const {
  const int lanes = on_.code.lanes;
  const math::complex<T>* const factors =
      roots_.line({0, sign_ * column, second_.columns}, {odd ? 0.0 : 1.0, odd ? -1.0 : 0.0}, spare);
  second_.each_band(0, second_.columns, [&](const band& rows) {
    tile<T> from = first_.fft.output(group, lanes);
    from.places += rows.first;
    T* const to = middle + on_.code.groups(rows.slot) * middle_.pitch + column * 2 * lanes;
    on_.code.twiddle_transpose(from,
                               {&twiddles_[rows.slot * 2 * lanes], &factors[rows.first].re,
                                mirror_places_.empty() ? nullptr : &mirror_places_[rows.first],
                                static_cast<T>(odd ? -1 : 1)},
                               {to, middle_.pitch, rows.count, lane_places_.data()},
                               streams_middle_, self.ahead);
  });
}

template <class T>
void long_four_step<T>::first_half(worker& self, const line_end<T>& from, const band& part,
                                   T* middle) const {
  const lane_fft<T>& fft = first_.fft;
  const std::int64_t lanes = first_.lanes_of(part), size = on_.code.groups(lanes) * fft.pitch();
  T* const data = self.tile.get<T>(size + root_room(second_.columns));
  if (from.staging != nullptr) move_tile(self, from, true, part, data);
  if (const std::int64_t next = part.first + part.count; next + part.count <= first_.columns)
    first_.prefetch(from, {next, part.count, next}, first_.sweeps + 1, self.ahead);
  const lines<const T> source = first_.columns_of(from.direct, part).read_only();
  fft.run(from.staging != nullptr ? nullptr : &source, data, lanes, nullptr, 1, self.ahead);
  T* group = data;
  for (std::int64_t column = 0; column < part.count; column += first_.unit, group += fft.pitch()) {
    for (std::int64_t i = 0; i < first_.per_lane; ++i)
      twiddle_transpose(self, group, part.first + column + i, i == 1, data + size, middle);
  }
}

template <class T>
void long_four_step<T>::second_half(worker& self, T* middle, const band& part,
                                    const line_end<T>& to) const {
  constexpr std::int64_t bytes = sizeof(T);
  const lane_fft<T>& fft = second_.fft;
  const std::int64_t lanes = second_.lanes_of(part);
  T* const groups = middle + on_.code.groups(part.slot) * middle_.pitch;
  const bool direct = to.staging == nullptr;
  const lines<T> result = second_.columns_of(to.direct, part);
  if (result.stream && part.first + part.count < second_.columns) {
    const std::int64_t size = on_.code.groups(part.count) * middle_.pitch;
    self.ahead.aim(groups + size, {size * bytes}, second_.sweeps);
  } else if (!result.stream) {
    // The hardware foresees reads of the middle array, which are in order, but not these writes.
    second_.prefetch(to, part, second_.sweeps - (direct ? 1 : 0), self.ahead);
  }
  T* const data = self.tile.get<T>(on_.code.groups(lanes) * fft.pitch());
  if (second_.per_lane == 2) {
    on_.code.join_real(groups, middle_.pitch, fft.length(), fft.input(data, lanes), self.ahead);
    fft.run(nullptr, data, lanes, direct ? &result : nullptr, to.scale, self.ahead);
  } else {
    fft.run_packs(groups, middle_.pitch, data, lanes, direct ? &result : nullptr, to.scale,
                  self.ahead);
  }
  if (!direct) move_tile(self, to, false, part, data);
}

template <class T>
void long_four_step<T>::run(worker& self, const line_end<T>& from, const line_end<T>& to,
                            T* middle) const {
  const auto each_tile = [&](const half& matrix, const auto& work) {
    parallel_for(self, on_.threads, matrix.tiles.count(), [&](worker& runner, std::int64_t i) {
      matrix.each_band(matrix.tiles.first(i), matrix.tiles.size(i),
                       [&](const band& part) { work(runner, part); });
    });
    thread_pool::finish_streaming();
  };
  each_tile(first_, [&](worker& runner, band part) { first_half(runner, from, part, middle); });
  each_tile(second_, [&](worker& runner, band part) { second_half(runner, middle, part, to); });
}

template <class T>
void long_four_step<T>::run(worker& self, const lines<const T>& from, const lines<T>& to,
                            std::int64_t count, T* scratch) const {
  for (std::int64_t i = 0; i < count; ++i)
    run(self, {from.at(const_cast<T*>(from.line(i).data))}, {to.line(i)}, scratch);
}

template class long_four_step<float>;
template class long_four_step<double>;

}  // namespace tilefft::cpu
