# The tests again, in opencl/, with the GPU's kernels compiled for OpenCL and a driver that runs them.
set(root ${PROJECT_BINARY_DIR}/opencl)
add_library(halation_opencl_constants SHARED constants.cpp)
target_link_libraries(halation_opencl_constants PRIVATE Halide::Halide)
set_target_properties(halation_opencl_constants PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${root}/lib)

find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND)
  message(STATUS "Skipping the GPU schedules on OpenCL, for want of its headers")
  return()
endif()

add_library(halation_opencl_driver MODULE program.cpp)
target_link_libraries(halation_opencl_driver PRIVATE halation_stand_in OpenCL::OpenCL)
set_target_properties(halation_opencl_driver PROPERTIES
                      OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${root}/lib)

# The compiler looks for its files beside the path by which it was loaded.
file(MAKE_DIRECTORY ${root}/lib/halation)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib/libhalation_compiler.so.0 ${root}/lib/libhalation_compiler.so.0 SYMBOLIC)
configure_file(halation-lower.in ${root}/lib/halation/halation-lower @ONLY)
file(CREATE_LINK ${HALATION_OPENCL_RENAMES} ${root}/lib/halation/renames.txt SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples/pipelines ${root}/pipelines SYMBOLIC)

# These objects come before the libraries, so the linker never takes their namesakes.
get_property(objects GLOBAL PROPERTY HALATION_opencl_OBJECTS)
add_executable(halation_opencl ${objects} ${PROJECT_SOURCE_DIR}/runtime/count/sort_keys_absent.cpp)
target_link_libraries(halation_opencl PRIVATE halation_test_cases)
add_dependencies(halation_opencl halation_opencl_kernels halation_opencl_driver halation_opencl_constants)
set_target_properties(halation_opencl PROPERTIES OUTPUT_NAME halation-tests
                      RUNTIME_OUTPUT_DIRECTORY ${root}/bin EXPORT_COMPILE_COMMANDS OFF)

function(add_opencl_test name cases card)
  add_test(NAME opencl.${name} COMMAND halation_opencl cuda ${cases})
  set_tests_properties(opencl.${name} PROPERTIES LABELS slow TIMEOUT 3600 ${ARGN} ENVIRONMENT
    "LD_LIBRARY_PATH=${root}/lib;HALATION_CACHE=${root}/cache;POCL_CACHE_DIR=${root}/cache;HALATION_TEST_GPUS=${card}")
endfunction()
foreach(tag transfer stencil reduce addmv gemm count pipeline)
  add_opencl_test(${tag} [${tag}]~[cublas]~[ptx] h100)
endforeach()
add_opencl_test(limits [limits] least)
# Pipelines that were linked in have real PTX, which this driver refuses.
add_opencl_test(refused_code "A library takes*" h100 FAIL_REGULAR_EXPRESSION "fatal error condition"
                PASS_REGULAR_EXPRESSION "cuLibraryLoadData failed")
