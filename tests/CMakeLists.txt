find_package(Catch2 REQUIRED)

add_library(halation_reference STATIC reference/operations.cpp reference/tensor.cpp)
target_include_directories(halation_reference PUBLIC
                           ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
set_target_properties(halation_reference PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(halation-tests main.cpp
               support/array.cpp support/checks.cpp support/guarded_memory.cpp support/random.cpp
               kernels/addmv_test.cpp kernels/count_test.cpp kernels/reduce_test.cpp
               kernels/stencil_test.cpp kernels/transfer_test.cpp
               runtime/arguments_test.cpp runtime/cuda_test.cpp runtime/threads_test.cpp)
target_link_libraries(halation-tests PRIVATE halation halation_internal halation_reference
                      Catch2::Catch2)
target_compile_options(halation-tests PRIVATE -O1)

function(add_suite tag)
  foreach(backend IN LISTS ARGN)
    add_test(NAME ${tag}.${backend} COMMAND halation-tests ${backend} [${tag}])
    set_tests_properties(${tag}.${backend} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
  endforeach()
endfunction()

list(GET HALATION_CPU_ISAS 0 any_cpu)
foreach(tag transfer stencil reduce addmv count runtime)
  add_suite(${tag} baseline avx2 avx512 cuda)
endforeach()
add_suite(threads ${any_cpu})
add_suite(gpu cuda)
