// Each band is deflated alone and ends on a byte, so the bands join into one stream.
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <array>

#include "apps/io/bands.h"
#include "apps/io/png.h"
#include "apps/io/png_filter.h"

namespace halation::io {
namespace {

using namespace std::string_view_literals;

std::string big_endian(uint64_t word) {
  return {static_cast<char>(word >> 24), static_cast<char>(word >> 16),
          static_cast<char>(word >> 8), static_cast<char>(word)};
}

uint8_t* bytes_of(std::string& text) {
  return reinterpret_cast<uint8_t*>(text.data());
}

std::string chunk(std::string_view name, std::string_view data) {
  std::string bytes = big_endian(data.size());
  bytes.reserve(data.size() + 12);
  bytes.append(name).append(data);
  bytes += big_endian(crc32_gzip_refl(0, bytes_of(bytes) + 4, bytes.size() - 4));
  return bytes;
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
  stream->flush = FULL_FLUSH;
  stream->next_in = plain.data();
  stream->avail_in = static_cast<uint32_t>(plain.size());
  stream->next_out = bytes_of(packed);
  stream->avail_out = static_cast<uint32_t>(packed.size());
  if (isal_deflate(stream.get()) != COMP_OK || stream->avail_in != 0 || stream->avail_out == 0) {
    fail("compressing failed");
  }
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

void write_header(const Image& image, const Output& output) {
  constexpr std::array<char, 4> colour_types{0, 4, 2, 6};
  const char depth = image.type == HALATION_U16 ? 16 : 8;
  output.print("\x89PNG\r\n\x1A\n");
  output.print(chunk("IHDR", big_endian(image.width) + big_endian(image.height) +
                                 std::string{depth, colour_types.at(image.channels - 1), 0, 0, 0}));
  if (!image.picture.profile.empty()) output.print(profile_chunk(image.picture.profile));
  for (const auto& [name, data] : image.picture.png_colours) output.print(chunk(name, data));
}

struct Band {
  std::string bytes;
  uLong checksum;
  z_off_t plain_size;
};

}  // namespace

void write_png(const Image& image, const WriteOptions& options, const Output& output) {
  write_header(image, output);
  const auto encode = [&](int64_t top, int64_t rows) {
    std::vector<uint8_t> plain = filtered_rows(image, top, rows);
    std::string packed =
        options.compression ? deflate_at(*options.compression, plain) : deflate_quickly(plain);
    if (top == 0) packed.insert(0, "\x78\x01");  // zlib's header
    return Band{chunk("IDAT", packed), isal_adler32(1, plain.data(), plain.size()),
                std::ssize(plain)};
  };
  uLong checksum = 1;
  encode_in_bands(image.height, 1 + (band_bytes / (image.row_bytes() + 1)), options.threads, encode,
                  [&](const Band& band) {
                    output.print(band.bytes);
                    checksum = adler32_combine(checksum, band.checksum, band.plain_size);
                  });
  constexpr std::string_view empty_last_block = "\x03\x00"sv;
  output.print(chunk("IDAT", std::string(empty_last_block) + big_endian(checksum)));
  output.print(chunk("IEND", ""));
}

}  // namespace halation::io
