# What finishes any pipeline's reductions, scans and labels.
set(family partials)

foreach(type i64 f64)
  halation_add_kernel(join TYPE ${type} CPU CUDA STRICT PARAMS partials.type=${${type}} output.type=${${type}})
endforeach()

foreach(type i32 i64 f64)
  set(types terms.type=${${type}} output.type=${${type}})
  halation_add_kernel(scan_down TYPE ${type} CPU_TUNED STRICT PARAMS output.type=${${type}})
  halation_add_kernel(scan_along TYPE ${type} CPU_TUNED STRICT PARAMS ${types})
  halation_add_kernel(segment_totals TYPE ${type} CUDA STRICT PARAMS ${types})
  halation_add_kernel(scan_segments TYPE ${type} CUDA STRICT PARAMS ${types} totals.type=${${type}})
  halation_add_kernel(scan_lines TYPE ${type} CUDA STRICT PARAMS ${types})
endforeach()

foreach(pass pack flood leak seed hook jump differ count number mark paint)
  halation_add_kernel(regions TYPE i32 OPERATION ${pass} CUDA PARAMS pass=${pass} output.type=${i32})
endforeach()
foreach(pass paint unpack)
  halation_add_kernel(regions TYPE u8 OPERATION ${pass} CUDA PARAMS pass=${pass} output.type=${u8})
endforeach()

halation_write_table(pipeline)
