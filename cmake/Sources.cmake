# halation_sources(VARIABLE FOLDER...) lists the folders' C++ sources, so that a new file needs no edit here.
function(halation_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
