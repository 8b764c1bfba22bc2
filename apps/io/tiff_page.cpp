#include "apps/io/tiff_page.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace halation::io {
namespace {

constexpr int64_t band_bytes = 1 << 20;

int64_t row_bytes(int64_t samples, int bits) {
  return ((samples * bits) + 7) / 8;
}

Array limited_array(halation_type type, const Shape& extents, const ReadOptions& options) {
  options.require_within_limit(byte_count(halation_type_size(type), extents));
  return {type, extents};
}

// The colours replace the inks, and any further samples move down over the black.
template <class T>
void turn_inks_to_light(const Array& inks) {
  const std::span<T> samples = inks.elements<T>();
  const auto count = static_cast<size_t>(inks.shape[2]);
  for (size_t first = 0; first < samples.size(); first += count) {
    const std::span<T> pixel = samples.subspan(first, count);
    for (T& ink : pixel.first(3)) ink = light_through(ink, pixel[3]);
    std::copy(pixel.begin() + 4, pixel.end(), pixel.begin() + 3);
  }
}

}  // namespace

TiffPage::TiffPage(const TiffFile& file, const ReadOptions& options, bool keeps_white)
    : file_(&file),
      options_(&options),
      width_(file.get<uint32_t>(TIFFTAG_IMAGEWIDTH)),
      height_(file.get<uint32_t>(TIFFTAG_IMAGELENGTH)),
      samples_(file.get<uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
      bits_(file.get<uint16_t>(TIFFTAG_BITSPERSAMPLE)),
      sample_format_(file.get<uint16_t>(TIFFTAG_SAMPLEFORMAT)),
      photometric_(file.get<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
      orientation_(file.get<uint16_t>(TIFFTAG_ORIENTATION)),
      is_planar_(file.get<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
  const auto compression = file.get<uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) {
    fail("libtiff lacks its compression, number ", compression, "; save it with LZW or Deflate");
  }
  if (file.get<uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) fail("it has a depth; save its slices as pages");
  if (photometric_ == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !is_planar_) {
    file.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    photometric_ = PHOTOMETRIC_RGB;
  }
  const halation_type stored = stored_type();
  const bool is_short = stored == HALATION_U8 || stored == HALATION_U16;
  const bool suits =
      (photometric_ != PHOTOMETRIC_PALETTE || (is_short && samples_ <= 2)) &&
      (photometric_ != PHOTOMETRIC_SEPARATED ||
       (is_short && bits_ % 8 == 0 && file.get<uint16_t>(TIFFTAG_INKSET) == INKSET_CMYK));
  if (!suits || samples_ < stored_colours() || width_ == 0 || height_ == 0) {
    fail("its ", samples_, " samples of ", bits_, " bits do not make its kind of colour");
  }
  has_indices_ = photometric_ == PHOTOMETRIC_PALETTE && samples_ == 1 &&
                 (options.palette_indices || (bits_ <= 8 && is_grey_ramp(palette())));
  // Floats and signed samples have no white to count from.
  inverts_ = photometric_ == PHOTOMETRIC_MINISWHITE && !keeps_white &&
             halation_type_name(stored)[0] == 'u';
}

bool TiffPage::is_as_stored() const {
  return orientation_ == ORIENTATION_TOPLEFT && !needs_libtiffs_colours() && !looks_up_palette() &&
         photometric_ != PHOTOMETRIC_SEPARATED && (!inverts_ || samples_ == 1);
}

PageShape TiffPage::upright_shape() const {
  const Shape all = extents();
  return {all[0], all[1], all[2], false};
}

// RGB bytes for each index.
std::string TiffPage::palette() const {
  std::array<const uint16_t*, 3> map{};
  if (TIFFGetField(*file_, TIFFTAG_COLORMAP, map.data(), &map[1], &map[2]) != 1) {
    fail("bad TIFF: its palette is missing");
  }
  // The entries should have 16 bits, and old programs wrote 8.
  const bool is_wide = std::ranges::any_of(map, [&](const uint16_t* entries) {
    return *std::max_element(entries, entries + (1 << bits_)) > 255;
  });
  std::string bytes;
  for (int index = 0; index < 1 << bits_; ++index) {
    for (const uint16_t* entries : map)
      bytes += static_cast<char>(entries[index] >> (is_wide ? 8 : 0));
  }
  return bytes;
}

bool TiffPage::needs_libtiffs_colours() const {
  return photometric_ == PHOTOMETRIC_YCBCR;
}

int TiffPage::stored_colours() const {
  switch (photometric_) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE: return 1;
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_YCBCR: return 3;
    case PHOTOMETRIC_SEPARATED: return 4;
    default:
      fail("its colours are Lab or of another rare kind (photometric ", photometric_,
           "); save it as grey or RGB");
  }
}

