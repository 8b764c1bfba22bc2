// A quick, seeded part of what ./dev fuzz does at length.
#include "tests/fuzz/readers.h"

#include <random>

#include "tests/support/image_files.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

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
      shell.output_of(convert + "tif")};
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
