// A TIFF directory's entries as they are stored. libtiff gives the tags that it does not know, such
// as GeoTIFF's, in a form that changes from version to version.
#pragma once

#include <functional>

#include "apps/io/metadata.h"
#include "apps/io/tiff_file.h"

namespace halation::io {

// Of one field, or of a description.
inline constexpr uint64_t max_field_bytes = 64 << 20;

// Refuses a directory that the file's end has cut, of which libtiff would read a part in silence.
void require_whole_directory(const TiffFile& file);

// Those of the directory at this offset.
std::vector<Field> read_fields(const TiffFile& file, uint64_t offset,
                               const std::function<bool(uint16_t)>& is_wanted);

// In the current directory.
void set_field(const TiffFile& file, const Field& field);

// Writes a directory at the file's end, and returns its offset.
uint64_t append_directory(const TiffFile& file, std::vector<Field> fields);

Field text_field(uint16_t tag, const std::string& text);

}  // namespace halation::io
