# The programs that generate the kernels, and then each family's variants.
set(schedules ../schedules)

if(NOT CMAKE_CROSSCOMPILING)
  halation_sources(sources common ${schedules}/passes)
  # What a pipeline's lowering shares with the Generators.
  set(own common/main.cpp common/table.cpp)
  list(REMOVE_ITEM sources ${own})
  add_library(halation_generator_common STATIC ${sources})
  target_include_directories(halation_generator_common PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(halation_generator_common PUBLIC Halide::Halide)
  file(REAL_PATH "${Halide_DIR}/../../.." halide_prefix)
  # Generators spend their time inside libHalide, so optimising them would only slow the build. Halide's
  # assertions would put this machine's paths in a package.
  target_compile_options(halation_generator_common PUBLIC -O0 -fmacro-prefix-map=${halide_prefix}/=)
  target_precompile_headers(halation_generator_common PRIVATE <Halide.h>)
  add_library(halation_generator_main OBJECT EXCLUDE_FROM_ALL ${own})
  target_link_libraries(halation_generator_main PUBLIC halation_generator_common)
  halation_reuse_headers(halation_generator_main halation_generator_common)
  set_target_properties(halation_generator_common halation_generator_main PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
if(HALATION_KERNELS_FROM)
  return()
endif()

# halation_add_generators(FAMILY SOURCE...): a program for each family, so that editing a schedule
# regenerates that family alone. A cross build runs those of a native one.
function(halation_add_generators family)
  set(program halation_${family}_generator)
  if(CMAKE_CROSSCOMPILING)
    if(NOT EXISTS "${HALATION_NATIVE_BUILD}/generators/${program}")
      message(FATAL_ERROR "Cross-compiling needs a native build's generators. Run ./dev build, and "
                          "set HALATION_NATIVE_BUILD to its folder.")
    endif()
    add_executable(${program} IMPORTED GLOBAL)
    set_target_properties(${program} PROPERTIES IMPORTED_LOCATION ${HALATION_NATIVE_BUILD}/generators/${program})
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${program} ${sources} ${schedules}/cpu/${family}.cpp ${schedules}/cuda/${family}.cpp)
  target_link_libraries(${program} PRIVATE halation_generator_main)
  halation_reuse_headers(${program} halation_generator_common)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

foreach(family transfer positions reduce count partials)
  halation_add_generators(${family} ${family}/*.cpp)
endforeach()
halation_add_generators(stencil stencil/*.cpp cells/*.cpp ${schedules}/passes/cells/*.cpp ${schedules}/cuda/cells.cpp)
halation_add_generators(addmv linalg/addmv*.cpp linalg/epilogue.cpp)
halation_add_generators(gemm linalg/gemm*.cpp)

halation_add_halide_runtime(halation_transfer_generator)
foreach(folder transfer positions stencil reduce linalg count partials)
  include(${folder}/variants.cmake)
endforeach()

get_property(objects GLOBAL PROPERTY HALATION_opencl_OBJECTS)
add_custom_target(halation_opencl_kernels DEPENDS ${objects})
add_dependencies(halation_opencl_kernels halation_halide_runtime)
