// What a pipeline's kernels call, for those that no linker has seen.
#include <string_view>

#include "halation/pipeline.h"

// Only their addresses are taken, so they are named by symbol and their types do not matter.
#define HALATION_IMPORTS(each)                                                              \
  each(malloc) each(free) each(error_out_of_memory) each(error_buffer_allocation_too_large) \
      each(copy_to_device) each(cuda_device_interface) each(cuda_initialize_kernels)        \
          each(cuda_finalize_kernels) each(cuda_run)

#define HALATION_DECLARE(name) extern "C" void imported_##name() __asm__("halation_rt_" #name);
HALATION_IMPORTS(HALATION_DECLARE)

const void* halation_pipeline_import(const char* symbol) {
#define HALATION_FIND(name)                             \
  if (symbol == std::string_view("halation_rt_" #name)) \
    return reinterpret_cast<const void*>(imported_##name);
  HALATION_IMPORTS(HALATION_FIND)
  return nullptr;
}
