// How a result becomes the pages, rows and channels of an image file.
#pragma once

#include "apps/io/image.h"

namespace halation::io {

// For a result of two axes or more. Where nothing says what those are, three are rows, columns and
// channels, unless they may be pages and the format has pages.
Picture picture_or_guess(const SharedPicture& known, const Shape& extents, Format format);

Frame frame_in(Format format, const Picture& picture, const Shape& extents);

// The result as this format stores it: dense, with the samples and the picture that its writer
// takes.
Array framed(const Array& result, Format format, const WriteOptions& options);

}  // namespace halation::io
