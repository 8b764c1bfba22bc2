// TIFF as libtiff writes it.
#include <optional>

#include "tests/support/image_files.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;

struct Tiff : Shell {
  void make(
      int height, int width, const std::string& bytes,
      const std::vector<std::pair<uint32_t, int>>& tags,
      const std::function<void(TIFF*)>& more = [](TIFF*) {}) const {
    with_tiff(path() / "in", "w", [&](TIFF* tiff) {
      add_tiff_page(tiff, height, width, bytes, [&](TIFF* page) {
        for (const auto& [tag, value] : tags) TIFFSetField(page, tag, value);
        more(page);
      });
    });
  }

  [[nodiscard]] std::string shown() const { return output_of("halation-stencil in --weights 1"); }
};

constexpr int height = 37, width = 45, tile = 16;

// Each block is a tile or a strip of 16 rows, of one plane or of all three.
void write_blocks(TIFF* tiff, const std::string& samples, size_t size, bool is_tiled,
                  bool is_planar) {
  const int columns = is_tiled ? tile : width;
  const size_t pixel = is_planar ? size : 3 * size;
  uint32_t index = 0;
  for (int plane = 0; plane < (is_planar ? 3 : 1); ++plane) {
    for (int top = 0; top < height; top += tile) {
      for (int left = 0; left < width; left += columns) {
        std::string block;
        for (int y = top; y < top + tile && (is_tiled || y < height); ++y) {
          for (int x = left; x < left + columns; ++x) {
            block += y < height && x < width
                         ? samples.substr(((((y * width) + x) * 3) + plane) * size, pixel)
                         : std::string(pixel, '\0');
          }
        }
        const auto write = is_tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
        REQUIRE(write(tiff, index++, block.data(), std::ssize(block)) > 0);
      }
    }
  }
}

