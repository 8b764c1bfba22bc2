// Results that their format cannot hold, the flags that mend them, and the plot of counts.
#include <cmath>
#include <regex>

#include "tests/support/image_files.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;
using Catch::Contains;

TEST_CASE("A refusal names a flag that mends it", "[files]") {
  const auto [input, output, flag] = GENERATE(table<std::string, std::string, std::string>(
      {{npy_file("'<f4'", "(1, 1)", "abcd"), "out.png", "--type u8"},
       {npy_file("'<f4'", "(1, 1)", "abcd"), "out.png", "--normalize"},
       {npy_file("'<u2'", "(1, 1)", "ab"), "out.jpg", "--normalize"},
       {npy_file("'|u1'", "(1, 1, 5)", "abcde"), "out.jpg", "--channels 0,1,2"},
       {npy_file("'|u1'", "(1, 1, 5)", "abcde"), "out.png", "--channels 0,1,2"},
       {npy_file("'|u1'", "(1, 1, 4)", "abcd"), "out.jpg", "--background 255"}}));
  const Shell shell;
  shell.write("in", input);
  const std::string command = "halation-stencil in --weights 1 -o " + output;
  shell.require_failure(command, 1, flag);
  shell.succeed(command + " " + flag);
}

TEST_CASE("--normalize scales the finite values to the type's range", "[files]") {
  const Shell shell;
  const auto normalized = [&](const std::string& table, const std::string& flags) {
    shell.write("in", table);
    return shell.output_of("halation-stencil in --normalize " + flags);
  };
  CHECK(normalized("-1,0,4,nan,inf,-inf", "--weights 1") == "0,51,255,0,255,0\n");
  CHECK(normalized("-1,0,4", "--weights 1 --type u16") == "0,13107,65535\n");
  CHECK(normalized("-1e308,0,1e308", "--weights 1 --type f32") == "0,0.5,1\n");
  CHECK(normalized("7,7", "--weights 1") == "0,0\n");

  // The slopes are 10, -40 and 0, which u8 would clip. Alpha is no part of the range.
  shell.write("in.npy", Pixels8{1, 3, 2, "\x28\xFF\x32\x80\x0A\xFF"}.npy());
  shell.succeed("halation-stencil in.npy --weights 1 -o in.png");
  shell.succeed("halation-stencil in.png --weights 0,-1,1 --normalize --type u16 -o out.png");
  CHECK(shell.decoded("out.png") ==
        npy_file("'<u2'", "(1, 3, 2)",
                 bytes_of<uint16_t>({65535, 65535, 0, 128 * 257, 52428, 65535})));

  // The sums are 300, 400 and 500.
  shell.write("in.npy", Pixels8{1, 3, 2, "\x96\x96\xC8\xC8\xFA\xFA"}.npy());
  shell.succeed("halation-reduce in.npy --normalize -o out.png");
  CHECK(shell.output_of("halation-stencil out.png --weights 1") == "0,128,255\n");
}

TEST_CASE("--channels and --background", "[files]") {
  const Shell shell;
  shell.write("in.npy", Pixels8{1, 2, 4, "\x0A\x14\x1E\xFF\x64\x32\x00\x33"s}.npy());
  CHECK(shell.decoded("in.npy --channels 2,0") == Pixels8{1, 2, 2, "\x1E\x0A\x00\x64"s}.npy());
  CHECK(shell.decoded("in.npy --channels 3") == Pixels8{1, 2, 1, "\xFF\x33"}.npy());
  CHECK(shell.decoded("in.npy --background 200") ==
        Pixels8{1, 2, 3, "\x0A\x14\x1E\xB4\xAA\xA0"}.npy());
  shell.require_failure("halation-stencil in.npy --weights 1 --channels 4", 1,
                        "there is no channel 4");
}

// Each bar's tooltip and height.
std::vector<std::pair<std::string, double>> bars_in(const std::string& svg) {
  const std::regex bar(R"re(height="([0-9.]+)" fill="#[0-9a-f]+"><title>([^<]*)<)re");
  std::vector<std::pair<std::string, double>> bars;
  for (auto found = std::sregex_iterator(svg.begin(), svg.end(), bar);
       found != std::sregex_iterator(); ++found) {
    bars.emplace_back((*found)[2], std::stod((*found)[1]));
  }
  return bars;
}

TEST_CASE("--plot draws the counts", "[files]") {
  const Shell shell;
  const std::string plot = "halation-count -o counts.csv --threshold 0 --plot plot.svg --events ";
  shell.write("<é&\xFF\1>.csv", "0,0,-7,1\n0,0,9000000000,1\n0,0,-7,1\n0,0,-7,1\n");
  shell.succeed(plot + "./'<'*");
  CHECK_THAT(shell.read("plot.svg"), Contains(">Selected in &#60;é&#38;??&#62;.csv<"));
  const auto bars = bars_in(shell.read("plot.svg"));
  REQUIRE(bars.size() == 2);
  CHECK(bars[0].first == "-7: 3");
  CHECK(bars[1].first == "9000000000: 1");
  CHECK(std::abs((bars[0].second / bars[1].second) - 3) < 3e-5);

  std::string many = "0,0,4000,1\n";
  for (int attribute = 0; attribute < 8000; ++attribute)
    many += "0,0," + std::to_string(attribute) + ",1\n";
  shell.write("many.csv", many);
  shell.succeed(plot + "many.csv");
  const auto shared = bars_in(shell.read("plot.svg"));
  REQUIRE(shared.size() == 400);
  CHECK(shared[200].first == "4000 to 4019: 2");

  shell.succeed(plot + "many.csv --compare lt");
  CHECK_THAT(shell.read("plot.svg"), Contains("Nothing was selected"));
  shell.require_failure("halation-count --threshold 0 --events many.csv --plot a.png", 2,
                        "must end in .svg");
  shell.require_failure("halation-count --threshold 0 --events many.csv --plot a.svg -o no/a.csv",
                        1, "no/a.csv");
}

}  // namespace
}  // namespace halation::test
