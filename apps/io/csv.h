// Tables of numbers as text.
#pragma once

#include "apps/io/array.h"
#include "apps/io/stream.h"

namespace halation::io {

// [rows, columns], typed as CsvTable says. Titles and headers above the numbers are passed over.
Array read_csv(Input& input, const ReadOptions& options);
// The same for real numbers alone.
Array parse_table(std::string text);

// One element of a dense real array.
void append_element(std::string& text, const Array& array, int64_t index);

// A vector is written as a column.
void write_csv(const Array& array, const Output& output);

}  // namespace halation::io
