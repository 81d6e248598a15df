#include <stdlib.h>

#include "support.h"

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
  OK(tilefft_compute(plan, TILEFFT_FORWARD, handle(0), handle(1)));
  EXPECT(holds(1, expected, 8));
  tilefft_plan_destroy(plan);
}

static void real_values_to_conjugate_bins(void) {
  const float samples[] = {1, 2, 3, 4}, bins[] = {10, 0, -2, -2, -2, 0, -2, 2};
  tilefft_descriptor* descriptor = describe(TILEFFT_COMPLEX, 4);
  OK(tilefft_set_is_real(descriptor, TILEFFT_FORWARD, 1));
  OK(tilefft_set_conjugate_spectrum(descriptor, 1));
  OK(tilefft_set_scale(descriptor, TILEFFT_BACKWARD, 0.25));
  OK(tilefft_set_planning(descriptor, TILEFFT_ESTIMATE));
  tilefft_plan* plan = NULL;
  OK(tilefft_commit_direction(descriptor, queue, TILEFFT_BACKWARD, TILEFFT_DEFERRED, &plan));
  tilefft_descriptor_destroy(descriptor);
  OK(tilefft_plan_prepare(plan, TILEFFT_FORWARD));
  OK(tilefft_compute(plan, TILEFFT_FORWARD, upload(0, samples, 4), handle(1)));
  OK(tilefft_compute(plan, TILEFFT_BACKWARD, handle(1), handle(2)));
  EXPECT(holds(1, bins, 8) && holds(2, samples, 4));
  tilefft_plan_destroy(plan);
}

/* A transpose in place needs workspace on every device. */
static void a_call_takes_a_queue_events_and_workspace(void) {
  const float matrix[] = {1, 2, 3, 4, 5, 6}, transposed[] = {1, 4, 2, 5, 3, 6};
  tilefft_descriptor* descriptor = NULL;
  OK(tilefft_descriptor_create(TILEFFT_FLOAT32, TILEFFT_TRIGONOMETRIC, 0, NULL, &descriptor));
  OK(tilefft_add_outer_batch(descriptor, 2, 3, 1));
  OK(tilefft_add_outer_batch(descriptor, 3, 1, 2));
  OK(tilefft_set_placement(descriptor, TILEFFT_IN_PLACE));
  tilefft_plan* plan = commit(descriptor);
  size_t bytes = 0;
  OK(tilefft_plan_workspace_bytes(plan, TILEFFT_FORWARD, &bytes));
  EXPECT(bytes >= sizeof matrix && bytes <= most * sizeof(float));

  tilefft_queue* other = NULL;
  tilefft_buffer* too_small = NULL;
  tilefft_event *first = NULL, *second = NULL;
  OK(tilefft_queue_create(device, &other));
  OK(tilefft_buffer_create(queue, 16, &too_small));
  void* data = upload(0, matrix, 6);
  tilefft_call_options options = {
      .workspace = tilefft_buffer_native_handle(too_small), .workspace_bytes = 16, .done = &first};
  REFUSED(tilefft_compute_with(plan, TILEFFT_FORWARD, data, NULL, data, NULL, &options), "small");
  EXPECT(first == NULL && holds(0, matrix, 6));
  options.workspace = handle(1);
  options.workspace_bytes = bytes;
  OK(tilefft_compute_with(plan, TILEFFT_FORWARD, data, NULL, data, NULL, &options));
  EXPECT(holds(0, transposed, 6));

  options =
      (tilefft_call_options){.queue = other, .wait_count = 1, .wait_for = &second, .done = &second};
  REFUSED(tilefft_compute_with(plan, TILEFFT_BACKWARD, data, NULL, data, NULL, &options), "event");
  options.wait_for = &first;
  OK(tilefft_compute_with(plan, TILEFFT_BACKWARD, data, NULL, data, NULL, &options));
  int is_complete = 0;
  OK(tilefft_event_wait(second));
  OK(tilefft_event_is_complete(second, &is_complete));
  EXPECT(is_complete && holds(0, matrix, 6));
  EXPECT((tilefft_event_native_handle(second) == NULL) == (strcmp(device, "cpu") == 0));

  tilefft_queue_destroy(other);
  tilefft_plan_destroy(plan);
  tilefft_event_destroy(first);
  tilefft_event_destroy(second);
  tilefft_buffer_destroy(too_small);
}

static void text_is_cut_to_its_room(void) {
  tilefft_plan* plan = commit(describe(TILEFFT_COMPLEX, 4));
  size_t length = 0;
  char start[6] = "xxxxx";
  OK(tilefft_plan_explain(plan, TILEFFT_FORWARD, NULL, 0, &length));
  char* whole = malloc(length + 1);
  OK(tilefft_plan_explain(plan, TILEFFT_FORWARD, whole, length + 1, NULL));
  OK(tilefft_plan_explain(plan, TILEFFT_FORWARD, start, 4, NULL));
  EXPECT(strlen(whole) == length && strstr(whole, "workspace") != NULL);
  EXPECT(strlen(start) == 3 && strncmp(start, whole, 3) == 0 && start[4] == 'x');
  REFUSED(tilefft_plan_explain(plan, TILEFFT_FORWARD, NULL, 1, NULL), "null");
  free(whole);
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

void test_plans(void) {
  complex_in_place_and_back();
  real_with_a_layout_to_split();
  cosines_of_halves();
  real_values_to_conjugate_bins();
  a_call_takes_a_queue_events_and_workspace();
  text_is_cut_to_its_room();
  failures_are_named_and_leave_results_alone();
}
