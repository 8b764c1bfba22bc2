// Public image files against the checksums of their right decodings. HALATION_TEST_DATA names a
// directory with the files and pixels.tsv, whose columns are file, shape, dtype and CRC-32.
#include <zlib.h>

#include <iostream>
#include <regex>

#include "tests/support/image_files.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

TEST_CASE("Public PNG and TIFF files decode to their checksums", "[.photos]") {
  const char* variable = std::getenv("HALATION_TEST_DATA");
  const std::filesystem::path data = variable != nullptr ? variable : "";
  std::ifstream table(data / "pixels.tsv");
  if (!table) {
    std::cout << "SKIPPED: HALATION_TEST_DATA names no directory with pixels.tsv\n";
    return;
  }
  const Shell shell;
  std::filesystem::create_directory_symlink(absolute(data), shell.path() / "data");
  int checked = 0;
  for (std::string file, shape, type, checksum; table >> file >> shape >> type >> checksum;) {
    if (file == "file") continue;
    INFO(file);
    shell.succeed("halation-stencil data/" + file + " --weights 1 -o out.npy");
    const std::string header =
        npy_file(type == "uint8"    ? "'|u1'"
                 : type == "uint16" ? "'<u2'"
                                    : "'<f4'",
                 "(" + std::regex_replace(shape, std::regex("x"), ", ") + ")", "");
    const std::string written = shell.read("out.npy");
    REQUIRE(written.substr(0, header.size()) == header);
    CHECK(crc32_z(0, reinterpret_cast<const Bytef*>(&written[header.size()]),
                  written.size() - header.size()) == std::stoul(checksum, nullptr, 16));
    ++checked;
  }
  CHECK(checked > 0);

  // Each was turned and then compressed again, so they agree only roughly.
  const auto pixels = [&](const std::string& name) {
    shell.succeed("halation-stencil data/jpeg/" + name + ".jpg --weights 1 -o out.npy");
    return shell.read("out.npy");
  };
  for (int orientation = 2; orientation <= 8; ++orientation) {
    CHECK(mean_difference(pixels("hopper_orientation_" + std::to_string(orientation)),
                          pixels("hopper")) < 8);
  }
  CHECK(mean_difference(pixels("astronaut_orientation_6"), pixels("astronaut_progressive")) < 8);
  CHECK(pixels("astronaut_grey").starts_with(npy_file("'|u1'", "(180, 240)", "")));
  CHECK(pixels("pil_sample_cmyk").starts_with(npy_file("'|u1'", "(100, 100, 3)", "")));
}

}  // namespace
}  // namespace halation::test
