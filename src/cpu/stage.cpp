#include "cpu/stage.hpp"

#include <algorithm>
#include <utility>

#include "cpu/aligned.hpp"
#include "cpu/tables.hpp"

namespace tilefft::cpu {

template <class T>
stage<T>::stage(const kernels<T>& code, planner::side way, bool load, int rank, int axis,
                int across, std::int64_t n)
    : code_(code),
      way_(std::move(way)),
      load_(load),
      rank_(rank),
      axis_(axis),
      across_(across),
      n_(n),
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
  runs_ = (load ? load_runs : store_runs)({way_.maps.begin(), join}, n);
  std::int64_t given = 0;
  lowest_ = runs_.empty() ? 0 : runs_.front().index;
  for (run& r : runs_) {
    factors_.push_back(rounded<T>(std::exchange(r.factors, {})));
    const std::int64_t last = r.index + (r.count - 1) * r.step;
    lowest_ = std::min({lowest_, r.index, last});
    highest_ = std::max({highest_, r.index, last});
    if (!r.second) given += r.count;
  }
  covered_ = given == n;
}

template <class T>
std::int64_t stage<T>::spare_size() const {
  // A line of the inner type, then one of the callback's outer type, at most complex double.
  const std::int64_t count = highest_ - lowest_ + 1;
  return native_ ? 0 : count * (2 + (way_.callback ? 2 * sizeof(double) / sizeof(T) : 0));
}

template <class T>
std::size_t stage<T>::table_bytes() const {
  std::size_t bytes = 0;
  for (const auto& factors : factors_) bytes += bytes_of(factors);
  return bytes;
}

template <class T>
typename stage<T>::reach stage<T>::reach_of(const side_lines& memory, std::int64_t line) const {
  if (!join_) return {lowest_, highest_ + 1, 0};
  const std::int64_t block = memory.first[join_->other] + (join_->other == across_ ? line : 0);
  const std::int64_t shift = join_->b * block - window_->a;
  return {std::max(lowest_, -shift), std::min(highest_ + 1, window_->n - shift), shift};
}

template <class T>
grid<T> stage<T>::array_grid(const side_lines& memory) const {
  const std::int64_t width = complex_ && !way_.split ? 2 : 1;
  T* const re = static_cast<T*>(memory.array.first) + memory.offset * width;
  T* const im = way_.split ? static_cast<T*>(memory.array.second) + memory.offset
                : complex_ ? re + 1
                           : nullptr;
  return {re, im, way_.strides[axis_] * width, way_.strides[across_] * width};
}

/// `elements` starts at index part.begin.
template <class T>
void stage<T>::apply_runs(const grid<T>& elements, const reach& part, const grid<T>& buffer,
                          std::int64_t lines) const {
  const bool cut = part.begin > lowest_ || part.end <= highest_;
  if (load_ && (cut || !covered_)) clear(buffer, n_, lines);
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    const run& r = runs_[i];
    // Only a join cuts a run, and the runs before a join have a step of 1.
    const std::int64_t skipped = cut ? std::max<std::int64_t>(part.begin - r.index, 0) : 0;
    const std::int64_t count = (cut ? std::min(r.count, part.end - r.index) : r.count) - skipped;
    if (count <= 0) continue;
    const grid<T> outer = elements.from(r.index + skipped - part.begin, 0, r.step);
    const grid<T> inner = buffer.from(r.position + skipped);
    const change<T> how{r.conjugate, factors_[i].empty() ? nullptr : &factors_[i][skipped],
                        load_ && r.second};
    copy(code_, load_ ? outer : inner, load_ ? inner : outer, count, lines, how);
  }
}

/// Between the elements of one line in memory and `values`, which are interleaved.
template <class T>
void stage<T>::convert_line(const side_lines& memory, std::int64_t line, const reach& part,
                            const grid<T>& values, T* spare) const {
  const detail::callback_body* const callback = way_.callback.get();
  const std::int64_t count = part.end - part.begin, stride = way_.strides[axis_];
  const int parts = way_.element.is_complex ? 2 : 1, width = way_.split ? 1 : parts;
  const auto scalar_bytes = static_cast<std::int64_t>(size_of(way_.element.scalar));
  const std::int64_t offset =
      (memory.offset + line * way_.strides[across_] + part.begin * stride) * width * scalar_bytes;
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
                           way_.element.scalar, stride * width};
      const scalars held{packed + i * size_of(outer.scalar), outer.scalar,
                         callback != nullptr ? parts : values.step};
      convert(load_ ? stored : held, load_ ? held : stored, count);
    }
  };
  if (load_ && !direct) repack();
  if (callback != nullptr) {
    position at;
    std::copy_n(memory.first.begin(), way_.strides.size(), at.begin());
    at[across_] += line;
    at[axis_] = part.begin;
    detail::host_line work{direct ? static_cast<void*>(first) : spare,
                           direct ? stride : 1,
                           values.re,
                           values.step / (complex_ ? 2 : 1),
                           count,
                           {at.data(), way_.strides.size()},
                           static_cast<std::size_t>(rank_),
                           static_cast<std::size_t>(axis_),
                           memory.arguments.data()};
    if (!load_) {
      work.from = std::exchange(work.to, const_cast<void*>(work.from));
      std::swap(work.from_stride, work.to_stride);
    }
    callback->run(work);
  }
  if (!load_ && !direct) repack();
}

template <class T>
void stage<T>::move(const side_lines& memory, const grid<T>& buffer, T* spare) const {
  if (native_) {
    const std::int64_t together = join_ ? 1 : memory.count;
    for (std::int64_t line = 0; line < memory.count; line += together) {
      const reach part = reach_of(memory, line);
      apply_runs(array_grid(memory).from(part.begin + part.shift, line), part, buffer.from(0, line),
                 together);
    }
    return;
  }
  // Only convolutions join, and they are native; so each line has all that the runs reach.
  const reach part{lowest_, highest_ + 1, 0};
  const run& only = runs_.front();
  const bool straight = runs_.size() == 1 && only.step == 1 && !only.conjugate &&
                        factors_[0].empty() && complex_ == (buffer.im != nullptr);
  if (straight && load_ && !covered_) clear(buffer, n_, memory.count);
  const grid<T> values{spare, complex_ ? spare + 1 : nullptr, complex_ ? 2 : 1};
  T* const rest = spare + 2 * (part.end - part.begin);
  for (std::int64_t line = 0; line < memory.count; ++line) {
    if (!straight && !load_) apply_runs(values, part, buffer.from(0, line), 1);
    convert_line(memory, line, part, straight ? buffer.from(only.position, line) : values, rest);
    if (!straight && load_) apply_runs(values, part, buffer.from(0, line), 1);
  }
}

template class stage<float>;
template class stage<double>;

}  // namespace tilefft::cpu