halation_type TiffPage::stored_type() const {
  const bool is_unsigned =
      sample_format_ == SAMPLEFORMAT_UINT || sample_format_ == SAMPLEFORMAT_VOID;
  if (is_unsigned && bits_ >= 1 && bits_ <= 16) return bits_ <= 8 ? HALATION_U8 : HALATION_U16;
  const char* kind = is_unsigned                             ? "u"
                     : sample_format_ == SAMPLEFORMAT_INT    ? "i"
                     : sample_format_ == SAMPLEFORMAT_IEEEFP ? "f"
                                                             : "complex ";
  const std::string name = kind + std::to_string(bits_);
  for (const halation_type known : file_types(Domain::real)) {
    if (name == halation_type_name(known)) return known;
  }
  fail("its samples are ", name, ", which cannot be read");
}

halation_type TiffPage::type() const {
  return looks_up_palette() || needs_libtiffs_colours() ? HALATION_U8 : stored_type();
}

Shape TiffPage::extents() const {
  const int64_t channels = needs_libtiffs_colours()                ? 3
                           : looks_up_palette()                    ? samples_ + 2
                           : photometric_ == PHOTOMETRIC_SEPARATED ? samples_ - 1
                                                                   : samples_;
  if (is_sideways(orientation_)) return {width_, height_, channels};
  return {height_, width_, channels};
}

void TiffPage::describe(Picture& picture) const {
  picture.colours = extents()[2];
  picture.is_rgb = stored_colours() > 1 || looks_up_palette();
  picture.has_known_bands = true;
  picture.encoding.is_compressed_tiff =
      file_->get<uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
  picture.encoding.is_bilevel = bits_ == 1;
  if (photometric_ == PHOTOMETRIC_MINISWHITE) {
    // 12 bits, say, are written as 16, whose white is another.
    const bool is_whole = bits_ % 8 == 0 || 8 % bits_ == 0;
    picture.tone = !inverts_  ? Tone::white_is_zero
                   : is_whole ? Tone::inverted
                              : Tone::black_is_zero;
  }
  if (inverts_ && picture.nodata)
    picture.nodata = std::ldexp(1.0, 8 % bits_ == 0 ? 8 : bits_) - 1 - *picture.nodata;
  if (looks_up_palette()) picture.nodata.reset();
  if (has_indices_ && bits_ <= 8 && !is_grey_ramp(palette()))
    picture.metadata.values.palette = palette();
  uint16_t count = 0;
  const uint16_t* extras = nullptr;
  TIFFGetField(*file_, TIFFTAG_EXTRASAMPLES, &count, &extras);
  if (samples_ == stored_colours() + 1 && !needs_libtiffs_colours()) {
    // OpenCV writes RGBA without declaring its alpha.
    const bool is_implied = count == 0 && photometric_ == PHOTOMETRIC_RGB;
    const int extra = count == 1 ? *extras : EXTRASAMPLE_UNSPECIFIED;
    if (extra == EXTRASAMPLE_UNASSALPHA || is_implied) picture.alpha = Alpha::straight;
    if (extra == EXTRASAMPLE_ASSOCALPHA) picture.alpha = Alpha::premultiplied;
    if (picture.alpha != Alpha::none) --picture.colours;
  }
  uint32_t size = 0;
  const char* profile = nullptr;
  if (photometric_ != PHOTOMETRIC_SEPARATED &&
      TIFFGetField(*file_, TIFFTAG_ICCPROFILE, &size, &profile) == 1) {
    picture.metadata.colours.profile.assign(profile, size);
  }
  turn(picture, orientation_);
}

