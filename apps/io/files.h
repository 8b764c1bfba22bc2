// Reads an array from a file, whose format is told by its content.
#pragma once

#include <string>

#include "apps/io/array.h"
#include "apps/io/stream.h"

namespace halation::io {

// Refuses, by name, the common formats that cannot be read. What is unknown is taken for CSV.
Format format_of(const Input& input);

Array read_array(const std::string& path, const ReadOptions& options);

}  // namespace halation::io
