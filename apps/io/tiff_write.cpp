#include <algorithm>
#include <vector>

#include "apps/io/stack.h"
#include "apps/io/tiff.h"
#include "apps/io/tiff_fields.h"
#include "apps/io/tiff_metadata.h"

namespace halation::io {
namespace {

constexpr int64_t strip_bytes = 1 << 18;
constexpr int usual_level = 6;

// Classic TIFF's offsets have 32 bits. The margin is for directories, and for data that grows.
bool is_big(const Image& image) {
  const int64_t page_bytes = (image.height * image.row_bytes()) +
                             std::ssize(image.picture.metadata.colours.profile) + 1024;
  return image.pages * page_bytes > 4'000'000'000;
}

class TiffWriter {
 public:
  TiffWriter(const Image& image, const WriteOptions& options, const Output& output)
      : image_(image),
        file_(output.descriptor(), is_big(image) ? "w8c" : "wc"),
        level_(
            options.compression.value_or(picture_.encoding.is_compressed_tiff ? usual_level : 0)) {
    if (options.is_ome || picture_.dialect == Dialect::ome)
      description_ = ome_description(picture_, image.extents, image.type);
    if (description_.empty() && picture_.dialect == Dialect::imagej) {
      description_ = imagej_description(picture_, image.extents);
      is_imagej_ = !description_.empty();
    }
    const std::span samples(image.samples,
                            static_cast<size_t>(image.pages * image.height * image.row_bytes()));
    is_bilevel_ = picture_.encoding.is_bilevel && description_.empty() && !options.compression &&
                  image.pixel_bytes() == 1 && image.type == HALATION_U8 && palette().empty() &&
                  std::ranges::all_of(samples, [](std::byte sample) {
                    return sample == std::byte{0} || sample == std::byte{255};
                  });
    // Pages alone say no more than this.
    const size_t plain_axes = (image.pages > 1 ? 3 : 2) + (image.channels > 1 ? 1 : 0);
    if (description_.empty() && (picture_.dialect != Dialect::none ||
                                 image.extents.size() != plain_axes || image.is_planar))
      description_ = tifffile_description(picture_, image.extents);
  }

  void write() {
    // ImageJ reads the first directory alone, and takes it that plain frames follow without a gap.
    if (is_imagej_ && level_ == 0 && image_.pages > 1) {
      write_without_gaps();
      return;
    }
    const int64_t rows =
        is_bilevel_ ? image_.height : std::min(image_.height, 1 + (strip_bytes / line_bytes()));
    for (int64_t page = 0; page < image_.pages; ++page) {
      describe(page, rows);
      write_strips(page, rows);
      file_.check(TIFFWriteDirectory(file_) == 1);
    }
  }

 private:
  [[nodiscard]] int64_t planes() const { return image_.is_planar ? image_.channels : 1; }
  [[nodiscard]] int64_t line_bytes() const { return image_.row_bytes() / planes(); }

  [[nodiscard]] std::string palette() const {
    return image_.type == HALATION_U8 && image_.channels == 1 ? picture_.metadata.values.palette
                                                              : "";
  }

  // Samples that the reader turned over are turned back, where their type has the same white.
  [[nodiscard]] bool inverts() const {
    return picture_.tone == Tone::inverted && image_.channels == 1 && palette().empty() &&
           halation_type_name(image_.type)[0] == 'u' && picture_.opaque == full_scale(image_.type);
  }

