/* The pipeline compiler, in C99: link Halation::compiler. docs/reference/compiler.md has the rules.
 * Any thread may make any of these calls at any time, until halation_compiled_free(). */
#ifndef HALATION_COMPILER_H
#define HALATION_COMPILER_H

#include "halation/pipeline.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halation_compiled halation_compiled;

typedef struct halation_compile_options {
  size_t struct_size;
  const char* name;     /* the file's path, for messages and for `use` */
  const char* schedule; /* NULL, or the text of a .schedule file */
  /* NULL, or asked every few milliseconds while code is made. Where it returns nonzero, that call
   * ends with HALATION_STOPPED. */
  int (*should_stop)(void* context);
  void* context;
  /* NULL, or declarations that complete or replace the text's own: "input image[y, x]: u8" for an
   * input that has no type or has `...`, and "const levels = 4". */
  const char* given;
} halation_compile_options;

static inline halation_compile_options halation_compile_defaults(void) {
  halation_compile_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

typedef struct halation_axis_info {
  const char* name;
  int64_t halo; /* how far from its own place any result reads, or -1 where there is no bound */
} halation_axis_info;

typedef struct halation_array_info {
  const char* name;
  int32_t type; /* halation_type */
  int32_t rank;
  int32_t axes[HALATION_MAX_RANK]; /* positions in the description's `axes` */
} halation_array_info;

typedef struct halation_param_info {
  const char* name;
  int32_t type;
  const void* initial; /* a value of that type, or NULL where the source gives none */
} halation_param_info;

/* Each list is in the order of the source's declarations. */
typedef struct halation_description {
  const halation_axis_info* axes;
  const halation_array_info *inputs, *outputs;
  const halation_param_info* params;
  size_t axis_count, input_count, output_count, param_count;
} halation_description;

/* Checks a text. One that is wrong gives HALATION_INVALID_ARGUMENT, and halation_last_error() has
 * its place and cause. Code is made by the first call that needs it for a device. */
HALATION_API halation_status halation_compile(const char* text,
                                              const halation_compile_options* options,
                                              halation_compiled** compiled);

/* It lives as long as `compiled`. */
HALATION_API const halation_description* halation_compiled_describe(
    const halation_compiled* compiled);

/* These are as in halation/pipeline.h. A param that is NULL, or all of them, takes its default. */
HALATION_API halation_status halation_compiled_shapes(const halation_compiled* compiled,
                                                      const halation_view* const* inputs,
                                                      halation_view* const* outputs,
                                                      const void* const* params);

HALATION_API halation_status halation_compiled_run(const halation_compiled* compiled,
                                                   const halation_view* const* inputs,
                                                   const halation_view* const* outputs,
                                                   const void* const* params,
                                                   const halation_execution* execution);

HALATION_API halation_status halation_compiled_run_lists(const halation_compiled* compiled,
                                                         const halation_view* const* inputs,
                                                         const halation_view* const* outputs,
                                                         const void* const* params,
                                                         const halation_execution* execution,
                                                         halation_view* found);

HALATION_API halation_status halation_compiled_workspace(const halation_compiled* compiled,
                                                         const halation_view* const* inputs,
                                                         const halation_view* const* outputs,
                                                         const void* const* params,
                                                         const halation_execution* execution,
                                                         size_t* bytes);

HALATION_API void halation_compiled_free(halation_compiled* compiled);

#ifdef __cplusplus
}
#endif

#endif
