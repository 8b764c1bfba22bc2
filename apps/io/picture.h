// What an array's axes and samples mean. A reader settles it once, and every later step asks here.
#pragma once

#include <memory>

#include "apps/io/metadata.h"
#include "halation/core.hpp"

namespace halation::io {

enum class Alpha { none, straight, premultiplied };

// For a TIFF whose 0 is white: whether the reader has turned its samples over.
enum class Tone { black_is_zero, inverted, white_is_zero };

// The description that gives a TIFF's pages their axes.
enum class Dialect { none, tifffile, imagej, ome };

struct Picture {
  // A letter for each axis, as tifffile has them. Y and X are rows and columns, and S is a pixel's
  // samples, of which any alpha is the last. Z is depth, C channels and T time. I and Q are
  // unnamed.
  std::string axes = "YX";
  int64_t colours = 1;  // samples, without alpha
  Alpha alpha = Alpha::none;
  bool alpha_is_plain = false;  // computed on as one more colour, and still written as alpha
  double opaque = 1;
  bool is_rgb = false;           // its first three samples
  bool has_known_bands = false;  // so that a second or fourth cannot pass for alpha in a PNG
  Tone tone = Tone::black_is_zero;
  // Between reading and writing, a sample that has this value is NaN.
  std::optional<double> nodata = {};

  Dialect dialect = Dialect::none;
  bool states_axes = false;
  char samples_name = 'S';  // in the description
  Animation animation = {};
  Encoding encoding = {};
  Metadata metadata = {};

  [[nodiscard]] int64_t channels() const { return colours + (alpha == Alpha::none ? 0 : 1); }
  // Its position, or -1.
  [[nodiscard]] int axis(char letter) const { return static_cast<int>(axes.find(letter)); }
  // The samples' axis, or else that of the channels, or -1.
  [[nodiscard]] int channel_axis() const { return axis(axis('S') >= 0 ? 'S' : 'C'); }
  [[nodiscard]] bool has_pages() const {
    return axes.find_first_not_of("YXS") != std::string::npos;
  }
};

using SharedPicture = std::shared_ptr<const Picture>;

inline SharedPicture shared(Picture picture) {
  return std::make_shared<Picture>(std::move(picture));
}

// The largest value of an integer type, and 1 for a float.
double full_scale(halation_type type);

// For an array that no image file described. It has no alpha.
Picture plain_picture(const std::string& axes, const Shape& extents);

// Whether three axes might be pages of rows as well as rows of pixels.
bool may_be_pages(const Shape& extents);

// For a result of these axes, made from a picture of shape `before`. It keeps what is still true,
// and is null where the result has no rows or no columns.
SharedPicture derived_picture(const SharedPicture& source, const Shape& before,
                              const std::string& axes, const Shape& extents);

// For these of a picture's `count` channels. Alpha stays so where it is chosen last.
SharedPicture picture_of_channels(Picture picture, const std::vector<int>& channels, int64_t count);

// For a result whose values are of another kind, such as slopes or sums.
SharedPicture with_other_values(const SharedPicture& source);

// For a mask or indices, which have only their places in common with the source.
SharedPicture picture_of_places(const SharedPicture& source);

// An upright [height, width, channels] as a file of this EXIF or TIFF orientation stores it.
View as_stored(const View& upright, int orientation);

inline bool is_sideways(int orientation) {
  return orientation >= 5 && orientation <= 8;
}

// For a picture that is turned upright as it is read.
void turn(Picture& picture, int orientation);

// What ink and black ink let through, each as a part of the type's range.
template <class T>
T light_through(T ink, T black) {
  constexpr uint64_t full = static_cast<T>(-1);
  return static_cast<T>((((full - ink) * (full - black)) + (full / 2)) / full);
}

// Whether each index of a palette, in RGB bytes, is its own grey.
bool is_grey_ramp(const std::string& palette);

}  // namespace halation::io
