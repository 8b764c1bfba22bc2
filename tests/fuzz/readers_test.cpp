// A quick, seeded part of what ./dev fuzz does at length.
#include "tests/fuzz/readers.h"

#include <random>

#include "tests/support/image_files.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;

// Of six pages.
std::string described_tiff(const Shell& shell, const std::string& description) {
  with_tiff(shell.path() / "described.tif", "w", [&](TIFF* tiff) {
    for (int page = 0; page < 6; ++page) {
      add_tiff_page(tiff, 2, 3, noise(6), [&](TIFF* own) {
        if (page == 0) TIFFSetField(own, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
      });
    }
  });
  return shell.read("described.tif");
}

// The still picture twice, the second time over the first.
std::string animated(const std::string& png) {
  const size_t data = png.find("IDAT"), end = png.find("IEND") - 4;
  const std::string size = png.substr(16, 8);
  const auto control = [&](char sequence, char blend) {
    return png_chunk("fcTL",
                     "\0\0\0"s + sequence + size + std::string(8, '\0') + "\0\1\0\2\0"s + blend);
  };
  std::string stream;
  for (size_t at = data; at < end; at = png.find("IDAT", at + 4))
    stream += png.substr(at + 4, static_cast<uint8_t>(png[at - 1]));
  return png.substr(0, data - 4) + png_chunk("acTL", "\0\0\0\2\0\0\0\0"s) + control(0, 0) +
         png_chunk("IDAT", stream) + control(1, 1) + png_chunk("fdAT", "\0\0\0\2"s + stream) +
         png.substr(end);
}

std::vector<std::string> samples() {
  const Shell shell;
  shell.write("in.npy", ramps(5, 4, 3).npy());
  const std::string convert = "halation-stencil in.npy --weights 1 --format ";
  return {
      "Title\r\n\"a\";b\r\n1,5;\"-2e3\"\r\n\r\n3;4\r\n",
      "# x y\n(1+2j) 3\n-inf\tnan\n",
      "Run 1\nValue,note,x,y,attribute\n1.5,\"a,\"\"\n\",0,1,18446744073709551615\n",
      npy_file("'>i2'", "(2, 3)", noise(12), true),
      npy_file("'<c8'", "()", noise(8)),
      npy_file(
          "[('x', '|u1'), ('y', '>i2'), ('', '|V2', (2,)), ('attribute', '<i8'), ('value', '<f2')]",
          "(2,)", noise(34)),
      shell.output_of(convert + "png"),
      shell.output_of(convert + "jpg"),
      shell.output_of(convert + "tif"),
      "0,1,3\n,1.5,9007199254740993 # note\n#note\n1e-400,,\n",
      npy_file(
          "[(('A title', 'attribute'), '|u1'), ('inner', [('a', '<f4', (2,))]), ('value', '<f4')]",
          "(2,)", noise(26)),
      animated(shell.output_of(convert + "png")),
      jpeg_file(
          ramps(5, 4, 3),
          {.exif =
               "Exif\0\0II*\0\x08\0\0\0\2\0\x12\1\3\0\1\0\0\0\6\0\0\0\x3B\1\2\0\3\0\0\0me\0\0\0\0\0\0"s}),
      described_tiff(
          shell,
          "ImageJ=1.54\nimages=6\nchannels=2\nslices=3\nunit=\\u00B5m\nspacing=0.5\nmin=0\n"),
      described_tiff(
          shell, R"({"shape": [3, 2, 2, 3], "axes": "ZCYX", "unit": "um", "note": [{"a": null}]})"),
      described_tiff(
          shell,
          R"(<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">)"
          R"(<Image><Pixels DimensionOrder="XYZCT" Type="uint8" SizeX="3" SizeY="2" SizeZ="3" SizeC="2" )"
          R"(SizeT="1" PhysicalSizeX="2"><Channel Name="a&amp;"/><Channel/><TiffData IFD="3" PlaneCount="3"/>)"
          R"(<TiffData FirstC="1" IFD="0" PlaneCount="3"/></Pixels></Image></OME>)")};
}

TEST_CASE("A damaged file gives a result or a message, never a crash", "[files]") {
  // ./dev fuzz starts from these.
  const char* corpus = std::getenv("HALATION_FUZZ_CORPUS");
  constexpr std::string_view marks = ",;\t \"\r\n#.-+e0123456789()[]'j";
  std::mt19937 random(1);
  for (int index = 0; const std::string& sample : samples()) {
    if (corpus != nullptr)
      std::ofstream(std::filesystem::path(corpus) / std::to_string(index++)) << sample;
    REQUIRE(check_readers(sample));
    int taken = 0;
    constexpr int rounds = 1000;
    for (int round = 0; round < rounds; ++round) {
      std::string bytes = sample;
      for (int edit = 0; edit <= round % 3; ++edit) {
        const size_t place = random() % bytes.size();
        const char byte =
            random() % 2 == 0 ? marks[random() % marks.size()] : static_cast<char>(random());
        switch (random() % 6) {
          case 0: bytes.resize(place + 1); break;
          case 1: bytes.insert(place, 1, byte); break;
          case 2: bytes.insert(place, bytes.substr(random() % bytes.size(), 8)); break;
          default: bytes[place] = byte;
        }
      }
      INFO(bytes);
      taken += check_readers(bytes) ? 1 : 0;
    }
    CHECK(taken < rounds);
  }
}

}  // namespace
}  // namespace halation::test
