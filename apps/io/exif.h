// EXIF through libexif, and XMP through pugixml.
#pragma once

#include <string_view>

#include "apps/io/metadata.h"

namespace halation::io {

// What a JPEG's segment starts with. A PNG's chunk lacks it.
inline constexpr std::string_view exif_mark{"Exif\0\0", 6};

struct ExifBlock {
  int orientation = 1;
  std::optional<Resolution> resolution;
  Exif fields;
};

// Whatever cannot be read is absent.
ExifBlock read_exif(std::string_view bytes);
// With the mark, or empty where there are no fields.
std::string exif_bytes(const Exif& exif);

// Whether a field of the first directory, or of the camera's, stays true of a filtered picture.
bool is_lasting_main_tag(uint16_t tag);
bool is_lasting_camera_tag(uint16_t tag);

// Without its thumbnails and orientation, or empty where it is not XML.
std::string lasting_xmp(std::string_view xml);

}  // namespace halation::io
