# Each example is a test too.
add_executable(example-blur blur.cpp)
target_link_libraries(example-blur PRIVATE Halation::stencil)
add_executable(example-addmv addmv.c)
target_link_libraries(example-addmv PRIVATE Halation::addmv)
add_executable(example-detector detector.cpp)
target_link_libraries(example-detector PRIVATE Halation::count)
set_target_properties(example-addmv PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_target_properties(example-blur example-detector PROPERTIES CXX_STANDARD 17)

add_test(NAME example.blur COMMAND example-blur)
add_test(NAME example.addmv COMMAND example-addmv)
add_test(NAME example.detector COMMAND example-detector)
set_tests_properties(example.detector PROPERTIES PASS_REGULAR_EXPRESSION "^7: 2\n9000000000: 1\n$")
set_tests_properties(example.blur PROPERTIES PASS_REGULAR_EXPRESSION "^10 20 10\n$")
set_tests_properties(example.addmv PROPERTIES PASS_REGULAR_EXPRESSION "^34 78\n$")

add_executable(draw-sample draw_sample.cpp)
target_link_libraries(draw-sample PRIVATE halation_io)
add_custom_target(halation_demo DEPENDS draw-sample ${HALATION_APPS})
add_test(NAME demo COMMAND ${PROJECT_SOURCE_DIR}/scripts/demo.sh $<TARGET_FILE_DIR:draw-sample>
                           ${CMAKE_CURRENT_BINARY_DIR}/demo-output)
