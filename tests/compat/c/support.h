/* What the tests of the C interface share. They are C99, to prove that the header is. */
#ifndef TILEFFT_TESTS_C_SUPPORT_H
#define TILEFFT_TESTS_C_SUPPORT_H

#include <string.h>

#include <tilefft.h>

void expect(int holds, const char* what, const char* file, int line);
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == TILEFFT_SUCCESS)
#define REFUSED(call, words) \
  EXPECT((call) == TILEFFT_INVALID_CONFIGURATION && strstr(tilefft_last_error(), words) != NULL)

/* The device under test, and three buffers of `most` floats on it. */
enum { most = 4096 };
extern const char* device;
extern tilefft_queue* queue;
extern tilefft_buffer* buffers[3];

void* handle(int which);
void* upload(int which, const float* values, size_t count);
/* Waits for the queue, and compares the start of a buffer. */
int holds(int which, const float* expected, size_t count);
/* Seeded. Both ends are included. */
int between(int low, int high);

void test_plans(void);
void test_arrays(void);
void test_convolutions(void);
void test_devices_and_caches(void);

#endif
