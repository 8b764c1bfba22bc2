/* Memory on the device that runs a call, for a program with no CUDA of its own. It keeps arrays on
 * the GPU from one call to the next. */
#ifndef HALATION_MEMORY_H
#define HALATION_MEMORY_H

#include "halation/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halation_memory halation_memory;

/* On the GPU where `execution` names CUDA, and otherwise on the host. It keeps to that context and
 * stream, which must outlive it. It may be destroyed while work on it is still queued there. */
HALATION_API halation_status halation_memory_create(size_t bytes,
                                                    const halation_execution* execution,
                                                    halation_memory** memory);
HALATION_API void halation_memory_destroy(halation_memory* memory);

/* For a view's `data`, or a workspace. */
HALATION_API void* halation_memory_data(const halation_memory* memory);

/* Copy its first bytes from the host, and to it. Reading waits for the stream. */
HALATION_API halation_status halation_memory_write(halation_memory* memory, const void* host,
                                                   size_t bytes);
HALATION_API halation_status halation_memory_read(const halation_memory* memory, void* host,
                                                  size_t bytes);

/* Waits for all that is queued in the execution's stream. On the CPU, it returns at once. */
HALATION_API halation_status halation_wait(const halation_execution* execution);

#ifdef __cplusplus
}
#endif

#endif
