// PNG and JPEG beside their own libraries, and what all the image formats share.
#include <png.h>

#include "tests/support/image_files.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;

constexpr size_t after_png_header = 33;

std::string exif_with(int orientation, bool is_big_endian) {
  const auto value = static_cast<char>(orientation);
  if (is_big_endian) return "Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s + value + "\0\0"s;
  return "Exif\0\0II*\0\x08\0\0\0\1\0\x12\x01\3\0\1\0\0\0"s + value + "\0\0\0"s;
}

// From the table in the EXIF standard: where a stored row and column lie in the upright picture.
Pixels8 upright(const Pixels8& stored, int orientation) {
  const bool turns = orientation >= 5;
  Pixels8 result{turns ? stored.width : stored.height, turns ? stored.height : stored.width,
                 stored.channels, stored.samples};
  for (int row = 0; row < stored.height; ++row) {
    for (int column = 0; column < stored.width; ++column) {
      const int far_row = stored.height - 1 - row;
      const int far_column = stored.width - 1 - column;
      const std::array<std::pair<int, int>, 8> places{{{row, column},
                                                       {row, far_column},
                                                       {far_row, far_column},
                                                       {far_row, column},
                                                       {column, row},
                                                       {column, far_row},
                                                       {far_column, far_row},
                                                       {far_column, row}}};
      const auto [y, x] = places.at(orientation - 1);
      const size_t size = stored.channels;
      result.samples.replace(((y * result.width) + x) * size, size, stored.samples,
                             ((row * stored.width) + column) * size, size);
    }
  }
  return result;
}

std::string profile_in_tiff(const std::filesystem::path& path) {
  std::string profile;
  with_tiff(path, "r", [&](TIFF* tiff) {
    uint32_t size = 0;
    const char* data = nullptr;
    if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &data) == 1) profile.assign(data, size);
  });
  return profile;
}

