#include "cpu/search/recipe.hpp"

#include "cpu/kernels/kernels.hpp"
#include "support/message.hpp"

namespace tilefft::cpu {

std::string to_string(const recipe& recipe) {
  const auto& parts = recipe.parts;
  switch (recipe.method) {
    case method::stages: return message("radices ", recipe.radices);
    case method::one_strip:
    case method::strips: return message("radices ", recipe.radices, " on interleaved values");
    case method::four_step:
      return message(parts[0].n, " (", to_string(parts[0]), ") x ", parts[1].n, " (",
                     to_string(parts[1]), ")");
    case method::rader:
    case method::bluestein: break;
  }
  return message(recipe.method == method::rader ? "Rader" : "Bluestein", " through ", parts[0].n,
                 " = ", to_string(parts[0]));
}

double sweeps(const recipe& recipe) {
  const auto& parts = recipe.parts;
  if (parts.empty()) return static_cast<double>(recipe.radices.size());
  if (recipe.method == method::four_step) return sweeps(parts[0]) + 1 + sweeps(parts[1]);
  return 2 * sweeps(parts[0]) * static_cast<double>(parts[0].n) / static_cast<double>(recipe.n);
}

// A convolution holds two transforms, and the sample x[0] that Rader's leaves out. One more pack
// holds the Nyquist bin of a real transform, and keeps groups from lying a power of two apart.
std::int64_t group_packs(const recipe& recipe) {
  return (recipe.parts.empty() ? recipe.n : 2 * recipe.parts[0].n + 1) + 1;
}

bool can_fuse_first_half(std::int64_t rows, std::int64_t n, const machine& host) {
  return rows <= largest_radix && reaches_memory(static_cast<int>(rows)) && !host.is_long_line(n);
}

bool is_fused(const recipe& recipe, const machine& host) {
  if (recipe.method != method::four_step) return false;
  const std::vector<int>& radices = recipe.parts[1].radices;
  return can_fuse_first_half(recipe.parts[0].n, recipe.n, host) && !radices.empty() &&
         reaches_memory(radices.back());
}

}  // namespace tilefft::cpu