int64_t TiffPage::frames_following() const {
  const TiffFile& file = *file_;
  if (!is_as_stored() || inverts_ || bits_ % 8 != 0 || TIFFIsTiled(file) != 0 ||
      file.get<uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE) {
    return 0;
  }
  const uint64_t start = TIFFGetStrileOffset(file, 0);
  // tifffile and libtiff may put the directory after the pixels.
  const uint64_t end =
      TIFFCurrentDirOffset(file) > start ? TIFFCurrentDirOffset(file) : file.size();
  if (start == 0 || start > end) return 0;
  return static_cast<int64_t>((end - start) / byte_count(bits_ / 8, extents()));
}

void TiffPage::read_following(int64_t frame, const View& target) const {
  const size_t size = bits_ / 8;
  const std::span bytes(static_cast<std::byte*>(target.data), byte_count(size, extents()));
  file_->read_at(TIFFGetStrileOffset(*file_, 0) + (frame * bytes.size()), bytes);
  for (size_t first = 0; first < bytes.size() && TIFFIsBigEndian(*file_) != 0; first += size)
    std::ranges::reverse(bytes.subspan(first, size));
}

// Rows of samples that fill no whole bytes, highest bit first.
void TiffPage::unpack(const Array& raw, int64_t rows, const Array& block) const {
  const uint32_t largest = (1U << bits_) - 1;
  const uint32_t scale = 8 % bits_ == 0 && photometric_ != PHOTOMETRIC_PALETTE ? 255 / largest : 1;
  const auto unpack_as = [&](auto* sample) {
    for (int64_t y = 0; y < rows; ++y) {
      const auto* byte = static_cast<const uint8_t*>(raw.slice(0, y, 1).data);
      uint32_t held = 0;
      int count = 0;
      for (int64_t index = 0; index < block.strides[0]; ++index) {
        for (; count < bits_; count += 8) held = (held << 8) | *byte++;
        count -= bits_;
        *sample++ =
            static_cast<std::decay_t<decltype(*sample)>>(((held >> count) & largest) * scale);
      }
    }
  };
  if (bits_ < 8) {
    unpack_as(static_cast<uint8_t*>(block.data));
  } else {
    unpack_as(static_cast<uint16_t*>(block.data));
  }
}

// A block is a tile, or some rows of a strip, which may be as large as the image.
void TiffPage::read_samples(const View& stored, double absent) const {
  const TiffFile& file = *file_;
  const bool is_tiled = TIFFIsTiled(file) != 0;
  const int channels = is_planar_ ? 1 : samples_;
  const int64_t columns = is_tiled ? file.get<uint32_t>(TIFFTAG_TILEWIDTH) : width_;
  const int64_t line = row_bytes(columns * channels, bits_);
  if (line == 0 || line != (is_tiled ? TIFFTileRowSize(file) : TIFFScanlineSize(file))) {
    fail("bad TIFF: its rows have the wrong size");
  }
  const int64_t rows = is_tiled ? file.get<uint32_t>(TIFFTAG_TILELENGTH)
                                : std::min(height_, 1 + (band_bytes / line));
  const Array block = limited_array(stored_type(), {rows, columns, channels}, *options_);
  const Array raw = bits_ % 8 == 0 ? block.seen_as(View(block.data, HALATION_U8, {rows, line}))
                                   : Array(HALATION_U8, {rows, line});

  const auto read_block = [&](int64_t top, int64_t left, uint16_t plane) {
    const int64_t height = std::min(rows, height_ - top);
    const int64_t width = std::min(columns, width_ - left);
    const auto index_of = [&](int64_t y) {
      return is_tiled ? TIFFComputeTile(file, static_cast<uint32_t>(left),
                                        static_cast<uint32_t>(top), 0, plane)
                      : TIFFComputeStrip(file, static_cast<uint32_t>(top + y), plane);
    };
    // GDAL's sparse files leave out what is all nodata.
    const auto is_absent = [&](int64_t y) {
      int failed = 0;
      const bool has_no_place = TIFFGetStrileOffsetWithErr(file, index_of(y), &failed) == 0;
      return has_no_place && failed == 0;
    };
    if (is_tiled && !is_absent(0))
      file.check(TIFFReadEncodedTile(file, index_of(0), raw.data, raw.size()) == raw.size());
    for (int64_t y = 0; y < height && !is_tiled; ++y) {
      if (is_absent(y)) continue;
      file.check(TIFFReadScanline(file, raw.slice(0, y, 1).data, static_cast<uint32_t>(top + y),
                                  plane) == 1);
    }
    if (bits_ % 8 != 0) unpack(raw, height, block);
    for (int64_t y = 0; y < height; y += is_tiled ? height : 1) {
      if (!is_absent(y)) continue;
      const View gap = block.slice(0, y, is_tiled ? height : 1);
      copy(View(&absent, gap.extents(), {0, 0, 0}), gap);
    }
    place_pixels(block.slice(0, 0, height).slice(1, 0, width),
                 stored.slice(0, top, height).slice(1, left, width).slice(2, plane, channels));
  };
  for (int plane = 0; plane < samples_; plane += channels) {
    for (int64_t top = 0; top < height_; top += rows) {
      for (int64_t left = 0; left < width_; left += columns) {
        read_block(top, left, static_cast<uint16_t>(plane));
      }
    }
  }
}

