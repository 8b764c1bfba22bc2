#include "apps/io/framing.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "apps/io/output_conversion.h"

namespace halation::io {
namespace {

// An ICC profile names the colours that it is for.
bool profile_fits(const Picture& picture, bool has_palette) {
  const std::string& profile = picture.metadata.colours.profile;
  constexpr size_t colour_space = 16;
  if (profile.size() < colour_space + 4) return false;
  const std::string space = profile.substr(colour_space, 4);
  return picture.is_rgb || has_palette ? space == "RGB " : space == "GRAY";
}

// As [pages..., rows, columns, channels], which is all that PNG and JPEG know.
Array as_pixels(const Array& result) {
  Array pixels = result.picture->channel_axis() < 0 ? result.with_axis(result.rank, 'S') : result;
  const char channels = pixels.picture->axes[pixels.picture->channel_axis()];
  for (const char letter : {'Y', 'X', channels})
    pixels = pixels.moved(pixels.picture->axis(letter), pixels.rank - 1);
  Picture picture = *pixels.picture;
  picture.axes.back() = 'S';
  if (channels != 'S') {
    picture.colours = pixels.shape[pixels.rank - 1];
    picture.metadata.values = {};
  }
  picture.is_rgb = picture.colours == 3;
  pixels.picture = shared(picture);
  if (picture.tone != Tone::white_is_zero || picture.channels() > 1) return pixels;
  pixels = pixels.copied_as(pixels.element_type());
  std::ranges::transform(pixels.bytes(), pixels.bytes().begin(), std::bit_not());
  return pixels;
}

}  // namespace

Picture picture_or_guess(const SharedPicture& known, const Shape& extents, Format format) {
  if (known) return *known;
  const size_t rank = extents.size();
  if (rank == 2 || (format == Format::tiff && may_be_pages(extents)))
    return plain_picture(std::string(rank - 2, 'Q') + "YX", extents);
  Picture picture = plain_picture(std::string(rank - 3, 'Q') + "YXS", extents);
  // PNG has no other kind of second or fourth channel.
  if (format != Format::tiff && (picture.colours == 2 || picture.colours == 4)) {
    --picture.colours;
    picture.alpha = Alpha::straight;
  }
  return picture;
}

Frame frame_in(Format format, const Picture& picture, const Shape& extents) {
  int rows = picture.axis('Y'), columns = picture.axis('X'), channels = picture.channel_axis();
  // A TIFF keeps the order of the axes, whatever its description calls them.
  if (format == Format::tiff) {
    channels = picture.axis('S');
    columns = static_cast<int>(extents.size()) - 1;
    while (columns == channels ||
           (columns > std::max(picture.axis('Y'), picture.axis('X')) && extents[columns] == 1))
      --columns;
    rows = columns - 1;
    if (channels == rows || channels < rows - 1) channels = -1;
  }
  Frame frame{1, extents[rows], extents[columns], channels < 0 ? 1 : extents[channels]};
  frame.is_planar = format == Format::tiff && frame.channels > 1 && channels < rows;
  for (int axis = 0; axis < std::ssize(extents); ++axis) {
    if (axis != rows && axis != columns && axis != channels) frame.pages *= extents[axis];
  }
  return frame;
}

Array framed(const Array& result, Format format, const WriteOptions& options) {
  Array image = with_bool_as_white(result);
  Picture picture = picture_or_guess(result.picture, result.extents(), format);
  if (!options.has_metadata) {
    picture.metadata = {};
    picture.nodata.reset();
    picture.tone = Tone::black_is_zero;
    picture.dialect = Dialect::none;
    picture.states_axes = false;
  }
  image.picture = shared(picture);
  if (format != Format::tiff) image = as_pixels(with_straight_alpha(image));
  picture = *image.picture;
  const bool has_palette = !picture.metadata.values.palette.empty() && format != Format::jpeg &&
                           image.type == HALATION_U8 && picture.channels() == 1;
  if (!profile_fits(picture, has_palette)) picture.metadata.colours.profile.clear();
  image.picture = shared(picture);
  return image.as(image.element_type());
}

}  // namespace halation::io
