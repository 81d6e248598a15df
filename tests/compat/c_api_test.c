/* Usage: c_api_tests DEVICE. It is C99, to prove that the header is. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tilefft.h>

static void expect(int holds, const char* what, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s is false; last error: %s\n", line, what, tilefft_last_error());
  exit(1);
}
#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == TILEFFT_SUCCESS)
#define REFUSED(call, words) \
  EXPECT((call) == TILEFFT_INVALID_CONFIGURATION && strstr(tilefft_last_error(), words) != NULL)

enum { most = 16 };
static tilefft_queue* queue;
static tilefft_buffer* buffers[3];

static void* upload(int which, const float* values, size_t count) {
  OK(tilefft_buffer_write(buffers[which], 0, values, count * sizeof(float)));
  return tilefft_buffer_native_handle(buffers[which]);
}

static int holds(int which, const float* expected, size_t count) {
  float values[most];
  OK(tilefft_queue_wait(queue));
  OK(tilefft_buffer_read(buffers[which], 0, values, count * sizeof(float)));
  for (size_t i = 0; i < count; ++i) {
    if (!(fabsf(values[i] - expected[i]) < 1e-5F)) return 0;
  }
  return 1;
}

static tilefft_descriptor* describe(int domain, size_t length) {
  tilefft_descriptor* descriptor = NULL;
  OK(tilefft_descriptor_create(TILEFFT_FLOAT32, domain, 1, &length, &descriptor));
  return descriptor;
}

/* The plan must outlive its descriptor. */
static tilefft_plan* commit(tilefft_descriptor* descriptor) {
  tilefft_plan* plan = NULL;
  OK(tilefft_commit(descriptor, queue, &plan));
  tilefft_descriptor_destroy(descriptor);
  return plan;
}

static void complex_in_place_and_back(void) {
  const float samples[] = {1, 0, 2, 0, 3, 0, 4, 0}, bins[] = {10, 0, -2, 2, -2, 0, -2, -2};
  tilefft_descriptor* descriptor = describe(TILEFFT_COMPLEX, 4);
  OK(tilefft_set_placement(descriptor, TILEFFT_IN_PLACE));
  OK(tilefft_set_scale(descriptor, TILEFFT_BACKWARD, 0.25));
  OK(tilefft_set_max_threads(descriptor, 1));
  tilefft_plan* plan = commit(descriptor);
  void* data = upload(0, samples, 8);
  OK(tilefft_compute(plan, TILEFFT_FORWARD, data, data));
  EXPECT(holds(0, bins, 8));
  OK(tilefft_compute(plan, TILEFFT_BACKWARD, data, data));
  REFUSED(tilefft_compute(plan, TILEFFT_FORWARD, data, upload(1, samples, 8)), "in_place");
  REFUSED(tilefft_compute(plan, TILEFFT_FORWARD, NULL, NULL), "null");
  REFUSED(tilefft_compute(plan, -1, data, data), "direction");
  EXPECT(holds(0, samples, 8));
  tilefft_plan_destroy(plan);
}

/* Two interleaved signals, reversed, and padded from 3 samples to 4. */
static void real_with_a_layout_to_split(void) {
  const float samples[] = {3, 0, 2, 1, 1, 0}, zeros[6] = {0};
  const float real[] = {6, -2, 2, 1, 0, -1}, imaginary[] = {0, -2, 0, 0, -1, 0};
  const int64_t stride = -2;
  const size_t extent = 3;
  size_t inputs = 0, outputs = 0;
  tilefft_descriptor* descriptor = describe(TILEFFT_REAL, 4);
  OK(tilefft_set_number_of_transforms(descriptor, 2));
  OK(tilefft_set_strides(descriptor, TILEFFT_FORWARD, &stride));
  OK(tilefft_set_distance(descriptor, TILEFFT_FORWARD, 1));
  OK(tilefft_set_offset(descriptor, TILEFFT_FORWARD, 4));
  OK(tilefft_set_extents(descriptor, TILEFFT_FORWARD, &extent));
  OK(tilefft_set_complex_storage(descriptor, TILEFFT_SPLIT));
  OK(tilefft_get_counts(descriptor, TILEFFT_FORWARD, &inputs, &outputs));
  EXPECT(inputs == 6 && outputs == 6);
  tilefft_plan* plan = commit(descriptor);
  OK(tilefft_compute_split(plan, TILEFFT_FORWARD, upload(0, samples, 6), NULL, upload(1, zeros, 6),
                           upload(2, zeros, 6)));
  EXPECT(holds(1, real, 6) && holds(2, imaginary, 6));
  tilefft_plan_destroy(plan);
}

