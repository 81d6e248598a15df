#pragma once

// The constant tables that a program's kernels read: twiddles, chirps, spectra and permutations.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/builder.hpp"
#include "math/prime_tables.hpp"

namespace tilefft::gpu {

/// Collects the tables while the kernels are written, and lays them one after another in one
/// allocation. A table grows to the highest index that any kernel can give it.
class table_set {
 public:
  /// Tells tables apart: any name, and the numbers that decide the contents.
  using key = std::pair<std::string_view, std::vector<std::int64_t>>;
  /// Given a count, makes at least that many of a table's first scalars, or all that it has.
  using maker = std::function<std::vector<double>(std::int64_t)>;

  /// Scalar `index` of a table, as a kernel reads it through its pointer argument `pointer`.
  ir::value read(int pointer, const key& name, ir::type type, const maker& make, ir::value index,
                 ir::value guard);

  /// Fixes the tables' places, once all kernels are written and before any is printed.
  void place();
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::string contents() const;
  /// Within one build, it differs wherever the contents do. The disk cache relies on that.
  [[nodiscard]] std::string description() const;

 private:
  struct table {
    ir::type type;
    maker make;
    int label;
    std::int64_t scalars = 0;
    std::size_t first_byte = 0;
    std::set<std::pair<ir::builder*, int>> views{};
  };

  std::map<key, table> tables_;
  std::size_t bytes_ = 0;
};

/// The real and imaginary parts of complex numbers, alternating.
std::vector<double> interleaved(const math::table& values);

}  // namespace tilefft::gpu
