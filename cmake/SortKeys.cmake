# Gives halation_count its one use of the CUDA Toolkit, or the stand-in for it.
#
# The object carries its own copy of CUDA's runtime, with every symbol but ours made local. So an
# application links nothing of CUDA's for it, and may have a runtime and a CUB of any version.
if(NOT HALATION_USE_CUB OR NOT HALATION_NVCC)
  message(STATUS "No CUB: CUDA calls will group many distinct attributes on the host")
  target_sources(halation_count PRIVATE count/sort_keys_absent.cpp)
  return()
endif()

# GCC's unique symbols cannot be made local. Clang has none.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(no_unique ,-fno-gnu-unique)
endif()
set(compiled ${CMAKE_CURRENT_BINARY_DIR}/sort_keys_alone.o)
set(linked ${CMAKE_CURRENT_BINARY_DIR}/sort_keys.o)
add_custom_command(
  OUTPUT ${linked}
  # Machine code for sm_90, which is benchmarked. The driver compiles the PTX for any other.
  COMMAND ${HALATION_NVCC} -O2 -DNDEBUG
          -gencode arch=compute_75,code=compute_75 -gencode arch=compute_90,code=sm_90
          -Xcompiler -fPIC,-fvisibility=hidden${no_unique} -I${PROJECT_SOURCE_DIR}
          -c ${CMAKE_CURRENT_SOURCE_DIR}/count/sort_keys.cu -o ${compiled}
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation ${compiled}
          $<TARGET_FILE:CUDA::cudart_static> -o ${linked}
  COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=halation_sort_keys
          --keep-global-symbol=halation_encode_runs ${linked}
  DEPENDS count/sort_keys.cu count/sort_keys.h
  COMMENT "Compiling CUB's sort"
  VERBATIM)
target_sources(halation_count PRIVATE ${linked})
# CUDA's runtime calls shm_open, which glibc has had in its main library only since 2.34.
target_link_libraries(halation_count PRIVATE rt)
