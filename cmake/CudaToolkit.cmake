# The CUDA Toolkit is optional. This sets HALATION_NVCC to its compiler's command, where that works.
#
# nvcc refuses a host compiler that is newer than itself, and some C libraries too, so it is tried.
if(NOT HALATION_GPU_ISAS OR CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(CUDAToolkit 12 QUIET)
if(NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT TARGET CUDA::cudart_static)
  return()
endif()

block(PROPAGATE HALATION_NVCC)
  set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -ccbin ${CMAKE_CXX_COMPILER})
  set(pair "${nvcc};${CUDAToolkit_VERSION};${CMAKE_CXX_COMPILER_VERSION}")
  set(trial ${PROJECT_BINARY_DIR}/CMakeFiles/nvcc_trial)
  if(NOT pair STREQUAL HALATION_NVCC_TRIED)
    file(WRITE ${trial}.cu "#include <cub/device/device_radix_sort.cuh>\n")
    execute_process(COMMAND ${nvcc} -c ${trial}.cu -o ${trial}.o
                    RESULT_VARIABLE status OUTPUT_FILE ${trial}.log ERROR_FILE ${trial}.log)
    set(HALATION_NVCC_TRIED "${pair}" CACHE INTERNAL "")
    set(HALATION_NVCC_STATUS "${status}" CACHE INTERNAL "")
  endif()
  if(HALATION_NVCC_STATUS EQUAL 0)
    set(HALATION_NVCC ${nvcc})
  else()
    message(STATUS "Going without nvcc ${CUDAToolkit_VERSION}, which fails with ${CMAKE_CXX_COMPILER}; see ${trial}.log")
  endif()
endblock()
