#include <png.h>

#include <bit>

#include "apps/io/png.h"

namespace halation::io {
namespace {

static_assert(std::endian::native == std::endian::little);

// Deflate shrinks nothing by more than this.
constexpr uint64_t best_compression = 1032;

// Kept as they are stored. Each name ends with a zero, as libpng wants.
constexpr std::string_view colour_chunks{"gAMA\0cHRM\0sRGB\0cICP\0", 20};

// libpng holds no resources on its stack, so an exception may pass where its longjmp would.
[[noreturn]] void throw_error(png_structp /*png*/, const char* message) {
  fail("bad PNG: ", message);
}

void ignore_warning(png_structp /*png*/, const char* /*message*/) {}

struct Decoder {
  Decoder()
      : png(png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning)),
        info(png_create_info_struct(png)) {
    if (info == nullptr) throw std::bad_alloc();
    // The default stops at a million rows.
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Any other, such as compressed text, is skipped unread.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    keep("iCCP", PNG_HANDLE_CHUNK_AS_DEFAULT);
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

// The channels after expanding, which png_get_channels() knows only once rows are allocated.
Picture picture_of(png_structp png, png_infop info) {
  const int colour_type = png_get_color_type(png, info);
  const bool has_alpha =
      (colour_type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0;
  Picture picture{.colours = (colour_type & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1,
                  .alpha = has_alpha ? Alpha::straight : Alpha::none};

  png_charp name = nullptr;
  int compression = 0;
  png_bytep profile = nullptr;
  png_uint_32 size = 0;
  if (png_get_iCCP(png, info, &name, &compression, &profile, &size) != 0) {
    picture.profile.assign(profile, profile + size);
  }
  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(png, info, &chunks);
  for (const png_unknown_chunk& chunk : std::span(chunks, count)) {
    picture.png_colours[{chunk.name, chunk.name + 4}].assign(chunk.data, chunk.data + chunk.size);
  }
  return picture;
}

}  // namespace

Array read_png(Input& input, const ReadOptions& options) {
  const Decoder decoder;
  const auto& [png, info] = decoder;
  png_set_read_fn(png, &input, [](png_structp reader, png_bytep data, size_t size) {
    static_cast<Input*>(png_get_io_ptr(reader))
        ->read(std::as_writable_bytes(std::span(data, size)));
  });
  png_read_info(png, info);
  const int64_t height = png_get_image_height(png, info);
  const halation_type type = png_get_bit_depth(png, info) == 16 ? HALATION_U16 : HALATION_U8;
  Array image = make_image(type, 1, height, png_get_image_width(png, info), picture_of(png, info),
                           Format::png, options);
  input.require_at_least(byte_count(png_get_rowbytes(png, info), {height}) / best_compression);

  png_set_expand(png);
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
  png_read_end(png, nullptr);
  return image;
}

}  // namespace halation::io