static void cosines_of_halves(void) {
  const uint16_t ones_then_twos[] = {0x3C00, 0x3C00, 0x3C00, 0x3C00,
                                     0x4000, 0x4000, 0x4000, 0x4000};
  const float expected[] = {2, 0, 0, 0, 4, 0, 0, 0};
  const int kind = TILEFFT_DCT2;
  tilefft_descriptor* descriptor = describe(TILEFFT_TRIGONOMETRIC, 4);
  OK(tilefft_set_kinds(descriptor, &kind, 1));
  OK(tilefft_add_outer_batch(descriptor, 2, 4, 4));
  OK(tilefft_set_storage_type(descriptor, TILEFFT_FORWARD, TILEFFT_HALF));
  OK(tilefft_set_max_workspace_bytes(descriptor, 1 << 20));
  tilefft_plan* plan = commit(descriptor);
  OK(tilefft_buffer_write(buffers[0], 0, ones_then_twos, sizeof ones_then_twos));
  OK(tilefft_compute(plan, TILEFFT_FORWARD, tilefft_buffer_native_handle(buffers[0]),
                     tilefft_buffer_native_handle(buffers[1])));
  EXPECT(holds(1, expected, 8));
  tilefft_plan_destroy(plan);
}

static void failures_are_named_and_leave_results_alone(void) {
  const size_t length = 4;
  float value = 0;
  tilefft_queue* no_queue = NULL;
  tilefft_buffer* no_buffer = NULL;
  tilefft_descriptor* no_descriptor = NULL;
  tilefft_plan* no_plan = NULL;
  tilefft_descriptor* descriptor = describe(TILEFFT_COMPLEX, 0);
  REFUSED(tilefft_commit(descriptor, queue, &no_plan), "lengths");
  tilefft_descriptor_destroy(descriptor);
  descriptor = describe(TILEFFT_COMPLEX, length);
  OK(tilefft_set_max_threads(descriptor, 0));
  REFUSED(tilefft_commit(descriptor, queue, &no_plan), "max_threads");
  REFUSED(tilefft_commit(descriptor, NULL, &no_plan), "queue is null");
  REFUSED(tilefft_commit(descriptor, queue, NULL), "null");
  REFUSED(tilefft_set_placement(descriptor, TILEFFT_SPLIT), "placement");
  REFUSED(tilefft_set_strides(descriptor, TILEFFT_FORWARD, NULL), "strides is null");
  REFUSED(tilefft_descriptor_create(TILEFFT_REAL, TILEFFT_FLOAT32, 1, &length, &no_descriptor),
          "constant");
  REFUSED(tilefft_queue_from_opencl_queue(NULL, &no_queue), "null");
  REFUSED(tilefft_buffer_read(buffers[0], most * sizeof value, &value, sizeof value), "do not fit");
  EXPECT(tilefft_queue_create("cuda:99", &no_queue) == TILEFFT_UNSUPPORTED_CONFIGURATION);
  EXPECT(tilefft_buffer_create(queue, SIZE_MAX, &no_buffer) == TILEFFT_OUT_OF_MEMORY);
  EXPECT(!no_queue && !no_buffer && !no_descriptor && !no_plan);
  tilefft_plan_destroy(NULL);
  tilefft_descriptor_destroy(descriptor);
}

int main(int argc, char** argv) {
  EXPECT(argc == 2 && strcmp(tilefft_last_error(), "") == 0);
  OK(tilefft_queue_create(argv[1], &queue));
  for (int i = 0; i < 3; ++i) OK(tilefft_buffer_create(queue, most * sizeof(float), &buffers[i]));
  complex_in_place_and_back();
  real_with_a_layout_to_split();
  cosines_of_halves();
  failures_are_named_and_leave_results_alone();
  tilefft_queue_destroy(queue);
  for (int i = 0; i < 3; ++i) tilefft_buffer_destroy(buffers[i]);
  return 0;
}
