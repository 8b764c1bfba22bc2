# What applications link. Halide::Runtime is only a header of struct layouts, used while compiling.
add_library(halation_internal INTERFACE)
cmake_path(GET HALATION_KERNEL_DIR PARENT_PATH tables_parent)
target_include_directories(halation_internal INTERFACE ${PROJECT_SOURCE_DIR} ${tables_parent})

halation_sources(sources core platform)
add_library(halation_runtime STATIC ${sources})
set(headers $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(halation_runtime PUBLIC ${headers})
target_compile_features(halation_runtime INTERFACE cxx_std_17)
# For a project that has C alone.
target_link_libraries(halation_runtime INTERFACE $<$<LINK_LANGUAGE:C>:stdc++> $<$<LINK_LANGUAGE:C>:m>)
target_link_libraries(halation_runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS}
                      $<BUILD_LOCAL_INTERFACE:halation_internal>
                      $<BUILD_LOCAL_INTERFACE:Halide::Runtime>)
target_compile_definitions(halation_runtime PRIVATE HALATION_VERSION="${PROJECT_VERSION}")
halation_link_kernels(halation_runtime transfer)
halation_link_kernels(halation_runtime positions)
halation_reuse_headers(halation_runtime)

add_library(halation INTERFACE)
add_library(Halation::halation ALIAS halation)

function(add_family family folder)
  halation_sources(sources ${folder})
  list(FILTER sources EXCLUDE REGEX sort_keys_absent)
  add_library(halation_${family} STATIC ${sources})
  add_library(Halation::${family} ALIAS halation_${family})
  halation_reuse_headers(halation_${family})
  target_link_libraries(halation_${family} PUBLIC halation_runtime
                        PRIVATE $<BUILD_LOCAL_INTERFACE:halation_internal>)
  string(REPLACE pipeline partials table ${family})
  halation_link_kernels(halation_${family} ${table})
  target_link_libraries(halation INTERFACE halation_${family})
  set_target_properties(halation_${family} PROPERTIES EXPORT_NAME ${family})
  install(TARGETS halation_${family} EXPORT Halation)
endfunction()

add_family(stencil stencil)
add_family(reduce reduce)
# addmv is little more than the engine that both products share.
add_family(addmv linalg)
add_family(gemm linalg/gemm)
target_link_libraries(halation_gemm PUBLIC halation_addmv)
target_compile_definitions(halation_gemm PRIVATE HALATION_USE_CUBLAS=$<BOOL:${HALATION_USE_CUBLAS}>)
add_family(count count)
include(${PROJECT_SOURCE_DIR}/cmake/SortKeys.cmake)

add_family(pipeline "pipeline;pipeline/iterate;pipeline/steps")

add_library(halation_cblas SHARED linalg/cblas/cblas.cpp)
add_library(Halation::cblas ALIAS halation_cblas)
target_link_libraries(halation_cblas PRIVATE halation_gemm ${CMAKE_DL_LIBS})
target_link_options(halation_cblas PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/linalg/cblas/exports.map)

# Pipelines link statically, since what their code asks of the runtime changes between releases.
file(GENERATE OUTPUT no_source.cpp CONTENT "")
add_library(halation_shared SHARED ${CMAKE_CURRENT_BINARY_DIR}/no_source.cpp)
add_library(Halation::shared ALIAS halation_shared)
set(everything halation_stencil halation_reduce halation_gemm halation_addmv halation_count halation_runtime)
target_link_libraries(halation_shared PRIVATE ${everything})
target_include_directories(halation_shared INTERFACE ${headers})
target_compile_features(halation_shared INTERFACE cxx_std_17)
target_link_options(halation_shared PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
list(JOIN everything , everything)
set_target_properties(halation_shared PROPERTIES
                      OUTPUT_NAME halation EXPORT_NAME shared VERSION ${PROJECT_VERSION} SOVERSION 0
                      LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,${everything}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

set_target_properties(halation_runtime PROPERTIES EXPORT_NAME runtime)
set_target_properties(halation_cblas PROPERTIES EXPORT_NAME cblas)
install(TARGETS halation halation_runtime halation_shared halation_cblas EXPORT Halation)
install(DIRECTORY include/halation TYPE INCLUDE PATTERN types.h EXCLUDE)
# In the source tree it is a link.
install(FILES ../contract/types.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/halation)
