#include "support.h"

static tilefft_convolution* describe(size_t length, size_t filter_length) {
  tilefft_convolution* convolution = NULL;
  OK(tilefft_convolution_create(TILEFFT_FLOAT32, TILEFFT_REAL, 1, &length, &filter_length,
                                &convolution));
  return convolution;
}

/* Two interleaved signals, each with its own filter, against the definition. */
static void random_convolution(void) {
  const int n = between(1, 9), m = between(1, n), mode = between(0, 3);
  const int is_circular = mode == 0, correlate = !is_circular && between(0, 1);
  const int counts[] = {n, n + m - 1, n, n - m + 1}, firsts[] = {0, 0, (m - 1) / 2, m - 1};
  const int count = counts[mode];
  float signals[1 + 2 * 9], taps[2 * 9], expected[2 * 17] = {0};
  for (int i = 0; i < 1 + 2 * n; ++i) signals[i] = between(-8, 8) / 8.0F;
  for (int i = 0; i < 2 * m; ++i) taps[i] = between(-8, 8) / 8.0F;
  for (int i = 0; i < 2 * count; ++i) {
    const int signal = i % 2, k = firsts[mode] + i / 2;
    for (int j = 0; j < m; ++j) {
      const int from = is_circular ? (k - j + n) % n : k - j;
      const float tap = taps[signal * m + (correlate ? m - 1 - j : j)];
      if (from >= 0 && from < n) expected[i] += 0.5F * signals[1 + 2 * from + signal] * tap;
    }
  }

  const int64_t stride = 2;
  tilefft_convolution* convolution = describe(n, m);
  OK(tilefft_convolution_set_mode(convolution, TILEFFT_MODE_CIRCULAR + mode, correlate));
  OK(tilefft_convolution_set_batch(convolution, 2, 1));
  OK(tilefft_convolution_set_input_layout(convolution, &stride, 1, 1));
  OK(tilefft_convolution_set_output_layout(convolution, &stride, 1, 0));
  OK(tilefft_convolution_set_scale(convolution, 0.5));
  OK(tilefft_convolution_set_max_threads(convolution, 1));
  OK(tilefft_convolution_set_max_workspace_bytes(convolution, most * sizeof(float)));
  size_t length = 0, inputs = 0, outputs = 0;
  OK(tilefft_convolution_get_output_lengths(convolution, &length));
  OK(tilefft_convolution_get_counts(convolution, &inputs, &outputs));
  EXPECT((int)length == count && (int)inputs == 1 + 2 * n && (int)outputs == 2 * count);

  tilefft_convolution_plan* plan = NULL;
  tilefft_filter* filter = NULL;
  tilefft_event* done = NULL;
  OK(tilefft_convolution_commit(convolution, queue, TILEFFT_IMMEDIATE, &plan));
  tilefft_convolution_destroy(convolution);
  OK(tilefft_filter_create(plan, upload(2, taps, 2 * m), &filter));
  tilefft_call_options options = {.workspace = handle(2), .done = &done};
  OK(tilefft_convolution_plan_workspace_bytes(plan, &options.workspace_bytes));
  OK(tilefft_convolve(plan, upload(0, signals, inputs), filter, handle(1), &options));
  OK(tilefft_event_wait(done));
  EXPECT(holds(1, expected, outputs));
  tilefft_convolution_plan_destroy(plan);
  tilefft_filter_destroy(filter);
  tilefft_event_destroy(done);
}

static void complex_values_and_failures(void) {
  const float signal[] = {1, 0, 0, 1}, tap[] = {0, 2}, expected[] = {0, 2, -2, 0};
  const size_t length = 2, filter_length = 1;
  tilefft_convolution* convolution = NULL;
  tilefft_convolution_plan *plan = NULL, *no_plan = NULL;
  tilefft_filter* filter = NULL;
  char text[1024];
  OK(tilefft_convolution_create(TILEFFT_FLOAT32, TILEFFT_COMPLEX, 1, &length, &filter_length,
                                &convolution));
  OK(tilefft_convolution_commit(convolution, queue, TILEFFT_DEFERRED, &plan));
  OK(tilefft_convolution_plan_explain(plan, text, sizeof text, NULL));
  EXPECT(strstr(text, "workspace") != NULL);
  REFUSED(tilefft_filter_create(plan, NULL, &filter), "null");
  REFUSED(tilefft_convolve(plan, handle(0), filter, handle(1), NULL), "filter is null");
  OK(tilefft_filter_create(plan, upload(2, tap, 2), &filter));
  OK(tilefft_convolve(plan, upload(0, signal, 4), filter, handle(1), NULL));
  EXPECT(holds(1, expected, 4));
  REFUSED(tilefft_convolution_set_mode(convolution, TILEFFT_FORWARD, 0), "mode");
  OK(tilefft_convolution_set_max_threads(convolution, 0));
  REFUSED(tilefft_convolution_commit(convolution, queue, TILEFFT_DEFERRED, &no_plan), "threads");
  tilefft_filter_destroy(filter);
  tilefft_convolution_plan_destroy(plan);
  tilefft_convolution_destroy(convolution);
}

void test_convolutions(void) {
  /* Other devices compile kernels for each case. */
  for (int i = 0; i < (strcmp(device, "cpu") == 0 ? 300 : 3); ++i) random_convolution();
  complex_values_and_failures();
}