  void describe_samples() {
    const char kind = halation_type_name(image_.type)[0];
    const bool is_rgb = picture_.is_rgb && image_.channels >= 3;
    file_.set(TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(image_.channels));
    file_.set(TIFFTAG_BITSPERSAMPLE,
              is_bilevel_ ? 1 : static_cast<int>(8 * halation_type_size(image_.type)));
    file_.set(TIFFTAG_SAMPLEFORMAT, kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                                    : kind == 'i' ? SAMPLEFORMAT_INT
                                                  : SAMPLEFORMAT_UINT);
    file_.set(TIFFTAG_PHOTOMETRIC, is_rgb               ? PHOTOMETRIC_RGB
                                   : !palette().empty() ? PHOTOMETRIC_PALETTE
                                   : inverts() || picture_.tone == Tone::white_is_zero
                                       ? PHOTOMETRIC_MINISWHITE
                                       : PHOTOMETRIC_MINISBLACK);
    file_.set(TIFFTAG_PLANARCONFIG, image_.is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    std::vector<uint16_t> extras(image_.channels - (is_rgb ? 3 : 1), EXTRASAMPLE_UNSPECIFIED);
    if (!extras.empty()) {
      if (picture_.alpha == Alpha::straight) extras.back() = EXTRASAMPLE_UNASSALPHA;
      if (picture_.alpha == Alpha::premultiplied) extras.back() = EXTRASAMPLE_ASSOCALPHA;
      file_.set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
    }
    if (palette().empty()) return;
    std::array<std::array<uint16_t, 256>, 3> map{};
    for (size_t at = 0; const char byte : palette()) {
      map[at % 3][at / 3] = static_cast<uint16_t>(257 * static_cast<uint8_t>(byte));
      ++at;
    }
    file_.set(TIFFTAG_COLORMAP, map[0].data(), map[1].data(), map[2].data());
  }

  void describe(int64_t page, int64_t rows) {
    file_.set(TIFFTAG_IMAGEWIDTH, static_cast<uint32_t>(image_.width));
    file_.set(TIFFTAG_IMAGELENGTH, static_cast<uint32_t>(image_.height));
    file_.set(TIFFTAG_ROWSPERSTRIP, static_cast<uint32_t>(rows));
    describe_samples();
    if (level_ > 0)
      file_.set(TIFFTAG_COMPRESSION,
                is_bilevel_ ? COMPRESSION_CCITTFAX4 : COMPRESSION_ADOBE_DEFLATE);
    if (level_ > 0 && !is_bilevel_) {
      file_.set(TIFFTAG_ZIPQUALITY, level_);
      // Fewer readers know the predictors of floats and of 64 bits.
      if (image_.type <= HALATION_I32 && palette().empty())
        file_.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    }
    set_page_metadata(file_, picture_);
    if (page > 0) return;
    if (!description_.empty()) file_.set(TIFFTAG_IMAGEDESCRIPTION, description_.c_str());
    set_file_metadata(file_, picture_, !description_.empty());
    if (!is_imagej_) return;
    for (const Field& field : imagej_fields(picture_.metadata)) set_field(file_, field);
  }

  void pack_bits(int64_t rows) {
    const int64_t line = (image_.width + 7) / 8;
    std::vector<std::byte> packed(rows * line);
    for (int64_t y = 0; y < rows; ++y) {
      for (int64_t x = 0; x < image_.width; ++x)
        packed[(y * line) + (x / 8)] |=
            strip_[(y * image_.width) + x] & (std::byte{128} >> (x % 8));
    }
    strip_ = std::move(packed);
  }

  void write_strips(int64_t page, int64_t rows) {
    uint32_t strip = 0;
    for (int64_t plane = page * planes(); plane < (page + 1) * planes(); ++plane) {
      for (int64_t top = 0; top < image_.height; top += rows) {
        const int64_t count = std::min(rows, image_.height - top);
        const std::byte* const first =
            image_.samples + (((plane * image_.height) + top) * line_bytes());
        strip_.assign(first, first + (count * line_bytes()));
        if (inverts()) std::ranges::transform(strip_, strip_.begin(), std::bit_not());
        if (is_bilevel_) pack_bits(count);
        file_.check(TIFFWriteEncodedStrip(file_, strip++, strip_.data(), std::ssize(strip_)) >= 0);
      }
    }
  }

  // Every directory comes first, and each is then told where its one strip went.
  void write_without_gaps() {
    for (int64_t page = 0; page < image_.pages; ++page) {
      describe(page, image_.height);
      file_.check(TIFFDeferStrileArrayWriting(file_) == 1 && TIFFWriteCheck(file_, 0, "") == 1 &&
                  TIFFWriteDirectory(file_) == 1);
    }
    for (int64_t page = 0; page < image_.pages; ++page) {
      file_.check((page == 0 ? TIFFSetDirectory(file_, 0) : TIFFReadDirectory(file_)) == 1);
      write_strips(page, image_.height);
      file_.check(TIFFForceStrileArrayWriting(file_) == 1);
    }
  }

  const Image& image_;
  const Picture& picture_ = image_.picture;
  TiffFile file_;
  int level_;
  std::string description_;
  bool is_imagej_ = false, is_bilevel_ = false;
  std::vector<std::byte> strip_;  // a copy, since the predictor changes what it is given
};

}  // namespace

void write_tiff(const Image& image, const WriteOptions& options, const Output& output) {
  TiffWriter(image, options, output).write();
}

}  // namespace halation::io
