// TIFF through libtiff.
#pragma once

#include "apps/io/image.h"
#include "apps/io/stream.h"

namespace halation::io {

// Upright, with samples as stored. Palettes, inks and YCbCr become RGB, 0 is black, and samples of
// 1, 2 or 4 bits are scaled to 8. Thumbnails and masks are no pages. A description gives the pages
// their axes, and the array the shape that tifffile gives it.
Array read_tiff(Input& input, const ReadOptions& options);

// `output` must be a file that can seek and be read.
void write_tiff(const Image& image, const WriteOptions& options, const Output& output);

}  // namespace halation::io
