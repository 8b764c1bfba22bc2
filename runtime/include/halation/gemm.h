/* output = alpha * op(a) @ op(b) + beta * c. docs/reference/algebra.md has the rules. */
#ifndef HALATION_GEMM_H
#define HALATION_GEMM_H

#include "halation/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum halation_matrix_op {
  HALATION_OP_NONE = 0,
  HALATION_OP_TRANSPOSE = 1,
  HALATION_OP_CONJUGATE_TRANSPOSE = 2,
  HALATION_OP_CONJUGATE = 3
} halation_matrix_op;

/* The lowest precision that f32 and c64 operands may be rounded to. Any but exact asks for tensor
 * cores, and so for cuBLAS. */
typedef enum halation_math {
  HALATION_MATH_EXACT = 0,
  HALATION_MATH_TF32 = 1,
  HALATION_MATH_F16 = 2
} halation_math;

typedef enum halation_library {
  HALATION_LIBRARY_AUTO = 0, /* the faster that keeps the math mode's precision */
  HALATION_LIBRARY_HALIDE = 1,
  HALATION_LIBRARY_CUBLAS = 2 /* where it is installed and takes the product; else Halide */
} halation_library;

typedef struct halation_gemm_options {
  size_t struct_size;
  double alpha;
  double beta; /* with 0, `c` is not read */
  double alpha_imag;
  double beta_imag;
  /* NULL, or one value of any type in the factor's place. On the GPU it is read in stream order. */
  const halation_view* alpha_view;
  const halation_view* beta_view;
  int32_t op_a;    /* halation_matrix_op */
  int32_t op_b;    /* halation_matrix_op */
  int32_t math;    /* halation_math */
  int32_t library; /* halation_library */
  int32_t* ran;    /* NULL, or where to put the halation_library that ran */
} halation_gemm_options;

static inline halation_gemm_options halation_gemm_defaults(void) {
  halation_gemm_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.alpha = 1;
  options.beta = 1;
  return options;
}

/* Strides say how each matrix is stored, leading dimension and all. The shapes are those of
 * numpy.matmul: a factor may be a vector, and axes before the last two are batches, which
 * broadcast. `c` may be NULL (zero), any shape that broadcasts to the output's, or the output
 * itself. */
HALATION_API halation_status halation_gemm(const halation_view* a, const halation_view* b,
                                           const halation_view* c, const halation_view* output,
                                           const halation_gemm_options* options,
                                           const halation_execution* execution);

HALATION_API halation_status halation_gemm_workspace(const halation_view* a, const halation_view* b,
                                                     const halation_view* c,
                                                     const halation_view* output,
                                                     const halation_gemm_options* options,
                                                     const halation_execution* execution,
                                                     size_t* bytes);

/* Sets `product` to a dense view of the output's shape, with a's type and device and no data. */
HALATION_API halation_status halation_gemm_shape(const halation_view* a, const halation_view* b,
                                                 const halation_gemm_options* options,
                                                 halation_view* product);

/* Where each product of a batch has its matrices. No two outputs may share an element. */
typedef struct halation_pointer_batch {
  size_t struct_size;
  int64_t count;
  const void* const* a;
  const void* const* b;
  const void* const* c; /* not read without a view `c`, or with beta 0 */
  void* const* output;
  /* halation_device: where these four arrays are. On the GPU, a call waits to fetch them. */
  int32_t device;
  int32_t reserved;
} halation_pointer_batch;

static inline halation_pointer_batch halation_pointer_batch_defaults(void) {
  halation_pointer_batch batch;
  memset(&batch, 0, sizeof batch);
  batch.struct_size = sizeof batch;
  return batch;
}

/* The views describe one product, and the batch's pointers take the place of their data. */
HALATION_API halation_status halation_gemm_batch(const halation_view* a, const halation_view* b,
                                                 const halation_view* c,
                                                 const halation_view* output,
                                                 const halation_pointer_batch* batch,
                                                 const halation_gemm_options* options,
                                                 const halation_execution* execution);

/* The answer depends on the pointers, so this reads the arrays too. */
HALATION_API halation_status halation_gemm_batch_workspace(
    const halation_view* a, const halation_view* b, const halation_view* c,
    const halation_view* output, const halation_pointer_batch* batch,
    const halation_gemm_options* options, const halation_execution* execution, size_t* bytes);

#ifdef __cplusplus
}
#endif

#endif
