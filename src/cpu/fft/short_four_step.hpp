#pragma once

// The four-step algorithm, for a line of two butterflies.

#include "cpu/fft/batch_fft.hpp"
#include "support/aligned.hpp"

namespace tilefft::cpu {

/// The four-step transform of a line so short that each half is one butterfly. It works on strips,
/// and so on the values as they lie in memory.
template <class T>
class short_four_step final : public batch_fft<T> {
 public:
  short_four_step(const target<T>& on, const recipe& recipe, direction direction, double scale);

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* scratch) const override;
  [[nodiscard]] std::size_t table_bytes() const override { return bytes_of(twiddles_); }

 private:
  strip_matrix<T> shape_;
  decltype(radix_kernels<T>::first_strips) first_;
  decltype(radix_kernels<T>::last_strips) last_;
  decltype(radix_kernels<T>::both_strips) both_;  ///< Set where it can serve.
  std::int64_t middle_size_;                      ///< For each line, in scalars.
  aligned_array<T> twiddles_;
};

}  // namespace tilefft::cpu
