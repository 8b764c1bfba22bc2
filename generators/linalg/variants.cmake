# Two tables, so that a program which calls addmv alone links none of GEMM's kernels.
set(family addmv)

function(add_addmv type layout)
  halation_add_kernel(addmv TYPE ${type} LAYOUT ${layout} ${ARGN} PARAMS type=${${type}} layout=${layout})
endfunction()
foreach(layout rows columns)
  foreach(type f32 f64 f16 bf16 i8)
    add_addmv(${type} ${layout} CPU_TUNED CUDA)
  endforeach()
endforeach()
foreach(type f32 f16 bf16 i8)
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
  halation_add_kernel(gemm TYPE ${type} LAYOUT packed CPU_TUNED CUDA PARAMS type=${${type}} operands=packed)
  halation_add_kernel(gemm TYPE ${type} LAYOUT direct CUDA PARAMS type=${${type}} operands=direct)
  foreach(width 3 4 7 8 15 16 24 32 48 64)
    halation_add_kernel(small_gemm TYPE ${type} LAYOUT width${width} CPU_TUNED PARAMS type=${${type}} width=${width})
  endforeach()
  halation_add_kernel(pack TYPE ${type} CPU CUDA PARAMS source.type=${${type}} output.type=${${type}})
endforeach()
halation_add_kernel(gemm TYPE f32 LAYOUT aligned CUDA PARAMS type=float32 operands=aligned)

halation_write_table(linalg)
