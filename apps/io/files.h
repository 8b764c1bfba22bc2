// Arrays in files: read by their content, and written by their extension.
#pragma once

#include <functional>
#include <string>

#include "apps/io/array.h"

namespace halation::io {

Array read_array(const std::string& path, Domain domain = Domain::real);

// Where a result goes. An empty path is standard output, as CSV.
class Destination {
 public:
  explicit Destination(std::string path);

  [[nodiscard]] Format format() const { return format_; }

  // Refuses a result that the format cannot hold, so that the work need not start.
  void require_fits(halation_type type, const Shape& extents) const;
  // An array for a result that fits.
  [[nodiscard]] Array make_result(halation_type type, const Shape& extents) const;

  // `csv_header` is a first line, for that format alone.
  void write(const Array& result, std::string_view csv_header = "") const;
  // For all but the last of several outputs: a file appears only when the returned function is
  // called.
  [[nodiscard]] std::function<void()> draft(const Array& result,
                                            std::string_view csv_header = "") const;

  [[nodiscard]] bool is_same_file(const Destination& other) const;

 private:
  [[nodiscard]] std::string name() const { return path_.empty() ? "standard output" : path_; }

  std::string path_;
  Format format_ = Format::csv;
};

}  // namespace halation::io
