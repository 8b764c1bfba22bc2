#include "apps/io/npy.h"

#include <algorithm>
#include <cstring>

#include "apps/io/error.h"

namespace halation::io {
namespace {

constexpr int64_t batch_bytes = 8 << 20;

// Packed fields need not be aligned, so they are copied as bytes.
View bytes_of_each(const Array& column) {
  const auto size = static_cast<int64_t>(halation_type_size(column.type));
  return {column.data, HALATION_U8, {column.size(), size}};
}

halation_type required_type(const NpyField& field, Domain domain) {
  if (!field.type) {
    fail("the type ", excerpt(field.code), " cannot be read; save integers, float32 or float64");
  }
  if (is_complex(*field.type) && domain == Domain::real) {
    fail("it holds complex numbers, which only halation-addmv and halation-gemm take");
  }
  return *field.type;
}

void to_native_byte_order(const NpyField& field, const Array& array) {
  if (field.code[0] != '>') return;
  const std::span bytes = array.bytes();
  const size_t size = halation_type_size(array.parts().type);
  for (size_t first = 0; first < bytes.size(); first += size) {
    std::ranges::reverse(bytes.subspan(first, size));
  }
}

Array without_bfloat16(const Array& array) {
  return array.type == HALATION_BF16 ? array.as(HALATION_F32) : array;
}

}  // namespace

Array read_npy(Input& input, const ReadOptions& options) {
  NpyHeader header = read_npy_header(input);
  if (header.structured) fail("it is a structured array; a plain one is needed");
  if (header.fortran_order) std::ranges::reverse(header.shape);
  const halation_type type = required_type(header.fields[0], options.domain);
  options.admit(byte_count(header.record_bytes, header.shape));
  input.require_at_least(byte_count(header.record_bytes, header.shape));
  Array array(type, header.shape);
  array.is_bool = header.fields[0].code.ends_with("b1");
  input.read(array.bytes());
  to_native_byte_order(header.fields[0], array);
  if (header.fortran_order) {
    std::reverse(array.shape, array.shape + array.rank);
    std::reverse(array.strides, array.strides + array.rank);
  }
  return without_bfloat16(array);
}

NpyRecords::NpyRecords(Input& input, const ReadOptions& options)
    : input_(&input), header_(read_npy_header(input)) {
  if (!header_.structured) fail("it must be a structured array");
  if (header_.shape.size() != 1) fail("its shape is ", shape_text(header_.shape), ", not one axis");
  options.require_within_limit(header_.record_bytes);
  input.require_at_least(byte_count(header_.record_bytes, header_.shape));
  record_bytes_ = static_cast<int64_t>(header_.record_bytes);
  left_ = header_.shape[0];
}

bool NpyRecords::has(std::string_view name) const {
  return std::ranges::count(header_.fields, name, &NpyField::name) > 0;
}

void NpyRecords::want(std::string_view name) {
  const auto field = std::ranges::find(header_.fields, name, &NpyField::name);
  if (field == header_.fields.end())
    fail("it has no field ", printable(name), "; --columns names others");
  fields_.push_back(*field);
}

std::vector<Array> NpyRecords::next() {
  const int64_t count = std::min(left_, 1 + (batch_bytes / (record_bytes_ + 1)));
  const Array records(HALATION_U8, {count, record_bytes_});
  input_->read(records.bytes());
  left_ -= count;
  std::vector<Array> columns;
  columns.reserve(fields_.size());
  for (const NpyField& field : fields_) {
    const Array column(required_type(field, Domain::real), {count});
    const View bytes = bytes_of_each(column);
    copy(records.slice(1, static_cast<int64_t>(field.offset), bytes.shape[1]), bytes);
    to_native_byte_order(field, column);
    columns.push_back(without_bfloat16(column));
  }
  return columns;
}

void write_npy_records(std::span<const Array> columns, const Output& output) {
  int64_t record_bytes = 0;
  for (const Array& column : columns) record_bytes += bytes_of_each(column).shape[1];
  const Array records(HALATION_U8, {columns[0].size(), record_bytes});
  for (int64_t offset = 0; const Array& column : columns) {
    const View bytes = bytes_of_each(column);
    copy(bytes, records.slice(1, offset, bytes.shape[1]));
    offset += bytes.shape[1];
  }
  output.write(records.bytes());
}

void write_npy(const Array& array, const Output& output) {
  write_npy_header(array, output);
  output.write(array.bytes());
}

}  // namespace halation::io
