// Files: reading and writing arrays, for the apps.
//
// A reader gives an array its meaning once, as a Picture: a letter for each axis, alpha, nodata and
// metadata. Each step asks that, and derives its result's from it, so the writer guesses nothing.
// For example, an ImageJ stack is read as "zyx", a mean over z leaves "yx", and its TIFF keeps the
// pixel size.
//
//   files, image                        tell a format by its content, and admit an array's size
//   png_*, jpeg_*, tiff_*, npy*         the codecs
//   imagej, ome, tifffile, exif, apng   what files say of their frames and pixels
//   csv_*, events                       find a file's dialect, and stream its rows
//   nodata, output_conversion, framing  apply the flags to a result, and lay it out as pages
//   destination, temporary_file         refuse what a format cannot hold, and publish a file whole
//
// PNG and JPEG are encoded in bands on several threads, and the bytes do not depend on how many.
// The CSV parser is ours, since it must stream, find the dialect and name each line.
#pragma once

#include <string>

#include "apps/io/array.h"
#include "apps/io/stream.h"

namespace halation::io {

// Refuses, by name, the common formats that cannot be read. What is unknown is taken for CSV.
Format format_of(const Input& input);

Array read_array(const std::string& path, const ReadOptions& options);

}  // namespace halation::io
