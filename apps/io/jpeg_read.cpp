#include <algorithm>
#include <cstdlib>
#include <vector>

#include "apps/io/exif.h"
#include "apps/io/jpeg.h"
#include "apps/io/jpeg_errors.h"

namespace halation::io {
namespace {

// Real files have about ten, and each costs a pass over the image.
constexpr int most_scans = 500;
constexpr int64_t band_rows = 32;

// libjpeg's own source pads a file that is cut short.
class Source : public jpeg_source_mgr {
 public:
  explicit Source(Input& input) : jpeg_source_mgr{}, input_(&input), buffer_(1 << 16) {
    init_source = term_source = [](j_decompress_ptr /*codec*/) {};
    resync_to_restart = jpeg_resync_to_restart;
    fill_input_buffer = [](j_decompress_ptr codec) -> boolean {
      static_cast<Source*>(codec->src)->fill();
      return TRUE;
    };
    skip_input_data = [](j_decompress_ptr codec, long bytes) {
      static_cast<Source*>(codec->src)->skip(std::max(bytes, 0L));
    };
  }

 private:
  void fill() {
    next_input_byte = buffer_.data();
    bytes_in_buffer = input_->read_some(buffer_.data(), buffer_.size());
    if (bytes_in_buffer == 0) fail_as_cut();
  }

  void skip(size_t bytes) {
    for (; bytes > bytes_in_buffer; fill()) bytes -= bytes_in_buffer;
    next_input_byte += bytes;
    bytes_in_buffer -= bytes;
  }

  Input* input_;
  std::vector<JOCTET> buffer_;
};

class Decoder : public jpeg_decompress_struct {
 public:
  explicit Decoder(Input& input) : jpeg_decompress_struct{}, source_(input) {
    err = &errors_;
    jpeg_create_decompress(this);
    src = &source_;
    progress = &monitor_;
    monitor_.progress_monitor = [](j_common_ptr codec) {
      if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number <= most_scans) return;
      fail("it has more than ", most_scans, " scans, which is the limit");
    };
  }
  ~Decoder() { jpeg_destroy_decompress(this); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  [[nodiscard]] int orientation() const {
    for (jpeg_saved_marker_ptr saved = marker_list; saved != nullptr; saved = saved->next) {
      const std::string_view segment(reinterpret_cast<char*>(saved->data), saved->data_length);
      if (const std::optional<int> stated = exif_orientation(segment)) return *stated;
    }
    return 1;
  }

  std::string profile() {
    JOCTET* bytes = nullptr;
    unsigned size = 0;
    jpeg_read_icc_profile(this, &bytes, &size);
    const std::unique_ptr<JOCTET, void (*)(void*)> owner(bytes, std::free);
    return {bytes, bytes + size};
  }

  void read_rows(const View& rows) {
    std::array<JSAMPROW, band_rows> starts{};
    const int64_t count = rows.shape[0];
    for (int64_t y = 0; y < count; ++y) starts[y] = static_cast<JSAMPROW>(rows.slice(0, y, 1).data);
    for (int64_t y = 0; y < count;) {
      y += jpeg_read_scanlines(this, &starts[y], static_cast<JDIMENSION>(count - y));
    }
  }

 private:
  JpegErrors errors_;
  Source source_;
  jpeg_progress_mgr monitor_{};
};

// JPEG stores inks inverted, as Photoshop began. The colours replace the first three.
void turn_inks_to_light(std::span<uint8_t> samples) {
  for (size_t pixel = 0; pixel < samples.size(); pixel += 4) {
    for (uint8_t& sample : samples.subspan(pixel, 3)) {
      sample = light_through<uint8_t>(255 - sample, 255 - samples[pixel + 3]);
    }
  }
}

}  // namespace

Array read_jpeg(Input& input, const ReadOptions& options) {
  Decoder decoder(input);
  for (const int marker : {JPEG_APP0 + 1, JPEG_APP0 + 2}) {
    jpeg_save_markers(&decoder, marker, UINT16_MAX);
  }
  jpeg_read_header(&decoder, TRUE);
  if (decoder.out_color_space == JCS_UNKNOWN) {
    fail("it has ", decoder.num_components, " components; grey, colour and CMYK can be read");
  }
  const bool has_inks = decoder.out_color_space == JCS_CMYK;
  const int orientation = decoder.orientation();
  const int64_t height = decoder.image_height;
  const int64_t width = decoder.image_width;
  const int64_t colours = std::min(decoder.num_components, 3);
  const bool sideways = is_sideways(orientation);
  Array image = make_image(HALATION_U8, 1, sideways ? width : height, sideways ? height : width,
                           {.colours = colours, .profile = has_inks ? "" : decoder.profile()},
                           Format::jpeg, options);

  jpeg_start_decompress(&decoder);
  const View stored = as_stored(page_of(image, 0), orientation);
  const Array band(HALATION_U8, {band_rows, width, decoder.num_components});
  for (int64_t top = 0; top < height; top += band_rows) {
    const View target = stored.slice(0, top, std::min(band_rows, height - top));
    if (orientation == 1 && !has_inks) {
      decoder.read_rows(target);
      continue;
    }
    const Array rows = band.seen_as(band.slice(0, 0, target.shape[0]));
    decoder.read_rows(rows);
    if (has_inks) turn_inks_to_light(rows.elements<uint8_t>());
    place_pixels(rows.slice(2, 0, colours), target);
  }
  jpeg_finish_decompress(&decoder);
  return image;
}

}  // namespace halation::io
