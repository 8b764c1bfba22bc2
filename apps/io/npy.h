// NumPy's .npy files, in either order of axes and of bytes. bool is read as u8, and bfloat16 as
// f32.
#pragma once

#include "apps/io/npy_header.h"

namespace halation::io {

Array read_npy(Input& input, const ReadOptions& options);

// Reads some fields of a structured array of one axis, a batch of records at a time.
class NpyRecords {
 public:
  NpyRecords(Input& input, const ReadOptions& options);

  [[nodiscard]] bool has(std::string_view name) const;
  // Adds a field to those that are read.
  void want(std::string_view name);

  [[nodiscard]] bool at_end() const { return left_ == 0; }
  // An array for each field that is wanted.
  std::vector<Array> next();

 private:
  Input* input_;
  NpyHeader header_;
  std::vector<NpyField> fields_;
  int64_t record_bytes_, left_;
};

// A record for each index of these dense columns.
void write_npy_records(std::span<const Array> columns, const Output& output);

void write_npy(const Array& array, const Output& output);

}  // namespace halation::io
