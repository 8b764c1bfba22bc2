// What an image file says beyond its samples.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "halation/core.hpp"

namespace halation::io {

enum class Alpha { none, straight, premultiplied };

// Its array is [height, width], after an axis of pages and before one of channels where it has
// several. Alpha is the last channel.
struct Picture {
  bool has_pages = false;
  int64_t colours = 1;
  Alpha alpha = Alpha::none;
  bool alpha_is_plain = false;  // computed on as one more colour, and still written as alpha
  double opaque = 1;
  std::string profile{};                             // ICC
  std::map<std::string, std::string> png_colours{};  // the chunks that stand in for a profile

  [[nodiscard]] int64_t channels() const { return colours + (alpha == Alpha::none ? 0 : 1); }
};

using SharedPicture = std::shared_ptr<const Picture>;

// The largest value of an integer type, and 1 for a float.
double full_scale(halation_type type);

// For a result made from `source`. It keeps the profile where it has the same colours, and the
// alpha where it has the same channels. It is null where either is no picture.
SharedPicture derived_picture(const SharedPicture& source, const Shape& extents, bool has_pages);

// An upright [height, width, channels] as a file of this EXIF or TIFF orientation stores it.
View as_stored(const View& upright, int orientation);

inline bool is_sideways(int orientation) {
  return orientation >= 5 && orientation <= 8;
}

// What ink and black ink let through, each as a part of the type's range.
template <class T>
T light_through(T ink, T black) {
  constexpr uint64_t full = static_cast<T>(-1);
  return static_cast<T>((((full - ink) * (full - black)) + (full / 2)) / full);
}

}  // namespace halation::io
