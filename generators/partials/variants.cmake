# What finishes any pipeline's reductions and scans.
set(family partials)

foreach(type i64 f64)
  halation_add_kernel(join TYPE ${type} CPU CUDA STRICT PARAMS partials.type=${${type}} output.type=${${type}})
  halation_add_kernel(scan TYPE ${type} CPU CUDA STRICT PARAMS output.type=${${type}})
endforeach()

halation_write_table(pipeline)
