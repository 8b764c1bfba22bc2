// The tags that say what a TIFF's pixels mean: resolution, colour, GeoTIFF's, GDAL's and EXIF.
#pragma once

#include "apps/io/options.h"
#include "apps/io/picture.h"
#include "apps/io/tiff_file.h"

namespace halation::io {

// Adds those of the current directory.
void read_tiff_metadata(const TiffFile& file, const ReadOptions& options, Picture& picture);

// Sets those that every page has.
void set_page_metadata(const TiffFile& file, const Picture& picture);
// Sets those that the first alone has. `has_description` says that a stack's takes that tag.
void set_file_metadata(const TiffFile& file, const Picture& picture, bool has_description);

}  // namespace halation::io
