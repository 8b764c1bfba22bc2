// GDAL's nodata. Between reading and writing, the samples that have that value are NaN.
#pragma once

#include "apps/io/array.h"

namespace halation::io {

// A u8 for each sample, which is 1 where it has the picture's nodata value or is NaN. Alpha has no
// holes. Nothing where there are none, or the picture has no such value.
std::optional<Array> holes_of(const Array& array);
// The same for NaN alone.
std::optional<Array> nan_holes_of(const Array& array);

// As floats that hold each value, with NaN in the holes.
Array with_nan_in(const Array& array, const Array& holes);
// The array itself, where it has no holes.
Array with_nodata_as_nan(const Array& array);

// In a dense array of floats.
void put_nan_in(const Array& array, const Array& holes);

// Gives the holes the value again. Where the file will name that value, no other sample may have
// it: one that does moves to the next, or with no holes the value is dropped.
Array with_nodata_restored(const Array& result, const std::optional<Array>& holes, double nodata,
                           bool is_named);

}  // namespace halation::io
