# halation_sources(VARIABLE FOLDER...) lists the folders' C++ sources, so that a new file needs no edit here.
function(halation_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Most of a source's time goes in parsing headers that never change: Halide's, Catch2's or the standard ones.
set(HALATION_STANDARD_HEADERS algorithm array atomic bit charconv chrono cmath complex cstring deque filesystem
    fstream functional iostream map memory mutex numeric optional ranges set span sstream string thread vector)
list(TRANSFORM HALATION_STANDARD_HEADERS REPLACE ".+" "<\\0>")

# A target that only precompiles those, for others with these further options.
function(halation_add_standard_headers name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_precompile_headers(${name} PRIVATE ${HALATION_STANDARD_HEADERS})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()
halation_add_standard_headers(halation_standard_headers)

# halation_reuse_headers(TARGET [FROM]): by default, the standard ones.
function(halation_reuse_headers target)
  list(APPEND ARGN halation_standard_headers)
  list(GET ARGN 0 from)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${from})
  endif()
endfunction()
