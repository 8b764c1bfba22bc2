// PNG. libpng reads it, and bands of rows are compressed side by side to write it.
#pragma once

#include "apps/io/image.h"
#include "apps/io/options.h"
#include "apps/io/stream.h"

namespace halation::io {

inline constexpr std::string_view png_magic = "\x89PNG";
inline constexpr std::string_view png_xmp_key = "XML:com.adobe.xmp";

// Upright, with an animation's frames as pages. Samples are as stored, as u8 or u16, with no gamma
// applied. A palette becomes RGB, a transparent colour becomes alpha, and grey of under 8 bits is
// scaled to 8.
Array read_png(Input& input, const ReadOptions& options);

void write_png(const Image& image, const WriteOptions& options, const Output& output);

}  // namespace halation::io
