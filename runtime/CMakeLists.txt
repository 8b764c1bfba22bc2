# What applications link. Halide::Runtime is only a header of struct layouts, used while compiling.
add_library(halation_internal INTERFACE)
target_include_directories(halation_internal INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

add_library(halation_runtime STATIC
            core/api.cpp core/blocks.cpp core/call.cpp core/copy.cpp core/cpu.cpp
            core/cuda_code.cpp core/cuda_device.cpp core/cuda_driver.cpp core/cuda_launch.cpp
            core/cuda_memory.cpp core/error.cpp core/kernel.cpp core/processors.cpp
            core/reciprocal.cpp core/thread_pool.cpp core/unload.cpp core/view.cpp)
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

add_library(halation INTERFACE)
add_library(Halation::halation ALIAS halation)

function(add_family family)
  add_library(halation_${family} STATIC ${ARGN})
  add_library(Halation::${family} ALIAS halation_${family})
  target_link_libraries(halation_${family} PUBLIC halation_runtime
                        PRIVATE $<BUILD_LOCAL_INTERFACE:halation_internal>)
  halation_link_kernels(halation_${family} ${family})
  target_link_libraries(halation INTERFACE halation_${family})
  set_target_properties(halation_${family} PROPERTIES EXPORT_NAME ${family})
  install(TARGETS halation_${family} EXPORT Halation)
endfunction()

add_family(stencil stencil/arithmetic.cpp stencil/box.cpp stencil/cover.cpp
           stencil/cover_sweep.cpp stencil/layout.cpp stencil/plan.cpp
           stencil/small_window.cpp stencil/source.cpp stencil/stencil.cpp stencil/tiles.cpp
           stencil/tiling.cpp stencil/weights.cpp stencil/whole_image.cpp stencil/window.cpp)
add_family(reduce reduce/launch.cpp reduce/method.cpp reduce/pass.cpp reduce/passes.cpp
           reduce/reduce.cpp reduce/tuning.cpp)
add_family(addmv addmv/addmv.cpp addmv/factors.cpp addmv/finish.cpp addmv/multiply.cpp
           addmv/product.cpp addmv/vector_multiplier.cpp)
add_family(gemm gemm/cublas.cpp gemm/gemm.cpp gemm/matrix_multiplier.cpp gemm/pointer_batch.cpp
           gemm/request.cpp)
target_link_libraries(halation_gemm PUBLIC halation_addmv)
target_compile_definitions(halation_gemm PRIVATE HALATION_USE_CUBLAS=$<BOOL:${HALATION_USE_CUBLAS}>)
add_family(count count/bins.cpp count/byte_total.cpp count/compaction.cpp count/count.cpp
           count/dictionary.cpp count/event_test.cpp count/grouping.cpp count/key_table.cpp
           count/list.cpp count/marker.cpp count/request.cpp count/source.cpp count/sweep.cpp
           count/tally.cpp)
include(${PROJECT_SOURCE_DIR}/cmake/SortKeys.cmake)

add_family(pipeline pipeline/boxes.cpp pipeline/params.cpp pipeline/partials.cpp
           pipeline/pipeline.cpp pipeline/shapes.cpp pipeline/step.cpp)

add_library(halation_cblas SHARED cblas/cblas.cpp)
add_library(Halation::cblas ALIAS halation_cblas)
target_link_libraries(halation_cblas PRIVATE halation_gemm ${CMAKE_DL_LIBS})
target_link_options(halation_cblas PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cblas/exports.map)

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
install(DIRECTORY include/halation TYPE INCLUDE)
