// Each band is encoded as a JPEG of its own, with the standard tables. Its data is then one restart
// interval of the whole, which has the first band's header.
#include <algorithm>
#include <cmath>

#include "apps/io/bands.h"
#include "apps/io/exif.h"
#include "apps/io/jpeg.h"
#include "apps/io/jpeg_errors.h"

namespace halation::io {
namespace {

// From here up, colour keeps its full resolution, as in libvips and ImageMagick.
constexpr int quality_with_full_colour = 90;
constexpr int usual_quality = 90;
constexpr size_t max_segment_bytes = 65533;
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

  std::string encode(const Image& image, std::optional<int> quality, int64_t top, int64_t rows) {
    image_width = static_cast<JDIMENSION>(image.width);
    image_height = static_cast<JDIMENSION>(rows);
    input_components = static_cast<int>(image.channels);
    in_color_space = image.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(this);
    const jpeg_component_info& luma = comp_info[0];
    if (!quality && image.picture.encoding.jpeg) {
      encode_like(*image.picture.encoding.jpeg);
    } else {
      encode_at(quality.value_or(usual_quality));
    }
    const Metadata& metadata = image.picture.metadata;
    if (metadata.calibration.resolution) set_density(*metadata.calibration.resolution);
    const int block_rows = DCTSIZE * luma.v_samp_factor;
    if (rows < image.height) restart_in_rows = static_cast<int>(rows + block_rows - 1) / block_rows;

    grow();
    jpeg_start_compress(this, TRUE);
    if (top == 0) write_segments(metadata);
    for (int64_t y = top; y < top + rows; ++y) {
      auto* row = reinterpret_cast<JSAMPROW>(const_cast<std::byte*>(image.row(y)));
      jpeg_write_scanlines(this, &row, 1);
    }
    jpeg_finish_compress(this);
    bytes_.resize(bytes_.size() - free_in_buffer);
    return std::move(bytes_);
  }

 private:
  void encode_at(int quality) {
    jpeg_set_quality(this, quality, TRUE);
    if (quality >= quality_with_full_colour)
      comp_info[0].h_samp_factor = comp_info[0].v_samp_factor = 1;
  }

  void encode_like(const Encoding::Jpeg& source) {
    for (int component = 0; component < num_components; ++component) {
      const bool is_new = component < 2 || source.tables[2] != source.tables[1];
      if (is_new) jpeg_add_quant_table(this, component, source.tables[component].data(), 100, TRUE);
      comp_info[component].quant_tbl_no = is_new ? component : 1;
    }
    if (num_components == 1) return;
    // A band is a whole number of blocks of up to 16 rows.
    comp_info[0].h_samp_factor = source.across == 4 ? 4 : std::clamp(source.across, 1, 2);
    comp_info[0].v_samp_factor = std::clamp(source.down, 1, 2);
  }

  // JFIF's densities are whole numbers, and inches give them more digits.
  void set_density(const Resolution& resolution) {
    const bool has_unit = resolution.unit != Resolution::Unit::none;
    const bool is_whole =
        resolution.x == std::round(resolution.x) && resolution.y == std::round(resolution.y);
    if (!has_unit && resolution.x == resolution.y) return;
    const bool to_inches = resolution.unit == Resolution::Unit::centimetre && !is_whole;
    const double scale = to_inches              ? 2.54
                         : has_unit || is_whole ? 1
                                                : 1e4 / std::max(resolution.x, resolution.y);
    const double x = std::round(resolution.x * scale), y = std::round(resolution.y * scale);
    if (std::min(x, y) < 1 || std::max(x, y) > UINT16_MAX) return;
    density_unit = static_cast<UINT8>(to_inches ? 1 : static_cast<int>(resolution.unit) - 1);
    X_density = static_cast<UINT16>(x);
    Y_density = static_cast<UINT16>(y);
  }

  void write_segments(const Metadata& metadata) {
    const auto write = [&](int kind, const std::string& bytes) {
      if (bytes.empty() || bytes.size() > max_segment_bytes) return;
      jpeg_write_marker(this, kind, reinterpret_cast<const JOCTET*>(bytes.data()),
                        static_cast<unsigned>(bytes.size()));
    };
    const Notes& notes = metadata.notes;
    write(JPEG_APP0 + 1, exif_bytes(notes.exif));
    if (!notes.xmp.empty()) write(JPEG_APP0 + 1, std::string(jpeg_xmp_mark) + notes.xmp);
    if (const std::string& profile = metadata.colours.profile; !profile.empty())
      jpeg_write_icc_profile(this, reinterpret_cast<const JOCTET*>(profile.data()),
                             static_cast<unsigned>(profile.size()));
    for (const Text& text : notes.text)
      write(JPEG_COM, text.key == "Comment" ? text.value : text.key + ": " + text.value);
  }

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
