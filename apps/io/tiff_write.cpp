#include <algorithm>
#include <vector>

#include "apps/io/tiff.h"
#include "apps/io/tiff_file.h"

namespace halation::io {
namespace {

constexpr int64_t strip_bytes = 1 << 18;

void describe_page(const TiffFile& file, const Image& image) {
  const Picture& picture = image.picture;
  const char kind = halation_type_name(image.type)[0];
  const bool is_rgb = picture.colours == 3;
  file.set(TIFFTAG_IMAGEWIDTH, static_cast<uint32_t>(image.width));
  file.set(TIFFTAG_IMAGELENGTH, static_cast<uint32_t>(image.height));
  file.set(TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(image.channels));
  file.set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * halation_type_size(image.type)));
  file.set(TIFFTAG_SAMPLEFORMAT, kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                                 : kind == 'i' ? SAMPLEFORMAT_INT
                                               : SAMPLEFORMAT_UINT);
  file.set(TIFFTAG_PHOTOMETRIC, is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  file.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);

  std::vector<uint16_t> extras(image.channels - (is_rgb ? 3 : 1), EXTRASAMPLE_UNSPECIFIED);
  if (picture.alpha == Alpha::straight) extras.back() = EXTRASAMPLE_UNASSALPHA;
  if (picture.alpha == Alpha::premultiplied) extras.back() = EXTRASAMPLE_ASSOCALPHA;
  if (!extras.empty()) {
    file.set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
  }
  if (!picture.profile.empty() && (is_rgb || picture.colours == 1)) {
    file.set(TIFFTAG_ICCPROFILE, static_cast<uint32_t>(picture.profile.size()),
             picture.profile.data());
  }
}

void set_compression(const TiffFile& file, const Image& image, int level) {
  if (level == 0) return;
  file.set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  file.set(TIFFTAG_ZIPQUALITY, level);
  // Fewer readers know the predictors of floats and of 64 bits.
  if (image.type <= HALATION_I32) file.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
}

}  // namespace

void write_tiff(const Image& image, const WriteOptions& options, const Output& output) {
  // Classic TIFF's offsets have 32 bits. The margin is for directories, and for data that grows.
  const int64_t page_bytes =
      (image.height * image.row_bytes()) + std::ssize(image.picture.profile) + 1024;
  const bool is_big = image.pages * page_bytes > 4'000'000'000;
  const TiffFile file(output.descriptor(), is_big ? "w8" : "w");
  const int64_t rows = std::min(image.height, 1 + (strip_bytes / image.row_bytes()));
  // The predictor changes what it is given.
  std::vector<std::byte> strip;
  for (int64_t page = 0; page < image.pages; ++page) {
    describe_page(file, image);
    set_compression(file, image, options.compression.value_or(0));
    file.set(TIFFTAG_ROWSPERSTRIP, static_cast<uint32_t>(rows));
    for (int64_t top = 0; top < image.height; top += rows) {
      const int64_t first = (page * image.height) + top;
      strip.assign(image.row(first), image.row(first + std::min(rows, image.height - top)));
      file.check(TIFFWriteEncodedStrip(file, static_cast<uint32_t>(top / rows), strip.data(),
                                       std::ssize(strip)) >= 0);
    }
    file.check(TIFFWriteDirectory(file) == 1);
  }
}

}  // namespace halation::io
