find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_library(HALATION_EXIF_LIBRARY exif REQUIRED)
find_library(HALATION_ISAL_LIBRARY isal REQUIRED)

halation_sources(sources .)
add_library(halation_io STATIC ${sources})
halation_reuse_headers(halation_io)
target_include_directories(halation_io PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(halation_io PUBLIC halation_runtime
                      PRIVATE JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB ${HALATION_ISAL_LIBRARY}
                      ${HALATION_EXIF_LIBRARY} pugixml::pugixml nlohmann_json::nlohmann_json)
set_target_properties(halation_io PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# GCC vectorises loops of unknown length only from this level.
set_source_files_properties(png_filter.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
