#include <algorithm>
#include <cstdlib>
#include <vector>

#include "apps/io/exif.h"
#include "apps/io/jpeg.h"
#include "apps/io/jpeg_errors.h"

namespace halation::io {
namespace {

// Real files have about ten, and each costs a pass over the image.
constexpr int max_scans = 500;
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
      if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number <= max_scans) return;
      fail("it has more than ", max_scans, " scans, which is the limit");
    };
  }
  ~Decoder() { jpeg_destroy_decompress(this); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // The segments of this kind that start with the mark, without it.
  [[nodiscard]] std::vector<std::string_view> segments(int kind, std::string_view mark) const {
    std::vector<std::string_view> found;
    for (jpeg_saved_marker_ptr saved = marker_list; saved != nullptr; saved = saved->next) {
      const std::string_view segment(reinterpret_cast<char*>(saved->data), saved->data_length);
      if (saved->marker == kind && segment.starts_with(mark))
        found.push_back(segment.substr(mark.size()));
    }
    return found;
  }

  // Some files have a second block, and the orientation in that.
  [[nodiscard]] ExifBlock exif() const {
    std::optional<ExifBlock> first;
    for (const std::string_view segment : segments(JPEG_APP0 + 1, exif_mark)) {
      const ExifBlock block = read_exif(segment);
      if (!first) first = block;
      if (first->orientation == 1) first->orientation = block.orientation;
    }
    return first.value_or(ExifBlock{});
  }

  // JFIF's, unless that is a bare ratio and EXIF has more.
  [[nodiscard]] std::optional<Resolution> resolution(const ExifBlock& block) const {
    if (saw_JFIF_marker == FALSE || X_density == 0 || Y_density == 0 || density_unit > 2 ||
        (density_unit == 0 && (block.resolution || X_density == Y_density))) {
      return block.resolution;
    }
    return Resolution{1.0 * X_density, 1.0 * Y_density,
                      static_cast<Resolution::Unit>(density_unit + 1)};
  }

  [[nodiscard]] std::optional<Encoding::Jpeg> encoding() const {
    Encoding::Jpeg jpeg;
    const bool has_chroma = jpeg_color_space == JCS_YCbCr || jpeg_color_space == JCS_YCCK;
    for (int component = 0; component < 3; ++component) {
      const int number = comp_info[has_chroma ? component : 0].quant_tbl_no;
      if (number < 0 || number >= NUM_QUANT_TBLS || quant_tbl_ptrs[number] == nullptr)
        return std::nullopt;
      std::ranges::copy(quant_tbl_ptrs[number]->quantval, jpeg.tables.emplace_back().begin());
    }
    if (!has_chroma) return jpeg;
    jpeg.across = comp_info[0].h_samp_factor / std::max(comp_info[1].h_samp_factor, 1);
    jpeg.down = comp_info[0].v_samp_factor / std::max(comp_info[1].v_samp_factor, 1);
    return jpeg;
  }

  [[nodiscard]] Notes notes(const ExifBlock& block) const {
    Notes all;
    all.exif = block.fields;
    for (const std::string_view xmp : segments(JPEG_APP0 + 1, jpeg_xmp_mark))
      all.xmp = lasting_xmp(xmp);
    for (const std::string_view comment : segments(JPEG_COM, ""))
      all.text.push_back({"Comment", std::string(comment), true});
    return all;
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
  for (const int marker : {JPEG_APP0 + 1, JPEG_APP0 + 2, JPEG_COM}) {
    jpeg_save_markers(&decoder, marker, UINT16_MAX);
  }
  jpeg_read_header(&decoder, TRUE);
  if (decoder.out_color_space == JCS_UNKNOWN) {
    fail("it has ", decoder.num_components, " components; grey, colour and CMYK can be read");
  }
  const bool has_inks = decoder.out_color_space == JCS_CMYK;
  const ExifBlock exif = decoder.exif();
  const int orientation = exif.orientation;
  const int64_t height = decoder.image_height;
  const int64_t width = decoder.image_width;
  const int64_t colours = std::min(decoder.num_components, 3);
  const bool sideways = is_sideways(orientation);
  Picture picture{.colours = colours};
  picture.encoding.jpeg = decoder.encoding();
  picture.metadata.calibration.resolution = decoder.resolution(exif);
  if (!has_inks) picture.metadata.colours.profile = decoder.profile();
  if (options.reads_notes) picture.metadata.notes = decoder.notes(exif);
  turn(picture, orientation);
  const PageShape shape{sideways ? width : height, sideways ? height : width, colours, false};
  Array image = make_image(HALATION_U8, shape.height, shape.width, picture, Format::jpeg, options);

  jpeg_start_decompress(&decoder);
  const View stored = as_stored(frame_of(image, 0, shape), orientation);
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
