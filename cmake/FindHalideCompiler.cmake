# Finds Halide 21: one that CMake already knows of, or else the wheel that ./dev puts in .venv.
file(GLOB halide_wheel "${PROJECT_SOURCE_DIR}/.venv/lib/python*/site-packages/halide")
foreach(wheel IN LISTS halide_wheel)
  # The wheel uses lib64, which Debian's CMake does not search.
  list(APPEND CMAKE_PREFIX_PATH "${wheel}/lib64/cmake" "${wheel}/lib/cmake")
endforeach()

find_package(Halide 21 QUIET)
if(NOT Halide_FOUND)
  message(FATAL_ERROR "Halide 21 was not found. Run ./dev setup, or add yours to CMAKE_PREFIX_PATH.")
endif()
