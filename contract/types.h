/* Element types, border modes and limits. It is public, as halation/types.h. */
#ifndef HALATION_TYPES_H
#define HALATION_TYPES_H

#define HALATION_MAX_RANK 8
/* Of any axis of a pipeline. */
#define HALATION_PIPELINE_MAX_EXTENT 1000000000

typedef enum halation_type {
  HALATION_U8 = 1,
  HALATION_I8 = 2,
  HALATION_U16 = 3,
  HALATION_I16 = 4,
  HALATION_U32 = 5,
  HALATION_I32 = 6,
  HALATION_U64 = 7,
  HALATION_I64 = 8,
  HALATION_F32 = 9,
  HALATION_F64 = 10,
  HALATION_F16 = 11,
  HALATION_BF16 = 12,
  HALATION_C64 = 13, /* complex: two f32, the real part first. For addmv, GEMM and copies */
  HALATION_C128 = 14 /* two f64 */
} halation_type;

/* What lies to the left of a row `a b c d`. */
typedef enum halation_border {
  HALATION_BORDER_EDGE = 0,       /* a a a */
  HALATION_BORDER_CONSTANT = 1,   /* the fill value */
  HALATION_BORDER_SYMMETRIC = 2,  /* c b a */
  HALATION_BORDER_REFLECT101 = 3, /* d c b */
  HALATION_BORDER_WRAP = 4,       /* b c d */
  HALATION_BORDER_INTERIOR = 5    /* outputs whose window leaves the image get the fill value */
} halation_border;

#endif