TEST_CASE("TIFF in strips and tiles, planar or not, of each depth and byte order", "[files]") {
  const auto [type, format, bits, compression, mode] =
      GENERATE(table<std::string, int, int, int, const char*>(
          {{"'|u1'", SAMPLEFORMAT_UINT, 8, COMPRESSION_PACKBITS, "w"},
           {"'<u2'", SAMPLEFORMAT_UINT, 16, COMPRESSION_LZW, "wb"},
           {"'<i2'", SAMPLEFORMAT_INT, 16, COMPRESSION_NONE, "w8"},
           {"'<u4'", SAMPLEFORMAT_UINT, 32, COMPRESSION_ADOBE_DEFLATE, "wb8"},
           {"'<f4'", SAMPLEFORMAT_IEEEFP, 32, COMPRESSION_ADOBE_DEFLATE, "wb"}}));
  const bool is_tiled = GENERATE(false, true);
  const bool is_planar = GENERATE(false, true);
  std::string samples = noise(size_t{height} * width * 3 * bits / 8);
  // No float is then a NaN or a denormal.
  for (size_t at = 3; at < samples.size() && bits == 32; at += 4) samples[at] = 0x41;
  const Shell shell;
  with_tiff(shell.path() / "in", mode, [&](TIFF* tiff) {
    const std::vector<std::pair<uint32_t, int>> tags{
        {TIFFTAG_IMAGELENGTH, height},
        {TIFFTAG_IMAGEWIDTH, width},
        {TIFFTAG_SAMPLESPERPIXEL, 3},
        {TIFFTAG_BITSPERSAMPLE, bits},
        {TIFFTAG_SAMPLEFORMAT, format},
        {TIFFTAG_COMPRESSION, compression},
        {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
        {TIFFTAG_PLANARCONFIG, is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
        {is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, tile}};
    for (const auto& [tag, value] : tags) TIFFSetField(tiff, tag, value);
    if (is_tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, tile);
    write_blocks(tiff, samples, bits / 8, is_tiled, is_planar);
  });
  const std::string expected = npy_file(type, "(37, 45, 3)", samples);
  CHECK((shell.decoded("in") == expected));
  shell.succeed("halation-stencil in --weights 1 -o out.tif"s +
                (is_tiled ? " --compression 5" : ""));
  CHECK((shell.decoded("out.tif") == expected));
}

TEST_CASE("TIFF's samples of few bits, and its kinds of colour", "[files]") {
  const Tiff tiff;
  tiff.make(2, 3, "\xA0\x40",
            {{TIFFTAG_BITSPERSAMPLE, 1},
             {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE},
             {TIFFTAG_COMPRESSION, COMPRESSION_CCITTFAX4}});
  CHECK(tiff.shown() == "0,255,0\n255,0,255\n");
  tiff.make(1, 3, "\x1F\x80", {{TIFFTAG_BITSPERSAMPLE, 4}});
  CHECK(tiff.shown() == "17,255,136\n");
  tiff.make(1, 2, "\xFF\xF0\x10", {{TIFFTAG_BITSPERSAMPLE, 12}});
  CHECK(tiff.shown() == "4095,16\n");
  tiff.make(2, 3, "\1\2\3\4\5\6", {{TIFFTAG_ORIENTATION, ORIENTATION_RIGHTTOP}});
  CHECK(tiff.shown() == "4,1\n5,2\n6,3\n");

  tiff.make(1, 2, "\x80", {{TIFFTAG_BITSPERSAMPLE, 1}, {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE}},
            [](TIFF* page) {
              const std::array<uint16_t, 6> entries{0x0101, 0x0202, 0x0303, 0x0404, 0x0505, 0xFFFF};
              TIFFSetField(page, TIFFTAG_COLORMAP, entries.data(), &entries[2], &entries[4]);
            });
  CHECK(tiff.decoded("in") == Pixels8{1, 2, 3, "\2\4\xFF\1\3\5"}.npy());
  tiff.make(1, 1, "\x00\x7F\xFF\x33"s,
            {{TIFFTAG_SAMPLESPERPIXEL, 4}, {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED}});
  CHECK(tiff.decoded("in") == Pixels8{1, 1, 3, "\xCC\x66\x00"s}.npy());

  const Pixels8 photo = ramps(32, 32, 3);
  tiff.make(32, 32, photo.samples,
            {{TIFFTAG_SAMPLESPERPIXEL, 3},
             {TIFFTAG_COMPRESSION, COMPRESSION_JPEG},
             {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR},
             {TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB}});
  CHECK(mean_difference(tiff.decoded("in"), photo.npy()) < 5);
  tiff.make(2, 2, "\x0A\x14\x1E\x28\x80\x80",
            {{TIFFTAG_SAMPLESPERPIXEL, 3}, {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR}});
  CHECK(tiff.output_of("halation-reduce in --op max") == "10,20\n30,40\n");

  tiff.make(1, 1, "abc", {{TIFFTAG_SAMPLESPERPIXEL, 3}, {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_CIELAB}});
  tiff.require_failure("halation-reduce in", 1, "its colours are Lab");
}

TEST_CASE("What a TIFF's fourth sample is", "[files]") {
  const Tiff tiff;
  const auto make = [&](std::optional<uint16_t> extra) {
    tiff.make(1, 1, "\x0A\x14\x1E\x33",
              {{TIFFTAG_SAMPLESPERPIXEL, 4}, {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB}},
              [&](TIFF* page) {
                if (extra) TIFFSetField(page, TIFFTAG_EXTRASAMPLES, 1, &*extra);
              });
  };
  make(std::nullopt);
  CHECK(tiff.output_of("halation-reduce in") == "60\n");
  make(EXTRASAMPLE_UNSPECIFIED);
  CHECK(tiff.output_of("halation-reduce in") == "111\n");

  // PNG holds no premultiplied colours.
  make(EXTRASAMPLE_ASSOCALPHA);
  tiff.succeed("halation-stencil in --filter box:3 -o same.tif");
  CHECK(tiff.decoded("same.tif") == tiff.decoded("in"));
  tiff.succeed("halation-stencil same.tif --weights 1 -o out.png");
  CHECK(tiff.decoded("out.png") == Pixels8{1, 1, 4, "\x32\x64\x96\x33"}.npy());
}

TEST_CASE("Pages are a leading axis, and each is an image", "[files]") {
  const Shell shell;
  with_tiff(shell.path() / "in.tif", "w", [](TIFF* tiff) {
    add_tiff_page(tiff, 1, 3, "\0\x09\0"s);
    add_tiff_page(tiff, 1, 1, "t", [](TIFF* page) {
      TIFFSetField(page, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    });
    add_tiff_page(tiff, 1, 3, "\x12\0\0"s);
  });
  CHECK(shell.decoded("in.tif") == npy_file("'|u1'", "(2, 1, 3)", "\0\x09\0\x12\0\0"s));
  shell.succeed("halation-stencil in.tif --filter box:3 -o out.tif");
  CHECK(shell.output_of("halation-stencil out.tif --weights 1 --page 0") == "3,3,3\n");
  CHECK(shell.output_of("halation-stencil out.tif --weights 1 --page 1") == "12,6,0\n");
  CHECK(shell.output_of("halation-reduce in.tif --op max --axes 0") == "18,9,0\n");
  CHECK(shell.output_of("halation-reduce in.tif --op mean --format tif") ==
        shell.output_of("halation-stencil in.tif --weights 1 -o -"));
  shell.write("labels.csv", "5,6,7\n");
  CHECK(shell.output_of("halation-count --image in.tif --threshold 1 --labels labels.csv") ==
        "attribute,count\n5,1\n6,1\n");
  shell.require_failure("halation-stencil in.tif --weights 1 -o out.png", 1,
                        "read one with --page N");
  shell.require_failure("halation-reduce in.tif --page 2", 1, "its pages are 0 to 1");

  const std::string whole = shell.read("in.tif");
  shell.write("cut.tif", whole.substr(0, whole.size() - 40));
  shell.require_failure("halation-reduce cut.tif --axes all", 1, "bad or cut TIFF");
  with_tiff(shell.path() / "in.tif", "a", [](TIFF* tiff) { add_tiff_page(tiff, 2, 1, "ab"); });
  shell.require_failure("halation-reduce in.tif", 1, "page 2 is u8[2, 1, 1]; --page N reads one");
  CHECK(shell.output_of("halation-stencil in.tif --weights 1 --page 2") == "97\n98\n");
}

TEST_CASE("A TIFF holds any array of two to four axes", "[files]") {
  const auto [shape, pages] = GENERATE(table<std::string, unsigned>(
      {{"(20, 18)", 1}, {"(9, 8, 5)", 1}, {"(4, 9, 10)", 4}, {"(3, 5, 8, 3)", 3}}));
  const Shell shell;
  shell.write("in.npy", npy_file("'<f8'", shape, bytes_of(std::vector(360, -0.1))));
  shell.succeed("halation-stencil in.npy --weights 1 -o out.tiff");
  CHECK(shell.decoded("out.tiff") == shell.read("in.npy"));
  with_tiff(shell.path() / "out.tiff", "r",
            [&](TIFF* tiff) { CHECK(TIFFNumberOfDirectories(tiff) == pages); });
}

}  // namespace
}  // namespace halation::test
