# halation_add_pipeline(NAME SOURCE file.pipe [ISAS baseline|avx2|avx512|cuda...]
#                       [INPUTS "image[y, x]: u8"...] [SET const=number...])
#
# Adds the library NAME, whose header is NAME.h. A .schedule file beside the source is followed. INPUTS
# declares those that the source leaves open. SOURCE may also name one of the library's, such as canny.
function(halation_add_pipeline name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" SOURCE "ISAS;INPUTS;SET")
  if(NOT arg_SOURCE OR arg_UNPARSED_ARGUMENTS OR NOT name MATCHES "^[A-Za-z][A-Za-z0-9_]*$")
    message(FATAL_ERROR "Write halation_add_pipeline(NAME SOURCE file.pipe), with a NAME that C allows.")
  endif()
  if(NOT TARGET Halation::pipe)
    message(FATAL_ERROR "This Halation has no halation-pipe. Build it with HALATION_BUILD_APPS=ON.")
  endif()
  cmake_path(ABSOLUTE_PATH arg_SOURCE OUTPUT_VARIABLE source)
  if(arg_SOURCE MATCHES "^[a-z][a-z0-9_]*$" AND (NOT EXISTS "${source}" OR IS_DIRECTORY "${source}"))
    set(source ${arg_SOURCE})
    set(schedule "")
    set(files "")
  else()
    cmake_path(REPLACE_EXTENSION source LAST_ONLY .schedule OUTPUT_VARIABLE schedule)
    # A schedule that appears or goes makes the next build configure again, and changes the command.
    file(GLOB schedule CONFIGURE_DEPENDS "${schedule}")
    set(files "${source}" ${schedule})
  endif()
  list(TRANSFORM schedule PREPEND --schedule= OUTPUT_VARIABLE flags)
  list(TRANSFORM arg_ISAS PREPEND --isa=)
  list(TRANSFORM arg_INPUTS PREPEND --input=)
  list(TRANSFORM arg_SET PREPEND --set=)

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.pipeline")
  add_custom_command(
    OUTPUT "${folder}/lib${name}.a" "${folder}/${name}.h"
    COMMAND Halation::pipe compile "${source}" --name ${name} --out-dir "${folder}" --no-runtime
            ${flags} ${arg_ISAS} ${arg_INPUTS} ${arg_SET} --depfile "${folder}/${name}.d"
    DEPFILE "${folder}/${name}.d"
    DEPENDS ${files} Halation::pipe Halation::compiler_library Halation::lower
    COMMENT "Compiling the pipeline ${name}"
    VERBATIM)
  add_custom_target(${name}.compile DEPENDS "${folder}/lib${name}.a")
  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}.compile)
  target_include_directories(${name} SYSTEM INTERFACE "${folder}")
  target_link_libraries(${name} INTERFACE "${folder}/lib${name}.a" Halation::pipeline)
endfunction()
