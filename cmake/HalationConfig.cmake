# find_package(Halation) gives the Halation:: targets, and halation_add_pipeline(). It needs CMake 3.22.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/HalationTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Pipelines.cmake)

foreach(component IN LISTS Halation_FIND_COMPONENTS)
  if(NOT TARGET Halation::${component} AND Halation_FIND_REQUIRED_${component})
    set(Halation_FOUND FALSE)
    set(Halation_NOT_FOUND_MESSAGE "Halation's package has no component '${component}'.")
  endif()
endforeach()
