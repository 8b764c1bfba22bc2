# The pipeline compiler: a shared library with no Halide, and beside it halation/, with the program that has.
set(root ${PROJECT_SOURCE_DIR})
set(support ${PROJECT_BINARY_DIR}/lib/halation)
set(installed_support ${CMAKE_INSTALL_LIBDIR}/halation)

halation_sources(lowering ../generators/pipeline ../generators/pipeline/steps ../schedules/passes/pipeline
                 ../generators/cells ../schedules/passes/cells)
list(FILTER lowering EXCLUDE REGEX /main\\.cpp)
list(APPEND lowering ../schedules/cpu/pipeline.cpp ../schedules/cuda/pipeline.cpp ../schedules/cuda/cells.cpp)

file(GLOB_RECURSE digested CONFIGURE_DEPENDS *.cpp *.h ${root}/contract/* ${root}/generators/common/*
     ${root}/generators/cells/* ${root}/generators/pipeline/* ${root}/schedules/passes/* ${root}/schedules/*/pipeline.*
     ${root}/schedules/*/cells.*)
foreach(isa baseline avx2 avx512 cuda)
  list(APPEND targets ${HALATION_PLATFORM}${HALATION_FEATURES_${isa}})
endforeach()
set(facts ${CMAKE_CURRENT_BINARY_DIR}/facts.cpp)
add_custom_command(
  OUTPUT ${facts}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${facts} -DHALIDE_VERSION=${Halide_VERSION} "-DSOURCES=${digested}"
          "-DTARGETS=${targets}" "-DISAS=${HALATION_ROW_ISAS}" -P ${root}/cmake/CompilerFacts.cmake
  DEPENDS ${digested} ${root}/cmake/CompilerFacts.cmake
  VERBATIM)

halation_sources(sources syntax check ir planner planner/blocking planner/rewrites planner/steps driver)
set(headers $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${root}/runtime/include>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# The Python module links these too.
add_library(halation_compiler_objects OBJECT ${sources} ${facts})
target_include_directories(halation_compiler_objects PUBLIC ${headers} PRIVATE ${root})
target_link_libraries(halation_compiler_objects PUBLIC ${CMAKE_DL_LIBS} Threads::Threads)
# It spends its time waiting for Halide. The lowering and the tests call its stages, so all are visible.
target_compile_options(halation_compiler_objects PRIVATE -O1 -fno-semantic-interposition)
halation_add_standard_headers(halation_compiler_headers -O1 -fno-semantic-interposition)
halation_reuse_headers(halation_compiler_objects halation_compiler_headers)
set_target_properties(halation_compiler_objects halation_compiler_headers PROPERTIES CXX_VISIBILITY_PRESET default)

add_library(halation_compiler_library SHARED)
add_library(Halation::compiler_library ALIAS halation_compiler_library)
target_include_directories(halation_compiler_library PUBLIC ${headers})
target_link_libraries(halation_compiler_library PRIVATE halation_compiler_objects)
target_link_options(halation_compiler_library PRIVATE LINKER:--no-undefined)
set_target_properties(halation_compiler_library PROPERTIES
                      OUTPUT_NAME halation_compiler EXPORT_NAME compiler_library SOVERSION 0)
# A wheel has no links, so it would hold the file twice.
if(NOT SKBUILD)
  set_target_properties(halation_compiler_library PROPERTIES VERSION ${PROJECT_VERSION})
endif()

add_library(halation_lowering STATIC ${lowering})
target_link_libraries(halation_lowering PUBLIC halation_generator_common halation_compiler_library)
halation_reuse_headers(halation_lowering halation_generator_common)
set_target_properties(halation_lowering PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(halation-lower ../generators/pipeline/main.cpp)
add_executable(Halation::lower ALIAS halation-lower)
target_link_libraries(halation-lower PRIVATE halation_lowering)
halation_reuse_headers(halation-lower halation_generator_common)
set_target_properties(halation-lower PROPERTIES
                      EXPORT_NAME lower RUNTIME_OUTPUT_DIRECTORY ${support} INSTALL_RPATH "$ORIGIN;$ORIGIN/..")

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
configure_file(${HALATION_PIPELINE_NOTICES} ${support}/notices.txt COPYONLY)
file(GLOB library CONFIGURE_DEPENDS RELATIVE ${root} ${root}/library/*.pipe)
foreach(file IN LISTS library)
  configure_file(${root}/${file} ${support}/${file} COPYONLY)
endforeach()
foreach(header core.h core.hpp pipeline.h types.h)
  configure_file(${root}/runtime/include/halation/${header} ${support}/include/halation/${header} COPYONLY)
endforeach()
add_custom_command(TARGET halation_whole_runtime POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E copy ${HALATION_RENAMES} ${support})

# What a program links: the C API, that library, and the runtime that its pipelines call.
add_library(halation_compiler STATIC api/compiler.cpp)
add_library(Halation::compiler ALIAS halation_compiler)
target_include_directories(halation_compiler PRIVATE ${root})
target_link_libraries(halation_compiler PUBLIC halation_compiler_library halation_pipeline)
halation_reuse_headers(halation_compiler)
add_dependencies(halation_compiler halation-lower halation_whole_runtime)
set_target_properties(halation_compiler PROPERTIES EXPORT_NAME compiler OUTPUT_NAME halation_compiler_api)

install(TARGETS halation_compiler halation_compiler_library EXPORT Halation)
install(TARGETS halation-lower EXPORT Halation DESTINATION ${installed_support})
install(DIRECTORY include/halation TYPE INCLUDE)

# halation_install_support(FOLDER [OPTIONS...]): all that goes beside halation-lower.
function(halation_install_support folder)
  set(support ${PROJECT_BINARY_DIR}/lib/halation)
  install(DIRECTORY ${support}/include ${support}/library DESTINATION ${folder} ${ARGN})
  install(FILES ${support}/libruntime.a ${support}/notices.txt ${support}/renames.txt DESTINATION ${folder} ${ARGN})
  # A package has its own Halide, which only that program loads.
  install(IMPORTED_RUNTIME_ARTIFACTS Halide::Halide LIBRARY DESTINATION ${folder} ${ARGN})
  file(REAL_PATH "${Halide_DIR}/../../.." halide_prefix)
  install(FILES ${halide_prefix}/share/doc/Halide/LICENSE.txt DESTINATION ${folder} ${ARGN}
          RENAME Halide-LICENSE.txt OPTIONAL)
endfunction()
halation_install_support(${installed_support})
