/** \file
 * The C interface to tilefft: link tilefft::c, or -ltilefft_c.
 *
 * It follows the C++ interface, whose headers explain each field. No function throws. One that
 * fails leaves its results alone, and says why through tilefft_last_error. Threads may share a
 * queue or a plan. Handles may be destroyed in any order, and destroying NULL does nothing. */
#ifndef TILEFFT_H
#define TILEFFT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What a function returns. Each failure but the last matches an exception of C++. */
typedef enum tilefft_status {
  TILEFFT_SUCCESS,
  TILEFFT_INVALID_CONFIGURATION,
  TILEFFT_UNSUPPORTED_CONFIGURATION,
  TILEFFT_OUT_OF_MEMORY,
  TILEFFT_DEVICE_ERROR,
  TILEFFT_INTERNAL_ERROR
} tilefft_status;

/** Choices are passed as int. No two share a value, so one in the wrong place is refused. */
enum { TILEFFT_FLOAT32 = 10, TILEFFT_FLOAT64, TILEFFT_HALF, TILEFFT_BFLOAT16 };
enum { TILEFFT_COMPLEX = 20, TILEFFT_REAL, TILEFFT_TRIGONOMETRIC };
enum { TILEFFT_FORWARD = 30, TILEFFT_BACKWARD };
enum { TILEFFT_IN_PLACE = 40, TILEFFT_OUT_OF_PLACE };
enum { TILEFFT_INTERLEAVED = 50, TILEFFT_SPLIT };
enum { TILEFFT_DCT1 = 60, TILEFFT_DCT2, TILEFFT_DCT3, TILEFFT_DCT4 };
enum { TILEFFT_DST1 = 64, TILEFFT_DST2, TILEFFT_DST3, TILEFFT_DST4 };
enum { TILEFFT_TO_HALFCOMPLEX = 68, TILEFFT_FROM_HALFCOMPLEX, TILEFFT_HARTLEY };

typedef struct tilefft_queue tilefft_queue;
typedef struct tilefft_buffer tilefft_buffer;
typedef struct tilefft_descriptor tilefft_descriptor;
typedef struct tilefft_plan tilefft_plan;

/** The message of this thread's last failure, valid until its next; empty if there was none. */
const char* tilefft_last_error(void);

/** `device` is "cpu", "cuda[:N]" or "opencl[:N]", or NULL for the best one. */
tilefft_status tilefft_queue_create(const char* device, tilefft_queue** queue);
/** Takes a cudaStream_t or CUstream, which must outlive the queue and its plans. */
tilefft_status tilefft_queue_from_cuda_stream(void* stream, tilefft_queue** queue);
/** Takes an in-order cl_command_queue, and retains it. */
tilefft_status tilefft_queue_from_opencl_queue(void* native, tilefft_queue** queue);
/** Blocks until all work given so far has finished. */
tilefft_status tilefft_queue_wait(const tilefft_queue* queue);
void tilefft_queue_destroy(tilefft_queue* queue);

/** Memory on a queue's device. Reads and writes count bytes, and return when they are done. */
tilefft_status tilefft_buffer_create(const tilefft_queue* queue, size_t bytes,
                                     tilefft_buffer** buffer);
tilefft_status tilefft_buffer_write(tilefft_buffer* buffer, size_t offset, const void* from,
                                    size_t bytes);
tilefft_status tilefft_buffer_read(const tilefft_buffer* buffer, size_t offset, void* to,
                                   size_t bytes);
/** The host pointer, CUDA device pointer or cl_mem, for tilefft_compute. */
void* tilefft_buffer_native_handle(const tilefft_buffer* buffer);
void tilefft_buffer_destroy(tilefft_buffer* buffer);

/** One packed transform, out of place and interleaved. The slowest axis comes first. */
tilefft_status tilefft_descriptor_create(int precision, int domain, size_t rank,
                                         const size_t* lengths, tilefft_descriptor** descriptor);
void tilefft_descriptor_destroy(tilefft_descriptor* descriptor);

/** This and the following functions set the descriptor's field of that name. Each array has one
 * value for each axis. `direction` picks the forward_ or backward_ field. */
tilefft_status tilefft_set_number_of_transforms(tilefft_descriptor* descriptor, size_t count);
tilefft_status tilefft_add_outer_batch(tilefft_descriptor* descriptor, size_t count,
                                       int64_t forward_distance, int64_t backward_distance);
tilefft_status tilefft_set_strides(tilefft_descriptor* descriptor, int direction,
                                   const int64_t* strides);
tilefft_status tilefft_set_distance(tilefft_descriptor* descriptor, int direction,
                                    int64_t distance);
tilefft_status tilefft_set_offset(tilefft_descriptor* descriptor, int direction, int64_t offset);
tilefft_status tilefft_set_scale(tilefft_descriptor* descriptor, int direction, double scale);
tilefft_status tilefft_set_extents(tilefft_descriptor* descriptor, int direction,
                                   const size_t* extents);
tilefft_status tilefft_set_storage_type(tilefft_descriptor* descriptor, int direction, int type);
tilefft_status tilefft_set_placement(tilefft_descriptor* descriptor, int placement);
tilefft_status tilefft_set_complex_storage(tilefft_descriptor* descriptor, int storage);
tilefft_status tilefft_set_kinds(tilefft_descriptor* descriptor, const int* kinds, int orthonormal);
tilefft_status tilefft_set_max_workspace_bytes(tilefft_descriptor* descriptor, size_t bytes);
tilefft_status tilefft_set_max_threads(tilefft_descriptor* descriptor, int threads);

/** The fewest elements that the input and the output of a transform in that direction must have. */
tilefft_status tilefft_get_counts(const tilefft_descriptor* descriptor, int direction,
                                  size_t* input_count, size_t* output_count);

/** Checks the fields, plans the transform and builds its forward kernels. */
tilefft_status tilefft_commit(const tilefft_descriptor* descriptor, const tilefft_queue* queue,
                              tilefft_plan** plan);
void tilefft_plan_destroy(tilefft_plan* plan);

/** Gives a transform to the plan's queue. An array is a host pointer, a CUDA device pointer or a
 * cl_mem, as the device needs. In place, `in` and `out` are the same. */
tilefft_status tilefft_compute(const tilefft_plan* plan, int direction, const void* in, void* out);
/** The same for TILEFFT_SPLIT. The imaginary array of real data is NULL. */
tilefft_status tilefft_compute_split(const tilefft_plan* plan, int direction, const void* in_real,
                                     const void* in_imaginary, void* out_real, void* out_imaginary);

#ifdef __cplusplus
}
#endif

#endif
