// The one thing that we need of EXIF.
#pragma once

#include <optional>
#include <string_view>

namespace halation::io {

// From a JPEG's APP1 segment: 1 to 8, or nothing where it is not EXIF or states none.
std::optional<int> exif_orientation(std::string_view segment);

}  // namespace halation::io
