# Two tables, so that a program which calls addmv alone links none of GEMM's kernels.
set(family addmv)

function(add_addmv type layout)
  halation_add_kernel(addmv TYPE ${type} LAYOUT ${layout} ${ARGN} PARAMS type=${${type}} layout=${layout})
endfunction()
foreach(layout rows columns)
  add_addmv(f32 ${layout} CPU_TUNED CUDA)
  add_addmv(f16 ${layout} CPU_TUNED CUDA)
  add_addmv(f64 ${layout} CPU CUDA)
  # On a GPU this is five times slower through the converting kernel.
  add_addmv(bf16 ${layout} CUDA)
endforeach()
foreach(type f32 f16 bf16)
  add_addmv(${type} aligned_rows CUDA)
endforeach()

# GEMM ends with these too. `type` is the operands', and `products` that of the kernels that multiply them.
function(add_epilogue type planes products)
  halation_add_kernel(epilogue TYPE ${type} CPU CUDA STRICT PARAMS planes=${planes} type=${${products}})
endfunction()
add_epilogue(f32 real f32)
add_epilogue(f64 real f64)
add_epilogue(c64 complex f32)
add_epilogue(c128 complex f64)
add_epilogue(i8 integer f32)
add_epilogue(i32 halves f64)

halation_write_table(linalg)

set(family gemm)

foreach(type f32 f64)
  foreach(layout packed direct)
    halation_add_kernel(gemm TYPE ${type} LAYOUT ${layout} CPU_TUNED CUDA PARAMS type=${${type}} operands=${layout})
  endforeach()
  halation_add_kernel(pack TYPE ${type} CPU CUDA PARAMS source.type=${${type}} output.type=${${type}})
endforeach()
halation_add_kernel(gemm TYPE f32 LAYOUT aligned CUDA PARAMS type=float32 operands=aligned)

halation_write_table(linalg)
