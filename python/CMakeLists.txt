# The Python package: importable from python/ in the build folder, and a wheel's contents as the
# component `python`.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# It holds the runtime and the compiler, and exports neither: another library of the process may
# have its own Halation, or its own C++ library.
set(package ${PROJECT_BINARY_DIR}/python/halation)
halation_sources(sources native)
nanobind_add_module(halation_python NB_STATIC NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_include_directories(halation_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(halation_python PRIVATE halation halation_compiler_objects)
target_link_options(halation_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
set_target_properties(halation_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
add_dependencies(halation_python halation-lower halation_whole_runtime)
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The compiler looks for its files in halation/ beside itself.
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ../../lib/halation ${package}/halation SYMBOLIC)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/halation halation/*)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/halation/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

add_custom_target(halation_wheel)
add_dependencies(halation_wheel halation_python ${HALATION_APPS})
set(wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS halation_python LIBRARY DESTINATION halation ${wheel})
install(TARGETS halation_compiler_library LIBRARY DESTINATION halation ${wheel} NAMELINK_SKIP)
halation_install_support(halation/halation ${wheel})
install(TARGETS halation-lower RUNTIME DESTINATION halation/halation ${wheel})
install(FILES _halation_apps.py DESTINATION . ${wheel})
install(FILES ${HALATION_NOTICES} DESTINATION halation ${wheel})
if(HALATION_BUILD_APPS)
  install(TARGETS ${HALATION_APPS} RUNTIME DESTINATION halation/bin ${wheel})
endif()
