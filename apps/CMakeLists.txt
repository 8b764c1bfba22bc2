find_package(CLI11 REQUIRED)
add_subdirectory(io)

add_library(halation_app STATIC common/batch.cpp common/command_line.cpp common/job.cpp
            common/memory_queue.cpp common/output_names.cpp common/progress.cpp)
target_link_libraries(halation_app PUBLIC halation_io CLI11::CLI11)
set_target_properties(halation_app PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(apps "")
foreach(family stencil reduce addmv gemm count)
  add_executable(halation-${family} ${family}.cpp)
  target_link_libraries(halation-${family} PRIVATE halation_app Halation::${family})
  list(APPEND apps halation-${family})
endforeach()
target_sources(halation-stencil PRIVATE stencil_axes.cpp stencil_file.cpp stencil_filters.cpp stencil_window.cpp)
target_sources(halation-count PRIVATE count_maps.cpp)
target_sources(halation-addmv PRIVATE product_operands.cpp)
target_sources(halation-gemm PRIVATE product_operands.cpp)
install(TARGETS ${apps})

add_executable(halation-pipe pipe/main.cpp pipe/operands.cpp pipe/pictures.cpp pipe/request.cpp pipe/run.cpp
               pipe/runner.cpp pipe/tune.cpp)
add_executable(Halation::pipe ALIAS halation-pipe)
target_link_libraries(halation-pipe PRIVATE halation_app halation_compiler)
set_target_properties(halation-pipe PROPERTIES EXPORT_NAME pipe)
install(TARGETS halation-pipe EXPORT Halation)
list(APPEND apps halation-pipe)
set(HALATION_APPS ${apps} PARENT_SCOPE)
