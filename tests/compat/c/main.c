/* Usage: c_api_tests DEVICE */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

const char* device;
tilefft_queue* queue;
tilefft_buffer* buffers[3];

void expect(int holds, const char* what, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: %s is false; last error: %s\n", file, line, what, tilefft_last_error());
  exit(1);
}

void* handle(int which) { return tilefft_buffer_native_handle(buffers[which]); }

void* upload(int which, const float* values, size_t count) {
  OK(tilefft_buffer_write(buffers[which], 0, values, count * sizeof(float)));
  return handle(which);
}

int holds(int which, const float* expected, size_t count) {
  float values[most];
  OK(tilefft_queue_wait(queue));
  OK(tilefft_buffer_read(buffers[which], 0, values, count * sizeof(float)));
  for (size_t i = 0; i < count; ++i) {
    if (!(fabsf(values[i] - expected[i]) < 1e-5F)) return 0;
  }
  return 1;
}

int between(int low, int high) { return low + rand() % (high - low + 1); }

int main(int argc, char** argv) {
  EXPECT(argc == 2 && strcmp(tilefft_last_error(), "") == 0);
  device = argv[1];
  srand(1);
  OK(tilefft_queue_create(device, &queue));
  for (int i = 0; i < 3; ++i) OK(tilefft_buffer_create(queue, most * sizeof(float), &buffers[i]));
  test_plans();
  test_arrays();
  test_convolutions();
  test_devices_and_caches();
  tilefft_queue_destroy(queue);
  for (int i = 0; i < 3; ++i) tilefft_buffer_destroy(buffers[i]);
  return 0;
}
