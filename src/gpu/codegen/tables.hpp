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

/// Keeps the latest chirp, from which both of the tables of Bluestein's algorithm are made.
class latest_chirp {
 public:
  const math::table& of(std::int64_t n) {
    if (std::ssize(values_) != n) values_ = math::chirp(n);
    return values_;
  }

 private:
  math::table values_;
};

/// The place of one table, for its maker to fill. What lies past its end is dropped, and what the
/// maker leaves out is 0: under a guard, the range of an index may pass the end of the values.
struct table_writer {
  ir::type type;
  std::int64_t scalars;
  char* bytes;
  latest_chirp& chirps;

  /// Rounds complex numbers to the table's type, and writes them from entry `first` on.
  void write(std::int64_t first, const math::table& values) const;
  void write(const std::vector<std::uint16_t>& values) const;
};

/// Collects the tables while the kernels are written, and lays them one after another in one
/// allocation. A table grows to the highest index that any kernel can give it.
class table_set {
 public:
  /// Tells tables apart, across all programs: a literal, and the numbers that decide the contents.
  using key = std::pair<std::string_view, std::vector<std::int64_t>>;
  using maker = std::function<void(const table_writer&)>;

  /// Scalar `index` of a table, as a kernel reads it through its pointer argument `pointer`.
  ir::value read(int pointer, const key& name, ir::type type, const maker& make, ir::value index,
                 ir::value guard);

  /// Takes over the tables of another kernel.
  void merge(table_set other);
  /// Fixes the tables' places, once all kernels are written and merged.
  void place();
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::string contents() const;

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

}  // namespace tilefft::gpu
