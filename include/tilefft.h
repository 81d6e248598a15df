/** \file
 * The C interface to tilefft: link tilefft::c, or -ltilefft_c.
 *
 * It follows the C++ interface, whose headers explain each field. No function throws. One that
 * fails leaves its results alone, and says why through tilefft_last_error. Threads may share a
 * queue or a plan. Handles may be destroyed in any order, and destroying NULL does nothing.
 *
 * A function that gives text works like snprintf: it writes at most `capacity` bytes, the last of
 * them a zero, and stores the length of the whole text in `length`, unless that is NULL.
 * The structs keep their layout in later releases. */
#ifndef TILEFFT_H
#define TILEFFT_H

#include <stddef.h>
#include <stdint.h>

#include <tilefft/version.h>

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
enum { TILEFFT_NORM_BACKWARD = 80, TILEFFT_NORM_ORTHO, TILEFFT_NORM_FORWARD, TILEFFT_NORM_NONE };
enum { TILEFFT_ORTHOGONALIZE = 90, TILEFFT_DO_NOT_ORTHOGONALIZE };
enum { TILEFFT_IMMEDIATE = 100, TILEFFT_DEFERRED };
enum { TILEFFT_ESTIMATE = 110, TILEFFT_MEASURE };
enum { TILEFFT_MODE_CIRCULAR = 120, TILEFFT_MODE_FULL, TILEFFT_MODE_SAME, TILEFFT_MODE_VALID };

typedef struct tilefft_queue tilefft_queue;
typedef struct tilefft_buffer tilefft_buffer;
typedef struct tilefft_descriptor tilefft_descriptor;
typedef struct tilefft_plan tilefft_plan;
typedef struct tilefft_event tilefft_event;
typedef struct tilefft_convolution tilefft_convolution;
typedef struct tilefft_convolution_plan tilefft_convolution_plan;
typedef struct tilefft_filter tilefft_filter;

/** The version of the library, such as "1.2.3". TILEFFT_VERSION is that of this header. */
const char* tilefft_library_version(void);
/** The message of this thread's last failure, valid until its next; empty if there was none. */
const char* tilefft_last_error(void);

/* Devices. `device` is "cpu", "cuda[:N]" or "opencl[:N]", or NULL for the best one. */

/** How many devices there are: the CPU, then those of CUDA, then those of OpenCL. */
tilefft_status tilefft_device_count(size_t* count);
/** The id of the device with that index, which other calls take as `device`. */
tilefft_status tilefft_device_id(size_t index, char* text, size_t capacity, size_t* length);
/** Answers a query of `<tilefft/info.hpp>`, such as "name". A device that has no such value gives
 * TILEFFT_UNSUPPORTED_CONFIGURATION. */
tilefft_status tilefft_device_text(const char* device, const char* query, char* text,
                                   size_t capacity, size_t* length);
/** The same for a number, such as "compute_units", or for a boolean, as 1 or 0. */
tilefft_status tilefft_device_number(const char* device, const char* query, int64_t* number);
/** The least length of at least `length` that the device transforms at full speed. */
tilefft_status tilefft_next_fast_length(const char* device, int domain, size_t length,
                                        size_t* fast_length);

/* Queues, events and memory */

/** A new queue on that device. */
tilefft_status tilefft_queue_create(const char* device, tilefft_queue** queue);
/** Takes a cudaStream_t or CUstream, which must outlive the queue and its plans. */
tilefft_status tilefft_queue_from_cuda_stream(void* stream, tilefft_queue** queue);
/** Takes an in-order cl_command_queue, and retains it. */
tilefft_status tilefft_queue_from_opencl_queue(void* native, tilefft_queue** queue);
/** Blocks until all work given so far has finished. */
tilefft_status tilefft_queue_wait(const tilefft_queue* queue);
/** The id of the queue's device. */
tilefft_status tilefft_queue_device(const tilefft_queue* queue, char* text, size_t capacity,
                                    size_t* length);
/** The CUstream or cl_command_queue; NULL on the CPU. */
void* tilefft_queue_native_handle(const tilefft_queue* queue);
void tilefft_queue_destroy(tilefft_queue* queue);

/** Blocks until the call that gave this event has finished. */
tilefft_status tilefft_event_wait(const tilefft_event* event);
/** Whether that call has finished, as 1 or 0. It does not block. */
tilefft_status tilefft_event_is_complete(const tilefft_event* event, int* is_complete);
/** The CUevent or cl_event, valid until the event is destroyed; NULL on the CPU. */
void* tilefft_event_native_handle(const tilefft_event* event);
void tilefft_event_destroy(tilefft_event* event);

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

/** What one call may add. A zero field adds nothing, and a call takes NULL for no options. */
typedef struct tilefft_call_options {
  /** Another queue on the plan's context, such as one from the caller's CUDA stream. */
  const tilefft_queue* queue;
  /** The work starts after this many events. */
  size_t wait_count;
  tilefft_event* const* wait_for;
  /** Device memory, aligned to 16 bytes, of at least the bytes that the plan asks for. */
  void* workspace;
  size_t workspace_bytes;
  /** Receives a new event for the end of the work, which the caller destroys. */
  tilefft_event** done;
} tilefft_call_options;

