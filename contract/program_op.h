/* How partial results are joined. It is apart from program.h, whose edits then rebuild no built-in
 * kernel. */
#ifndef HALATION_PIPELINE_PROGRAM_OP_H
#define HALATION_PIPELINE_PROGRAM_OP_H

typedef enum halation_program_op {
  HALATION_PROGRAM_SUM,
  HALATION_PROGRAM_PRODUCT,
  HALATION_PROGRAM_MINIMUM,
  HALATION_PROGRAM_MAXIMUM
} halation_program_op;

#endif
