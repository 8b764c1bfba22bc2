#include <png.h>

#include <algorithm>
#include <bit>

#include "apps/io/apng.h"
#include "apps/io/exif.h"
#include "apps/io/png.h"

namespace halation::io {
namespace {

static_assert(std::endian::native == std::endian::little);

// Deflate shrinks nothing by more than this.
constexpr uint64_t best_compression = 1032;

// libpng holds each to 8 MB.
constexpr int max_kept_chunks = 128;

// Kept as they are stored. Each name ends with a zero, as libpng wants.
constexpr std::string_view colour_chunks{"gAMA\0cHRM\0sRGB\0cICP\0", 20};

// libpng holds no resources on its stack, so an exception may pass where its longjmp would.
[[noreturn]] void throw_error(png_structp /*png*/, const char* message) {
  fail("bad PNG: ", message);
}

void ignore_warning(png_structp /*png*/, const char* /*message*/) {}

struct Decoder {
  explicit Decoder(bool reads_text)
      : png(png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning)),
        info(png_create_info_struct(png)) {
    if (info == nullptr) throw std::bad_alloc();
    // The default stops at a million rows.
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Any other, such as compressed text, is skipped unread.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    for (const char* name : {"iCCP", "pHYs"}) keep(name, PNG_HANDLE_CHUNK_AS_DEFAULT);
    for (const char* name : {"eXIf", "acTL"}) keep(name, PNG_HANDLE_CHUNK_ALWAYS);
    for (const char* name : {"tEXt", "zTXt", "iTXt"}) {
      if (reads_text) keep(name, PNG_HANDLE_CHUNK_AS_DEFAULT);
    }
    png_set_chunk_cache_max(png, max_kept_chunks);
    for (size_t name = 0; name < colour_chunks.size(); name += 5) {
      keep(&colour_chunks[name], PNG_HANDLE_CHUNK_ALWAYS);
    }
    // By default, a damaged tRNS would be dropped with a warning.
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
  }
  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  void keep(const char* name, int how) const {
    png_set_keep_unknown_chunks(png, how, reinterpret_cast<png_const_bytep>(name), 1);
  }

