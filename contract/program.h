/* A compiled pipeline as data, which the compiler writes and the runtime follows. It is no
 * part of the API: a pipeline is compiled by the Halation that it links. */
#ifndef HALATION_PIPELINE_PROGRAM_H
#define HALATION_PIPELINE_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

#include "contract/program_op.h"

/* Raised with any change to these structs, or to contract/pipeline.h. */
#define HALATION_PROGRAM_VERSION 9

#define HALATION_LIST(type) \
  struct {                  \
    type const* items;      \
    size_t count;           \
  }

typedef enum halation_program_kind {
  HALATION_PROGRAM_INPUT,
  HALATION_PROGRAM_TABLE,
  HALATION_PROGRAM_PAST,
  HALATION_PROGRAM_MAP,
  HALATION_PROGRAM_REDUCE,
  HALATION_PROGRAM_SCATTER,
  HALATION_PROGRAM_SCAN,
  HALATION_PROGRAM_RECURRENCE,
  HALATION_PROGRAM_MASK,
  HALATION_PROGRAM_LIST,
  HALATION_PROGRAM_COMPONENTS,
  HALATION_PROGRAM_CARRIED,
  HALATION_PROGRAM_LAST
} halation_program_kind;

/* '#' pushes the value, 'e' the extent of that axis, and 'p' that param. '+', '-', '*', '/', '%',
 * and '<' and '>' for the smaller and the larger, replace two numbers by one; so do 'A', 'S', 'M'
 * and 'D' of floats. 'c' makes a float of an integer, and 'i' an integer of a whole float. 'f'
 * rounds one to f32, 'l' down, and 'r' to the nearest whole number. */
typedef struct halation_program_term {
  int32_t operation;
  int64_t value;
} halation_program_term;

typedef struct halation_program_axis {
  const char* name;
  int64_t fixed, assumed; /* by the source and by the plan, or 0 */
  int64_t limit;          /* of the list whose length it is, or 0 */
  int32_t is_channel;
  int32_t is_listed; /* whether its extent is a list's length, or is made from one */
  HALATION_LIST(halation_program_term) formula;
} halation_program_axis;

typedef struct halation_program_need {
  int32_t axis;
  int64_t extent;
} halation_program_need;

typedef struct halation_program_array {
  const char* name;
  int32_t kind, type;
  int32_t dense_position; /* of the axis that rows lie along, or -1 */
  int32_t interleaved;    /* whether the last axis lies within those rows */
  int32_t is_dense;       /* whether its step needs it with no gaps, in C order */
  int32_t past_of;        /* the recurrence whose memory it is, or -1 */
  HALATION_LIST(int32_t) axes;
  HALATION_LIST(halation_program_need) needs;
  HALATION_LIST(uint64_t) entries; /* a table's bytes */
} halation_program_array;

/* The interior is where (scale * v + offset) // divisor lies inside `axis`, for every offset. */
typedef struct halation_program_limit {
  int32_t along_y, axis;
  int64_t scale, lowest_offset, highest_offset, divisor;
} halation_program_limit;

/* A kernel for the interior, or a general one. On the CPU the first's tile is the least that it
 * takes, and the second's is a task's. On CUDA they are a thread's and a block's. */
typedef struct halation_program_kernel {
  int32_t columns, rows;
  int32_t shares_tile;     /* whether a CUDA block's threads do, so that it has one shape */
  int32_t widest;          /* that a CUDA block's threads lie along x */
  int32_t max_registers;   /* or 0 */
  int32_t depth, least[3]; /* of an iteration's: its steps, and the extents that it needs */
  int (*entry_points[4])(void**);
} halation_program_kernel;

/* Arrays, or -1. compiler/ir/steps/iterate.h has their meanings, and compiler/ir/plan.h a side's.
 */
typedef struct halation_program_state {
  int32_t start, carried, next, last;
} halation_program_state;

typedef struct halation_program_side {
  int32_t axis, reach, wraps;
} halation_program_side;

typedef struct halation_program_iteration {
  int32_t id, has_test, undoes_last;
  int32_t depth; /* the most steps in one of the CPU's passes */
  HALATION_LIST(halation_program_term) count;
  HALATION_LIST(halation_program_state) states;
  halation_program_state counter;
  halation_program_side sides[3];
} halation_program_iteration;

typedef struct halation_program_step {
  int32_t iteration;               /* that takes it in each step, or -1 */
  halation_program_iteration loop; /* where it writes the last values of states */
  int32_t x, y, channel;           /* axes, or -1 */
  int32_t kept;                    /* how many of the outer axes a reduction keeps */
  int32_t band_reader;             /* the step that takes its rows a band at a time, or -1 */
  int32_t phases;                  /* the CPU's interior starts and ends at multiples of this */
  int32_t op;
  int32_t is_backward, is_coupled, is_by_lines; /* of a recurrence */
  int32_t connectivity, is_seeded;              /* of components */
  HALATION_LIST(int32_t) scanned;               /* positions */
  HALATION_LIST(int32_t) outer, extents, params, reads, writes, streamed;
  HALATION_LIST(halation_program_limit) limits;
  halation_program_kernel cpu_interior, cpu_general, aligned_interior, unaligned_interior,
      cuda_general;
} halation_program_step;

typedef struct halation_program_assumed {
  int64_t param, value;
} halation_program_assumed;

typedef struct halation_program_plan {
  int32_t on_cuda;
  HALATION_LIST(halation_program_assumed) params;
  HALATION_LIST(halation_program_axis) axes;
  HALATION_LIST(halation_program_array) arrays;
  HALATION_LIST(halation_program_step) steps;
} halation_program_plan;

typedef struct halation_program_param {
  const char* name;
  int32_t type;
  int32_t sizes;                 /* whether an extent is made of it */
  HALATION_LIST(uint64_t) range; /* nothing, or its least and its most, as elements of its type */
  HALATION_LIST(int32_t) fills;  /* the arrays of integers whose border it is */
} halation_program_param;

struct halation_pipeline {
  int32_t version;
  HALATION_LIST(int32_t) inputs, outputs; /* arrays, which are the same in every plan */
  HALATION_LIST(halation_program_param) params;
  HALATION_LIST(halation_program_plan) plans;
};

#undef HALATION_LIST

#endif
