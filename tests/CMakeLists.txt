find_package(Catch2 REQUIRED)

add_library(halation_reference STATIC reference/count.cpp reference/product.cpp
            reference/reduce.cpp
            reference/stencil.cpp reference/tensor.cpp)
target_include_directories(halation_reference PUBLIC
                           ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
set_target_properties(halation_reference PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Under Halide's own names, as an application would have it.
add_custom_command(
  OUTPUT own_halide_runtime.o
  COMMAND halation_transfer_generator -r own_halide_runtime -e object -o . target=${HALATION_PLATFORM}
  VERBATIM)
add_library(halation_own_halide STATIC own_halide_runtime.o)
set_target_properties(halation_own_halide PROPERTIES LINKER_LANGUAGE C
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Objects, since the sanitized and the OpenCL programs link them too.
halation_sources(sources contract runtime/*)
list(FILTER sources EXCLUDE REGEX "adapters|cblas")
add_library(halation_test_cases OBJECT main.cpp ${sources}
            support/array.cpp support/checks.cpp support/count_checks.cpp
            support/failing_allocations.cpp support/guarded_memory.cpp support/operations.cpp
            support/process.cpp support/product_checks.cpp support/random.cpp
            support/reduce_checks.cpp support/stencil_checks.cpp)
target_link_libraries(halation_test_cases PUBLIC halation halation_cblas halation_internal
                      halation_own_halide halation_reference Catch2::Catch2 Halide::Runtime)
target_compile_options(halation_test_cases PRIVATE -O1)
halation_add_standard_headers(halation_test_headers -O1)
halation_reuse_headers(halation_test_cases halation_test_headers)
# See support/failing_allocations.cpp.
target_link_options(halation_test_cases INTERFACE
                    LINKER:--wrap=malloc,--wrap=_Znwm,--wrap=_ZnwmSt11align_val_t)
add_executable(halation-tests)
target_link_libraries(halation-tests PRIVATE halation_test_cases)
add_dependencies(halation-tests halation_shared)

if(HALATION_BUILD_APPS)
  halation_sources(sources apps compiler fuzz)
  target_sources(halation_test_cases PRIVATE ${sources} reference/estimate.cpp reference/formula_reader.cpp
                 reference/interpreter.cpp reference/pipe_reader.cpp reference/terms.cpp
                 support/image_files.cpp support/pipeline_checks.cpp support/random_applications.cpp
                 support/random_program.cpp support/random_rewrites.cpp support/shell.cpp)
  target_link_libraries(halation_test_cases PUBLIC halation_compiler edges harris membrane spots unsharp)
  # Static where it can be, so that a bundle needs no GMP.
  find_path(HALATION_GMP_HEADERS gmpxx.h REQUIRED)
  find_library(HALATION_GMP NAMES libgmp.a gmp REQUIRED)
  target_include_directories(halation_test_cases SYSTEM PRIVATE ${HALATION_GMP_HEADERS})
  target_link_libraries(halation_test_cases PUBLIC ${HALATION_GMP})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples/pipelines ${PROJECT_BINARY_DIR}/pipelines SYMBOLIC)
  foreach(library JPEG PNG TIFF ZLIB)
    find_package(${library} REQUIRED)
    target_link_libraries(halation_test_cases PUBLIC ${library}::${library})
  endforeach()
  target_link_libraries(halation_test_cases PUBLIC halation_app)
  add_dependencies(halation-tests ${HALATION_APPS})
endif()

if(CMAKE_CROSSCOMPILING)
  message(STATUS "Skipping the tests of fork, since qemu aborts when a child starts a thread")
  set(left_out ~[fork])
endif()
function(add_suite tag)
  foreach(backend IN LISTS ARGN)
    add_test(NAME ${tag}.${backend} COMMAND halation-tests ${backend} [${tag}]${left_out})
    set_tests_properties(${tag}.${backend} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                         ENVIRONMENT HALATION_CACHE=${PROJECT_BINARY_DIR}/test-cache)
  endforeach()
endfunction()

function(add_pytest folder setting)
  add_test(NAME ${folder} COMMAND ${PROJECT_SOURCE_DIR}/.venv/bin/python -B -m pytest -q -rs -p no:cacheprovider
                                  ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${setting};HALATION_CACHE=${PROJECT_BINARY_DIR}/test-cache")
endfunction()
if(HALATION_BUILD_PYTHON)
  add_pytest(python PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

list(GET HALATION_CPU_ISAS 0 any_cpu)
foreach(tag transfer stencil reduce addmv gemm count runtime)
  add_suite(${tag} baseline avx2 avx512 cuda)
endforeach()
add_suite(threads ${any_cpu})
add_suite(endurance ${any_cpu} cuda)
set_property(TEST endurance.${any_cpu} endurance.cuda APPEND PROPERTY
             ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
include(CheckIncludeFile)
check_include_file(cblas.h HALATION_HAS_CBLAS_H)
if(HALATION_HAS_CBLAS_H)
  target_sources(halation_test_cases PRIVATE runtime/linalg/cblas_test.cpp)
  add_suite(cblas ${any_cpu})
  # Again with the reference BLAS in the process, whose handlers would end it.
  set(reference_blas /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas/libblas.so.3)
  if(EXISTS ${reference_blas} AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME cblas.beside_another COMMAND halation-tests ${any_cpu} [cblas])
    set_tests_properties(cblas.beside_another PROPERTIES PASS_REGULAR_EXPRESSION "All tests passed"
                         ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:halation_cblas>:${reference_blas})
  endif()
else()
  message(STATUS "Skipping the tests of CBLAS's rules, for want of cblas.h")
endif()
add_test(NAME cblas.netlib COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cblas.sh $<TARGET_FILE:halation_cblas>)
set_tests_properties(cblas.netlib PROPERTIES SKIP_RETURN_CODE 77)
if(CMAKE_CROSSCOMPILING)
  # Its programs are for the machine that builds.
  set_tests_properties(cblas.netlib PROPERTIES DISABLED ON)
endif()
if(HALATION_BUILD_APPS)
  add_suite(apps ${any_cpu} cuda)
  add_suite(files ${any_cpu})
  add_suite(language ${any_cpu})
  add_suite(pipeline baseline avx2 avx512 cuda)
  # The longest start first, so that no core is left with one at the end.
  set_tests_properties(pipeline.baseline pipeline.avx2 pipeline.avx512 PROPERTIES COST 1000)
  add_suite(pipe ${any_cpu})
  add_suite(photos ${any_cpu})
  set_tests_properties(photos.${any_cpu} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED
                       ENVIRONMENT HALATION_TEST_DATA=${PROJECT_SOURCE_DIR}/../shared/data)
  add_pytest(outside HALATION_BIN=${PROJECT_BINARY_DIR}/bin)
  include(Sanitized.cmake)
  add_subdirectory(package)
  if(HALATION_GPU_ISAS)
    add_subdirectory(driver)
    add_subdirectory(opencl EXCLUDE_FROM_ALL)
  endif()
endif()
add_suite(gpu cuda)

find_path(HALATION_DLPACK_HEADERS dlpack/dlpack.h)
if(TARGET halation_opencv AND HALATION_DLPACK_HEADERS)
  # A program of its own, so that a bundle needs no OpenCV.
  add_executable(halation-adapter-tests runtime/core/adapters_test.cpp)
  target_link_libraries(halation-adapter-tests PRIVATE halation_test_cases halation_opencv)
  add_test(NAME adapters COMMAND halation-adapter-tests ${any_cpu} [adapters])
else()
  message(STATUS "Skipping the adapters' tests, for want of OpenCV or DLPack")
endif()

add_test(NAME libraries COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/libraries.sh ${PROJECT_BINARY_DIR} ${CMAKE_NM})
if(HALATION_GPU_ISAS AND HALATION_BUILD_APPS)
  add_test(NAME wide_loads COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wide_loads.sh ${PROJECT_BINARY_DIR})
  add_test(NAME plain_atomics COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/plain_atomics.sh
                                      ${PROJECT_BINARY_DIR}/examples/spots.pipeline/libspots.a)
endif()

# The public headers, in the oldest languages that they promise.
function(add_header_test compiler language standard header)
  set(include ${PROJECT_SOURCE_DIR}/runtime/include)
  add_test(NAME headers.${standard}
           COMMAND ${compiler} -x ${language} -std=${standard} -fsyntax-only -Wall -Wextra
                   -Wpedantic -Werror -I${include} -include halation/${header} /dev/null
                   -I${PROJECT_SOURCE_DIR}/compiler/include -include halation/compiler.h)
endfunction()
add_header_test(${CMAKE_C_COMPILER} c c99 halation.h)
add_header_test(${CMAKE_CXX_COMPILER} c++ c++11 halation.h)
add_header_test(${CMAKE_CXX_COMPILER} c++ c++17 halation.hpp)
