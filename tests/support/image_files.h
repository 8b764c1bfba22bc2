// Image files made and read by the formats' own libraries, with none of the apps' code.
#pragma once

#include <tiffio.h>

#include <filesystem>
#include <functional>
#include <string>

namespace halation::test {

// Seeded, and incompressible.
std::string noise(size_t bytes);

// Of two runs of u8 samples of one length.
double mean_difference(const std::string& first, const std::string& second);

struct Pixels8 {
  int height, width, channels;
  std::string samples;

  [[nodiscard]] std::string npy() const;
};

// Smooth, so that JPEG changes it little, and different in every direction and channel.
Pixels8 ramps(int height, int width, int channels);

struct JpegOptions {
  int quality = 75;
  bool progressive = false, full_colour = false;
  std::string exif{};
};

// Four channels are CMYK.
std::string jpeg_file(const Pixels8& pixels, const JpegOptions& options = {});
Pixels8 decode_jpeg(const std::string& file);

// The least that libpng takes for the profile of an image of three colours, or of one.
std::string colour_profile(bool is_grey);

std::string png_chunk(const std::string& name, const std::string& data);

// Calls `visit` with the file open in libtiff.
void with_tiff(const std::filesystem::path& path, const char* mode,
               const std::function<void(TIFF*)>& visit);

// Writes one directory of a single strip. `tags` sets whatever differs from plain 8-bit grey.
void add_tiff_page(
    TIFF* tiff, int height, int width, std::string bytes,
    const std::function<void(TIFF*)>& tags = [](TIFF*) {});

}  // namespace halation::test
