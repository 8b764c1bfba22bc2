// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/io/array.h"
#include "apps/io/stream.h"

namespace halation::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

// A member of a record. A plain array's elements are records of one member with no name.
struct NpyField {
  std::string name;
  std::string code;                   // such as <f4
  std::optional<halation_type> type;  // absent for text, padding and the like
  size_t offset = 0;
};

struct NpyHeader {
  std::vector<NpyField> fields;
  size_t record_bytes = 0;
  bool structured = false;
  bool fortran_order = false;
  Shape shape;
};

NpyHeader read_npy_header(Input& input);
void write_npy_header(const Array& array, const Output& output);

// For `count` records with a field of each column's type. Its size depends on neither the count nor
// the signs, so that it can be written again once they are known.
void write_npy_header(std::span<const std::string_view> names, std::span<const Array> columns,
                      int64_t count, const Output& output);

}  // namespace halation::io
