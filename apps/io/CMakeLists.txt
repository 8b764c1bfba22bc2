find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_library(HALATION_EXIF_LIBRARY exif REQUIRED)
find_library(HALATION_ISAL_LIBRARY isal REQUIRED)

add_library(halation_io STATIC
            apng.cpp array.cpp csv.cpp csv_dialect.cpp csv_rows.cpp csv_table.cpp destination.cpp draft.cpp
            event_writer.cpp events.cpp exif.cpp files.cpp format.cpp framing.cpp image.cpp imagej.cpp jpeg_read.cpp
            jpeg_write.cpp nodata.cpp npy.cpp npy_header.cpp number_text.cpp ome.cpp picture.cpp plot.cpp
            png_chunks.cpp png_filter.cpp png_read.cpp png_write.cpp retouch.cpp stack.cpp stream.cpp
            tiff_fields.cpp tiff_file.cpp tiff_metadata.cpp tiff_page.cpp tiff_read.cpp tiff_write.cpp
            tifffile.cpp)
target_include_directories(halation_io PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(halation_io PUBLIC halation_runtime
                      PRIVATE JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB ${HALATION_ISAL_LIBRARY}
                      ${HALATION_EXIF_LIBRARY} pugixml::pugixml nlohmann_json::nlohmann_json)
set_target_properties(halation_io PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# GCC vectorises loops of unknown length only from this level.
set_source_files_properties(png_filter.cpp PROPERTIES COMPILE_OPTIONS -O3)
