#include <complex.h>
#include <math.h>

#include "support.h"

static tilefft_array floats(void* data, int is_complex, size_t rank, const size_t* shape) {
  return (tilefft_array){.data = data,
                         .scalar_type = TILEFFT_FLOAT32,
                         .is_complex = is_complex,
                         .rank = rank,
                         .shape = shape};
}

/* Along either axis of a matrix whose rows may run backwards, against the definition. */
static void random_transform(void) {
  const size_t shape[] = {between(1, 5), between(1, 5)}, length = between(1, 7);
  const int axis = between(0, 1), is_real = between(0, 1), is_reversed = between(0, 1);
  const int is_forward = is_real || between(0, 1), norm = between(0, 3);
  const int listed_axis = axis - 2 * between(0, 1);
  const tilefft_array_transform transform = {
      .domain = is_real ? TILEFFT_REAL : TILEFFT_COMPLEX,
      .direction = is_forward ? TILEFFT_FORWARD : TILEFFT_BACKWARD,
      .axis_count = 1,
      .axes = &listed_axis,
      .lengths = &length,
      .norm = TILEFFT_NORM_BACKWARD + norm};
  const double scales[] = {is_forward ? 1 : 1.0 / length, 1 / sqrt(length),
                           is_forward ? 1.0 / length : 1, 1};
  size_t result_shape[2];
  OK(tilefft_output_shape(&transform, 2, shape, result_shape));
  EXPECT(result_shape[axis] == (is_real ? length / 2 + 1 : length));
  EXPECT(result_shape[1 - axis] == shape[1 - axis]);

  float values[2 * 25], expected[2 * 35];
  for (int i = 0; i < 2 * 25; ++i) values[i] = between(-8, 8) / 8.0F;
  const int64_t strides[] = {shape[1], is_reversed ? -1 : 1};
  tilefft_array in = floats(upload(0, values, 2 * 25), !is_real, 2, shape);
  const tilefft_array out = floats(handle(1), 1, 2, result_shape);
  in.strides = strides;
  in.offset = is_reversed ? shape[1] - 1 : 0;

  const size_t count = result_shape[0] * result_shape[1];
  for (size_t i = 0; i < count; ++i) {
    const int64_t at[] = {i / result_shape[1], i % result_shape[1]};
    double complex sum = 0;
    for (int64_t j = 0; j < (int64_t)length && j < (int64_t)shape[axis]; ++j) {
      const int64_t index = in.offset + j * strides[axis] + at[1 - axis] * strides[1 - axis];
      const double angle = (is_forward ? -2 : 2) * acos(-1) * j * at[axis] / length;
      sum += (is_real ? values[index] : values[2 * index] + I * values[2 * index + 1]) *
             cexp(I * angle) * scales[norm];
    }
    expected[2 * i] = creal(sum);
    expected[2 * i + 1] = cimag(sum);
  }
  OK(tilefft_transform_array(queue, &transform, &in, &out, NULL));
  EXPECT(holds(1, expected, 2 * count));
}

static void defaults_split_storage_and_conjugates(void) {
  const float real[] = {1, 2, 3, 4}, zeros[4] = {0};
  const float bins[] = {10, -2, -2, -2}, imaginary[] = {0, 2, 0, -2}, negated[] = {0, -2, 0, 2};
  const size_t length = 4;
  const int axis = 0;
  tilefft_array_transform transform = {.axis_count = 1, .axes = &axis};
  for (int conjugate = 0; conjugate < 2; ++conjugate) {
    tilefft_array both = floats(upload(0, real, 4), 1, 1, &length);
    both.imaginary = upload(1, zeros, 4);
    transform.conjugate_spectrum = conjugate;
    OK(tilefft_transform_array(queue, &transform, &both, &both, NULL));
    EXPECT(holds(0, bins, 4) && holds(1, conjugate ? negated : imaginary, 4));
  }
}

static void cosines_with_and_without_orthogonal_ends(void) {
  const float ones[] = {1, 1, 1, 1}, orthogonal[] = {2, 0, 0, 0}, plain[] = {sqrtf(8), 0, 0, 0};
  const size_t length = 4;
  const int axis = 0, kind = TILEFFT_DCT2;
  const tilefft_array in = floats(upload(0, ones, 4), 0, 1, &length);
  const tilefft_array out = floats(handle(1), 0, 1, &length);
  tilefft_array_transform transform = {.domain = TILEFFT_TRIGONOMETRIC,
                                       .axis_count = 1,
                                       .axes = &axis,
                                       .kinds = &kind,
                                       .norm = TILEFFT_NORM_ORTHO};
  OK(tilefft_transform_array(queue, &transform, &in, &out, NULL));
  EXPECT(holds(1, orthogonal, 4));
  transform.orthogonalize = TILEFFT_DO_NOT_ORTHOGONALIZE;
  OK(tilefft_transform_array(queue, &transform, &in, &out, NULL));
  EXPECT(holds(1, plain, 4));
}

static void bad_arrays_are_refused(void) {
  const size_t length = 4;
  const int64_t backwards = -1;
  const int axis = 1;
  const tilefft_array_transform copy = {0}, past_the_rank = {.axis_count = 1, .axes = &axis};
  const tilefft_array good = floats(handle(1), 1, 1, &length);
  tilefft_array bad = floats(handle(0), 1, 1, NULL);
  REFUSED(tilefft_transform_array(queue, &copy, &bad, &good, NULL), "shape is null");
  bad.shape = &length;
  REFUSED(tilefft_transform_array(queue, &past_the_rank, &bad, &good, NULL), "out of range");
  REFUSED(tilefft_transform_array(queue, NULL, &bad, &good, NULL), "transform is null");
  bad.strides = &backwards;
  REFUSED(tilefft_transform_array(queue, &copy, &bad, &good, NULL), "offset");
  bad.rank = SIZE_MAX;
  REFUSED(tilefft_transform_array(queue, &copy, &bad, &good, NULL), "rank");
}

void test_arrays(void) {
  /* Other devices compile a kernel for each case. */
  for (int i = 0; i < (strcmp(device, "cpu") == 0 ? 500 : 6); ++i) random_transform();
  defaults_split_storage_and_conjugates();
  cosines_with_and_without_orthogonal_ends();
  bad_arrays_are_refused();
}
