// What is hidden stays hidden, and what is visible stays visible.
#include <algorithm>
#include <cmath>

#include "tests/support/image_files.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;

struct Pictures : Shell {
  void make(const Pixels8& pixels) const {
    write("in.npy", pixels.npy());
    succeed("halation-stencil in.npy --weights 1 -o in.png");
  }

  [[nodiscard]] std::string filtered(const std::string& flags,
                                     const std::string& file = "in.png") const {
    const std::string result = output_of("halation-stencil " + file + " --format npy " + flags);
    return result.substr(result.find('\n') + 1);
  }
};

// Half of them are hidden.
Pixels8 speckled(int height, int width, int channels) {
  Pixels8 pixels{height, width, channels, noise(size_t{1} * height * width * channels)};
  for (size_t at = channels - 1; at < pixels.samples.size(); at += channels) {
    if (pixels.samples[at] % 2 != 0) pixels.samples[at] = 0;
  }
  return pixels;
}

std::string channel_of(const std::string& samples, int channel, int channels) {
  std::string one;
  for (size_t at = channel; at < samples.size(); at += channels) one += samples[at];
  return one;
}

// The row or column that stands for one outside, or -1 for the fill value.
int inside(int index, int size, const std::string& border) {
  if (index >= 0 && index < size) return index;
  if (border == "edge") return std::clamp(index, 0, size - 1);
  if (border == "wrap") return (index + size) % size;
  if (border == "reflect101") return index < 0 ? -index : (2 * size) - 2 - index;
  return -1;
}

TEST_CASE("A blur counts each pixel by its alpha", "[apps]") {
  const std::string border = GENERATE("edge", "wrap", "reflect101", "constant", "interior");
  constexpr int height = 1100, width = 500, fill = 40;
  const Pixels8 input = speckled(height, width, 2);
  const Pictures pictures;
  pictures.make(input);
  const std::string result =
      pictures.filtered("--weights '1,2;0,1;3,1' --divisor 16 --fill 40 --border " + border);
  const auto sample = [](const std::string& samples, int y, int x, int channel) {
    return static_cast<uint8_t>(samples[(((y * width) + x) * 2) + channel]);
  };
  constexpr std::array<std::array<int, 2>, 3> weights{{{1, 2}, {0, 1}, {3, 1}}};
  double worst = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      double cover = 0, light = 0;
      for (int tap = 0; tap < 6; ++tap) {
        const int row = inside(y + (tap / 2) - 1, height, border);
        const int column = inside(x + (tap % 2) - 1, width, border);
        const bool is_fill = row < 0 || column < 0;
        const double weight =
            weights[tap / 2][tap % 2] * (is_fill ? 255 : sample(input.samples, row, column, 1));
        cover += weight;
        light += weight * (is_fill ? fill : sample(input.samples, row, column, 0));
      }
      // The weights add up to half the divisor, which dims the colour and not the alpha.
      double grey = cover > 0 ? light / cover / 2 : sample(input.samples, y, x, 0);
      double alpha = cover / 8;
      if (border == "interior" && (y == 0 || y == height - 1 || x == 0)) {
        grey = fill;
        alpha = 255;
      }
      worst = std::max({worst, std::abs(sample(result, y, x, 0) - grey),
                        std::abs(sample(result, y, x, 1) - alpha)});
    }
  }
  CHECK(worst < 0.501);
}

TEST_CASE("Hidden colours reach no visible pixel", "[apps]") {
  const std::string flags =
      GENERATE("--filter gaussian:1", "--filter box:4 --steps 3", "--filter binomial:3",
               "--filter median:3", "--filter dilate:3", "--filter erode:2");
  Pixels8 pixels = speckled(20, 30, 4);
  const Pictures pictures;
  const auto visible_result = [&] {
    pictures.make(pixels);
    std::string result = pictures.filtered(flags);
    for (size_t at = 0; at < result.size(); at += 4) {
      if (result[at + 3] == 0) result.replace(at, 3, "---");
    }
    return result;
  };
  const std::string before = visible_result();
  for (size_t at = 0; at < pixels.samples.size(); at += 4) {
    if (pixels.samples[at + 3] == 0) pixels.samples.replace(at, 3, "\xFF\x01\xFF");
  }
  CHECK(visible_result() == before);
  CHECK(channel_of(before, 3, 4) != channel_of(pixels.samples, 3, 4));
  CHECK(channel_of(before, 3, 4).find_first_not_of('\0') != std::string::npos);
}

