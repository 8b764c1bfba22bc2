// Where a result goes, and whether its format can hold it.
#pragma once

#include <functional>
#include <string>

#include "apps/io/image.h"
#include "apps/io/temporary_file.h"

namespace halation::io {

class Destination {
 public:
  // In the format of its extension, or CSV on standard output.
  explicit Destination(const std::string& path);
  // The same for a second output, which the flags that change a result leave alone.
  static Destination second(const std::string& path);
  // In a format that --format sets.
  Destination(std::string path, Format format) : path_(std::move(path)), format_(format) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Format format() const { return format_; }

  // Refuses a result that the format cannot hold, so that the work need not start.
  void require_fits(halation_type type, const Shape& extents, const SharedPicture& picture) const;
  // An array for a result that fits.
  [[nodiscard]] Array make_result(halation_type type, const Shape& extents,
                                  const SharedPicture& picture) const;

  // A file appears only when the returned function is called, so that several can appear together.
  // `csv_header` is a first line, for that format alone.
  [[nodiscard]] std::function<void()> write_unpublished(const Array& result,
                                                        const WriteOptions& options,
                                                        std::string_view csv_header = "") const;

 private:
  void require_frame(const Shape& extents, const SharedPicture& known) const;
  // A message's end: these flags, where they apply, or another format.
  [[nodiscard]] std::string mends(const std::string& flags, Format other) const;
  void write(const Array& result, WriteOptions options, const Output& output) const;

  std::string path_;
  Format format_;
  bool is_by_extension_ = false, takes_flags_ = true;
};

// Refuses paths that lead to one place. Each has its flag's name, and is empty where that is
// absent.
void require_distinct(const std::vector<std::pair<std::string, std::string>>& flags_and_paths);

}  // namespace halation::io
