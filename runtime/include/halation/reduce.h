/* Reductions over any set of axes: output = alpha * reduce(input) + beta * output.
 * docs/reference/reduce.md has the rules. */
#ifndef HALATION_REDUCE_H
#define HALATION_REDUCE_H

#include "halation/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum halation_reduce_op {
  HALATION_REDUCE_SUM = 0,
  HALATION_REDUCE_MEAN = 1,
  HALATION_REDUCE_PROD = 2,
  HALATION_REDUCE_PROD_NONZERO = 3, /* leaves the zeros out */
  HALATION_REDUCE_MIN = 4,
  HALATION_REDUCE_MAX = 5,
  HALATION_REDUCE_ABSMAX = 6, /* the largest magnitude */
  HALATION_REDUCE_NORM1 = 7,
  HALATION_REDUCE_NORM2 = 8,
  HALATION_REDUCE_ARGMIN = 9,
  HALATION_REDUCE_ARGMAX = 10,
  HALATION_REDUCE_VAR = 11,
  HALATION_REDUCE_STD = 12
} halation_reduce_op;

typedef struct halation_reduce_options {
  size_t struct_size;
  int32_t op;                      /* halation_reduce_op */
  int32_t axis_count;              /* 0: reduce the axes along which the output's extent is 1 */
  int32_t axes[HALATION_MAX_RANK]; /* negative ones count from the end */
  int32_t nan_rule;                /* halation_nan_rule */
  int32_t last_index;              /* not 0: a tie gives the last index, and not the first */
  double alpha;                    /* 1 by default. The arg ops take no other */
  double beta;                     /* 0 by default, and then the output is not read */
  /* NULL, or where min, max and absmax also store their indices. It has the output's shape. An
   * index counts through the reduced axes in C order. */
  const halation_view* indices;
  double ddof; /* var and std divide by the number of values less this. 0 by default */
} halation_reduce_options;

static inline halation_reduce_options halation_reduce_defaults(void) {
  halation_reduce_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.alpha = 1;
  return options;
}

/* The output either lacks the reduced axes or has extent 1 along them, and both may be of any real
 * type. */
HALATION_API halation_status halation_reduce(const halation_view* input,
                                             const halation_view* output,
                                             const halation_reduce_options* options,
                                             const halation_execution* execution);

HALATION_API halation_status halation_reduce_workspace(const halation_view* input,
                                                       const halation_view* output,
                                                       const halation_reduce_options* options,
                                                       const halation_execution* execution,
                                                       size_t* bytes);

/* The usual type of a result: NumPy's, but i64 for every integer sum, product and norm1 other
 * than u64's. */
HALATION_API halation_type halation_reduce_type(halation_reduce_op op, halation_type input);

/* The axes of the two views below. As in cuDNN, they are the same whichever way the memory lies. */
typedef enum halation_image_axis {
  HALATION_AXIS_N = 0,
  HALATION_AXIS_C = 1,
  HALATION_AXIS_H = 2,
  HALATION_AXIS_W = 3
} halation_image_axis;

/* A dense batch of images with interleaved channels. */
HALATION_API halation_view halation_nhwc_view(const void* data, halation_type type,
                                              halation_device device, int64_t n, int64_t h,
                                              int64_t w, int64_t c);

/* A dense batch of images with a plane for each channel. */
HALATION_API halation_view halation_nchw_view(const void* data, halation_type type,
                                              halation_device device, int64_t n, int64_t c,
                                              int64_t h, int64_t w);

#ifdef __cplusplus
}
#endif

#endif