/* Transforms with a plan */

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
tilefft_status tilefft_set_is_real(tilefft_descriptor* descriptor, int direction, int is_real);
tilefft_status tilefft_set_conjugate_spectrum(tilefft_descriptor* descriptor, int conjugate);
tilefft_status tilefft_set_placement(tilefft_descriptor* descriptor, int placement);
tilefft_status tilefft_set_complex_storage(tilefft_descriptor* descriptor, int storage);
tilefft_status tilefft_set_kinds(tilefft_descriptor* descriptor, const int* kinds, int orthonormal);
tilefft_status tilefft_set_max_workspace_bytes(tilefft_descriptor* descriptor, size_t bytes);
tilefft_status tilefft_set_max_threads(tilefft_descriptor* descriptor, int threads);
tilefft_status tilefft_set_planning(tilefft_descriptor* descriptor, int planning);

/** The fewest elements that the input and the output of a transform in that direction must have. */
tilefft_status tilefft_get_counts(const tilefft_descriptor* descriptor, int direction,
                                  size_t* input_count, size_t* output_count);

/** Checks the fields, plans the transform and builds its forward kernels. */
tilefft_status tilefft_commit(const tilefft_descriptor* descriptor, const tilefft_queue* queue,
                              tilefft_plan** plan);
/** The same for either direction. With TILEFFT_DEFERRED it does not wait for a GPU's compiler. */
tilefft_status tilefft_commit_direction(const tilefft_descriptor* descriptor,
                                        const tilefft_queue* queue, int direction, int compilation,
                                        tilefft_plan** plan);
/** Compiles the kernels of one direction now. */
tilefft_status tilefft_plan_prepare(const tilefft_plan* plan, int direction);
/** The device memory that one call needs beside its input and output. */
tilefft_status tilefft_plan_workspace_bytes(const tilefft_plan* plan, int direction, size_t* bytes);
/** The passes, radices, workspace and memory traffic, in words for people. */
tilefft_status tilefft_plan_explain(const tilefft_plan* plan, int direction, char* text,
                                    size_t capacity, size_t* length);
void tilefft_plan_destroy(tilefft_plan* plan);

/** Gives a transform to the plan's queue. An array is a host pointer, a CUDA device pointer or a
 * cl_mem, as the device needs. In place, `in` and `out` are the same. */
tilefft_status tilefft_compute(const tilefft_plan* plan, int direction, const void* in, void* out);
/** The same for TILEFFT_SPLIT. The imaginary array of real data is NULL. */
tilefft_status tilefft_compute_split(const tilefft_plan* plan, int direction, const void* in_real,
                                     const void* in_imaginary, void* out_real, void* out_imaginary);
/** The same, with options. Both imaginary arrays are NULL for TILEFFT_INTERLEAVED. */
tilefft_status tilefft_compute_with(const tilefft_plan* plan, int direction, const void* in,
                                    const void* in_imaginary, void* out, void* out_imaginary,
                                    const tilefft_call_options* options);

/* Transforms in one call */

/** A strided array. The element at position p has the index offset + the sum of p[axis] *
 * strides[axis]. A stride may be negative, but no index may. */
typedef struct tilefft_array {
  /** A host pointer, a CUDA device pointer or a cl_mem. */
  void* data;
  /** For split storage, the imaginary parts, with the real ones in `data`. Otherwise NULL. */
  void* imaginary;
  /** TILEFFT_FLOAT32, TILEFFT_FLOAT64, TILEFFT_HALF or TILEFFT_BFLOAT16. */
  int scalar_type;
  int is_complex;
  size_t rank;
  const size_t* shape;
  /** In elements. NULL is packed and row-major. */
  const int64_t* strides;
  int64_t offset;
} tilefft_array;

/** A transform along some axes of an array. A zero field has the default of C++: complex,
 * forward, with the input's lengths and TILEFFT_NORM_BACKWARD. */
typedef struct tilefft_array_transform {
  int domain;
  int direction;
  /** With no axis, the transform is a copy from one layout to the other. */
  size_t axis_count;
  /** Counted from 0, or from the end if negative. A real transform halves the last one listed. */
  const int* axes;
  /** One for each of `axes`. The input is cropped, or padded with zeros, to suit. */
  const size_t* lengths;
  /** For TILEFFT_TRIGONOMETRIC, one for each of `axes`. */
  const int* kinds;
  int norm;
  /** By default, only TILEFFT_NORM_ORTHO implies TILEFFT_ORTHOGONALIZE. */
  int orthogonalize;
  int conjugate_spectrum;
} tilefft_array_transform;

/** Stores the shape of the result, which has the same rank. */
tilefft_status tilefft_output_shape(const tilefft_array_transform* transform, size_t rank,
                                    const size_t* input_shape, size_t output_shape[]);
