# Compiles Halide generators into objects, and writes the kernel table that dispatch, the tests and
# ./dev inspect all read. generators/CMakeLists.txt declares the kernels.

set(HALATION_FEATURES_baseline "")
set(HALATION_FEATURES_avx2 "-sse41-avx-avx2-fma-f16c")
set(HALATION_FEATURES_avx512 "${HALATION_FEATURES_avx2}-avx512-avx512_skylake")
set(HALATION_CUDA_FEATURES "-cuda-cuda_capability_70")
set(HALATION_OPENCL_FEATURES "-opencl-cl_half-cl_doubles-cl_atomics64")
set(HALATION_FEATURES_cuda ${HALATION_CUDA_FEATURES})

# Only the architecture and system: CPU features are chosen at run time.
string(REGEX MATCH "^[^-]+-[^-]+-[^-]+" HALATION_PLATFORM "${Halide_CMAKE_TARGET}")
set(HALATION_KERNEL_DIR ${PROJECT_BINARY_DIR}/kernels)
set(HALATION_RENAMES ${HALATION_KERNEL_DIR}/renames.txt)
set(HALATION_OPENCL_RENAMES ${HALATION_KERNEL_DIR}/opencl/renames.txt)

block(PROPAGATE HALATION_CPU_ISAS HALATION_GPU_ISAS)
  set(isas ${HALATION_ISAS})
  # Halide_HOST_TARGET has no features.
  file(STRINGS /proc/cpuinfo host_flags REGEX "^flags" LIMIT_COUNT 1)
  if(isas STREQUAL "all" AND HALATION_PLATFORM MATCHES "^x86")
    set(isas baseline avx2 avx512 cuda)
  elseif(isas STREQUAL "all")
    set(isas baseline cuda)
  elseif(NOT HALATION_PLATFORM MATCHES "^x86")
    list(TRANSFORM isas REPLACE host baseline)
  elseif(host_flags MATCHES " avx512bw")
    list(TRANSFORM isas REPLACE host avx512)
  elseif(host_flags MATCHES " avx2")
    list(TRANSFORM isas REPLACE host avx2)
  else()
    list(TRANSFORM isas REPLACE host baseline)
  endif()

  set(HALATION_CPU_ISAS "")
  set(HALATION_GPU_ISAS "")
  foreach(isa baseline avx2 avx512)
    if(isa IN_LIST isas)
      list(APPEND HALATION_CPU_ISAS ${isa})
    endif()
  endforeach()
  if(cuda IN_LIST isas)
    set(HALATION_GPU_ISAS cuda)
  endif()
  list(REMOVE_ITEM isas baseline avx2 avx512 cuda)
  if(isas OR NOT HALATION_CPU_ISAS)
    message(FATAL_ERROR "HALATION_ISAS is '${HALATION_ISAS}'. Give all, or one or more of host, "
                        "baseline, avx2 and avx512, with or without cuda.")
  endif()
endblock()

# Halide.h takes longer to compile than most of what includes it.
function(halation_reuse_headers target from)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${from})
  endif()
endfunction()

# The one copy of Halide's runtime that all kernels share, and the list that renames its symbols.
function(halation_add_halide_runtime generator)
  set(object ${HALATION_KERNEL_DIR}/shared_runtime.o)
  set(script ${PROJECT_SOURCE_DIR}/cmake/RenameRuntime.cmake)
  file(MAKE_DIRECTORY ${HALATION_KERNEL_DIR}/opencl)
  add_custom_command(
    OUTPUT ${object} ${HALATION_RENAMES}
    COMMAND ${generator} -r shared_runtime -e object -o ${HALATION_KERNEL_DIR}
            target=${HALATION_PLATFORM}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJECT=${object} -DRENAMES=${HALATION_RENAMES}
            -DOPENCL_RENAMES=${HALATION_OPENCL_RENAMES} -P ${script}
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${HALATION_RENAMES} ${object}
    DEPENDS ${script}
    COMMENT "Generating Halide's runtime"
    VERBATIM)
  add_custom_target(halation_halide_runtime DEPENDS ${object})
  set_property(GLOBAL APPEND PROPERTY HALATION_transfer_OBJECTS ${object})
endfunction()

# The same row with OpenCL C in place of its PTX, for tests/opencl/. Only those tests build it.
function(halation_add_opencl_row row generator)
  set(object ${HALATION_KERNEL_DIR}/opencl/${row}.o)
  string(REPLACE ${HALATION_CUDA_FEATURES} ${HALATION_OPENCL_FEATURES} arguments "${ARGN}")
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CMAKE_COMMAND} -E env LD_PRELOAD=$<TARGET_FILE:halation_opencl_constants>
            $<TARGET_FILE:${generator}> ${arguments} -e object -o ${HALATION_KERNEL_DIR}/opencl
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${HALATION_OPENCL_RENAMES} ${object}
    DEPENDS ${generator} halation_opencl_constants ${HALATION_RENAMES}
    COMMENT "Generating ${row} for OpenCL"
    VERBATIM)
  set_property(GLOBAL APPEND PROPERTY HALATION_opencl_OBJECTS ${object})
endfunction()

