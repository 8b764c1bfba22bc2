// An open TIFF file, whose errors become exceptions once libtiff has returned.
#pragma once

#include <tiffio.h>

#include <memory>
#include <span>

namespace halation::io {

class TiffFile {
 public:
  // It borrows the descriptor. `mode` is as for TIFFOpen().
  TiffFile(int descriptor, const char* mode);

  operator TIFF*() const { return tiff_.get(); }

  // Fails with libtiff's first complaint since the last check, if a call failed or lost pixels.
  void check(bool succeeded) const;
  // Moves to the next directory, and says whether there was one.
  [[nodiscard]] bool next_directory() const;
  void go_to_directory(uint64_t offset) const;

  [[nodiscard]] uint64_t size() const;
  // Apart from libtiff, whose place in the file stays as it is.
  void read_at(uint64_t offset, std::span<std::byte> into) const;

  // A tag's value, or the standard's default, or else this.
  template <class T>
  [[nodiscard]] T get(uint32_t tag, T otherwise = {}) const {
    TIFFGetFieldDefaulted(*this, tag, &otherwise);
    return otherwise;
  }

  template <class... Values>
  void set(uint32_t tag, Values... values) const {
    check(TIFFSetField(*this, tag, values...) == 1);
  }

 private:
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_;
  bool is_written_;
};

}  // namespace halation::io
