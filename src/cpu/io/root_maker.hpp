#pragma once

// Roots of unity for twiddles and for the factors of maps.

#include <vector>

#include "cpu/kernels/kernels.hpp"
#include "cpu/search/staging_plan.hpp"
#include "math/roots.hpp"

namespace tilefft::cpu {

/// Makes roots of unity as a call needs them, where a table would be as large as the data. Each is
/// the product in T of one from a first row and one from a first column.
template <class T>
class root_maker {
 public:
  root_maker(const kernels<T>& code, std::int64_t order)
      : code_(code), order_(order), roots_(order) {}

  /// The exponents first + i * stride, for i < count. They may have either sign.
  struct series {
    std::int64_t first, stride, count;
  };

  /// weight * w(e, order) for each exponent e. `to` has root_room(count) scalars.
  const math::complex<T>* line(const series& exponents, math::complex<double> weight, T* to) const;
  /// The same for each sum of an exponent of `rows` and one of `columns`, row after row. The
  /// columns must fill whole packs.
  const math::complex<T>* matrix(const series& rows, const series& columns,
                                 math::complex<double> weight, T* to) const;
  /// weight * w(e, order) for each exponent e, rounded only once, to be kept.
  [[nodiscard]] std::vector<math::complex<T>> table(const series& exponents,
                                                    math::complex<double> weight) const;

  [[nodiscard]] const math::root_table& exact() const { return roots_; }
  [[nodiscard]] std::size_t table_bytes() const { return roots_.bytes(); }

 private:
  /// One at a time, each rounded once.
  template <class Change>
  void each(const series& exponents, math::complex<T>* to, const Change& change) const;

  const kernels<T>& code_;
  std::int64_t order_;
  math::root_table roots_;
};

}  // namespace tilefft::cpu