TEST_CASE("libpng reads a PNG of many bands, whose bytes do not depend on the threads", "[files]") {
  const std::string flags = GENERATE("", " --compression 0", " --compression 6");
  Pixels8 pixels = ramps(1000, 701, 3);
  pixels.samples.replace(600'000, 900'000, noise(900'000));
  const Shell shell;
  shell.write("in.npy", pixels.npy());
  const std::string convert = "halation-stencil in.npy --weights 1 --format png" + flags;
  const std::string file = shell.output_of(convert + " --threads 5");
  CHECK((file == shell.output_of(convert + " --threads 1")));
  CHECK((file.size() > pixels.samples.size()) == (flags == " --compression 0"));

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  REQUIRE(png_image_begin_read_from_memory(&image, file.data(), file.size()) != 0);
  std::string samples(pixels.samples.size(), '\0');
  REQUIRE(image.format == PNG_FORMAT_RGB);
  REQUIRE(png_image_finish_read(&image, nullptr, samples.data(), 0, nullptr) != 0);
  CHECK(image.warning_or_error == 0);
  CHECK((samples == pixels.samples));
}

// Where the heap's address seeds the compressor, about one run in 64 of this row gives other bytes.
TEST_CASE("A PNG has the same bytes in every run", "[files]") {
  const Shell shell;
  std::string row;
  for (int period = 0; period < 5; ++period) row += "\x09\x32\x07\x78\x21";
  shell.write("row.npy", Pixels8{1, 25, 1, row}.npy());
  const std::string command = "halation-stencil row.npy --weights 1 --format png --device cpu";
  const std::string file = shell.run(command).out;
  REQUIRE(file.starts_with("\x89PNG"));
  for (int run = 0; run < 400; ++run) REQUIRE(shell.run(command).out == file);
}

TEST_CASE("A JPEG of many bands has the pixels that libjpeg gives it in one", "[files]") {
  const Pixels8 pixels = GENERATE(ramps(1203, 1501, 3), ramps(1203, 901, 1), ramps(1, 1, 3));
  const int quality = GENERATE(75, 90);
  const Shell shell;
  shell.write("in.npy", pixels.npy());
  const std::string file =
      shell.output_of("halation-stencil in.npy --weights 1 --format jpg --threads 3" +
                      (quality == 90 ? ""s : " --quality 75"s));
  const std::string whole = jpeg_file(pixels, {.quality = quality, .full_colour = quality == 90});
  CHECK((decode_jpeg(file).npy() == decode_jpeg(whole).npy()));
}

TEST_CASE("JPEG is read upright, baseline or progressive", "[files]") {
  const int orientation = GENERATE(range(1, 9));
  const Shell shell;
  for (const int channels : {1, 3}) {
    const std::string file =
        jpeg_file(ramps(45, 70, channels),
                  {.progressive = channels == 3, .exif = exif_with(orientation, channels == 1)});
    shell.write("in", file);
    CHECK((shell.decoded("in") == upright(decode_jpeg(file), orientation).npy()));
  }
}

TEST_CASE("CMYK becomes RGB", "[files]") {
  // Stored inverted: no cyan, half magenta, all yellow, and a fifth black.
  Pixels8 inks{8, 8, 4, ""};
  Pixels8 light{8, 8, 3, ""};
  for (int pixel = 0; pixel < 64; ++pixel) {
    inks.samples += "\xFF\x80\x00\xCC"s;
    light.samples += "\xCC\x66\x00"s;
  }
  const Shell shell;
  shell.write("in", jpeg_file(inks, {.quality = 100}));
  CHECK(shell.decoded("in") == light.npy());
}

TEST_CASE("A profile goes to each output that has the same colours", "[files]") {
  const bool is_grey = GENERATE(false, true);
  const std::string profile = colour_profile(is_grey);
  const Shell shell;
  with_tiff(shell.path() / "in.tif", "w", [&](TIFF* tiff) {
    add_tiff_page(tiff, 4, 4, ramps(4, 4, is_grey ? 1 : 3).samples, [&](TIFF* page) {
      TIFFSetField(page, TIFFTAG_SAMPLESPERPIXEL, is_grey ? 1 : 3);
      TIFFSetField(page, TIFFTAG_PHOTOMETRIC, is_grey ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
      TIFFSetField(page, TIFFTAG_ICCPROFILE, static_cast<uint32_t>(profile.size()), profile.data());
    });
  });
  shell.succeed("halation-stencil in.tif --filter box:3 -o a.png");
  shell.succeed("halation-stencil a.png --filter box:3 -o b.jpg");
  shell.succeed("halation-stencil b.jpg --filter box:3 -o c.tif");
  CHECK((profile_in_tiff(shell.path() / "c.tif") == profile));
  shell.succeed("halation-reduce a.png --op mean -o grey.tif");
  CHECK((profile_in_tiff(shell.path() / "grey.tif") == (is_grey ? profile : "")));
  if (is_grey) return;
  shell.succeed("halation-stencil a.png --weights 1 --channels 2,1,0 -o swapped.tif");
  CHECK(profile_in_tiff(shell.path() / "swapped.tif").empty());
}

TEST_CASE("A PNG keeps its gamma", "[files]") {
  const Shell shell;
  shell.write("in.npy", ramps(2, 2, 3).npy());
  std::string file = shell.output_of("halation-stencil in.npy --weights 1 --format png");
  const std::string linear = png_chunk("gAMA", "\0\x01\x86\xA0"s);
  shell.write("in.png", file.insert(after_png_header, linear));
  CHECK_THAT(shell.output_of("halation-stencil in.png --filter box:3 -o -"),
             Catch::Contains(linear));
}

TEST_CASE("An image that is cut anywhere is refused", "[files]") {
  const std::string format = GENERATE("png", "jpg", "tif", "npy");
  const Shell shell;
  shell.write("in.npy", ramps(40, 40, 3).npy());
  const std::string file =
      shell.output_of("halation-stencil in.npy --weights 1 --format " + format);
  shell.write("old.png", "an earlier result");
  for (const size_t size : {size_t{10}, file.size() / 5, file.size() / 2, file.size() - 1}) {
    shell.write("cut", file.substr(0, size));
    shell.require_failure("halation-stencil cut --weights 1 -o old.png", 1, "cut: ");
    shell.require_failure("cat cut | halation-stencil - --weights 1 -o old.png", 1,
                          "standard input: ");
  }
}

TEST_CASE("Damage that a decoder would paint over is refused", "[files]") {
  const Shell shell;
  const std::string file = jpeg_file(ramps(200, 200, 3));
  shell.write("in", file.substr(0, file.size() / 2) + "\xFF\xD9");
  shell.require_failure("halation-reduce in", 1, "bad JPEG: Corrupt JPEG data");
  shell.write("page.jpg", "<html>Not found</html>");
  shell.require_failure("halation-reduce page.jpg", 1, "does not start as a .jpg file does");
}

TEST_CASE("A header that claims too much is refused before any memory is taken",
          "[files][memory]") {
  const Shell shell;
  shell.write("huge.png", "\x89PNG\r\n\x1A\n" + png_chunk("IHDR", "\0\1\0\0\0\1\0\0\x08\2\0\0\0"s) +
                              png_chunk("IDAT", "x"));
  std::string jpeg = jpeg_file(ramps(8, 8, 3), {.progressive = true});
  shell.write("huge.jpg", jpeg.replace(jpeg.find("\xFF\xC2") + 5, 4, "\xF0\0\xF0\0"s));
  with_tiff(shell.path() / "huge.tif", "w", [](TIFF* tiff) {
    add_tiff_page(tiff, 70'000, 70'000, "x",
                  [](TIFF* page) { TIFFSetField(page, TIFFTAG_COMPRESSION, COMPRESSION_LZW); });
  });
  shell.write("huge.npy", npy_file("'|u1'", "(70000, 70000)", ""));
  for (const std::string name : {"huge.png", "huge.jpg", "huge.tif", "huge.npy"}) {
    shell.require_failure("ulimit -v 262144; cat " + name + " | halation-reduce -", 1,
                          "the limit is 3072 MiB; --max-bytes raises it");
  }
  shell.require_failure("halation-reduce huge.npy --max-bytes 5GiB", 1, "ends too early");

  shell.write("small.jpg", jpeg_file(ramps(32, 32, 1)));
  shell.require_failure("halation-reduce small.jpg --max-bytes 1023", 1, "--max-bytes");
  shell.succeed("halation-reduce small.jpg --max-bytes 1k -o out.npy");
}

}  // namespace
}  // namespace halation::test
