// Each band is encoded as a JPEG of its own, with the standard tables. Its data is then one restart
// interval of the whole, which has the first band's header.
#include <algorithm>

#include "apps/io/bands.h"
#include "apps/io/jpeg.h"
#include "apps/io/jpeg_errors.h"

namespace halation::io {
namespace {

// From here up, colour keeps its full resolution, as in libvips and ImageMagick.
constexpr int quality_with_full_colour = 90;
constexpr int64_t tallest_block = 16;
constexpr uint8_t start_of_frame = 0xC0, start_of_scan = 0xDA;

class Encoder : jpeg_compress_struct, jpeg_destination_mgr {
 public:
  Encoder() : jpeg_compress_struct{}, jpeg_destination_mgr{} {
    err = &errors_;
    jpeg_create_compress(this);
    dest = this;
    init_destination = term_destination = [](j_compress_ptr /*codec*/) {};
    empty_output_buffer = [](j_compress_ptr codec) -> boolean {
      static_cast<Encoder*>(codec)->grow();
      return TRUE;
    };
  }
  ~Encoder() { jpeg_destroy_compress(this); }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  std::string encode(const Image& image, int quality, int64_t top, int64_t rows) {
    image_width = static_cast<JDIMENSION>(image.width);
    image_height = static_cast<JDIMENSION>(rows);
    input_components = static_cast<int>(image.channels);
    in_color_space = image.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(this);
    jpeg_set_quality(this, quality, TRUE);
    jpeg_component_info& luma = comp_info[0];
    if (quality >= quality_with_full_colour) luma.h_samp_factor = luma.v_samp_factor = 1;
    const int block_rows = DCTSIZE * luma.v_samp_factor;
    if (rows < image.height) restart_in_rows = static_cast<int>(rows + block_rows - 1) / block_rows;

    grow();
    jpeg_start_compress(this, TRUE);
    const std::string& profile = image.picture.profile;
    if (top == 0 && !profile.empty()) {
      jpeg_write_icc_profile(this, reinterpret_cast<const JOCTET*>(profile.data()),
                             static_cast<unsigned>(profile.size()));
    }
    for (int64_t y = top; y < top + rows; ++y) {
      auto* row = reinterpret_cast<JSAMPROW>(const_cast<std::byte*>(image.row(y)));
      jpeg_write_scanlines(this, &row, 1);
    }
    jpeg_finish_compress(this);
    bytes_.resize(bytes_.size() - free_in_buffer);
    return std::move(bytes_);
  }

 private:
  void grow() {
    free_in_buffer = std::max<size_t>(bytes_.size(), 1 << 16);
    bytes_.resize(bytes_.size() + free_in_buffer);
    next_output_byte = reinterpret_cast<JOCTET*>(&bytes_[bytes_.size() - free_in_buffer]);
  }

  JpegErrors errors_;
  std::string bytes_;
};

size_t segment_end(const std::string& file, size_t start) {
  return start + 2 + (size_t{static_cast<uint8_t>(file.at(start + 2))} << 8) +
         static_cast<uint8_t>(file.at(start + 3));
}

size_t find_segment(const std::string& file, uint8_t marker) {
  size_t start = 2;
  while (static_cast<uint8_t>(file.at(start + 1)) != marker) start = segment_end(file, start);
  return start;
}

}  // namespace

void write_jpeg(const Image& image, const WriteOptions& options, const Output& output) {
  // A restart interval counts its blocks in 16 bits, which even the widest band fits.
  const int64_t padded_row = (image.width + tallest_block) * image.channels;
  const int64_t band_rows = tallest_block * (1 + (band_bytes / (tallest_block * padded_row)));
  const auto encode = [&](int64_t top, int64_t rows) {
    std::string file = Encoder().encode(image, options.quality, top, rows);
    if (top == 0) {
      const size_t height = find_segment(file, start_of_frame) + 5;
      file[height] = static_cast<char>(image.height >> 8);
      file[height + 1] = static_cast<char>(image.height);
    } else {
      file.erase(0, segment_end(file, find_segment(file, start_of_scan)));
    }
    // In all but the last, the marker of the end becomes that of a restart.
    if (top + rows < image.height)
      file.back() = static_cast<char>(JPEG_RST0 + (top / band_rows % 8));
    return file;
  };
  encode_in_bands(image.height, band_rows, options.threads, encode,
                  [&](const std::string& band) { output.print(band); });
}

}  // namespace halation::io
