/* Runs a compiled pipeline. Its own header has typed functions that call these. */
#ifndef HALATION_PIPELINE_H
#define HALATION_PIPELINE_H

#include "halation/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halation_pipeline halation_pipeline;

/* The lists are in the order of the source's declarations. An output that is NULL, or a view whose
 * type is 0, is left out, with the work that it alone needs. Each param points at a value of its
 * declared type. */
HALATION_API halation_status halation_pipeline_run(const halation_pipeline* pipeline,
                                                   const halation_view* const* inputs,
                                                   const halation_view* const* outputs,
                                                   const void* const* params,
                                                   const halation_execution* execution);

/* The same, where an output is a list. Its view has room for the list's limit, as
 * halation_pipeline_shapes() gives it. `found` has a view for each output, and that of each which
 * is asked for becomes the part that was filled. On CUDA this waits for the lists' lengths. */
HALATION_API halation_status halation_pipeline_run_lists(const halation_pipeline* pipeline,
                                                         const halation_view* const* inputs,
                                                         const halation_view* const* outputs,
                                                         const void* const* params,
                                                         const halation_execution* execution,
                                                         halation_view* found);

/* This and the next read only the params that size an axis or a window. */
HALATION_API halation_status halation_pipeline_workspace(const halation_pipeline* pipeline,
                                                         const halation_view* const* inputs,
                                                         const halation_view* const* outputs,
                                                         const void* const* params,
                                                         const halation_execution* execution,
                                                         size_t* bytes);

/* Makes each output that is not NULL a dense view of the right type and shape, on the inputs'
 * device, with no data. */
HALATION_API halation_status halation_pipeline_shapes(const halation_pipeline* pipeline,
                                                      const halation_view* const* inputs,
                                                      halation_view* const* outputs,
                                                      const void* const* params);

/* For the compiler's loader: a function of this runtime's that kernels call, or NULL. */
HALATION_API const void* halation_pipeline_import(const char* symbol);

#ifdef __cplusplus
}
#endif

#endif
