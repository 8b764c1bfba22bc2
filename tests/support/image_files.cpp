#include "tests/support/image_files.h"

#include <jpeglib.h>
#include <zlib.h>

#include <cmath>
#include <random>

#include "tests/support/shell.h"

namespace halation::test {
namespace {

std::string big_endian(uint64_t word) {
  return {static_cast<char>(word >> 24), static_cast<char>(word >> 16),
          static_cast<char>(word >> 8), static_cast<char>(word)};
}

const uint8_t* bytes(const std::string& text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

}  // namespace

std::string noise(size_t bytes) {
  std::mt19937 random(1);
  std::string samples(bytes, '\0');
  for (char& sample : samples) sample = static_cast<char>(random());
  return samples;
}

double mean_difference(const std::string& first, const std::string& second) {
  REQUIRE(first.size() == second.size());
  double sum = 0;
  for (size_t at = 0; at < first.size(); ++at)
    sum += std::abs(bytes(first)[at] - bytes(second)[at]);
  return sum / static_cast<double>(first.size());
}

std::string Pixels8::npy() const {
  const std::string last = channels > 1 ? ", " + std::to_string(channels) : "";
  return npy_file("'|u1'", "(" + std::to_string(height) + ", " + std::to_string(width) + last + ")",
                  samples);
}

Pixels8 ramps(int height, int width, int channels) {
  Pixels8 pixels{height, width, channels, ""};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int channel = 0; channel < channels; ++channel) {
        const double wave = std::sin((0.05 * x * (channel + 1)) + (0.11 * y) + channel);
        pixels.samples += static_cast<char>(static_cast<int>(128 + (100 * wave)));
      }
    }
  }
  return pixels;
}

std::string jpeg_file(const Pixels8& pixels, const JpegOptions& options) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct codec{};
  codec.err = jpeg_std_error(&errors);
  jpeg_create_compress(&codec);
  unsigned char* data = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&codec, &data, &size);
  codec.image_height = pixels.height;
  codec.image_width = pixels.width;
  codec.input_components = pixels.channels;
  codec.in_color_space = pixels.channels == 1   ? JCS_GRAYSCALE
                         : pixels.channels == 3 ? JCS_RGB
                                                : JCS_CMYK;
  jpeg_set_defaults(&codec);
  jpeg_set_quality(&codec, options.quality, TRUE);
  if (options.full_colour) codec.comp_info[0].h_samp_factor = codec.comp_info[0].v_samp_factor = 1;
  if (options.progressive) jpeg_simple_progression(&codec);
  jpeg_start_compress(&codec, TRUE);
  if (!options.exif.empty()) {
    jpeg_write_marker(&codec, JPEG_APP0 + 1, bytes(options.exif),
                      static_cast<unsigned>(options.exif.size()));
  }
  for (int64_t y = 0; y < pixels.height; ++y) {
    auto* row = const_cast<JSAMPROW>(bytes(pixels.samples) + (y * pixels.width * pixels.channels));
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  jpeg_destroy_compress(&codec);
  std::string file(data, data + size);
  std::free(data);
  return file;
}

Pixels8 decode_jpeg(const std::string& file) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct codec{};
  codec.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&codec);
  jpeg_mem_src(&codec, bytes(file), file.size());
  jpeg_read_header(&codec, TRUE);
  jpeg_start_decompress(&codec);
  Pixels8 pixels{static_cast<int>(codec.output_height), static_cast<int>(codec.output_width),
                 codec.output_components, ""};
  std::string row(size_t{codec.output_width} * pixels.channels, '\0');
  for (int y = 0; y < pixels.height; ++y) {
    auto* start = reinterpret_cast<JSAMPROW>(row.data());
    jpeg_read_scanlines(&codec, &start, 1);
    pixels.samples += row;
  }
  jpeg_finish_decompress(&codec);
  jpeg_destroy_decompress(&codec);
  REQUIRE(errors.num_warnings == 0);
  return pixels;
}

std::string colour_profile(bool is_grey) {
  // It is longer than a segment of JPEG.
  std::string profile = std::string(132, '\0') + noise(70'000);
  profile.replace(0, 4, big_endian(profile.size()));
  profile.replace(12, 12, is_grey ? "mntrGRAYXYZ " : "mntrRGB XYZ ");
  profile.replace(36, 4, "acsp");
  return profile;
}

std::string png_chunk(const std::string& name, const std::string& data) {
  const std::string body = name + data;
  return big_endian(data.size()) + body + big_endian(crc32_z(0, bytes(body), body.size()));
}

void with_tiff(const std::filesystem::path& path, const char* mode,
               const std::function<void(TIFF*)>& visit) {
  const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen(path.c_str(), mode), TIFFClose);
  REQUIRE(tiff != nullptr);
  visit(tiff.get());
}

void add_tiff_page(TIFF* tiff, int height, int width, std::string bytes,
                   const std::function<void(TIFF*)>& tags) {
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, height);
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, height);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  tags(tiff);
  REQUIRE(TIFFWriteEncodedStrip(tiff, 0, bytes.data(), std::ssize(bytes)) > 0);
  REQUIRE(TIFFWriteDirectory(tiff) == 1);
}

}  // namespace halation::test
