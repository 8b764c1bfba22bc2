# Each example is a test too.
add_executable(example-blur blur.cpp)
target_link_libraries(example-blur PRIVATE Halation::stencil)
add_executable(example-addmv addmv.c)
target_link_libraries(example-addmv PRIVATE Halation::addmv)
add_executable(example-gemm gemm.cpp)
target_link_libraries(example-gemm PRIVATE Halation::gemm)
add_executable(example-detector detector.cpp)
target_link_libraries(example-detector PRIVATE Halation::count)
set_target_properties(example-addmv PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_target_properties(example-blur example-gemm example-detector PROPERTIES CXX_STANDARD 17)

add_test(NAME example.blur COMMAND example-blur)
add_test(NAME example.addmv COMMAND example-addmv)
add_test(NAME example.gemm COMMAND example-gemm)
add_test(NAME example.detector COMMAND example-detector)
set_tests_properties(example.detector PROPERTIES PASS_REGULAR_EXPRESSION "^7: 2\n9000000000: 1\n$")
set_tests_properties(example.blur PROPERTIES PASS_REGULAR_EXPRESSION "^10 20 10\n$")
set_tests_properties(example.addmv PROPERTIES PASS_REGULAR_EXPRESSION "^34 78\n$")
set_tests_properties(example.gemm PROPERTIES PASS_REGULAR_EXPRESSION "^4 5 10 11\n$")

add_executable(example-consumer consumer/consumer.cpp)
target_link_libraries(example-consumer PRIVATE Halation::stencil)
add_test(NAME example.consumer COMMAND example-consumer)

if(CMAKE_CROSSCOMPILING OR NOT HALATION_BUILD_APPS)
  return()
endif()

# OpenCV's own CMake package comes only with all of its modules.
find_path(HALATION_OPENCV_HEADERS opencv2/core.hpp PATH_SUFFIXES opencv5 opencv4)
find_library(HALATION_OPENCV_CORE opencv_core)
if(HALATION_OPENCV_HEADERS AND HALATION_OPENCV_CORE)
  add_library(halation_opencv INTERFACE)
  target_include_directories(halation_opencv SYSTEM INTERFACE ${HALATION_OPENCV_HEADERS})
  target_link_libraries(halation_opencv INTERFACE ${HALATION_OPENCV_CORE})
  add_executable(example-opencv opencv.cpp)
  target_link_libraries(example-opencv PRIVATE Halation::stencil halation_opencv)
  set_target_properties(example-opencv PROPERTIES CXX_STANDARD 17)
  add_test(NAME example.opencv COMMAND example-opencv)
  set_tests_properties(example.opencv PROPERTIES
                       PASS_REGULAR_EXPRESSION "^ +0, +10, +20, +0, +20, +40, +0, +10, +20\n$")
endif()

if(HALATION_NVCC)
  # With every header, to show that nvcc takes them.
  add_custom_command(
    OUTPUT cuda_graph.o
    COMMAND ${HALATION_NVCC} -Xcompiler -fPIC
            -I${PROJECT_SOURCE_DIR}/runtime/include -include halation/halation.hpp -MD -MF cuda_graph.d
            -c ${CMAKE_CURRENT_SOURCE_DIR}/cuda_graph.cu -o cuda_graph.o
    DEPENDS cuda_graph.cu DEPFILE cuda_graph.d
    VERBATIM)
  add_executable(example-cuda-graph cuda_graph.o)
  target_link_libraries(example-cuda-graph PRIVATE Halation::shared CUDA::cudart_static)
  set_target_properties(example-cuda-graph PROPERTIES LINKER_LANGUAGE CXX)
  add_test(NAME example.cuda_graph COMMAND example-cuda-graph)
  set_tests_properties(example.cuda_graph PROPERTIES
                       PASS_REGULAR_EXPRESSION "^1 2 3\n$" SKIP_REGULAR_EXPRESSION SKIPPED)
endif()

foreach(name edges harris membrane spots unsharp)
  halation_add_pipeline(${name} SOURCE pipelines/${name}.pipe)
endforeach()
add_executable(example-edges edges.c)
target_link_libraries(example-edges PRIVATE edges)
set_target_properties(example-edges PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
add_test(NAME example.edges COMMAND example-edges)
set_tests_properties(example.edges PROPERTIES PASS_REGULAR_EXPRESSION "^0 255 255 0: 2 strong\n$")

add_executable(example-formula formula.cpp)
target_link_libraries(example-formula PRIVATE Halation::compiler)
set_target_properties(example-formula PROPERTIES CXX_STANDARD 17)
add_test(NAME example.formula COMMAND example-formula)
set_tests_properties(example.formula PROPERTIES PASS_REGULAR_EXPRESSION "^2 4 255\n$"
                     ENVIRONMENT HALATION_CACHE=${PROJECT_BINARY_DIR}/test-cache)

add_executable(draw-sample draw_sample.cpp)
target_link_libraries(draw-sample PRIVATE halation_io)
add_custom_target(halation_demo DEPENDS draw-sample ${HALATION_APPS})
add_test(NAME demo COMMAND ${PROJECT_SOURCE_DIR}/scripts/demo.sh $<TARGET_FILE_DIR:draw-sample>
                           ${CMAKE_CURRENT_BINARY_DIR}/demo-output all)
set_tests_properties(demo PROPERTIES ENVIRONMENT HALATION_CACHE=${PROJECT_BINARY_DIR}/test-cache)
