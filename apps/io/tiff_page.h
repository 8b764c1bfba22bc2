// One directory of a TIFF file: what it holds, and its pixels.
#pragma once

#include "apps/io/image.h"
#include "apps/io/tiff_file.h"

namespace halation::io {

class TiffPage {
 public:
  // Describes the file's current directory, and refuses what cannot be read.
  explicit TiffPage(const TiffFile& file);

  // Once it is decoded and upright.
  [[nodiscard]] halation_type type() const;
  [[nodiscard]] Shape extents() const;
  [[nodiscard]] Picture picture() const;

  // The file must still be at this directory.
  void decode(const View& upright, const ReadOptions& options) const;

 private:
  [[nodiscard]] halation_type stored_type() const;
  [[nodiscard]] bool needs_libtiffs_colours() const;
  [[nodiscard]] int stored_colours() const;

  void read_samples(const View& stored, const ReadOptions& options) const;
  void unpack(const Array& raw, int64_t rows, const Array& block) const;
  void invert(const View& upright) const;
  void look_up_palette(const Array& indices, const View& stored) const;
  void read_as_rgb(const View& stored, const ReadOptions& options) const;

  const TiffFile* file_;
  int64_t width_, height_;
  int samples_, bits_, sample_format_, photometric_, orientation_;
};

}  // namespace halation::io
