# Some families' C API and the scalar references in a shared library, which the Python harness loads.
add_library(halation_bench_references OBJECT native/reference.cpp)
target_link_libraries(halation_bench_references PUBLIC halation_reference)
function(add_bench_library name)
  add_library(${name} MODULE)
  list(TRANSFORM ARGN PREPEND halation_)
  list(JOIN ARGN , families)
  target_link_libraries(${name} PRIVATE halation_bench_references $<LINK_LIBRARY:WHOLE_ARCHIVE,${families}>)
endfunction()
add_bench_library(halation_bench stencil reduce addmv gemm count)
set_target_properties(halation_bench PROPERTIES INSTALL_RPATH $ORIGIN)

# ./dev tune builds one family alone.
foreach(family stencil reduce addmv gemm count pipeline)
  # A pipeline's row may check itself against a stencil.
  string(REPLACE pipeline stencil linked ${family})
  add_bench_library(halation_bench_${family} ${linked})
  set_target_properties(halation_bench_${family} PROPERTIES
                        EXCLUDE_FROM_ALL ON LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

if(HALATION_BUILD_APPS)
  halation_add_pipeline(cross SOURCE cross.pipe)
  add_library(halation_bench_pipes OBJECT native/pipelines.cpp native/formulas.cpp)
  target_link_libraries(halation_bench_pipes PUBLIC halation_compiler cross edges harris spots unsharp)
  target_link_libraries(halation_bench PRIVATE halation_bench_pipes)
  target_link_libraries(halation_bench_pipeline PRIVATE halation_bench_pipes)

  add_executable(halation-first-call native/first_call.cpp)
  target_link_libraries(halation-first-call PRIVATE edges halation halation_internal)

  add_executable(halation-autoschedule native/autoschedule.cpp)
  target_link_libraries(halation-autoschedule PRIVATE halation_lowering)
  halation_reuse_headers(halation-autoschedule halation_generator_common)
  target_compile_definitions(halation-autoschedule PRIVATE
                             HALIDE_PLUGINS="$<TARGET_FILE_DIR:Halide::Halide>")
endif()
