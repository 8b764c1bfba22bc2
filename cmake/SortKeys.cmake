# Gives halation_count its one use of the CUDA Toolkit, or the stand-in for it.
#
# The object carries its own copy of CUDA's runtime, with every symbol but ours made local. So an
# application links nothing of CUDA's for it, and may have a runtime and a CUB of any version.
if(HALATION_USE_CUB AND HALATION_GPU_ISAS AND NOT CMAKE_CROSSCOMPILING)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT HALATION_USE_CUB OR NOT TARGET CUDA::cudart_static OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "No CUB: CUDA calls will group many distinct attributes on the host")
  target_sources(halation_count PRIVATE count/sort_keys_absent.cpp)
  return()
endif()

set(compiled ${CMAKE_CURRENT_BINARY_DIR}/sort_keys_alone.o)
set(linked ${CMAKE_CURRENT_BINARY_DIR}/sort_keys.o)
add_custom_command(
  OUTPUT ${linked}
  # Machine code for sm_90, which is benchmarked. The driver compiles the PTX for any other.
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O2 -DNDEBUG -ccbin ${CMAKE_CXX_COMPILER}
          -gencode arch=compute_75,code=compute_75 -gencode arch=compute_90,code=sm_90
          -Xcompiler -fPIC,-fvisibility=hidden,-fno-gnu-unique -I${PROJECT_SOURCE_DIR}
          -c ${CMAKE_CURRENT_SOURCE_DIR}/count/sort_keys.cu -o ${compiled}
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation ${compiled}
          $<TARGET_FILE:CUDA::cudart_static> -o ${linked}
  COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=halation_sort_keys ${linked}
  DEPENDS count/sort_keys.cu count/sort_keys.h
  COMMENT "Compiling CUB's sort"
  VERBATIM)
target_sources(halation_count PRIVATE ${linked})
