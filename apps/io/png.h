// PNG through libpng. An image is [height, width] when grey, and else [height, width, channels].
#pragma once

#include "apps/io/array.h"
#include "apps/io/stream.h"

namespace halation::io {

inline constexpr std::string_view png_magic = "\x89PNG";

// Samples are as stored, as u8 or u16, with no gamma applied. A palette becomes RGB, a transparent
// colour becomes alpha, and grey of under 8 bits is scaled to 8.
Array read_png(Input& input);

// Says which flag or format would mend a result that PNG cannot hold.
void require_fits_png(halation_type type, const Shape& extents);
void write_png(const Array& image, const Output& output);

}  // namespace halation::io
