#include "cpu/search/footprint.hpp"

#include "math/factor.hpp"

namespace tilefft::cpu {

std::int64_t convolution_size(const recipe& recipe, const machine& host) {
  return math::round_up(2 * recipe.parts[0].n, host.cache_line_scalars());
}

matrix_columns::matrix_columns(const machine& host, std::int64_t width, bool real, bool meets_bins)
    : width(width),
      mirrored(real && meets_bins),
      columns(mirrored ? width / 2 + 1 : width),
      per_lane(real && !meets_bins ? 2 : 1),
      unit(per_lane * host.lanes) {}

// Stages run in the middle array itself, so its groups are those of a tile. A convolution needs
// more room, and is copied to a tile first. Either group has a spare pack: see group_packs.
middle_array cached_middle(const recipe& recipe, const machine& host) {
  return {(recipe.parts[1].n + 1) * 2 * host.lanes, math::ceil_div(recipe.parts[0].n, host.lanes)};
}

// An odd number of packs keeps the groups from lying a power of two apart.
middle_array long_middle(const recipe& recipe, const machine& host, bool real, bool forward) {
  const matrix_columns first(host, recipe.parts[1].n, real, !forward);
  const matrix_columns second(host, recipe.parts[0].n, real, forward);
  return {(first.columns | 1) * 2 * host.lanes,
          math::round_up(second.columns, second.unit) / host.lanes};
}

std::int64_t line_scratch_size(const recipe& recipe, const machine& host) {
  switch (recipe.method) {
    case method::rader:
    case method::bluestein:
      return convolution_size(recipe, host) + line_scratch_size(recipe.parts[0], host);
    case method::four_step:
      if (host.is_long_line(recipe.n)) return long_middle(recipe, host, false, true).size();
      return is_fused(recipe, host) ? 0 : cached_middle(recipe, host).size();
    case method::stages:
    case method::one_strip:
    case method::strips: break;
  }
  return 0;
}

}  // namespace tilefft::cpu
