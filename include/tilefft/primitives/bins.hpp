#pragma once

// Which of a histogram's even bins a sample falls in, for plain and traced samples alike.
// Nothing here is for users.

#include <cmath>
#include <cstdint>
#include <limits>

#include <tilefft/error.hpp>
#include <tilefft/primitives/value.hpp>

namespace tilefft::detail::primitives {

inline constexpr std::uint32_t no_bin = std::numeric_limits<std::uint32_t>::max();

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

/// The upper half of the product of two unsigned words.
template <class Word>
Word high_product(const Word& a, const Word& b) {
  if constexpr (any_traced<Word>) {
    return record<plain_t<Word>>(operation::multiply_high, a, b);
  } else {
    return static_cast<Word>(uint128{a} * b >> 8 * sizeof(Word));
  }
}

/// The type in which a sample is compared: float for the 16-bit reals.
template <class Sample>
using comparable_t = std::conditional_t<std::is_arithmetic_v<Sample>, Sample, float>;

/// floor((x - lower) * bins / width), exactly. The ratio bins / width is rounded up to a whole part
/// and a fraction of two words. With w bits in a word, its error times x - lower is below 2^-w, and
/// so below 1 / width, which is the least by which a quotient can fall short of the next integer.
template <class Sample, class Level>
struct integer_bins {
  using word =
      std::conditional_t<sizeof(Sample) <= 4 && sizeof(Level) <= 4, std::uint32_t, std::uint64_t>;
  /// The first and last sample that count, `lower`, and the ratio.
  using parameters = tuple<Sample, Sample, word, tuple<word, word, word>>;

  static parameters prepare(Level lower, Level upper, std::uint32_t bins) {
    using limits = std::numeric_limits<Sample>;
    const int128 first = std::max<int128>(lower, limits::min());
    const int128 last = std::min<int128>(int128{upper} - 1, limits::max());
    if (first > last) return {1, 0, 0, {}};
    constexpr int bits = 8 * sizeof(word);
    const auto width = static_cast<uint128>(int128{upper} - lower);
    const uint128 rest = bins % width << bits;
    const uint128 low = ((rest % width << bits) + width - 1) / width;
    return {
        static_cast<Sample>(first),
        static_cast<Sample>(last),
        static_cast<word>(lower),
        {static_cast<word>(bins / width), static_cast<word>(rest / width), static_cast<word>(low)}};
  }

  auto operator()(const auto& x, const auto& given) const {
    const auto& [first, last, lower, ratio] = given;
    const auto distance = cast<word>(x) - lower;
    const auto middle = distance * ratio.second;
    const auto carries = middle + high_product(distance, ratio.third) < middle;
    const auto bin =
        distance * ratio.first + high_product(distance, ratio.second) + cast<word>(carries);
    return select(first <= x && x <= last, cast<std::uint32_t>(bin), no_bin);
  }
};

template <class Sample, class Level>
struct real_bins {
  using real = std::common_type_t<comparable_t<Sample>, Level>;
  /// lower, upper, bins / width, and the last bin.
  using parameters = tuple<real, real, real, std::uint32_t>;

  static parameters prepare(Level lower, Level upper, std::uint32_t bins) {
    const auto low = static_cast<real>(lower), high = static_cast<real>(upper);
    const real scale = static_cast<real>(bins) / (high - low);
    if (!std::isfinite(high - low) || !std::isfinite(scale)) {
      throw invalid_configuration(
          "a histogram's upper - lower, and the number of bins divided by it, must be finite");
    }
    return {low, high, scale, bins - 1};
  }

  auto operator()(const auto& sample, const auto& given) const {
    const auto& [lower, upper, scale, last] = given;
    const auto x = cast<real>(sample);
    const auto counts = lower <= x && x < upper;
    const auto bin = cast<std::uint32_t>(select(counts, (x - lower) * scale, real{0}));
    return select(counts, tilefft::min(bin, last), no_bin);
  }
};

template <class Sample, class Level>
using even_bins = std::conditional_t<std::is_integral_v<Sample> && std::is_integral_v<Level>,
                                     integer_bins<Sample, Level>, real_bins<Sample, Level>>;

/// edge <= sample, by their values, whatever the signs of their types.
inline constexpr auto reaches = []<class Edge, class Sample>(const Edge& edge,
                                                             const Sample& sample) {
  using edge_type = comparable_t<plain_t<Edge>>;
  using sample_type = comparable_t<plain_t<Sample>>;
  using common = std::common_type_t<edge_type, sample_type>;
  const auto in_common = cast<common>(edge) <= cast<common>(sample);
  if constexpr (std::is_unsigned_v<common> && std::is_signed_v<edge_type>) {
    return edge < 0 || in_common;
  } else if constexpr (std::is_unsigned_v<common> && std::is_signed_v<sample_type>) {
    return sample >= 0 && in_common;
  } else {
    return in_common;
  }
};

}  // namespace tilefft::detail::primitives
