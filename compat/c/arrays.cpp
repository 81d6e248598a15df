// Transforms of strided arrays, in one call.

#include <algorithm>

#include <tilefft/array_transform.hpp>

#include "common.hpp"

using namespace tilefft::c;

namespace {

tf::array_transform transform_of(const tilefft_array_transform* transform) {
  const tilefft_array_transform& given = need(transform, "the transform");
  tf::array_transform t{.axes = list_of(given.axes, given.axis_count, "axes"),
                        .conjugate_spectrum = given.conjugate_spectrum != 0};
  if (given.domain != 0) t.domain = domain_of(given.domain);
  if (given.direction != 0) t.direction = direction_of(given.direction);
  if (given.lengths != nullptr) t.lengths = list_of(given.lengths, given.axis_count, "lengths");
  if (given.kinds != nullptr) t.kinds = kinds_of(given.kinds, given.axis_count);
  if (given.norm != 0) {
    using enum tf::normalization;
    t.norm = choose(given.norm, TILEFFT_NORM_BACKWARD, {backward, ortho, forward, none}, "a norm");
  }
  if (given.orthogonalize != 0) {
    t.orthogonalize =
        choose(given.orthogonalize, TILEFFT_ORTHOGONALIZE, {true, false}, "orthogonalize");
  }
  return t;
}

tf::array_layout layout_of(const tilefft_array& array) {
  tf::array_layout layout{.type = {scalar_of(array.scalar_type), array.is_complex != 0},
                          .shape = list_of(array.shape, array.rank, "shape"),
                          .offset = array.offset};
  if (array.strides != nullptr) layout.strides = list_of(array.strides, array.rank, "strides");
  return layout;
}

}  // namespace

tilefft_status tilefft_output_shape(const tilefft_array_transform* transform, size_t rank,
                                    const size_t* input_shape, size_t output_shape[]) {
  return guarded([&] {
    std::ranges::copy(
        transform_of(transform).output_shape(list_of(input_shape, rank, "input_shape")),
        &need(output_shape, "output_shape"));
  });
}

tilefft_status tilefft_transform_array(const tilefft_queue* queue,
                                       const tilefft_array_transform* transform,
                                       const tilefft_array* in, const tilefft_array* out,
                                       const tilefft_call_options* options) {
  return guarded([&] {
    const tf::queue& target = need(queue, "the queue");
    const tf::backend place = target.device().backend();
    const tf::array_layout from = layout_of(need(in, "the input"));
    const tf::array_layout to = layout_of(need(out, "the output"));
    compute_with(options, place, [&](const tf::compute_options& chosen) {
      return transform_of(transform).compute(
          target, from, array_of(place, from.type, in->data, in->imaginary), to,
          array_of(place, to.type, out->data, out->imaginary), chosen);
    });
  });
}