  png_structp png;
  png_infop info;
};

std::string palette_of(png_structp png, png_infop info) {
  png_colorp colours = nullptr;
  int count = 0;
  if (png_get_color_type(png, info) != PNG_COLOR_TYPE_PALETTE ||
      png_get_PLTE(png, info, &colours, &count) == 0)
    return "";
  return {reinterpret_cast<const char*>(colours), sizeof *colours * count};
}

// The channels after expanding, which png_get_channels() knows only once rows are allocated.
Picture picture_of(png_structp png, png_infop info, bool has_indices) {
  Picture picture;
  png_bytep alphas = nullptr;
  int count = 0;
  const bool has_transparent = png_get_tRNS(png, info, &alphas, &count, nullptr) != 0;
  if (has_indices) {
    Values& values = picture.metadata.values;
    if (has_transparent) values.palette_alphas.assign(alphas, alphas + count);
    if (has_transparent || !is_grey_ramp(palette_of(png, info)))
      values.palette = palette_of(png, info);
    return picture;
  }
  const int colour_type = png_get_color_type(png, info);
  picture.colours = (colour_type & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1;
  if (has_transparent || (colour_type & PNG_COLOR_MASK_ALPHA) != 0) picture.alpha = Alpha::straight;
  return picture;
}

Properties kept_chunks(png_structp png, png_infop info) {
  Properties all;
  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(png, info, &chunks);
  for (const png_unknown_chunk& chunk : std::span(chunks, count))
    all[{chunk.name, chunk.name + 4}].assign(chunk.data, chunk.data + chunk.size);
  return all;
}

void read_text(png_structp png, png_infop info, Notes& notes) {
  png_textp texts = nullptr;
  const int count = png_get_text(png, info, &texts, nullptr);
  for (const png_text& text : std::span(texts, count)) {
    const std::string_view key = text.key;
    if (key == png_xmp_key) {
      notes.xmp = lasting_xmp(text.text);
    } else if (!key.starts_with("Raw profile type") && !key.starts_with("exif:")) {
      // Those are ImageMagick's copies of EXIF, with its thumbnail and orientation.
      notes.text.push_back({text.key, text.text, text.compression < PNG_ITXT_COMPRESSION_NONE});
    }
  }
}

// Returns the orientation. Some of these chunks may follow the pixels.
int read_metadata(png_structp png, png_infop info, const ReadOptions& options, Metadata& metadata) {
  png_charp name = nullptr;
  int compression = 0;
  png_bytep profile = nullptr;
  png_uint_32 size = 0;
  if (png_get_iCCP(png, info, &name, &compression, &profile, &size) != 0)
    metadata.colours.profile.assign(profile, profile + size);
  Properties& chunks = metadata.colours.png_chunks = kept_chunks(png, info);
  const ExifBlock exif = read_exif(chunks["eXIf"]);
  chunks.erase("eXIf");
  chunks.erase("acTL");

  png_uint_32 x = 0, y = 0;
  int unit = 0;
  metadata.calibration.resolution = exif.resolution;
  if (png_get_pHYs(png, info, &x, &y, &unit) != 0 && x > 0 && y > 0) {
    metadata.calibration.resolution =
        unit == PNG_RESOLUTION_METER
            ? Resolution{x / 100.0, y / 100.0, Resolution::Unit::centimetre}
            : Resolution{1.0 * x, 1.0 * y, Resolution::Unit::none};
  }
  if (options.reads_notes) {
    metadata.notes.exif = exif.fields;
    read_text(png, info, metadata.notes);
  }
  return exif.orientation;
}

using Read = std::function<void(std::span<std::byte>)>;

void read_header(const Decoder& decoder, Read& read) {
  png_set_read_fn(decoder.png, &read, [](png_structp reader, png_bytep data, size_t size) {
    (*static_cast<Read*>(png_get_io_ptr(reader)))(std::as_writable_bytes(std::span(data, size)));
  });
  png_read_info(decoder.png, decoder.info);
}

// As it is stored. `file_bytes` is 0 where that is not known.
Array read_pixels(const Decoder& decoder, const ReadOptions& options, uint64_t file_bytes,
                  int& orientation) {
  const auto& [png, info] = decoder;
  const std::string palette = palette_of(png, info);
  const bool has_indices =
      !palette.empty() && (options.palette_indices ||
                           (is_grey_ramp(palette) && png_get_valid(png, info, PNG_INFO_tRNS) == 0));
  const int64_t height = png_get_image_height(png, info);
  const halation_type type = png_get_bit_depth(png, info) == 16 ? HALATION_U16 : HALATION_U8;
  Array image = make_image(type, height, png_get_image_width(png, info),
                           picture_of(png, info, has_indices), Format::png, options);
  if (file_bytes > 0 &&
      file_bytes < byte_count(png_get_rowbytes(png, info), {height}) / best_compression)
    fail_as_cut();

  (has_indices ? png_set_packing : png_set_expand)(png);
  png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  if (png_get_rowbytes(png, info) != image.bytes().size() / height) {
    fail("bad PNG: its transparency does not suit its colours");
  }
  for (int pass = 0; pass < passes; ++pass) {
    for (int64_t y = 0; y < height; ++y) {
      png_read_row(png, static_cast<png_bytep>(image.slice(0, y, 1).data), nullptr);
    }
  }
  png_read_end(png, info);
  Picture picture = *image.picture;
  orientation = std::max(orientation, read_metadata(png, info, options, picture.metadata));
  image.picture = shared(picture);
  return image;
}

Array upright(const Array& stored, int orientation) {
  if (orientation == 1) return stored;
  Picture picture = *stored.picture;
  const int y = picture.axis('Y');
  const PageShape before{stored.shape[y], stored.shape[y + 1], picture.channels(), false};
  Shape extents = stored.extents();
  if (is_sideways(orientation)) std::swap(extents[y], extents[y + 1]);
  const PageShape after{extents[y], extents[y + 1], picture.channels(), false};
  Array image(stored.element_type(), extents, Format::png);
  for (int64_t frame = 0; frame < (y > 0 ? extents[0] : 1); ++frame)
    place_pixels(frame_of(stored, frame, before),
                 as_stored(frame_of(image, frame, after), orientation));
  turn(picture, orientation);
  image.picture = shared(picture);
  return image;
}

Array read_animation(std::string file, Input& input, const ReadOptions& options, int& orientation) {
  std::array<char, 1 << 16> block{};
  while (const size_t count = input.read_some(block.data(), block.size())) {
    file.append(block.data(), count);
    options.require_within_limit(file.size());
  }
  // Only the whole stack waits for its memory.
  ReadOptions of_frames = options;
  of_frames.reserve = nullptr;
  return read_apng(file, options, [&](std::string_view frame) {
    const Decoder decoder(options.reads_notes);
    const uint64_t size = frame.size();
    Read read = [&](std::span<std::byte> into) {
      if (frame.size() < into.size()) fail_as_cut();
      frame.remove_prefix(frame.copy(reinterpret_cast<char*>(into.data()), into.size()));
    };
    read_header(decoder, read);
    return read_pixels(decoder, of_frames, size, orientation);
  });
}

}  // namespace

Array read_png(Input& input, const ReadOptions& options) {
  const Decoder decoder(options.reads_notes);
  // Until the header is known to be no animation's, its bytes are kept.
  std::string start;
  Read read = [&](std::span<std::byte> into) {
    input.read(into);
    start.append(reinterpret_cast<const char*>(into.data()), into.size());
    options.require_within_limit(start.size());
  };
  read_header(decoder, read);
  read = [&](std::span<std::byte> into) { input.read(into); };
  int orientation = 1;
  const bool is_animation = kept_chunks(decoder.png, decoder.info).contains("acTL");
  if (!is_animation && options.page > 0) fail("--page: it has one page");
  const Array stored = is_animation
                           ? read_animation(std::move(start), input, options, orientation)
                           : read_pixels(decoder, options, input.known_size(), orientation);
  return upright(stored, orientation);
}

}  // namespace halation::io
