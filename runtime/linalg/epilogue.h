// The last step of a product whose sum was cut into K blocks, or whose numbers have two parts.
#pragma once

#include "runtime/linalg/factors.h"
#include "runtime/linalg/product.h"

namespace halation::detail::linalg {

// Stores alpha * product + beta * addend in the tile's output. `products` is dense scratch of
// [plane * K blocks + K block, batch, rows, columns], as generators/linalg/epilogue.h describes
// them, and `stored` is [alpha, beta] as c128, for those that are on the device.
void epilogue(const Launcher& launcher, const Product& tile, const View& products,
              const Factors& factors, const View& stored);

}  // namespace halation::detail::linalg
