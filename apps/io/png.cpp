#include "apps/io/png.h"

#include <png.h>

#include <algorithm>
#include <array>
#include <bit>

#include "apps/io/error.h"

namespace halation::io {
namespace {

static_assert(std::endian::native == std::endian::little);

// Deflate shrinks nothing by more than this.
constexpr uint64_t best_compression = 1032;

// libpng holds no resources on its stack, so an exception may pass where its longjmp would.
[[noreturn]] void throw_error(png_structp /*png*/, const char* message) {
  fail("bad PNG: ", message);
}

void ignore_warning(png_structp /*png*/, const char* /*message*/) {}

template <auto Create, void (*Destroy)(png_structpp, png_infopp)>
struct Codec {
  Codec()
      : png(Create(PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning)),
        info(png_create_info_struct(png)) {
    if (info == nullptr) throw std::bad_alloc();
    // The default stops at a million rows.
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  ~Codec() { Destroy(&png, &info); }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

  png_structp png;
  png_infop info;
};

void destroy_reader(png_structpp png, png_infopp info) {
  png_destroy_read_struct(png, info, nullptr);
}

png_bytep row_of(const Array& image, int64_t y) {
  return static_cast<png_bytep>(image.slice(0, y, 1).data);
}

}  // namespace

Array read_png(Input& input) {
  const Codec<png_create_read_struct, destroy_reader> codec;
  const auto& [png, info] = codec;
  png_set_read_fn(png, &input, [](png_structp reader, png_bytep data, size_t size) {
    static_cast<Input*>(png_get_io_ptr(reader))
        ->read(std::as_writable_bytes(std::span(data, size)));
  });
  png_read_info(png, info);
  const int64_t height = png_get_image_height(png, info);
  input.require_at_least(byte_count(png_get_rowbytes(png, info), {height}) / best_compression);

  png_set_expand(png);
  png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  Shape extents{height, png_get_image_width(png, info)};
  if (png_get_channels(png, info) > 1) extents.push_back(png_get_channels(png, info));
  Array image(png_get_bit_depth(png, info) == 16 ? HALATION_U16 : HALATION_U8, extents,
              Format::png);

  for (int pass = 0; pass < passes; ++pass) {
    for (int64_t y = 0; y < height; ++y) png_read_row(png, row_of(image, y), nullptr);
  }
  png_read_end(png, nullptr);
  return image;
}

void require_fits_png(halation_type type, const Shape& extents) {
  const auto fits = [](int64_t extent) { return extent >= 1 && extent <= PNG_UINT_31_MAX; };
  const bool is_image = extents.size() == 2 || (extents.size() == 3 && extents[2] <= 4);
  if (!is_image || !std::ranges::all_of(extents, fits)) {
    fail("PNG holds an image of 1 to 4 channels, and the result has shape ", shape_text(extents),
         "; write a .npy file");
  }
  if (is_complex(type)) fail("PNG holds no complex numbers; write a .npy or .csv file");
  if (type != HALATION_U8 && type != HALATION_U16) {
    fail("PNG holds u8 or u16, and the result is ", halation_type_name(type),
         "; add --type u8 or --type u16, or write a .npy file");
  }
}

void write_png(const Array& image, const Output& output) {
  constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                    PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  const Codec<png_create_write_struct, png_destroy_write_struct> codec;
  const auto& [png, info] = codec;
  Output sink = output;
  png_set_write_fn(
      png, &sink,
      [](png_structp writer, png_bytep data, size_t size) {
        static_cast<Output*>(png_get_io_ptr(writer))->write(std::as_bytes(std::span(data, size)));
      },
      [](png_structp /*writer*/) {});
  png_set_IHDR(png, info, static_cast<uint32_t>(image.shape[1]),
               static_cast<uint32_t>(image.shape[0]), image.type == HALATION_U16 ? 16 : 8,
               colour_types.at(image.rank == 3 ? image.shape[2] - 1 : 0), PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, info);
  png_set_swap(png);
  for (int64_t y = 0; y < image.shape[0]; ++y) png_write_row(png, row_of(image, y));
  png_write_end(png, nullptr);
}

}  // namespace halation::io
