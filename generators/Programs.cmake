# The programs that generate the kernels. A cross build runs those of a native one.
if(CMAKE_CROSSCOMPILING)
  foreach(family transfer stencil reduce addmv gemm count pipeline)
    set(program halation_${family}_generator)
    if(NOT EXISTS "${HALATION_NATIVE_BUILD}/generators/${program}")
      message(FATAL_ERROR "Cross-compiling needs a native build's generators. Run ./dev build, and "
                          "set HALATION_NATIVE_BUILD to its folder.")
    endif()
    add_executable(${program} IMPORTED GLOBAL)
    set_target_properties(${program} PROPERTIES
                          IMPORTED_LOCATION ${HALATION_NATIVE_BUILD}/generators/${program})
  endforeach()
  return()
endif()

add_library(halation_generator_common STATIC common/borders.cpp common/float_bits.cpp
            common/reduction_ops.cpp common/rounding.cpp)
target_include_directories(halation_generator_common PUBLIC
                           ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(halation_generator_common PUBLIC Halide::Halide)
# Generators spend their time inside libHalide, so optimising them would only slow the build.
target_compile_options(halation_generator_common PUBLIC -O0)
target_precompile_headers(halation_generator_common PRIVATE <Halide.h>)
set_target_properties(halation_generator_common PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# Keeps the precompiled header valid for the executables, which would otherwise get -fPIE.
set_target_properties(halation_generator_common PROPERTIES POSITION_INDEPENDENT_CODE OFF)

# A program per family, so that editing a schedule regenerates that family alone.
function(halation_add_generator family)
  set(program halation_${family}_generator)
  add_executable(${program} ${ARGN})
  target_link_libraries(${program} PRIVATE halation_generator_common Halide::Generator)
  halation_reuse_headers(${program} halation_generator_common)
  set_target_properties(${program} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                        POSITION_INDEPENDENT_CODE OFF)
endfunction()
foreach(family transfer stencil reduce count)
  file(GLOB sources CONFIGURE_DEPENDS ${family}/*.cpp)
  halation_add_generator(${family} ${sources} ../schedules/cpu/${family}.cpp ../schedules/cuda/${family}.cpp)
endforeach()
halation_add_generator(addmv linalg/addmv.cpp linalg/addmv_generators.cpp linalg/epilogue.cpp
                       ../schedules/cpu/addmv.cpp ../schedules/cuda/addmv.cpp)
halation_add_generator(gemm linalg/gemm.cpp linalg/gemm_generators.cpp ../schedules/cpu/gemm.cpp ../schedules/cuda/gemm.cpp)
foreach(family reduce addmv gemm)
  target_sources(halation_${family}_generator PRIVATE ../schedules/passes/prefetch.cpp)
endforeach()
foreach(family reduce addmv)
  target_sources(halation_${family}_generator PRIVATE ../schedules/cuda/groups.cpp)
endforeach()
target_sources(halation_gemm_generator PRIVATE ../schedules/passes/thread_registers.cpp)
halation_add_generator(pipeline partials/algorithm.cpp partials/generators.cpp
                       ../schedules/cpu/partials.cpp ../schedules/cuda/partials.cpp)
