/* What every operation shares: statuses, views, and where a call runs. Compiles as C99 and C++11.
 */
#ifndef HALATION_CORE_H
#define HALATION_CORE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "halation/types.h"

#define HALATION_API __attribute__((visibility("default")))
#define HALATION_MAX_THREADS 1024

#ifdef __cplusplus
extern "C" {
#endif

typedef enum halation_status {
  HALATION_OK = 0,
  HALATION_INVALID_ARGUMENT = 1,
  HALATION_UNSUPPORTED = 2, /* a type, size or instruction set past what Halation handles */
  HALATION_NO_DEVICE = 3,   /* CUDA was asked for, and there is no usable driver or GPU */
  HALATION_OUT_OF_MEMORY = 4,
  HALATION_BUFFER_TOO_SMALL = 5, /* a workspace or a list of results */
  HALATION_DEVICE_ERROR = 6,
  HALATION_INTERNAL_ERROR = 7,
  HALATION_STOPPED = 8 /* the caller asked a compile or a run of steps to end */
} halation_status;

typedef enum halation_device {
  HALATION_DEVICE_DEFAULT = 0, /* in a view: the host. In an execution: where the views are */
  HALATION_CPU = 1,
  HALATION_CUDA = 2
} halation_device;

typedef enum halation_nan_rule {
  HALATION_NAN_PROPAGATE = 0,
  HALATION_NAN_SKIP = 1 /* it is as if absent */
} halation_nan_rule;

typedef enum halation_isa {
  HALATION_ISA_BEST = 0,
  HALATION_ISA_BASELINE = 1,
  HALATION_ISA_AVX2 = 2,
  HALATION_ISA_AVX512 = 3
} halation_isa;

/* Borrowed memory. Axes are in NumPy's order, and `data` points at index 0 of each. Strides count
 * elements, not bytes; they may be negative, and zero on an input. */
typedef struct halation_view {
  void* data;
  int32_t type;   /* halation_type */
  int32_t device; /* halation_device */
  int32_t rank;
  int64_t shape[HALATION_MAX_RANK];
  int64_t strides[HALATION_MAX_RANK];
} halation_view;

/* Where and how a call runs. Like every struct that starts with `struct_size`, it may grow: start
 * from its _defaults() function, or pass NULL for the defaults. */
typedef struct halation_execution {
  size_t struct_size;
  int32_t device;     /* halation_device. CUDA with host views copies over and back, and waits */
  int32_t threads;    /* 0: halation_default_threads() */
  void* cuda_context; /* a CUcontext. NULL: one on the GPU that holds the views */
  void* cuda_stream;  /* a CUstream or cudaStream_t. NULL: the default stream */
  void* workspace;    /* on the device that runs the call. NULL: the call allocates its own */
  size_t workspace_bytes;
  int64_t isa; /* halation_isa: the highest CPU level to use */
  /* NULL, or what a long run of steps calls some ten times a second, on the calling thread. Any
   * result but 0 ends the call with HALATION_STOPPED, and leaves its outputs unspecified. */
  int (*progress)(void* progress_context, int64_t steps_taken, int64_t steps_at_most);
  void* progress_context;
} halation_execution;

static inline halation_execution halation_execution_defaults(void) {
  halation_execution execution;
  memset(&execution, 0, sizeof execution);
  execution.struct_size = sizeof execution;
  return execution;
}

/* A C-order view with no gaps. A rank past HALATION_MAX_RANK makes a view that calls refuse. */
HALATION_API halation_view halation_dense_view(const void* data, halation_type type,
                                               halation_device device, int32_t rank,
                                               const int64_t* shape);

/* Why this thread's last failed call failed. Valid until its next failure. */
HALATION_API const char* halation_last_error(void);

HALATION_API const char* halation_version(void);

/* Bytes an element, and a name such as "f32". 0 and NULL for a value that is no type. */
HALATION_API size_t halation_type_size(int32_t type);
HALATION_API const char* halation_type_name(int32_t type);

/* The CPUs that affinity and cgroup quotas leave this process, as of its first call. */
HALATION_API int32_t halation_default_threads(void);

/* The highest level that this CPU runs. */
HALATION_API halation_isa halation_best_isa(void);

/* HALATION_OK where a driver and a GPU are usable. Otherwise halation_last_error() says why not. */
HALATION_API halation_status halation_check_cuda(void);

/* Copies between views of one shape. A change of type rounds to nearest, ties to even, and
 * saturates; NaN becomes the integer 0. A complex input needs a complex output. */
HALATION_API halation_status halation_copy(const halation_view* input, const halation_view* output,
                                           const halation_execution* execution);

/* Each operation has a query like this one: the workspace that the same arguments need. Data
 * pointers may be NULL, which stands for views that do not overlap. */
HALATION_API halation_status halation_copy_workspace(const halation_view* input,
                                                     const halation_view* output,
                                                     const halation_execution* execution,
                                                     size_t* bytes);

#ifdef __cplusplus
}
#endif

#endif
