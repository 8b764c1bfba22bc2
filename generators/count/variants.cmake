set(family count)

halation_add_kernel(mark_events CPU_TUNED CUDA PARAMS narrow=false)
halation_add_kernel(mark_events OPERATION mark_narrow_events CPU_TUNED PARAMS narrow=true)
halation_add_kernel(bitmap CUDA)
halation_add_kernel(mark_with_bitmap CUDA)
halation_add_kernel(bin_with_bitmap CUDA)

function(add_mark type)
  halation_add_kernel(mark_values TYPE ${type} ${ARGN} PARAMS values.type=${${type}} thresholds.type=${${type}})
endfunction()
foreach(type u8 u16 f32)
  add_mark(${type} CPU_TUNED CUDA)
endforeach()
add_mark(f64 CPU CUDA)

halation_add_kernel(bin_marked CPU_TUNED CUDA PARAMS listed=false)
halation_add_kernel(bin_marked OPERATION bin_listed CUDA PARAMS listed=true)
# The bytes are read one by one, or four to a word.
halation_add_kernel(total TYPE u8 CPU_TUNED CUDA PARAMS input.type=uint8)
halation_add_kernel(total TYPE u32 CUDA PARAMS input.type=uint32)

# Records move as bytes or as words, and an i64 is an index.
foreach(type u8 u32 i64)
  halation_add_kernel(take TYPE ${type} CPU CUDA PARAMS type=${${type}})
endforeach()
halation_add_kernel(take TYPE u32 LAYOUT together CUDA PARAMS type=uint32 columns=4)

halation_write_table(count)
