/* output = beta * self + alpha * (mat @ vec). docs/reference/algebra.md has the rules. */
#ifndef HALATION_ADDMV_H
#define HALATION_ADDMV_H

#include "halation/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halation_addmv_options {
  size_t struct_size;
  double alpha;
  double beta; /* with 0, `self` is not read */
  double alpha_imag;
  double beta_imag;
  /* NULL, or one value of any type in the factor's place. On the GPU it is read in stream order. */
  const halation_view* alpha_view;
  const halation_view* beta_view;
  int64_t conjugate; /* not 0: multiply by the complex conjugate of `mat` */
} halation_addmv_options;

static inline halation_addmv_options halation_addmv_defaults(void) {
  halation_addmv_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.alpha = 1;
  options.beta = 1;
  return options;
}

/* `self` may be NULL (zero), one value for every row, or the output itself. The strides of `mat`
 * say whether it is stored by rows or by columns. */
HALATION_API halation_status halation_addmv(const halation_view* self, const halation_view* mat,
                                            const halation_view* vec, const halation_view* output,
                                            const halation_addmv_options* options,
                                            const halation_execution* execution);

HALATION_API halation_status halation_addmv_workspace(
    const halation_view* self, const halation_view* mat, const halation_view* vec,
    const halation_view* output, const halation_addmv_options* options,
    const halation_execution* execution, size_t* bytes);

#ifdef __cplusplus
}
#endif

#endif
