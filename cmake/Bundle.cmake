# What ./dev bundle packs. A plain install leaves this component out.
set(bundle COMPONENT bundle EXCLUDE_FROM_ALL)
install(TARGETS halation-tests halation-first-call ${HALATION_APPS} RUNTIME_DEPENDENCY_SET codecs
        RUNTIME DESTINATION bin ${bundle})
install(TARGETS halation_bench halation_cblas halation_compiler_library halation_shared LIBRARY DESTINATION lib ${bundle} NAMELINK_SKIP)
if(TARGET example-cuda-graph)
  install(TARGETS example-cuda-graph RUNTIME DESTINATION bin ${bundle})
endif()
install(DIRECTORY benchmarks DESTINATION . ${bundle} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY examples/pipelines DESTINATION . ${bundle})
install(DIRECTORY library DESTINATION lib/halation ${bundle})
install(FILES ${HALATION_NOTICES} DESTINATION . ${bundle})
install(PROGRAMS scripts/run-bundle.sh DESTINATION . RENAME run ${bundle})

# The other machine may lack the image libraries, and what they use.
install(RUNTIME_DEPENDENCY_SET codecs DESTINATION lib ${bundle}
        PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|pthread|rt|z|gcc_s|stdc..|halation.*)\\.so")

if(HALATION_BUILD_PYTHON)
  install(TARGETS halation_python LIBRARY DESTINATION lib/python/halation ${bundle})
  install(DIRECTORY python/halation DESTINATION lib/python ${bundle} PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY library DESTINATION lib/python/halation/halation ${bundle})
  install(DIRECTORY examples/pipelines DESTINATION examples ${bundle})
  install(DIRECTORY tests/python DESTINATION tests ${bundle} PATTERN __pycache__ EXCLUDE)
endif()
