# What makes an install a package: files for CMake and pkg-config, the manual, and CPack's settings.
include(CMakePackageConfigHelpers)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Halation)
set(version_file ${PROJECT_BINARY_DIR}/package/HalationConfigVersion.cmake)
# Every release keeps the programs of earlier ones working.
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
install(EXPORT Halation NAMESPACE Halation:: FILE HalationTargets.cmake DESTINATION ${package})
install(FILES cmake/HalationConfig.cmake cmake/Pipelines.cmake ${version_file} DESTINATION ${package})

function(halation_add_pkg_config name description libraries)
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${folder} OUTPUT_VARIABLE to_prefix)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${folder} OUTPUT_VARIABLE to_headers)
  configure_file(cmake/halation.pc.in package/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
halation_add_pkg_config(halation "${PROJECT_DESCRIPTION}, as a shared library" -lhalation)
set(families stencil reduce gemm addmv count pipeline)
list(TRANSFORM families PREPEND -lhalation_)
list(JOIN families " " families)
halation_add_pkg_config(halation-static "${PROJECT_DESCRIPTION}, as static libraries"
                        "${families} -lhalation_runtime -lstdc++ -lm -ldl -pthread")

install(FILES LICENSE ${HALATION_NOTICES} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/Halation)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
# Where Debian's tools look.
install(FILES ${HALATION_NOTICES} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/halation RENAME copyright)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME halation)
set(CPACK_PACKAGE_VENDOR "the Halation authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION "Static and shared libraries for the CPU and CUDA, their apps, and the pipeline compiler.")
set(CPACK_PACKAGE_FILE_NAME halation-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(CMAKE_CROSSCOMPILING)
  string(REPLACE aarch64 arm64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Making a pipeline's static library runs cc, ar and objcopy.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, libc6-dev, binutils")
endif()
include(CPack)
