set(family reduce)

# An accumulator's kernels, each for the devices that follow its layout. `fields` are its outputs' types.
function(add_reduction operation type accumulator fields)
  cmake_parse_arguments(arg "" "" "outer;inner;short_rows" ${ARGN})
  set(outputs "")
  foreach(field IN LISTS fields)
    list(APPEND outputs ${${field}})
  endforeach()
  list(JOIN outputs , outputs)
  foreach(layout outer inner short_rows)
    if(arg_${layout})
      halation_add_kernel(reduction OPERATION ${operation} TYPE ${type} LAYOUT ${layout} ${arg_${layout}} STRICT
          PARAMS accumulator=${accumulator} layout=${layout} input.type=${${type}} output.type=${outputs})
    endif()
  endforeach()
endfunction()

set(tuned outer CPU_TUNED CUDA inner CPU_TUNED CUDA)
set(plain outer CPU CUDA inner CUDA)
set(cuda_alone outer CUDA inner CUDA)

add_reduction(sum u8 sum f64 ${tuned})
add_reduction(sum f32 sum f64 ${tuned})
add_reduction(sum f64 sum f64 ${plain})
add_reduction(scaled_sum f64 scaled_sum "f64;f64;f64" ${plain})
add_reduction(integer_sum i64 integer_sum "i64;f64" ${plain})
add_reduction(product f64 product "f64;i64" ${plain})
add_reduction(integer_product i64 integer_product "i64;f64" outer CPU CUDA)

# These store the result's own type, which saves a pass.
add_reduction(sum_to_u8 u8 sum u8 outer CPU_TUNED CUDA)
add_reduction(sum_to_i64 u8 sum i64 outer CPU_TUNED CUDA)
add_reduction(sum_to_f32 f32 sum f32 ${tuned} short_rows CPU_TUNED)
add_reduction(sum_to_f32 f64 sum f32 inner CUDA)
add_reduction(locate f32 locate i64 ${cuda_alone})

add_reduction(extreme u8 extreme u8 ${tuned})
add_reduction(extreme f32 extreme f32 ${tuned} short_rows CPU_TUNED)
# The lowest CPU level compares no vectors of i64, and is five times slower than NumPy at this.
add_reduction(extreme f64 extreme f64 ${tuned})
add_reduction(first_argmax f32 argmax_by_position "f32;i64" ${tuned} short_rows CPU_TUNED)
foreach(type f32 f64 i64)
  add_reduction(argmax ${type} argmax_by_index "${type};i64" ${plain})
endforeach()

# On a GPU these are several times slower through the converting kernel. The runtime takes any such
# variant of an input's own type in place of a wider one.
foreach(type f16 bf16)
  add_reduction(sum ${type} sum f64 ${cuda_alone})
  add_reduction(extreme ${type} extreme f32 ${cuda_alone})
  add_reduction(first_argmax ${type} argmax_by_position "f32;i64" ${cuda_alone})
endforeach()
add_reduction(product f32 product "f64;i64" ${cuda_alone})

halation_add_kernel(grey TYPE u8 CPU_TUNED CUDA)
halation_add_kernel(epilogue CPU CUDA STRICT)

halation_write_table(reduce)
