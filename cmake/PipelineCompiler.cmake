# The pipeline compiler. Only its module links Halide.
set(here ${PROJECT_SOURCE_DIR}/generators)
set(support ${PROJECT_BINARY_DIR}/lib/halation)
file(GLOB language_sources CONFIGURE_DEPENDS compiler/syntax/*.cpp compiler/check/*.cpp compiler/ir/*.cpp
     compiler/planner/*.cpp)
add_library(halation_language STATIC ${language_sources})
halation_reuse_headers(halation_language)
target_link_libraries(halation_language PUBLIC halation_runtime halation_internal)

halation_sources(lowering_sources generators/pipeline)
list(FILTER lowering_sources EXCLUDE REGEX worker)
list(APPEND lowering_sources generators/common/borders.cpp generators/common/float_bits.cpp generators/common/rounding.cpp
     generators/common/reduction_ops.cpp schedules/cpu/pipeline.cpp schedules/cuda/pipeline.cpp)
foreach(pass channels device_loads intrinsics prefetch promises remainder shifts)
  list(APPEND lowering_sources schedules/passes/${pass}.cpp)
endforeach()
add_library(halation_lowering STATIC ${lowering_sources})
target_link_libraries(halation_lowering PUBLIC halation_language Halide::Halide)
file(REAL_PATH "${Halide_DIR}/../../.." halide_prefix)
# Halide's assertions would otherwise put this machine's paths in a package.
target_compile_options(halation_lowering PUBLIC -O0 -fmacro-prefix-map=${halide_prefix}/=)
target_precompile_headers(halation_lowering PRIVATE <Halide.h>)

add_library(halation_compiler_module MODULE ${here}/pipeline/worker.cpp)
add_library(Halation::compiler ALIAS halation_compiler_module)
target_link_libraries(halation_compiler_module PRIVATE halation_lowering)
halation_reuse_headers(halation_compiler_module halation_lowering)
set_target_properties(halation_compiler_module PROPERTIES
                      OUTPUT_NAME compiler EXPORT_NAME compiler LIBRARY_OUTPUT_DIRECTORY ${support}
                      DEFINE_SYMBOL "" INSTALL_RPATH $ORIGIN)

block()
  file(GLOB sources CONFIGURE_DEPENDS ${here}/common/* compiler/*/*
       ${here}/pipeline/* ${lowering_sources}
       ${PROJECT_SOURCE_DIR}/contract/pipeline.h ${PROJECT_SOURCE_DIR}/contract/program.h)
  foreach(isa baseline avx2 avx512 cuda)
    list(APPEND targets ${HALATION_PLATFORM}${HALATION_FEATURES_${isa}})
  endforeach()
  set(isas ${HALATION_CPU_ISAS} ${HALATION_GPU_ISAS})
  set(script ${PROJECT_SOURCE_DIR}/cmake/CompilerFacts.cmake)
  set(command ${CMAKE_COMMAND} -DHEADER=${HALATION_KERNEL_DIR}/compiler_facts.h -DHALIDE_VERSION=${Halide_VERSION})
  add_custom_command(
    OUTPUT ${HALATION_KERNEL_DIR}/compiler_facts.h
    COMMAND ${command} "-DSOURCES=${sources}" "-DTARGETS=${targets}" "-DISAS=${isas}" -P ${script}
    DEPENDS ${sources} ${script}
    VERBATIM)
endblock()

# What a self-contained library starts from.
get_target_property(runtime_sources halation_runtime SOURCES)
get_target_property(pipeline_sources halation_pipeline SOURCES)
set(kernel_objects ${runtime_sources} ${pipeline_sources})
list(FILTER kernel_objects INCLUDE REGEX "\\.o$")
set_source_files_properties(${kernel_objects} PROPERTIES GENERATED ON)
add_library(halation_whole_runtime STATIC $<TARGET_OBJECTS:halation_runtime>
            $<TARGET_OBJECTS:halation_pipeline> ${kernel_objects})
add_dependencies(halation_whole_runtime halation_pipeline)
set_target_properties(halation_whole_runtime PROPERTIES
                      OUTPUT_NAME runtime ARCHIVE_OUTPUT_DIRECTORY ${support} LINKER_LANGUAGE CXX)
configure_file(contract/program.h ${support}/program.h COPYONLY)
configure_file(${HALATION_PIPELINE_NOTICES} ${support}/notices.txt COPYONLY)
foreach(header core.h core.hpp pipeline.h types.h)
  configure_file(runtime/include/halation/${header} ${support}/include/halation/${header} COPYONLY)
endforeach()
add_custom_command(TARGET halation_whole_runtime POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E copy ${HALATION_RENAMES} ${support})

add_library(halation_compiler STATIC
            compiler/driver/build.cpp compiler/driver/cache.cpp compiler/driver/header_text.cpp
            compiler/driver/kernels.cpp compiler/driver/processes.cpp
            compiler/driver/program_text.cpp ${HALATION_KERNEL_DIR}/compiler_facts.h)
target_link_libraries(halation_compiler PUBLIC halation_language halation_pipeline ${CMAKE_DL_LIBS})
# A pipeline that is loaded takes the runtime from the program.
target_link_options(halation_compiler INTERFACE LINKER:--export-dynamic-symbol=halation_rt_*)
add_dependencies(halation_compiler halation_compiler_module halation_whole_runtime)
set_target_properties(halation_language halation_lowering halation_compiler PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/generators)

install(TARGETS halation_compiler_module EXPORT Halation DESTINATION lib/halation)
install(DIRECTORY ${support} DESTINATION lib PATTERN libcompiler.so EXCLUDE)
# A package has its own Halide, which only the compiler loads.
install(IMPORTED_RUNTIME_ARTIFACTS Halide::Halide LIBRARY DESTINATION lib/halation)
install(FILES ${halide_prefix}/share/doc/Halide/LICENSE.txt DESTINATION lib/halation
        RENAME Halide-LICENSE.txt OPTIONAL)
