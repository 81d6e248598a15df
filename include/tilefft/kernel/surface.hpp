#pragma once

/// \file
/// Rectangles of a two-dimensional array, which may hang over its edges.

#include <cstdint>

#include <tilefft/kernel/control.hpp>
#include <tilefft/kernel/pointer.hpp>

namespace tilefft {

/// `height` rows of `width` values. A row starts `pitch` bytes after the one before.
template <class Pointer>
struct surface {
  using index = detail::traced_like<std::int64_t, Pointer>;

  surface(Pointer data, const auto& width, const auto& height, const auto& pitch)
      : data(data),
        width(cast<std::int64_t>(width)),
        height(cast<std::int64_t>(height)),
        pitch(cast<std::int64_t>(pitch)) {}

  Pointer data;
  index width, height, pitch;
};

/// What a load gives outside a surface.
enum class edge : std::uint8_t {
  zero,
  clamp,  ///< The nearest value inside; 0 if the surface is empty.
};

namespace detail {

template <class Pointer, class Index>
auto covers(const surface<Pointer>& image, const Index& x, const Index& y, int width = 1,
            int height = 1) {
  return x >= 0 && y >= 0 && x + width <= image.width && y + height <= image.height;
}

template <class Pointer, class Index>
Index bytes_to(const surface<Pointer>& image, const Index& x, const Index& y) {
  return y * image.pitch + x * std::int64_t{sizeof(typename memory_of<Pointer>::type)};
}

}  // namespace detail

/// Height rows of Width values, one row after another, whose first is in column x of row y.
/// The alignment is that of each row of a block that lies wholly inside.
template <int Width, int Height, edge Edge = edge::zero, class Pointer, detail::integer_number X,
          detail::integer_number Y, class Alignment = detail::element_aligned_t>
auto block_load_2d(const surface<Pointer>& image, const X& x, const Y& y,
                   Alignment alignment = {}) {
  static_assert(Width > 0 && Height > 0, "a block has at least one row and one column");
  using V = detail::simd_at<Pointer, Width * Height>;
  using index = typename surface<Pointer>::index;
  const index left = cast<std::int64_t>(x), top = cast<std::int64_t>(y);

  const auto by_rows = [&] {
    V block{};
#pragma GCC unroll 16
    for (int row = 0; row < Height; ++row) {
      detail::read<Width>(image.data, detail::bytes_to(image, left, top + row), true, alignment)
          .copy_to(&block[row * Width]);
    }
    return block;
  };
  const auto by_values = [&] {
    V block{};
    for (int i = 0; i < V::size; ++i) {
      index column = left + i % Width, row = top + i / Width;
      if constexpr (Edge == edge::clamp) {
        column = tilefft::clamp(column, 0, image.width - 1);
        row = tilefft::clamp(row, 0, image.height - 1);
      }
      block[i] = detail::read<1>(image.data, detail::bytes_to(image, column, row),
                                 detail::covers(image, column, row))[0];
    }
    return block;
  };
  return detail::either<V>(detail::covers(image, left, top, Width, Height), by_rows, by_values);
}

/// Writes rows of Width values likewise. What falls outside the surface is dropped.
template <int Width, class Pointer, detail::integer_number X, detail::integer_number Y,
          detail::simd_like V, class Alignment = detail::element_aligned_t>
void block_store_2d(const surface<Pointer>& image, const X& x, const Y& y, const V& values,
                    Alignment alignment = {}) {
  static_assert(Width > 0 && V::size % Width == 0,
                "block_store_2d needs whole rows of Width lanes");
  constexpr int height = V::size / Width;
  const auto block = detail::simd_of(values);
  const typename surface<Pointer>::index left = cast<std::int64_t>(x), top = cast<std::int64_t>(y);
  const auto inside = detail::covers(image, left, top, Width, height);

  detail::when(inside, [&] {
#pragma GCC unroll 16
    for (int row = 0; row < height; ++row) {
      detail::write(image.data, detail::bytes_to(image, left, top + row),
                    select<Width>(block, row * Width), true, alignment);
    }
  });
  detail::when(!inside, [&] {
    for (int i = 0; i < V::size; ++i) {
      const auto column = left + i % Width, row = top + i / Width;
      detail::write(image.data, detail::bytes_to(image, column, row), broadcast<1>(block[i]),
                    detail::covers(image, column, row));
    }
  });
}

}  // namespace tilefft
