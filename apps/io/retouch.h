// Makes a result into a picture that its format can hold.
#pragma once

#include "apps/io/array.h"

namespace halation::io {

// These of the last axis, in this order. One alone leaves no axis.
Array with_channels(const Array& array, const std::vector<int>& channels);

// Maps the least finite value to 0, and the greatest to the type's full scale. Alpha keeps its
// meaning, and is no part of that range.
Array normalized(const Array& array, halation_type type);

// Lays a picture over this grey. What has no alpha is returned as it is.
Array on_background(const Array& array, double grey);

// Divides premultiplied colours by their alpha. Anything else is returned as it is.
Array with_straight_alpha(const Array& array);

}  // namespace halation::io
