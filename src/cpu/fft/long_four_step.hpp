#pragma once

// The four-step algorithm, for a line that is larger than the caches.

#include <vector>

#include "cpu/fft/batch_fft.hpp"
#include "cpu/fft/lane_fft.hpp"
#include "cpu/io/staging.hpp"
#include "cpu/search/footprint.hpp"
#include "cpu/search/tiling.hpp"

namespace tilefft::cpu {

/// Where a long line comes from or goes to: memory that kernels can reach, or else staging.
template <class T>
struct line_end {
  lines<T> direct{};
  const cpu::staging<T>* staging = nullptr;
  const side_lines* memory = nullptr;
  T scale = 1;  ///< Multiplies the results as they are stored.
};

/// The four-step transform of a line that no cache holds: see four_step. Each half takes a tile of
/// columns at a time, which threads can divide among them, and the middle array between them is the
/// only copy of the line. Staging works on each tile as it passes.
///
/// A real line, odd or even, is a real matrix. The half that meets real values takes two columns as
/// one complex column. The half that meets bins takes only the columns up to the middle one, since
/// the rest mirror them; it needs staging with the map `hermitian`.
template <class T>
class long_four_step final : public batch_fft<T> {
 public:
  long_four_step(const target<T>& on, const recipe& recipe, direction direction, bool real,
                 double scale);

  void run(worker& self, const line_end<T>& from, const line_end<T>& to, T* middle) const;
  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* scratch) const override;
  [[nodiscard]] std::size_t table_bytes() const override;

 private:
  /// Neighbouring columns that fill whole groups.
  struct band {
    std::int64_t first, count;
    std::int64_t slot;  ///< Where it starts, if a column that two bands overlap in counts twice.
  };

  struct half : matrix_columns {
    half(const target<T>& on, const recipe& recipe, direction direction, std::int64_t width,
         bool real, bool meets_bins);

    /// Calls visit(band) for the whole groups of these columns, and again for a last one that moves
    /// back to end with them.
    template <class Visit>
    void each_band(std::int64_t first, std::int64_t count, const Visit& visit) const;
    /// Of a line in memory.
    [[nodiscard]] lines<T> columns_of(const lines<T>& line, const band& part) const;
    /// Spreads the prefetches of some columns over this many sweeps through their tile.
    void prefetch(const line_end<T>& end, const band& part, double within, lookahead& ahead) const;
    [[nodiscard]] std::int64_t lanes_of(const band& part) const { return part.count / per_lane; }

    lane_fft<T> fft;
    tiling tiles;
    double sweeps;
  };

  void make_twiddles(double scale);
  void move_tile(worker& self, const line_end<T>& end, bool load, const band& part, T* data) const;
  void first_half(worker& self, const line_end<T>& from, const band& part, T* middle) const;
  void twiddle_transpose(worker& self, T* group, std::int64_t column, bool odd, T* spare,
                         T* middle) const;
  void second_half(worker& self, T* middle, const band& part, const line_end<T>& to) const;

  target<T> on_;
  std::int64_t n_;
  std::int64_t sign_;  ///< Of the exponents of w.
  half first_, second_;
  /// The middle array holds the groups of the second half, with their positions in order.
  middle_array middle_;
  bool streams_middle_;
  /// From the first column of a group to each of its lanes, in the middle array.
  std::vector<place> lane_places_;
  /// Where the first half leaves the mirror image of each position, if its columns are real.
  std::vector<place> mirror_places_;
  /// The twiddles of the first group. Another also takes a factor for each position, from roots_.
  aligned_array<T> twiddles_;
  root_maker<T> roots_;
};

}  // namespace tilefft::cpu
