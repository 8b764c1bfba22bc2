# Compiles Halide generators into objects, and writes the kernel table that dispatch, the tests and
# ./dev inspect all read. Each generators/FAMILY/variants.cmake declares the kernels.

set(HALATION_FEATURES_baseline "")
set(HALATION_FEATURES_avx2 "-sse41-avx-avx2-fma-f16c")
set(HALATION_FEATURES_avx512 "${HALATION_FEATURES_avx2}-avx512-avx512_skylake")
set(HALATION_CUDA_FEATURES "-cuda-cuda_capability_70")
set(HALATION_OPENCL_FEATURES "-opencl-cl_half-cl_doubles-cl_atomics64")
set(HALATION_FEATURES_cuda ${HALATION_CUDA_FEATURES})

# Only the architecture and system: CPU features are chosen at run time.
string(REGEX MATCH "^[^-]+-[^-]+-[^-]+" HALATION_PLATFORM "${Halide_CMAKE_TARGET}")
set(HALATION_KERNEL_DIR ${PROJECT_BINARY_DIR}/kernels)
if(HALATION_KERNELS_FROM)
  set(HALATION_KERNEL_DIR ${HALATION_KERNELS_FROM}/kernels)
endif()
set(HALATION_RENAMES ${HALATION_KERNEL_DIR}/renames.txt)
set(HALATION_OPENCL_RENAMES ${HALATION_KERNEL_DIR}/opencl/renames.txt)

# HALATION_CPU_ISAS and HALATION_GPU_ISAS are what the build is for, and HALATION_ROW_ISAS those of them
# that it compiles now. A kernel that has one CPU level has HALATION_PLAIN_ISA.
block(PROPAGATE HALATION_CPU_ISAS HALATION_GPU_ISAS HALATION_ROW_ISAS HALATION_PLAIN_ISA)
  # Halide_HOST_TARGET has no features.
  file(STRINGS /proc/cpuinfo host_flags REGEX "^flags" LIMIT_COUNT 1)
  set(all baseline cuda)
  set(host baseline)
  if(HALATION_PLATFORM MATCHES "^x86")
    list(APPEND all avx2 avx512)
    if(host_flags MATCHES " avx512bw")
      set(host avx512)
    elseif(host_flags MATCHES " avx2")
      set(host avx2)
    endif()
  endif()
  set(isas ${HALATION_ISAS})
  if(isas STREQUAL "all")
    set(isas ${all})
  endif()
  list(TRANSFORM isas REPLACE host ${host})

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
  list(GET HALATION_CPU_ISAS 0 HALATION_PLAIN_ISA)
  set(HALATION_ROW_ISAS ${HALATION_CPU_ISAS} ${HALATION_GPU_ISAS})
  if(HALATION_HOST_ALONE AND host IN_LIST HALATION_CPU_ISAS)
    set(HALATION_ROW_ISAS ${host})
  endif()
endblock()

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
  string(REGEX REPLACE "-cuda-cuda_capability_[0-9]+" ${HALATION_OPENCL_FEATURES} arguments "${ARGN}")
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

# Halide's names of the element types, for a kernel's parameters.
foreach(bits 8 16 32 64)
  set(u${bits} uint${bits})
  set(i${bits} int${bits})
  set(f${bits} float${bits})
endforeach()
set(bf16 bfloat16)

# One row: an object, and a target that lists its code. The rest is the Generator's name and parameters.
function(halation_add_row row architectures)
  set(program halation_${family}_generator)
  set(script ${PROJECT_SOURCE_DIR}/scripts/generate-kernel.sh)
  set(cache -)
  if(HALATION_KERNEL_CACHE)
    set(cache ${HALATION_KERNEL_CACHE})
  endif()
  add_custom_command(
    OUTPUT ${HALATION_KERNEL_DIR}/${row}.o
    COMMAND ${script} $<TARGET_FILE:${program}> ${HALATION_KERNEL_DIR}/${row} ${CMAKE_OBJCOPY} ${HALATION_RENAMES}
            ${cache} ${CUDAToolkit_BIN_DIR}/. ${architectures} ${ARGN}
    DEPENDS ${program} ${HALATION_RENAMES} ${script}
    COMMENT "Generating ${row}"
    VERBATIM)

  set(arguments -f halation_kernel_${row} -n ${row} -g ${ARGN})
  set(listing assembly)
  if(row MATCHES "_cuda[0-9]*$")
    set(listing device_code)
    if(HALATION_BUILD_TESTS AND HALATION_BUILD_APPS)
      halation_add_opencl_row(${row} ${program} ${arguments})
    endif()
  endif()
  add_custom_target(inspect_${row}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/inspect
    COMMAND ${program} ${arguments} -e conceptual_stmt,${listing} -o ${PROJECT_BINARY_DIR}/inspect
    COMMENT "Lowering ${row}"
    VERBATIM)
  set_property(GLOBAL APPEND PROPERTY HALATION_${family}_OBJECTS ${HALATION_KERNEL_DIR}/${row}.o)
  set_property(GLOBAL APPEND PROPERTY HALATION_ROWS ${row})
endfunction()

