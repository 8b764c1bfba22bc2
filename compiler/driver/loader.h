// Puts an image in this process's memory. No file is mapped, so none can change under it.
#pragma once

#include "compiler/driver/image.h"
#include "halation/compiler.hpp"

namespace halation::compiler {

// An import that `runtime` lacks is the C library's. An image with none needs no `runtime`.
Code load_image(const Image& image, RuntimeLookup runtime);

}  // namespace halation::compiler
