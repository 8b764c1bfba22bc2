// The last step of a product whose sum was cut into slabs, or whose numbers have two parts.
#pragma once

#include "runtime/linalg/factors.h"
#include "runtime/linalg/product.h"

namespace halation::detail {

// Stores alpha * product + beta * addend in the tile's output. `products` is dense scratch of
// [plane * slabs + slab, batch, rows, columns], as generators/linalg/epilogue.h describes them, and
// `stored` is [alpha, beta] as c128, for those that are on the device.
void finish(const Launcher& launcher, const Product& tile, const View& products,
            const Factors& factors, const View& stored);

}  // namespace halation::detail
