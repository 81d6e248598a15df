#pragma once

// The four-step algorithm, for a line that the caches hold.

#include <vector>

#include "cpu/fft/batch_fft.hpp"
#include "cpu/fft/lane_fft.hpp"
#include "cpu/search/tiling.hpp"
#include "support/aligned.hpp"

namespace tilefft::cpu {

/// Takes a line as a matrix, with j = row * columns + column. It transforms the columns, multiplies
/// by w(row * column, n), transposes, and transforms the columns of the result. Both
/// halves work on adjacent columns, so both fill the lanes from contiguous memory.
///
/// This is for lines that the caches hold, along with a table of all their twiddles.
template <class T>
class four_step final : public batch_fft<T> {
 public:
  four_step(const target<T>& on, const recipe& recipe, direction direction, double scale);

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* scratch) const override;
  [[nodiscard]] std::size_t table_bytes() const override;

 private:
  void make_twiddles(double scale);
  void first_half(worker& self, const lines<const T>& from, std::int64_t index, T* middle) const;
  void second_half(worker& self, T* middle, std::int64_t index, const lines<T>& to) const;

  target<T> on_;
  lane_fft<T> first_, second_;
  std::int64_t rows_, columns_;
  bool backward_;
  /// Set where one butterfly is the whole first half, and transposes its own results.
  decltype(radix_kernels<T>::first_and_transpose) first_and_transpose_ = nullptr;
  std::int64_t together_;  ///< The lines that it then takes at once.
  tiling first_tiles_, second_tiles_;
  /// The middle array holds the groups of the second half, and is its tile unless that is a
  /// convolution, which needs more room. Then it has these places.
  std::vector<place> middle_places_;
  std::int64_t middle_pitch_ = 0;
  aligned_array<T> twiddles_;
  std::int64_t group_twiddles_ = 0;  ///< In scalars, for each group of the first half.
};

}  // namespace tilefft::cpu
