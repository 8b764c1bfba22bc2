# What ./dev bundle packs. A plain install leaves this component out.
set(bundle COMPONENT bundle EXCLUDE_FROM_ALL)
install(TARGETS halation-tests ${HALATION_APPS} RUNTIME DESTINATION bin ${bundle})
install(TARGETS halation_bench halation_cblas LIBRARY DESTINATION lib ${bundle})
install(DIRECTORY benchmarks DESTINATION . ${bundle} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY examples/pipelines DESTINATION . ${bundle})
install(PROGRAMS scripts/run-bundle.sh DESTINATION . RENAME run ${bundle})

# The other machine may lack libpng.
find_package(PNG REQUIRED)
file(REAL_PATH ${PNG_LIBRARY} png_file)
install(FILES ${png_file} DESTINATION lib RENAME libpng16.so.16 ${bundle})
