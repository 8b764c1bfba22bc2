#include "apps/io/npy.h"

#include <algorithm>
#include <cstring>

#include "apps/io/error.h"

namespace halation::io {
namespace {

halation_type required_type(const NpyField& field) {
  if (!field.type) {
    fail("the type ", excerpt(field.code), " cannot be read; save integers, float32 or float64");
  }
  return *field.type;
}

void to_native_byte_order(const NpyField& field, const Array& array) {
  if (field.code[0] != '>') return;
  const std::span bytes = array.bytes();
  const size_t size = halation_type_size(array.type);
  for (size_t first = 0; first < bytes.size(); first += size) {
    std::ranges::reverse(bytes.subspan(first, size));
  }
}

}  // namespace

Array read_npy(Input& input) {
  NpyHeader header = read_npy_header(input);
  if (header.structured) fail("it is a structured array; a plain one is needed");
  if (header.fortran_order) std::ranges::reverse(header.shape);
  Array array(required_type(header.fields[0]), header.shape);
  input.read(array.bytes());
  to_native_byte_order(header.fields[0], array);
  if (header.fortran_order) {
    std::reverse(array.shape, array.shape + array.rank);
    std::reverse(array.strides, array.strides + array.rank);
  }
  return array;
}

std::vector<Array> read_npy_fields(Input& input, std::span<const std::string_view> names) {
  const NpyHeader header = read_npy_header(input);
  std::vector<NpyField> fields;
  for (const std::string_view name : names) {
    const auto field = std::ranges::find(header.fields, name, &NpyField::name);
    if (field == header.fields.end()) fail("it must be a structured array with a field ", name);
    fields.push_back(*field);
  }
  if (header.shape.size() != 1) fail("its shape is ", shape_text(header.shape), ", not one axis");

  const Array records(HALATION_U8, {header.shape[0], static_cast<int64_t>(header.record_bytes)});
  input.read(records.bytes());
  std::vector<Array> columns;
  for (const NpyField& field : fields) {
    // Packed fields need not be aligned, so they are copied as bytes.
    const Array& column = columns.emplace_back(required_type(field), header.shape);
    const auto size = static_cast<int64_t>(halation_type_size(column.type));
    copy(records.slice(1, static_cast<int64_t>(field.offset), size),
         View(column.data, HALATION_U8, {header.shape[0], size}));
    to_native_byte_order(field, column);
  }
  return columns;
}

void write_npy(const Array& array, const Output& output) {
  write_npy_header(array, output);
  output.write(array.bytes());
}

}  // namespace halation::io