void TiffPage::invert(const View& upright) const {
  with_type(stored_type(), [&]<class T>(T) {
    if constexpr (std::is_unsigned_v<T>) {
      const int bits = 8 % bits_ == 0 ? 8 : bits_;
      const auto white = static_cast<T>(UINT64_MAX >> (64 - bits));
      for (int64_t pixel = 0; pixel < width_ * height_; ++pixel) {
        static_cast<T*>(upright.data)[pixel * samples_] ^= white;
      }
    }
  });
}

void TiffPage::look_up_palette(const Array& indices, const View& stored) const {
  const std::string colours = palette();
  const Array row(HALATION_U8, {1, width_, stored.shape[2]});
  for (int64_t y = 0; y < height_; ++y) {
    const Array wide = indices.seen_as(indices.slice(0, y, 1)).as(HALATION_U16);
    const uint16_t* sample = wide.elements<uint16_t>().data();
    uint8_t* out = row.elements<uint8_t>().data();
    for (int64_t x = 0; x < width_; ++x, sample += samples_) {
      out = std::copy_n(&colours[size_t{3} * *sample], 3, out);
      if (samples_ == 2) *out++ = static_cast<uint8_t>(sample[1] * 255 / ((1 << bits_) - 1));
    }
    place_pixels(row, stored.slice(0, y, 1));
  }
}

void TiffPage::read_as_rgb(const View& stored) const {
  const Array rgba = limited_array(HALATION_U8, {height_, width_, 4}, *options_);
  // Asking for the file's own orientation leaves the rows as they are stored.
  file_->check(TIFFReadRGBAImageOriented(*file_, static_cast<uint32_t>(width_),
                                         static_cast<uint32_t>(height_),
                                         static_cast<uint32_t*>(rgba.data), orientation_, 1) == 1);
  place_pixels(rgba.slice(2, 0, 3), stored);
}

void TiffPage::decode(const View& upright, double absent) const {
  const View stored = as_stored(upright, orientation_);
  if (needs_libtiffs_colours()) {
    read_as_rgb(stored);
  } else if (looks_up_palette() || photometric_ == PHOTOMETRIC_SEPARATED) {
    const Array samples(stored_type(), {height_, width_, samples_});
    read_samples(samples, absent);
    if (looks_up_palette()) {
      look_up_palette(samples, stored);
      return;
    }
    (bits_ == 8 ? turn_inks_to_light<uint8_t> : turn_inks_to_light<uint16_t>)(samples);
    place_pixels(samples.slice(2, 0, samples_ - 1), stored);
  } else {
    read_samples(stored, absent);
    if (inverts_) invert(upright);
  }
}

}  // namespace halation::io
