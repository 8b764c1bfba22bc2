# The C API and the scalar references in one shared library, which the Python harness loads.
add_library(halation_bench MODULE native/reference.cpp)
target_link_libraries(halation_bench PRIVATE halation_reference
  "$<LINK_LIBRARY:WHOLE_ARCHIVE,halation_stencil,halation_reduce,halation_addmv,halation_gemm,halation_count>")
if(HALATION_BUILD_APPS)
  halation_add_pipeline(cross SOURCE cross.pipe)
  target_sources(halation_bench PRIVATE native/pipelines.cpp)
  target_link_libraries(halation_bench PRIVATE cross edges harris spots unsharp)

  add_executable(halation-autoschedule native/autoschedule.cpp)
  target_link_libraries(halation-autoschedule PRIVATE halation_lowering)
  target_compile_definitions(halation-autoschedule PRIVATE
                             HALIDE_PLUGINS="$<TARGET_FILE_DIR:Halide::Halide>")
endif()
