// APNG: each frame is decoded as a PNG of its own, and laid on the canvas.
#pragma once

#include <functional>

#include "apps/io/array.h"

namespace halation::io {

// `decode` takes a whole PNG file. The first that it is given has the animation's other chunks. A
// still picture that is no part of the animation is the first frame, as in Pillow.
Array read_apng(std::string_view file, const ReadOptions& options,
                const std::function<Array(std::string_view)>& decode);

}  // namespace halation::io
