/* Reductions over any set of axes. docs/api.md has the rules. */
#ifndef HALATION_REDUCE_H
#define HALATION_REDUCE_H

#include "halation/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum halation_reduce_op {
  HALATION_REDUCE_SUM = 0,
  HALATION_REDUCE_MEAN = 1
} halation_reduce_op;

typedef struct halation_reduce_options {
  size_t struct_size;
  int32_t op;                      /* halation_reduce_op */
  int32_t axis_count;              /* 0: reduce the axes along which the output's extent is 1 */
  int32_t axes[HALATION_MAX_RANK]; /* negative ones count from the end */
} halation_reduce_options;

static inline halation_reduce_options halation_reduce_defaults(void) {
  halation_reduce_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

/* The output either lacks the reduced axes or has extent 1 along them, and may be of any type. */
HALATION_API halation_status halation_reduce(const halation_view* input,
                                             const halation_view* output,
                                             const halation_reduce_options* options,
                                             const halation_execution* execution);

HALATION_API halation_status halation_reduce_workspace(const halation_view* input,
                                                       const halation_view* output,
                                                       const halation_reduce_options* options,
                                                       const halation_execution* execution,
                                                       size_t* bytes);

#ifdef __cplusplus
}
#endif

#endif