TEST_CASE("An edge filter leaves alpha as it was, and sees no hidden colour", "[apps]") {
  const auto [flags, flat] =
      GENERATE(table<std::string, std::string>({{"--filter sobel", "\0\0\0"s},
                                                {"--filter laplace", "\0\0\0"s},
                                                {"--filter sharpen", "\x78\x50\x28"},
                                                {"--weights=-1,0,1", "\0\0\0"s},
                                                {"--weights 2", "\xF0\xA0\x50"}}));
  const std::string hidden = GENERATE("\0\0\0"s, "\xFF\xFF\xFF"s);
  Pixels8 pixels = speckled(9, 11, 4);
  std::string expected = pixels.samples;
  for (size_t at = 0; at < expected.size(); at += 4) {
    const bool is_hidden = expected[at + 3] == 0;
    pixels.samples.replace(at, 3, is_hidden ? hidden : "\x78\x50\x28");
    expected.replace(at, 3, is_hidden ? hidden : flat);
  }
  const Pictures pictures;
  pictures.make(pixels);
  CHECK(pictures.filtered(flags + " --type u8") == expected);
  CHECK(pictures.filtered(flags + " --plain-alpha") == pictures.filtered(flags, "in.npy"));
}

TEST_CASE("The identity changes no sample, and an opaque picture stays so", "[apps]") {
  Pixels8 pixels = speckled(9, 11, 4);
  const Pictures pictures;
  pictures.make(pixels);
  for (const char* flags :
       {"--weights 1", "--weights '0,0,0;0,1,0;0,0,0'", "--filter gaussian:0", "--filter median:1",
        "--weights 0,3,0 --divisor 3 --border constant", "--filter box:3 --steps 0"}) {
    CHECK(pictures.filtered(flags) == pixels.samples);
  }
  CHECK(pictures.filtered("--filter box:3 --plain-alpha") ==
        pictures.filtered("--filter box:3", "in.npy"));

  for (size_t at = 3; at < pixels.samples.size(); at += 4) pixels.samples[at] = '\xFF';
  pictures.make(pixels);
  const std::string flags = "--filter box:3 --border constant";
  CHECK(channel_of(pictures.filtered(flags), 3, 4) == std::string(99, '\xFF'));
  CHECK(channel_of(pictures.filtered(flags), 1, 4) ==
        channel_of(pictures.filtered(flags, "in.npy"), 1, 4));
}

TEST_CASE("Pages with alpha are blurred one by one, or as a volume", "[apps]") {
  const Pictures pictures;
  with_tiff(pictures.path() / "in.tif", "w", [](TIFF* tiff) {
    for (const std::string& page : {"\x0A\x5A"s, "\xC8\x00"s, "\x28\xB4"s}) {
      add_tiff_page(tiff, 1, 1, page, [](TIFF* own) {
        const uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
        TIFFSetField(own, TIFFTAG_SAMPLESPERPIXEL, 2);
        TIFFSetField(own, TIFFTAG_EXTRASAMPLES, 1, &alpha);
      });
    }
  });
  CHECK(pictures.filtered("--filter box:3", "in.tif") == "\x0A\x5A\xC8\x00\x28\xB4"s);
  CHECK(pictures.filtered("--filter box:3 --volume", "in.tif") == "\x0A\x3C\x1E\x5A\x28\x78");
  pictures.require_failure("halation-stencil in.tif --page 0 --filter box:3 --volume", 1,
                           "needs an axis of depth");
}

TEST_CASE("Alpha is no part of a grey or a count", "[apps]") {
  const Pictures pictures;
  pictures.make({1, 1, 4, "\1\2\6\xFF"});
  CHECK(pictures.output_of("halation-reduce in.png --op mean") == "3\n");
  CHECK(pictures.output_of("halation-reduce in.png --op mean --axes -1") == "3\n");
  CHECK(pictures.output_of("halation-reduce in.png --op mean --plain-alpha") == "66\n");
  CHECK(pictures.output_of("halation-reduce in.png --axes 0,1") == "1\n2\n6\n255\n");
  const std::string count = "halation-count --image in.png --threshold 5";
  CHECK(pictures.output_of(count) == "attribute,count\n0,1\n");
  CHECK(pictures.output_of(count + " --plain-alpha") == "attribute,count\n0,2\n");
}

}  // namespace
}  // namespace halation::test
