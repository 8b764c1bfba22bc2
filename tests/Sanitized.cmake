# The runtime and the apps again, in sanitized/, under the address and undefined-behaviour
# sanitizers. The kernels and the tests' own objects are shared with the plain build.
set(root ${PROJECT_BINARY_DIR}/sanitized)
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
# Optimising would double the time to compile. The plain build reports the warnings.
set(options ${sanitizers} -O0 -g1 -w)
halation_add_standard_headers(halation_sanitized_headers ${options})
file(MAKE_DIRECTORY ${root})
file(CREATE_LINK ../lib ${root}/lib SYMBOLIC)
file(CREATE_LINK ../pipelines ${root}/pipelines SYMBOLIC)

# Adds TARGET.sanitized, with the target's C++ sources as objects.
function(add_sanitized_objects target)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
  add_library(${target}.sanitized OBJECT EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${target}.sanitized PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target}.sanitized PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  add_dependencies(${target}.sanitized ${target})
  target_compile_options(${target}.sanitized PRIVATE ${options})
  halation_reuse_headers(${target}.sanitized halation_sanitized_headers)
  set_target_properties(${target}.sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

set(objects "")
foreach(library runtime stencil reduce addmv gemm count pipeline io app)
  add_sanitized_objects(halation_${library})
  list(APPEND objects $<TARGET_OBJECTS:halation_${library}.sanitized>)
endforeach()

# Those objects come first, so the plain libraries add only the kernels.
add_custom_target(halation_sanitized)
foreach(program halation-tests ${HALATION_APPS})
  set(own halation_test_cases)
  if(NOT program STREQUAL halation-tests)
    add_sanitized_objects(${program})
    get_target_property(own ${program} LINK_LIBRARIES)
    list(APPEND own ${program}.sanitized)
  endif()
  add_executable(sanitized-${program} EXCLUDE_FROM_ALL ${objects})
  target_link_libraries(sanitized-${program} PRIVATE ${own} halation)
  target_link_options(sanitized-${program} PRIVATE ${sanitizers})
  set_target_properties(sanitized-${program} PROPERTIES
                        OUTPUT_NAME ${program} RUNTIME_OUTPUT_DIRECTORY ${root}/bin)
  add_dependencies(halation_sanitized sanitized-${program})
endforeach()

add_test(NAME sanitized.build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target halation_sanitized)
set_tests_properties(sanitized.build PROPERTIES FIXTURES_SETUP sanitized RUN_SERIAL ON)
# The tests' own objects have no frame pointers, so each longer trace of an allocation would look new,
# and the sanitizer's table of them would grow without end.
set(address_options exitcode=99:malloc_context_size=2)
# [mid-call] forks while another thread allocates. The sanitizer's allocator, unlike glibc's, may
# then stay locked in the child, so only the plain build runs it. [arithmetic] is of generated code, which is not instrumented.
foreach(tag transfer stencil reduce addmv gemm count runtime threads pipeline apps files pipe)
  add_test(NAME sanitized.${tag} COMMAND sanitized-halation-tests ${any_cpu} [${tag}]~[memory]~[mid-call]~[arithmetic])
  # An app's own failures exit with 1, which some tests expect.
  set_tests_properties(sanitized.${tag} PROPERTIES FIXTURES_REQUIRED sanitized TIMEOUT 900 ENVIRONMENT
    "ASAN_OPTIONS=${address_options};UBSAN_OPTIONS=exitcode=99:print_stacktrace=1;HALATION_CACHE=${PROJECT_BINARY_DIR}/test-cache")
endforeach()
set_tests_properties(sanitized.pipeline sanitized.files PROPERTIES COST 1000)
# The sanitized suites have these kernels, and the other CPU levels' have the plain runtime.
foreach(tag stencil reduce addmv gemm count pipeline)
  set_tests_properties(${tag}.${any_cpu} PROPERTIES LABELS slow)
endforeach()
