// Makes a result into a picture that its format can hold.
#pragma once

#include "apps/io/array.h"

namespace halation::io {

// These channels, in this order. One alone leaves no axis. Where nothing names the axes, the last
// of three or more has the channels.
Array with_channels(const Array& array, const std::vector<int>& channels);

// In another type, with alpha scaled so that `opaque` is its full value.
Array with_opaque(const Array& array, halation_type type, double opaque);

// Bool as 0 and 255. Anything else is returned as it is.
Array with_bool_as_white(const Array& array);

// How many values would saturate if they were rounded to this type.
int64_t count_clipped(const Array& array, halation_type type);

// Maps the least finite value to 0, and the greatest to the type's full scale. Alpha keeps its
// meaning, and is no part of that range.
Array normalized(const Array& array, halation_type type);

// Lays a picture over this grey. What has no alpha is returned as it is.
Array on_background(const Array& array, double grey);

// Divides premultiplied colours by their alpha. Anything else is returned as it is.
Array with_straight_alpha(const Array& array);

}  // namespace halation::io
