// NumPy's .npy files, in either order of axes and of bytes. bool is read as u8.
#pragma once

#include "apps/io/npy_header.h"

namespace halation::io {

Array read_npy(Input& input);

// These fields of a structured array of one axis, each as an array.
std::vector<Array> read_npy_fields(Input& input, std::span<const std::string_view> names);

void write_npy(const Array& array, const Output& output);

}  // namespace halation::io