# halation_add_kernel(FAMILY NAME GENERATOR name [CPU|CPU_TUNED] [CUDA|CUDA_STRICT] [STRICT]
#                     [REGISTERS count] [PARAMS key=value...])
#
# Adds the kernel `kernels::FAMILY_NAME`, with one row of the table per instruction set. CPU_TUNED
# compiles it for every CPU level, and CPU for the lowest alone. REGISTERS caps those of a CUDA thread.
# CUDA_STRICT adds floats in the order written, for kernels whose threads may share an output.
# STRICT does so on every device, and lets no NaN or infinity be assumed away.
function(halation_add_kernel family name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "CPU;CPU_TUNED;CUDA;CUDA_STRICT;STRICT" "GENERATOR;REGISTERS" "PARAMS")
  set(kernel ${family}_${name})
  set(isas "")
  if(arg_CPU_TUNED)
    set(isas ${HALATION_CPU_ISAS})
  elseif(arg_CPU)
    list(GET HALATION_CPU_ISAS 0 isas)
  endif()
  if(arg_CUDA_STRICT)
    string(APPEND HALATION_FEATURES_cuda -strict_float)
  endif()
  if(arg_CUDA OR arg_CUDA_STRICT)
    list(APPEND isas ${HALATION_GPU_ISAS})
  endif()

  if(NOT arg_REGISTERS)
    set(arg_REGISTERS 0)
  endif()
  set(entries "")
  set(machine_code nullptr)
  foreach(isa baseline avx2 avx512 cuda)
    if(NOT isa IN_LIST isas)
      list(APPEND entries nullptr)
      continue()
    endif()
    set(row ${kernel}_${isa})
    set(object ${HALATION_KERNEL_DIR}/${row}.o)
    set(target ${HALATION_PLATFORM}${HALATION_FEATURES_${isa}})
    if(arg_STRICT)
      string(APPEND target -strict_float)
    endif()
    set(generate halation_${family}_generator -g ${arg_GENERATOR} -f halation_kernel_${row} -n ${row}
        target=${target}-no_runtime-no_bounds_query-user_context ${arg_PARAMS})
    set(outputs object)
    set(assemble "")
    set(assembler "")
    if(isa STREQUAL cuda AND HALATION_MACHINE_CODE)
      set(outputs object,device_code)
      set(machine_code halation_kernel_${row}_machine_code)
      set(assembler ${PROJECT_SOURCE_DIR}/scripts/add-machine-code.sh)
      set(assemble COMMAND ${assembler} ${CUDAToolkit_BIN_DIR} ${CMAKE_OBJCOPY} ${HALATION_KERNEL_DIR}/${row}
                   ${machine_code} ${arg_REGISTERS} ${HALATION_MACHINE_CODE})
      # Weak, since the tests' OpenCL rows have none.
      set_property(GLOBAL APPEND_STRING PROPERTY HALATION_${family}_ENTRY_POINTS
                   "extern \"C\" [[gnu::weak]] const char ${machine_code}[];\n")
    endif()
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${generate} -e ${outputs} -o ${HALATION_KERNEL_DIR}
      COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${HALATION_RENAMES} ${object}
      ${assemble}
      DEPENDS halation_${family}_generator ${HALATION_RENAMES} ${assembler}
      COMMENT "Generating ${row}"
      VERBATIM)

    if(isa STREQUAL cuda AND HALATION_BUILD_TESTS AND HALATION_BUILD_APPS)
      halation_add_opencl_row(${row} ${generate})
    endif()

    set(listing assembly)
    if(isa STREQUAL cuda)
      set(listing device_code)
    endif()
    add_custom_target(inspect_${row}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/inspect
      COMMAND ${generate} -e conceptual_stmt,${listing} -o ${PROJECT_BINARY_DIR}/inspect
      COMMENT "Lowering ${row}"
      VERBATIM)

    list(APPEND entries halation_kernel_${row}_argv)
    set_property(GLOBAL APPEND PROPERTY HALATION_${family}_OBJECTS ${object})
    set_property(GLOBAL APPEND PROPERTY HALATION_ROWS ${row})
    set_property(GLOBAL APPEND_STRING PROPERTY HALATION_${family}_ENTRY_POINTS
                 "extern \"C\" int halation_kernel_${row}_argv(void**);\n")
  endforeach()

  list(JOIN entries ", " entries)
  set_property(GLOBAL APPEND PROPERTY HALATION_${family}_KERNELS &${kernel})
  set_property(GLOBAL APPEND_STRING PROPERTY HALATION_${family}_DEFINITIONS
               "inline constexpr Kernel ${kernel}{\"${kernel}\", {${entries}}, ${arg_REGISTERS}, ${machine_code}};\n")
endfunction()

# Closes a family: writes kernels/FAMILY_table.h and adds the target that builds its objects.
function(halation_finish_family family)
  foreach(part OBJECTS ENTRY_POINTS KERNELS DEFINITIONS)
    get_property(${part} GLOBAL PROPERTY HALATION_${family}_${part})
  endforeach()
  list(JOIN KERNELS ", " KERNELS)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/kernel_table.h.in
                 ${HALATION_KERNEL_DIR}/${family}_table.h @ONLY)
  add_custom_target(halation_${family}_kernels DEPENDS ${OBJECTS})
  add_dependencies(halation_${family}_kernels halation_halide_runtime)

  get_property(rows GLOBAL PROPERTY HALATION_ROWS)
  list(JOIN rows "\n" rows)
  file(WRITE ${HALATION_KERNEL_DIR}/rows.txt "${rows}\n")
endfunction()

# Puts a family's objects into a library.
function(halation_link_kernels library family)
  get_property(objects GLOBAL PROPERTY HALATION_${family}_OBJECTS)
  target_sources(${library} PRIVATE ${objects})
  add_dependencies(${library} halation_${family}_kernels)
endfunction()
