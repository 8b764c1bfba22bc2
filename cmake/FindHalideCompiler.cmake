# Finds Halide 21: one that CMake already knows of, or the wheel that ./dev puts in .venv. Failing
# those, as under FetchContent, it installs that wheel in the build folder.
macro(halation_find_halide environment)
  # The wheel uses lib64, which Debian's CMake does not search.
  list(APPEND CMAKE_PREFIX_PATH "${environment}/wheel/halide/lib64/cmake")
  find_package(Halide 21 QUIET)
endmacro()

set(own_environment ${PROJECT_BINARY_DIR}/halide)
halation_find_halide("${PROJECT_SOURCE_DIR}/.venv")
if(NOT Halide_FOUND)
  halation_find_halide("${own_environment}")
endif()
if(NOT Halide_FOUND AND HALATION_FETCH_HALIDE)
  message(STATUS "Installing Halide into ${own_environment}")
  execute_process(COMMAND python3 -m venv ${own_environment})
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/install-halide.sh ${own_environment})
  halation_find_halide("${own_environment}")
endif()
if(NOT Halide_FOUND)
  message(FATAL_ERROR "Halide 21 was not found. Run ./dev setup, or add yours to CMAKE_PREFIX_PATH.")
endif()