# halation_add_kernel(GENERATOR [OPERATION name] [TYPE type] [LAYOUT name]
#                     [CPU|CPU_TUNED] [CUDA|CUDA_STRICT] [GPU_LEVELS capability...] [STRICT] [PARAMS key=value...])
#
# Declares a kernel of ${family}. The runtime finds it by the operation, which is by default the
# Generator's name, the type and the layout.
#
# CPU_TUNED compiles it for every CPU level, and CPU for the lowest alone. CUDA compiles it for any GPU,
# and GPU_LEVELS again for those from each rising capability on: 75, 80 or 86.
# CUDA_STRICT adds floats in the order written, for kernels whose threads may share an output.
# STRICT does so on every device, and lets no NaN or infinity be assumed away.
function(halation_add_kernel generator)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CPU;CPU_TUNED;CUDA;CUDA_STRICT;STRICT" "OPERATION;TYPE;LAYOUT" "GPU_LEVELS;PARAMS")
  if(NOT arg_OPERATION)
    set(arg_OPERATION ${generator})
  endif()
  set(name ${family} ${arg_TYPE} ${arg_OPERATION} ${arg_LAYOUT})
  list(REMOVE_DUPLICATES name)
  list(JOIN name _ name)
  foreach(part TYPE LAYOUT)
    if(NOT arg_${part})
      set(arg_${part} any)
    endif()
  endforeach()

  set(devices "")
  if(arg_CPU_TUNED OR arg_CPU)
    list(APPEND devices baseline)
    set(rows_baseline ${HALATION_ROW_ISAS})
    list(REMOVE_ITEM rows_baseline cuda)
  endif()
  if(arg_CPU)
    set(rows_baseline ${HALATION_PLAIN_ISA})
    # Their schedules are for narrow vectors. With AVX-512's, Halide takes many minutes over some.
    set(HALATION_FEATURES_${HALATION_PLAIN_ISA} "")
  endif()
  if(arg_CUDA OR arg_CUDA_STRICT)
    list(APPEND devices cuda)
  endif()
  set(rows_cuda "")
  if(cuda IN_LIST HALATION_ROW_ISAS)
    set(rows_cuda cuda)
    foreach(level IN LISTS arg_GPU_LEVELS)
      if(NOT level MATCHES "^(75|80|86)$")
        message(FATAL_ERROR "${name} has GPU_LEVELS ${level}. Halide has targets for 75, 80 and 86.")
      endif()
      list(APPEND rows_cuda cuda${level})
      set(HALATION_FEATURES_cuda${level} -cuda-cuda_capability_${level})
    endforeach()
  endif()

  foreach(device IN LISTS devices)
    set(features -no_runtime-no_bounds_query-user_context)
    if(arg_STRICT OR (arg_CUDA_STRICT AND device STREQUAL cuda))
      string(PREPEND features -strict_float)
    endif()
    set(has_machine_code 0)
    foreach(isa IN LISTS rows_${device})
      set(architectures "")
      if(isa MATCHES "^cuda")
        foreach(architecture IN LISTS HALATION_MACHINE_CODE)
          # A GPU runs only the highest level that it reaches.
          set(highest cuda)
          foreach(level IN LISTS arg_GPU_LEVELS)
            if(architecture GREATER_EQUAL level)
              set(highest cuda${level})
            endif()
          endforeach()
          if(isa STREQUAL highest)
            list(APPEND architectures ${architecture})
            set(has_machine_code 1)
          endif()
        endforeach()
      endif()
      list(JOIN architectures , architectures)
      if(NOT architectures)
        set(architectures -)
      endif()
      halation_add_row(${name}_${isa} ${architectures}
                       ${generator} target=${HALATION_PLATFORM}${HALATION_FEATURES_${isa}}${features} ${arg_PARAMS})
    endforeach()
    list(JOIN rows_${device} , rows)
    string(JOIN " " line ${name} ${arg_OPERATION} ${arg_TYPE} ${arg_LAYOUT} ,${rows} ${has_machine_code}
           ${generator} target=${HALATION_PLATFORM}${HALATION_FEATURES_${device}}${features} ${arg_PARAMS})
    set_property(GLOBAL APPEND_STRING PROPERTY HALATION_${family}_MANIFEST "${line}\n")
  endforeach()
endfunction()

# Closes ${family}: adds the targets that write kernels/FAMILY_table.h, in this namespace of the
# runtime's, and that build its objects.
function(halation_write_table namespace)
  set(stem ${HALATION_KERNEL_DIR}/${family}_table)
  get_property(manifest GLOBAL PROPERTY HALATION_${family}_MANIFEST)
  file(CONFIGURE OUTPUT ${stem}.txt CONTENT "${manifest}")
  add_custom_command(
    OUTPUT ${stem}.h ${stem}.cpp
    COMMAND halation_${family}_generator table ${stem}.txt ${namespace} ${stem}
    DEPENDS halation_${family}_generator ${stem}.txt
    COMMENT "Writing the table of ${family}"
    VERBATIM)
  add_custom_target(halation_${family}_table DEPENDS ${stem}.h)
  get_property(objects GLOBAL PROPERTY HALATION_${family}_OBJECTS)
  file(CONFIGURE OUTPUT ${HALATION_KERNEL_DIR}/${family}_objects.txt CONTENT "${objects}")
  add_custom_target(halation_${family}_kernels DEPENDS ${objects})
  add_dependencies(halation_${family}_kernels halation_halide_runtime)

  get_property(rows GLOBAL PROPERTY HALATION_ROWS)
  list(JOIN rows "\n" rows)
  file(WRITE ${HALATION_KERNEL_DIR}/rows.txt "${rows}\n")
endfunction()

# Puts a family's table and objects into a library.
function(halation_link_kernels library family)
  file(READ ${HALATION_KERNEL_DIR}/${family}_objects.txt objects)
  string(STRIP "${objects}" objects)
  target_sources(${library} PRIVATE ${HALATION_KERNEL_DIR}/${family}_table.cpp ${objects})
  if(NOT HALATION_KERNELS_FROM)
    add_dependencies(${library} halation_${family}_table halation_${family}_kernels)
  endif()
endfunction()
