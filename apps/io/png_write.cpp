// Each band is deflated alone and ends on a byte, so the bands join into one stream.
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <array>
#include <cmath>

#include "apps/io/bands.h"
#include "apps/io/exif.h"
#include "apps/io/png.h"
#include "apps/io/png_chunks.h"
#include "apps/io/png_filter.h"

namespace halation::io {
namespace {

using namespace std::string_view_literals;

uint8_t* bytes_of(std::string& text) {
  return reinterpret_cast<uint8_t*>(text.data());
}

std::string room_to_deflate(size_t bytes) {
  std::string room(bytes + (bytes / 7) + 1024, '\0');
  return room;
}

// On a photograph, ISA-L's first level is three times as fast as zlib's, and a little smaller.
std::string deflate_quickly(std::vector<uint8_t>& plain) {
  std::string packed = room_to_deflate(plain.size());
  std::vector<uint8_t> scratch(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->level = 1;
  stream->level_buf = scratch.data();
  stream->level_buf_size = static_cast<uint32_t>(scratch.size());
  stream->next_in = plain.data();
  stream->next_out = bytes_of(packed);
  stream->avail_out = static_cast<uint32_t>(packed.size());
  const auto take = [&](size_t bytes, uint16_t flush) {
    stream->avail_in = static_cast<uint32_t>(bytes);
    stream->flush = flush;
    if (isal_deflate(stream.get()) != COMP_OK || stream->avail_in != 0 || stream->avail_out == 0) {
      fail("compressing failed");
    }
  };
  // ISA-L's main loop for x86 starts a stream by hashing the stream's address in place of data, so
  // one picture would give different files. A piece of 4 to 16 bytes starts it in another loop.
  const size_t lead = plain.size() > 16 ? 4 : 0;
  if (lead > 0) take(lead, SYNC_FLUSH);
  take(plain.size() - lead, FULL_FLUSH);
  packed.resize(stream->total_out);
  return packed;
}

std::string deflate_at(int level, std::vector<uint8_t>& plain) {
  std::string packed = room_to_deflate(plain.size());
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_FILTERED) != Z_OK) {
    throw std::bad_alloc();
  }
  stream.next_in = plain.data();
  stream.avail_in = static_cast<uInt>(plain.size());
  stream.next_out = bytes_of(packed);
  stream.avail_out = static_cast<uInt>(packed.size());
  const bool is_whole = deflate(&stream, Z_FULL_FLUSH) == Z_OK && stream.avail_out > 0;
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (!is_whole) fail("compressing failed");
  return packed;
}

std::string profile_chunk(std::string profile) {
  uLongf size = compressBound(profile.size());
  std::string packed(size, '\0');
  if (compress(bytes_of(packed), &size, bytes_of(profile), profile.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  return chunk("iCCP", std::string("ICC profile\0\0"sv) + packed.substr(0, size));
}

std::string resolution_chunk(const Resolution& resolution) {
  const bool has_unit = resolution.unit != Resolution::Unit::none;
  if (!has_unit && resolution.x == resolution.y) return "";
  // A ratio alone keeps six digits.
  const double scale = resolution.unit == Resolution::Unit::inch ? 100 / 2.54
                       : has_unit ? 100
                                  : 1e6 / std::max(resolution.x, resolution.y);
  const double x = std::round(resolution.x * scale), y = std::round(resolution.y * scale);
  if (std::min(x, y) < 1 || std::max(x, y) > INT32_MAX) return "";
  return chunk("pHYs", big_endian(std::llround(x)) + big_endian(std::llround(y)) +
                           static_cast<char>(has_unit));
}

void write_notes(const Notes& notes, const Output& output) {
  if (const std::string exif = exif_bytes(notes.exif); !exif.empty())
    output.print(chunk("eXIf", exif.substr(exif_mark.size())));
  std::vector<Text> all = notes.text;
  if (!notes.xmp.empty()) all.push_back({std::string(png_xmp_key), notes.xmp});
  for (const auto& [key, value, is_latin1] : all) {
    // iTXt also has a flag, a method, a language and a translated key.
    output.print(chunk(is_latin1 ? "tEXt" : "iTXt", key + std::string(is_latin1 ? 1 : 5, '\0') +
                                                        value.substr(0, value.find('\0'))));
  }
}

void write_header(const Image& image, const Output& output) {
  constexpr std::array<char, 4> colour_types{0, 4, 2, 6};
  constexpr char indexed = 3;
  const Metadata& metadata = image.picture.metadata;
  std::string palette = image.pixel_bytes() == 1 ? metadata.values.palette : "";
  const char depth = image.type == HALATION_U16 ? 16 : 8;
  const char colour_type = palette.empty() ? colour_types.at(image.channels - 1) : indexed;
  output.print(png_signature);
  output.print(chunk("IHDR", big_endian(image.width) + big_endian(image.height) +
                                 std::string{depth, colour_type, 0, 0, 0}));
  if (!metadata.colours.profile.empty()) output.print(profile_chunk(metadata.colours.profile));
  for (const auto& [name, data] : metadata.colours.png_chunks) output.print(chunk(name, data));
  if (!palette.empty()) {
    // A filter may give an index that the input did not use.
    palette.resize(size_t{3} * 256);
    output.print(chunk("PLTE", palette));
    if (!metadata.values.palette_alphas.empty())
      output.print(chunk("tRNS", metadata.values.palette_alphas));
  }
  if (metadata.calibration.resolution)
    output.print(resolution_chunk(*metadata.calibration.resolution));
  write_notes(metadata.notes, output);
}

struct Band {
  std::string bytes;
  uLong checksum;
  z_off_t plain_size;
};

// `emit` takes the pieces of one zlib stream.
void compress_page(const Image& page, const WriteOptions& options,
                   const std::function<void(const std::string&)>& emit) {
  const auto encode = [&](int64_t top, int64_t rows) {
    std::vector<uint8_t> plain = filtered_rows(page, top, rows);
    std::string packed =
        options.compression ? deflate_at(*options.compression, plain) : deflate_quickly(plain);
    if (top == 0) packed.insert(0, "\x78\x01");  // zlib's header
    return Band{packed, isal_adler32(1, plain.data(), plain.size()), std::ssize(plain)};
  };
  uLong checksum = 1;
  encode_in_bands(page.height, 1 + (band_bytes / (page.row_bytes() + 1)), options.threads, encode,
                  [&](const Band& band) {
                    emit(band.bytes);
                    checksum = adler32_combine(checksum, band.checksum, band.plain_size);
                  });
  constexpr std::string_view empty_last_block = "\x03\x00"sv;
  emit(std::string(empty_last_block) + big_endian(checksum));
}

}  // namespace

void write_png(const Image& image, const WriteOptions& options, const Output& output) {
  write_header(image, output);
  const Animation& animation = image.picture.animation;
  const int64_t first_shown = image.pages == 1 || animation.hides_first ? 1 : 0;
  if (image.pages > 1)
    output.print(
        chunk("acTL", big_endian(image.pages - first_shown) + big_endian(animation.plays)));
  uint32_t sequence = 0;
  Image page = image;
  for (int64_t index = 0; index < image.pages; ++index) {
    // Each frame replaces the whole canvas.
    if (index >= first_shown) {
      output.print(chunk("fcTL", big_endian(sequence++) + big_endian(image.width) +
                                     big_endian(image.height) + std::string(8, '\0') +
                                     animation.delays.at(index) + std::string(2, '\0')));
    }
    page.samples = image.row(index * image.height);
    compress_page(page, options, [&](const std::string& piece) {
      output.print(index == 0 ? chunk("IDAT", piece)
                              : chunk("fdAT", big_endian(sequence++) + piece));
    });
  }
  output.print(chunk("IEND", ""));
}

}  // namespace halation::io
