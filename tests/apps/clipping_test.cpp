// Without --type nothing is clipped in silence, and a threshold has one answer.
#include "tests/support/backend.h"
#include "tests/support/image_files.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;
using Catch::Contains;

TEST_CASE("An array's result has the narrowest type that holds a step", "[apps]") {
  const Shell shell;
  const std::vector<std::array<std::string, 3>> cases{
      {"|u1", "--filter gaussian:1", "|u1"},
      {"|u1", "--filter median:3", "|u1"},
      {"|u1", "--filter sobel-x", "<i2"},
      {"|u1", "--filter sobel", "<u2"},
      {"|u1", "--weights 1,1,1", "<u2"},
      {"|u1", "--weights 1,1,1 --divisor 3", "|u1"},
      {"|u1", "--filter box:3 --divisor -1", "<i2"},
      {"|u1", "--filter box:3 --border interior --fill -1", "<i2"},
      {"|u1", "--filter tophat:3", "|u1"},
      {"|u1", "--filter tophat:3 --border constant", "<i2"},
      {"<i2", "--filter black-tophat --footprint disk:2", "<u2"},
      {"|u1", "--filter gaussian:1 --order 0,1", "<f4"},
      {"<i8", "--filter laplace", "<i8"},
      {"|i1", "--weights=-1", "<i2"},
      {"<u2", "--filter laplace", "<i4"},
      {"<i2", "--weights 0.001", "<i2"},
      {"<i4", "--filter sharpen", "<i8"},
      {"<f4", "--filter sobel", "<f4"},
      {"|u1", "--filter sobel-x --type u8", "|u1"}};
  for (const auto& [from, flags, to] : cases) {
    shell.write("in.npy", npy_file("'" + from + "'", "(2, 2)",
                                   std::string(size_t{4} * (from[2] - '0'), '\0')));
    CHECK_THAT(shell.output_of("halation-stencil in.npy --format npy " + flags), Contains(to));
  }
  shell.write("in.npy", npy_file("'|u1'", "(1, 4)", "\0\xFF\xFF\0"s));
  CHECK(shell.output_of("halation-stencil in.npy --filter sobel-x") == "1020,1020,-1020,-1020\n");
}

TEST_CASE("A picture keeps its type, and what is clipped is counted or refused", "[apps]") {
  const Shell shell;
  shell.write("in.npy", npy_file("'|u1'", "(1, 4)", "\0\x10\xFF\0"s));
  const std::string device = on_gpu() ? " --device cuda" : "";
  const Outcome slopes = shell.run("halation-stencil in.npy --filter sobel-x -o out.png" + device);
  CHECK(slopes.status == 0);
  CHECK(slopes.err ==
        "halation-stencil: in.npy: 3 samples were clipped to u8; --normalize or a wider --type "
        "keeps them\n");
  CHECK(shell.output_of("halation-stencil out.png --weights 1") == "64,255,0,0\n");
  shell.succeed("halation-stencil in.npy --filter sobel-x --type u8 -o out.png");
  const Outcome later = shell.run("halation-stencil in.npy --weights 100 --steps 2" + device);
  CHECK(later.out == "0,65535,65535,0\n");
  CHECK_THAT(later.err, Contains("2 samples were clipped to u16"));

  shell.write("in.npy", Pixels8{1, 2, 3, "\1\2\3\xFF\xFF\1"}.npy());
  shell.require_failure("halation-reduce in.npy -o out.png", 1,
                        "1 of the 2 results would be clipped to u8; add --normalize");
  shell.require_failure("halation-reduce in.npy --op max --alpha 2", 1, "would be clipped to u8");
  shell.succeed("halation-reduce in.npy --type u8 -o out.png");
  CHECK(shell.output_of("halation-stencil out.png --weights 1") == "6,255\n");
  shell.succeed("halation-reduce in.npy --alpha 0.25 -o out.png");
  CHECK(shell.output_of("halation-stencil out.png --weights 1") == "2,128\n");
}

TEST_CASE("A threshold is rounded to the data's float type", "[apps]") {
  const Shell shell;
  shell.write("image.npy", npy_file("'<f4'", "(1, 2)", bytes_of<float>({0.05F, 0.05F})));
  shell.write("events.npy", npy_file("[('attribute', '<f4'), ('value', '<f4')]", "(2,)",
                                     bytes_of<float>({0, 0.05F, 0, 0.05F})));
  for (const std::string source : {"--image image.npy", "--events events.npy"}) {
    const std::string count = "halation-count --threshold 0.05 " + source;
    CHECK(shell.output_of(count) == "attribute,count\n");
    CHECK(shell.output_of(count + " --compare eq") == "attribute,count\n0,2\n");
  }
}

TEST_CASE("--nan skip fills what it can", "[apps]") {
  const Shell shell;
  shell.write("in.csv", "2,,6,nan,nan,nan,1\n");
  CHECK(shell.output_of("halation-stencil in.csv --filter box:3 --nan skip") ==
        "2,4,6,6,nan,1,1\n");
  shell.require_failure("halation-stencil in.csv --filter laplace --nan skip", 1, "both signs");
}

}  // namespace
}  // namespace halation::test
