#include "apps/io/picture.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "apps/io/array.h"

namespace halation::io {

double full_scale(halation_type type) {
  return with_type(type, []<class T>(T) {
    if constexpr (std::is_integral_v<T>) return static_cast<double>(std::numeric_limits<T>::max());
    return 1.0;
  });
}

Picture plain_picture(const std::string& axes, const Shape& extents) {
  Picture picture{.axes = axes};
  if (picture.axis('S') >= 0) picture.colours = extents[picture.axis('S')];
  picture.is_rgb = picture.colours == 3;
  return picture;
}

bool may_be_pages(const Shape& extents) {
  const std::span last = std::span(extents).last(3);
  return last[2] > 4 && last[2] >= std::min(last[0], last[1]);
}

SharedPicture derived_picture(const SharedPicture& source, const Shape& before,
                              const std::string& axes, const Shape& extents) {
  if (!source) return nullptr;
  Picture picture = *source;
  picture.axes = axes;
  if (picture.axis('Y') < 0 || picture.axis('X') < 0) return nullptr;
  const auto extent = [&](char letter) {
    return picture.axis(letter) < 0 ? 1 : extents[picture.axis(letter)];
  };
  const auto changes = [&](char letter) {
    return extent(letter) != (source->axis(letter) < 0 ? 1 : before[source->axis(letter)]);
  };
  Metadata& metadata = picture.metadata;
  if (extent('S') != source->channels()) picture.alpha = Alpha::none;
  const bool has_other_colours = extent('S') != picture.channels();
  if (has_other_colours) {
    picture.colours = extent('S');
    picture.is_rgb = picture.colours == 3;
    picture.has_known_bands = false;
    metadata.values = {};
  }
  if (has_other_colours || changes('C')) metadata.colours = {};
  if (changes('Y') || changes('X')) {
    metadata.calibration = {};
    metadata.georeferencing.clear();
  }
  if (changes('I')) picture.animation = {};
  return shared(picture);
}

SharedPicture picture_of_channels(Picture picture, const std::vector<int>& channels,
                                  int64_t count) {
  const bool has_samples = picture.axis('S') >= 0;
  const int64_t colours = has_samples ? picture.colours : count;
  const bool keeps_alpha =
      picture.alpha != Alpha::none && channels.size() > 1 && channels.back() == colours;
  const std::span chosen = std::span(channels).first(channels.size() - (keeps_alpha ? 1 : 0));
  const bool is_in_order =
      std::ranges::equal(chosen, std::views::iota(0, static_cast<int>(chosen.size())));
  const bool stays_rgb = is_in_order && picture.is_rgb && chosen.size() >= 3;
  if (!is_in_order || std::ssize(chosen) != colours) {
    Colours kept;
    if (stays_rgb) kept.profile = picture.metadata.colours.profile;
    for (const size_t channel : chosen) {
      const Colours& all = picture.metadata.colours;
      if (has_samples) break;
      if (channel < all.ome_channels.size()) kept.ome_channels.push_back(all.ome_channels[channel]);
      if (channel < all.imagej_tables.size())
        kept.imagej_tables.push_back(all.imagej_tables[channel]);
    }
    picture.metadata.colours = std::move(kept);
    picture.metadata.values = {};
  }
  if (!has_samples) return shared(picture);
  if (!keeps_alpha) picture.alpha = Alpha::none;
  picture.colours = std::ssize(chosen);
  picture.is_rgb = stays_rgb || chosen.size() == 3;
  picture.has_known_bands = true;
  return shared(picture);
}

SharedPicture with_other_values(const SharedPicture& source) {
  if (!source) return nullptr;
  Picture picture = *source;
  picture.metadata.values = {};
  picture.tone = Tone::black_is_zero;
  return shared(picture);
}

SharedPicture picture_of_places(const SharedPicture& source) {
  if (!source) return nullptr;
  Picture picture = *with_other_values(source);
  picture.colours = picture.channels();
  picture.alpha = Alpha::none;
  picture.has_known_bands = true;
  picture.nodata.reset();
  picture.metadata.colours = {};
  picture.encoding.jpeg.reset();
  return shared(picture);
}

void turn(Picture& picture, int orientation) {
  if (orientation > 1) picture.metadata.georeferencing.clear();
  if (!is_sideways(orientation)) return;
  if (auto& resolution = picture.metadata.calibration.resolution)
    std::swap(resolution->x, resolution->y);
  if (auto& jpeg = picture.encoding.jpeg) {
    std::swap(jpeg->across, jpeg->down);
    for (auto& table : jpeg->tables) {
      for (size_t row = 0; row < 8; ++row) {
        for (size_t column = 0; column < row; ++column)
          std::swap(table[(8 * row) + column], table[(8 * column) + row]);
      }
    }
  }
}

bool is_grey_ramp(const std::string& palette) {
  for (size_t at = 0; at < palette.size(); ++at) {
    if (static_cast<uint8_t>(palette[at]) != at / 3) return false;
  }
  return !palette.empty();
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
