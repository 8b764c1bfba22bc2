# Writes RENAMES, a list for objcopy that gives every global symbol of Halide's runtime (OBJECT) a
# name of ours. Those symbols are weak: under their own names they would merge with an application's
# Halide runtime, handlers and threads included.
execute_process(COMMAND ${NM} --extern-only --defined-only --format=posix ${OBJECT}
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE " [^\n]*\n" ";" symbols "${listing}")

# Generated CUDA code calls these too; runtime/platform/cuda_launch.cpp defines them.
list(APPEND symbols halide_cuda_device_interface halide_cuda_initialize_kernels halide_cuda_run
     halide_cuda_finalize_kernels)
list(REMOVE_ITEM symbols "")

set(renames "")
foreach(symbol IN LISTS symbols)
  string(REPLACE "halide_" "" renamed ${symbol})
  string(APPEND renames "${symbol} halation_rt_${renamed}\n")
endforeach()
file(WRITE ${RENAMES} "${renames}")

# The tests' OpenCL kernels reach the same launcher.
string(REPLACE halide_cuda_ halide_opencl_ renames "${renames}")
file(WRITE ${OPENCL_RENAMES} "${renames}")
