#include "cpu/io/staging.hpp"

#include <algorithm>
#include <utility>

#include "cpu/threads.hpp"
#include "math/factor.hpp"
#include "support/aligned.hpp"

namespace tilefft::cpu {

template <class T>
stage<T>::stage(const kernels<T>& code, planner::side way, bool load, const line_shape& shape)
    : code_(code),
      way_(std::move(way)),
      load_(load),
      shape_(shape),
      complex_(!way_.callback ? way_.element.is_complex
                              : (load ? way_.callback->to : way_.callback->from).is_complex),
      native_(!way_.callback && way_.element.scalar == element_type_of<T>().scalar) {
  const auto join = std::find_if(way_.maps.begin(), way_.maps.end(), [](const planner::map& m) {
    return m.kind == planner::map_kind::join;
  });
  if (join != way_.maps.end()) {
    join_ = *join;
    window_ = way_.maps.at(join - way_.maps.begin() + 1);
  }
  runs_ = make_runs({way_.maps.begin(), join}, load, shape.n);
  roots_.emplace(code, runs_.empty() ? 1 : runs_.front().order);
  bool makes_factors = false;
  std::int64_t given = 0;
  for (const run& r : runs_) {
    const bool made = r.turn_step != 0 && !shape.keeps_factors;
    makes_factors = makes_factors || made;
    const std::int64_t kept = made || !r.has_factors() ? 0 : r.turn_step == 0 ? 1 : r.count;
    factors_.push_back(roots_->table({r.turn, r.turn_step, kept}, r.weight));
    if (!r.second) given += r.count;
  }
  if (!makes_factors) roots_.reset();
  covered_ = given == shape.n;
  const std::int64_t most = std::min(shape.n, stretch);
  if (roots_) factor_room_ = root_maker<T>::room(most);
  if (!native_) value_room_ = 2 * most;
  if (way_.callback) outer_room_ = most * sizeof(math::complex<double>) / sizeof(T);
}

template <class T>
std::int64_t stage<T>::spare_size() const {
  return factor_room_ + value_room_ + outer_room_;
}

template <class T>
std::size_t stage<T>::table_bytes() const {
  std::size_t bytes = roots_ ? roots_->table_bytes() : 0;
  for (const auto& factors : factors_) bytes += bytes_of(factors);
  return bytes;
}

template <class T>
change<T> stage<T>::change_of(const patch& at, T* spare) const {
  const run& r = at.whole;
  const std::vector<math::complex<T>>& kept = factors_[&r - runs_.data()];
  change<T> how{r.conjugate, nullptr, load_ && r.second};
  if (!r.has_factors()) return how;
  if (r.turn_step == 0) {
    how.factors = kept.data();
    how.factor_step = 0;
  } else if (!roots_) {
    how.factors = &kept[at.skipped];
    how.factor_distance = at.pitch;
  } else if (const std::int64_t turn = r.part(at.skipped, 0).turn; at.rows == 1) {
    how.factors = roots_->line({turn, r.turn_step, at.count}, r.weight, spare);
  } else {
    const std::int64_t row_step = math::multiply_mod(r.turn_step, at.pitch, r.order);
    how.factors =
        roots_->matrix({turn, row_step, at.rows}, {0, r.turn_step, at.count}, r.weight, spare);
    how.factor_distance = at.count;
  }
  return how;
}

template <class T>
grid<T> stage<T>::array_grid(const side_lines& memory, const patch& at) const {
  const std::int64_t width = complex_ && !way_.split ? 2 : 1;
  const std::int64_t stride = way_.strides[shape_.axis], distance = way_.strides[shape_.across];
  const std::int64_t offset = memory.offset + at.line * distance + at.index() * stride;
  T* const re = static_cast<T*>(memory.array.first) + offset * width;
  T* const im = way_.split ? static_cast<T*>(memory.array.second) + offset
                : complex_ ? re + 1
                           : nullptr;
  const std::int64_t step = at.whole.step * stride * width;
  return {re, im, step, at.rows > 1 ? at.pitch * step : distance * width};
}

/// See planner::side::spectrum_axes. With a callback, no dimensions are merged.
template <class T>
void stage<T>::make_real(const position& first, const elements& at, const grid<T>& values) const {
  for (const planner::spectrum_axis& axis : way_.spectrum_axes) {
    const std::int64_t bin = first[axis.dimension];
    if (axis.dimension != shape_.axis && bin != 0 && bin != axis.middle) return;
  }
  for (const std::int64_t bin : {std::int64_t{0}, way_.spectrum_axes[shape_.axis].middle}) {
    const std::int64_t i = (bin - at.index) / at.step;
    if (i >= 0 && i < at.count && at.index + i * at.step == bin) *values.from(i).im = 0;
  }
}

/// Between elements in memory and `values`, which are interleaved.
template <class T>
void stage<T>::convert_line(const side_lines& memory, const elements& at, const grid<T>& values,
                            T* spare) const {
  const detail::callback_body* const callback = way_.callback.get();
  const auto [line, index, step, count] = at;
  const std::int64_t stride = way_.strides[shape_.axis];
  const int parts = way_.element.is_complex ? 2 : 1, width = way_.split ? 1 : parts;
  const auto scalar_bytes = static_cast<std::int64_t>(size_of(way_.element.scalar));
  const std::int64_t offset =
      (memory.offset + line * way_.strides[shape_.across] + index * stride) * width * scalar_bytes;
  std::byte* const first = static_cast<std::byte*>(memory.array.first) + offset;

  // The callback works on memory itself where it can; else on a copy that is interleaved and wide.
  const element_type outer = callback == nullptr
                                 ? element_type{element_type_of<T>().scalar, complex_}
                             : load_ ? callback->from
                                     : callback->to;
  const bool direct = callback != nullptr && !way_.split && outer == way_.element;
  const auto repack = [&] {
    auto* const packed = reinterpret_cast<std::byte*>(callback != nullptr ? spare : values.re);
    for (int i = 0; i < parts; ++i) {
      const scalars stored{way_.split && i == 1
                               ? static_cast<std::byte*>(memory.array.second) + offset
                               : first + i * scalar_bytes,
                           way_.element.scalar, at.step * stride * width};
      const scalars held{packed + i * size_of(outer.scalar), outer.scalar,
                         callback != nullptr ? parts : values.step};
      convert(load_ ? stored : held, load_ ? held : stored, at.count);
    }
  };
  if (load_ && !direct) repack();
  if (callback != nullptr) {
    position start;
    std::copy_n(memory.first.begin(), way_.strides.size(), start.begin());
    start[shape_.across] += line;
    start[shape_.axis] = index;
    if (!way_.spectrum_axes.empty()) make_real(start, at, values);
    detail::host_line work{direct ? static_cast<void*>(first) : spare,
                           direct ? step * stride : 1,
                           values.re,
                           values.step / (complex_ ? 2 : 1),
                           count,
                           {start.data(), way_.strides.size()},
                           static_cast<std::size_t>(shape_.rank),
                           static_cast<std::size_t>(shape_.axis),
                           step,
                           memory.arguments};
    if (!load_) {
      work.from = std::exchange(work.to, const_cast<void*>(work.from));
      std::swap(work.from_stride, work.to_stride);
    }
    callback->run(work);
  }
  if (!load_ && !direct) repack();
}

template <class T>
void stage<T>::move_patch(const side_lines& memory, const patch& at, const grid<T>& buffer,
                          T* spare) const {
  change<T> how = change_of(at, spare);
  const std::int64_t lines = at.lines * at.rows;
  if (native_) {
    const grid<T> array = array_grid(memory, at);
    return copy(code_, load_ ? array : buffer, load_ ? buffer : array, at.count, lines, how);
  }
  // Memory is taken upwards, since a callback's loop is fastest on neighbours in order.
  const std::int64_t step = at.whole.step, last = step < 0 ? at.count - 1 : 0;
  const bool straight = step > 0 && !how.conjugate && !how.add && how.factors == nullptr &&
                        complex_ == (buffer.im != nullptr);
  T* const room = spare + factor_room_;
  const grid<T> values{room, complex_ ? room + 1 : nullptr, complex_ ? 2 : 1};
  const grid<T> in_order = values.from(last, 0, step < 0 ? -1 : 1);
  elements next{at.line, at.index() + last * step, std::abs(step), at.count};
  for (std::int64_t i = 0; i < lines; ++i) {
    const grid<T> line = buffer.from(0, i);
    if (i > 0 && how.factors != nullptr) how.factors += how.factor_distance;
    if (!straight && !load_) copy(code_, line, in_order, at.count, 1, how);
    convert_line(memory, next, straight ? line : values, room + value_room_);
    if (!straight && load_) copy(code_, in_order, line, at.count, 1, how);
    next.line += at.rows > 1 ? 0 : 1;
    next.index += at.pitch * step;
  }
}

/// Each line is a block of the signal, of which it may reach past either end.
template <class T>
void stage<T>::move_joined(const side_lines& memory, const window& part, const grid<T>& buffer,
                           T* spare) const {
  for (std::int64_t line = 0; line < memory.count; ++line) {
    const std::int64_t block =
        memory.first[join_->other] + (join_->other == shape_.across ? line : 0);
    const std::int64_t shift = join_->b * block - window_->a;
    for (const run& r : runs_) {
      const run kept = r.within(-shift, window_->n - shift);
      const std::int64_t begin = std::max(kept.position, part.first);
      const std::int64_t end = std::min(kept.position + kept.count, part.first + part.count);
      if (load_ && &r == runs_.data() && end - begin < part.count)
        clear(buffer.from(0, line), part.count, 1);
      if (begin >= end) continue;
      move_patch(memory, {r, begin - r.position, end - begin, shift, line, 1, 1, 0},
                 buffer.from(begin - part.first, line), spare);
    }
  }
}

template <class T>
template <class Visit>
void stage<T>::each_patch(std::int64_t lines, const window& part, const Visit& visit) const {
  for (const run& r : runs_) {
    const std::int64_t run_end = r.position + r.count;
    for (std::int64_t row = 0, rows = 1; row < part.rows; row += std::exchange(rows, 1)) {
      const std::int64_t start = part.first + row * part.pitch;
      const std::int64_t begin = std::max(start, r.position);
      const std::int64_t end = std::min(start + part.count, run_end);
      if (begin >= end) continue;
      if (part.rows > 1 && end - begin == part.count)
        rows = std::min(part.rows - row, (run_end - end) / part.pitch + 1);
      visit(patch{r, begin - r.position, end - begin, 0, 0, lines, rows, part.pitch}, begin - start,
            row);
    }
  }
}

template <class T>
void stage<T>::move(const side_lines& memory, const window& part, const grid<T>& buffer,
                    T* spare) const {
  if (join_) return move_joined(memory, part, buffer, spare);
  if (load_ && !covered_) clear(buffer, part.count, memory.count * part.rows);
  each_patch(memory.count, part, [&](const patch& at, std::int64_t column, std::int64_t row) {
    move_patch(memory, at, buffer.from(column, row), spare);
  });
}

template <class T>
void stage<T>::fetch(const side_lines& memory, const window& part, lookahead& ahead) const {
  const std::int64_t bytes = stored_bytes(way_), stride = way_.strides[shape_.axis];
  each_patch(1, part, [&](const patch& at, std::int64_t /*column*/, std::int64_t /*row*/) {
    const std::int64_t step = at.whole.step * stride;
    const bool is_dense = step != 0 && std::abs(step) * bytes <= std::int64_t{cache_line};
    if (at.rows == 1 || !is_dense) return;
    const std::int64_t lowest =
        (memory.offset + at.index() * stride + std::min<std::int64_t>(step * (at.count - 1), 0)) *
        bytes;
    ahead.add(static_cast<std::byte*>(memory.array.first) + lowest,
              {at.count * std::abs(step) * bytes, at.rows, at.pitch * step * bytes},
              way_.split ? static_cast<std::byte*>(memory.array.second) + lowest : nullptr);
  });
}

template <class T>
void stage<T>::move(const side_lines& memory, const grid<T>& buffer, T* spare) const {
  for (std::int64_t first = 0; first < shape_.n; first += stretch)
    move(memory, {first, std::min(stretch, shape_.n - first)}, buffer.from(first), spare);
}

template class stage<float>;
template class stage<double>;

}  // namespace tilefft::cpu
