# The stand-in driver with idle kernels, in stand-in/, and the tests that have it play other cards.
set(root ${PROJECT_BINARY_DIR}/stand-in)
add_library(halation_stand_in OBJECT driver.cpp)
target_link_libraries(halation_stand_in PUBLIC halation_internal)
add_library(halation_idle_driver MODULE idle.cpp)
target_link_libraries(halation_idle_driver PRIVATE halation_stand_in)
set_target_properties(halation_idle_driver PROPERTIES
                      OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${root})
foreach(version 12 13)
  add_library(halation_cublas_${version} MODULE cublas.cpp)
  target_compile_definitions(halation_cublas_${version} PRIVATE VERSION="${version}")
  set_target_properties(halation_cublas_${version} PROPERTIES
                        OUTPUT_NAME cublas SUFFIX .so.${version} LIBRARY_OUTPUT_DIRECTORY ${root})
endforeach()
target_sources(halation_test_cases PRIVATE cards_test.cpp)

# A process each, since it opens the driver once.
function(add_stand_in_test name backend cases cards)
  add_test(NAME stand_in.${name} COMMAND halation-tests ${backend} ${cases})
  set(environment LD_LIBRARY_PATH=${root} HALATION_TEST_GPUS=${cards} HALATION_TEST_IDLE_GPUS=1
                  HALATION_CACHE=${PROJECT_BINARY_DIR}/test-cache ${ARGN})
  set_tests_properties(stand_in.${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

foreach(card h100 rtx3060 t4 least)
  add_stand_in_test(limits.${card} cuda [limits] ${card})
endforeach()
add_stand_in_test(old ${any_cpu} [stand-in][old] gtx1080)
add_stand_in_test(old_and_new ${any_cpu} [stand-in][old-and-new] gtx1080,t4)
add_stand_in_test(two ${any_cpu} [stand-in][two] h100,t4)
add_stand_in_test(vgpu cuda [stand-in][vgpu] vgpu)
add_stand_in_test(auto ${any_cpu} [stand-in][auto] h100)
if(HALATION_USE_CUBLAS)
  foreach(version 12 13 none)
    add_stand_in_test(cublas.${version} cuda [stand-in][cublas] h100 HALATION_TEST_CUBLAS=${version})
  endforeach()
endif()
