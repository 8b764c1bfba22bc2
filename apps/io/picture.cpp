#include "apps/io/picture.h"

#include <limits>

#include "apps/io/array.h"

namespace halation::io {

double full_scale(halation_type type) {
  return with_type(type, []<class T>(T) {
    if constexpr (std::is_integral_v<T>) return static_cast<double>(std::numeric_limits<T>::max());
    return 1.0;
  });
}

SharedPicture derived_picture(const SharedPicture& source, const Shape& extents, bool has_pages) {
  const auto axes = std::ssize(extents) - (has_pages ? 1 : 0);
  if (!source || axes < 2 || axes > 3) return nullptr;
  const int64_t channels = axes == 3 ? extents.back() : 1;
  Picture picture = *source;
  if (channels != source->channels()) picture.alpha = Alpha::none;
  if (channels != picture.channels()) picture = {.colours = channels};
  picture.has_pages = has_pages;
  return std::make_shared<Picture>(picture);
}

View as_stored(const View& upright, int orientation) {
  View stored = is_sideways(orientation) ? upright.transposed() : upright;
  const auto is_among = [&](int first, int second, int third, int fourth) {
    return orientation == first || orientation == second || orientation == third ||
           orientation == fourth;
  };
  if (is_among(3, 4, 6, 7)) stored = stored.reversed(0);
  if (is_among(2, 3, 7, 8)) stored = stored.reversed(1);
  return stored;
}

}  // namespace halation::io