/** Runs the transform with a plan from the plan cache, and does not wait for a GPU's compiler. It
 * is in place if the two arrays have the same data. */
tilefft_status tilefft_transform_array(const tilefft_queue* queue,
                                       const tilefft_array_transform* transform,
                                       const tilefft_array* in, const tilefft_array* out,
                                       const tilefft_call_options* options);

/* Convolution */

/** One packed convolution in TILEFFT_MODE_FULL, of TILEFFT_COMPLEX or TILEFFT_REAL data. */
tilefft_status tilefft_convolution_create(int precision, int domain, size_t rank,
                                          const size_t* lengths, const size_t* filter_lengths,
                                          tilefft_convolution** convolution);
void tilefft_convolution_destroy(tilefft_convolution* convolution);

/** This and the following functions set the fields of C++'s convolution_descriptor. */
tilefft_status tilefft_convolution_set_mode(tilefft_convolution* convolution, int mode,
                                            int correlate);
tilefft_status tilefft_convolution_set_batch(tilefft_convolution* convolution, size_t count,
                                             int filter_per_transform);
tilefft_status tilefft_convolution_set_input_layout(tilefft_convolution* convolution,
                                                    const int64_t* strides, int64_t distance,
                                                    int64_t offset);
tilefft_status tilefft_convolution_set_output_layout(tilefft_convolution* convolution,
                                                     const int64_t* strides, int64_t distance,
                                                     int64_t offset);
tilefft_status tilefft_convolution_set_scale(tilefft_convolution* convolution, double scale);
tilefft_status tilefft_convolution_set_max_workspace_bytes(tilefft_convolution* convolution,
                                                           size_t bytes);
tilefft_status tilefft_convolution_set_max_threads(tilefft_convolution* convolution, int threads);

/** Stores the shape of one result. */
tilefft_status tilefft_convolution_get_output_lengths(const tilefft_convolution* convolution,
                                                      size_t lengths[]);
/** The fewest elements that the input and the output must have. */
tilefft_status tilefft_convolution_get_counts(const tilefft_convolution* convolution,
                                              size_t* input_count, size_t* output_count);

/** Checks the fields and plans the convolution, with TILEFFT_IMMEDIATE or TILEFFT_DEFERRED. */
tilefft_status tilefft_convolution_commit(const tilefft_convolution* convolution,
                                          const tilefft_queue* queue, int compilation,
                                          tilefft_convolution_plan** plan);
/** The device memory that one call needs beside its arrays and its filter. */
tilefft_status tilefft_convolution_plan_workspace_bytes(const tilefft_convolution_plan* plan,
                                                        size_t* bytes);
/** As tilefft_plan_explain. */
tilefft_status tilefft_convolution_plan_explain(const tilefft_convolution_plan* plan, char* text,
                                                size_t capacity, size_t* length);
void tilefft_convolution_plan_destroy(tilefft_convolution_plan* plan);

/** Takes packed, row-major taps on the plan's device: one filter, or one for each transform. */
tilefft_status tilefft_filter_create(const tilefft_convolution_plan* plan, const void* taps,
                                     tilefft_filter** filter);
void tilefft_filter_destroy(tilefft_filter* filter);

/** Gives a convolution to the plan's queue, out of place. */
tilefft_status tilefft_convolve(const tilefft_convolution_plan* plan, const void* in,
                                const tilefft_filter* filter, void* out,
                                const tilefft_call_options* options);

/* Caches */

/** The state of the plan cache. */
typedef struct tilefft_plan_cache_info {
  size_t max_plans;
  size_t max_bytes;
  /** Counted from the start of the process. */
  uint64_t hits;
  uint64_t misses;
  size_t plans;
  /** The tables and kernels of those plans. */
  size_t bytes;
  /** The idle workspace, which is kept to lend to calls. */
  size_t workspace_bytes;
} tilefft_plan_cache_info;

tilefft_status tilefft_get_plan_cache_info(tilefft_plan_cache_info* info);
/** Drops the plans that no longer fit. Either limit at 0 switches the cache off. */
tilefft_status tilefft_set_plan_cache_limits(size_t max_plans, size_t max_bytes);
/** Also frees the idle workspace. Plans that the caller holds stay valid. */
tilefft_status tilefft_clear_plan_cache(void);

/** The folder that keeps compiled GPU kernels. If they are not being kept, this gives
 * TILEFFT_UNSUPPORTED_CONFIGURATION, and the reason. */
tilefft_status tilefft_get_kernel_cache_folder(char* text, size_t capacity, size_t* length);
/** How much that folder holds, and may hold. */
tilefft_status tilefft_get_kernel_cache_size(size_t* entries, uint64_t* bytes, uint64_t* max_bytes);
/** Removes the cache's own files, and no others. */
tilefft_status tilefft_clear_kernel_cache(void);

#ifdef __cplusplus
}
#endif

#endif
