// JPEG through libjpeg-turbo.
#pragma once

#include "apps/io/image.h"
#include "apps/io/stream.h"

namespace halation::io {

inline constexpr std::string_view jpeg_magic = "\xFF\xD8\xFF";
// What a segment of XMP starts with.
inline constexpr std::string_view jpeg_xmp_mark{"http://ns.adobe.com/xap/1.0/\0", 29};

// Grey or RGB, and upright. Damage that libjpeg would paint over is refused.
Array read_jpeg(Input& input, const ReadOptions& options);

void write_jpeg(const Image& image, const WriteOptions& options, const Output& output);

}  // namespace halation::io
