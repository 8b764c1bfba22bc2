// One directory of a TIFF file: what it holds, and its pixels.
#pragma once

#include "apps/io/image.h"
#include "apps/io/tiff_file.h"

namespace halation::io {

class TiffPage {
 public:
  // Describes the file's current directory, and refuses what cannot be read. With `keeps_white`, a
  // white 0 stays 0.
  TiffPage(const TiffFile& file, const ReadOptions& options, bool keeps_white);

  // Once it is decoded and upright.
  [[nodiscard]] halation_type type() const;
  [[nodiscard]] Shape extents() const;
  [[nodiscard]] PageShape upright_shape() const;
  [[nodiscard]] PageShape stored_shape() const {
    return {height_, width_, samples_, is_planar_ && samples_ > 1};
  }
  // Whether each sample is decoded into its own place, so that planes can stay planes.
  [[nodiscard]] bool is_as_stored() const;

  // For all of these, the file must still be at this directory.
  void describe(Picture& picture) const;
  // A tile or strip that the file leaves out has the value `absent`.
  void decode(const View& upright, double absent) const;
  // How many plain frames the file has room for, from this one's pixels on.
  [[nodiscard]] int64_t frames_following() const;
  void read_following(int64_t frame, const View& target) const;

 private:
  [[nodiscard]] halation_type stored_type() const;
  [[nodiscard]] bool needs_libtiffs_colours() const;
  [[nodiscard]] int stored_colours() const;

  [[nodiscard]] bool looks_up_palette() const {
    return photometric_ == PHOTOMETRIC_PALETTE && !has_indices_;
  }
  [[nodiscard]] std::string palette() const;

  void read_samples(const View& stored, double absent) const;
  void unpack(const Array& raw, int64_t rows, const Array& block) const;
  void invert(const View& upright) const;
  void look_up_palette(const Array& indices, const View& stored) const;
  void read_as_rgb(const View& stored) const;

  const TiffFile* file_;
  const ReadOptions* options_;
  int64_t width_, height_;
  int samples_, bits_, sample_format_, photometric_, orientation_;
  bool is_planar_;
  bool has_indices_ = false, inverts_ = false;
};

}  // namespace halation::io
