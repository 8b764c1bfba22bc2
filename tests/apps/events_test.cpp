// halation-count's other outputs, and files that it reads in batches.
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;

constexpr const char* header = "x,y,attribute,value\n";

TEST_CASE("halation-count writes the selected events", "[apps]") {
  const Shell shell;
  shell.write("area.csv", "1,2\n3,4\n");
  shell.write("in.csv", "0,0,7,1.5\n1,0,8,2\n2,0,8,9\n1,1,18446744073709551615,1e300\n");
  const std::string kept = header + "0,0,7,1.5\n1,1,18446744073709551615,1e+300\n"s;
  const std::string counts = "attribute,count\n7,1\n18446744073709551615,1\n";
  CHECK(shell.output_of("halation-count --events in.csv --area area.csv --selected kept.csv") ==
        counts);
  CHECK(shell.read("kept.csv") == kept);

  shell.succeed("halation-count -o counts.csv --events in.csv --area area.csv --selected kept.npy");
  CHECK_THAT(
      shell.read("kept.npy"),
      Catch::Contains("[('x', '<i8'), ('y', '<i8'), ('attribute', '<u8'), ('value', '<f8'), ]"));
  CHECK(shell.output_of("halation-count --events kept.npy --threshold 0 --selected again.npy") ==
        counts);
  CHECK(shell.read("again.npy") == shell.read("kept.npy"));
  shell.succeed(
      "halation-count -o counts.csv --events kept.npy --threshold 0 --selected again.csv");
  CHECK(shell.read("again.csv") == kept);

  shell.succeed("halation-count -o counts.csv --events in.csv --threshold inf --selected none.npy");
  shell.succeed("halation-count -o counts.csv --events none.npy --threshold 0 --selected none.csv");
  CHECK(shell.read("none.csv") == header);
}

TEST_CASE("halation-count writes an image's mask and selected pixels", "[apps]") {
  const Shell shell;
  shell.write("image.csv", "5,0,7\n0,9,0\n");
  shell.write("labels.csv", "1,1,2\n3,3,3\n");
  shell.succeed(
      "halation-count -o counts.csv --image image.csv --threshold 1 --labels labels.csv --mask "
      "mask.csv "
      "--selected kept.csv");
  CHECK(shell.read("mask.csv") == "1,0,1\n0,1,0\n");
  CHECK(shell.read("kept.csv") == header + "0,0,1,5\n2,0,2,7\n1,1,3,9\n"s);
  shell.succeed("halation-count -o counts.csv --image image.csv --threshold 6 --mask mask.png");
  CHECK(shell.output_of("halation-stencil mask.png --weights 1") == "0,0,255\n0,255,0\n");

  shell.write("rgb.npy", npy_file("'|u1'", "(1, 2, 3)", "\1\5\1\2\7\6"));
  shell.succeed("halation-count -o counts.csv --image rgb.npy --threshold 2 --selected kept.csv");
  CHECK(shell.read("kept.csv") == header + "0,0,0,5\n1,0,0,7\n1,0,0,6\n"s);
}

TEST_CASE("Lines are whole and numbered across a file's blocks", "[files]") {
  // Rows of 15 bytes and two lines put every part of a row at the end of some block of 1 MiB.
  const std::string row = "\"ab\n\",0,0,7,1\r\n";
  constexpr int rows = 1'100'000;
  std::string text = "note,x,y,attribute,value\r\n";
  for (int index = 0; index < rows; ++index) text += row;
  const Shell shell;
  shell.write("in.csv", text + "z,0,0,9223372036854775808,1");
  const std::string counts = "attribute,count\n7,1100000\n9223372036854775808,1\n";
  CHECK(shell.output_of("halation-count --events in.csv --threshold 0 --selected kept.npy") ==
        counts);
  CHECK(shell.output_of("halation-count --events kept.npy --threshold 0") == counts);

  shell.write("in.csv", text + "z,0,0,7,oops\r\n");
  shell.require_failure("halation-count --events in.csv --threshold 0 --selected kept.npy", 1,
                        "line 2200002: column 5, 'oops'");
  shell.write("in.csv", header + "\"0,0,7,1\n"s + std::string(3 << 20, '\n'));
  shell.require_failure("halation-count --events in.csv --threshold 0", 1,
                        "line 2: the row is longer than 1 MiB, or a quote is never closed");
}

TEST_CASE("A stream of events may be larger than memory", "[files][memory]") {
  const Shell shell;
  shell.write("head",
              npy_file("[('x', '<i8'), ('y', '<i8'), ('attribute', '<i8'), ('value', '<f8')]",
                       "(16777216,)", ""));
  // 512 MiB of events, in 256 MiB of address space.
  CHECK(shell.output_of("ulimit -v 262144; (cat head; head -c 536870912 /dev/zero) | "
                        "halation-count --events /dev/stdin --threshold -1 --threads 1") ==
        "attribute,count\n0,16777216\n");
}

TEST_CASE("Events whose columns have other names, or no places", "[apps]") {
  const Shell shell;
  const std::string count =
      "halation-count --threshold 1 --columns value=Energy,attribute=channel --events ";
  shell.write("in.csv", "colour,channel,energy\n#f00,3,2.5\n,,\n#note\n#0f0,4,\nblue,3,7 # late\n");
  CHECK(shell.output_of(count + "in.csv --selected kept.csv") == "attribute,count\n3,2\n");
  CHECK(shell.read("kept.csv") == "attribute,value\n3,2.5\n3,7\n");
  shell.write("in.npy", npy_file("[('place', [('a', '<f4'), ('b', '|u1', (4,))]), (('In keV', "
                                 "'Energy'), '<i4'), ('channel', '<i4')]",
                                 "(2,)", bytes_of<int32_t>({9, 9, 5, 3, 9, 9, 0, 4})));
  CHECK(shell.output_of(count + "in.npy") == "attribute,count\n3,1\n");

  shell.require_failure("halation-count --threshold 1 --events in.csv", 1, "--columns");
  shell.require_failure("halation-count --area in.csv --columns size=energy --events in.csv", 2,
                        "'size=energy'");
  shell.write("area.csv", "1,1\n");
  shell.require_failure(
      "halation-count --area area.csv --columns value=energy,attribute=channel --events in.csv", 1,
      "no column x");
  shell.require_failure(count + "in.csv --selected ./in.csv", 2,
                        "--selected would replace the input");
  shell.require_failure("halation-count --image area.csv --area area.csv --mask area.csv", 2,
                        "--mask would replace");
  shell.require_failure("halation-reduce area.csv --op max --indices area.csv", 2,
                        "--indices would replace");
}

TEST_CASE("Selected pixels are written a batch at a time", "[apps]") {
  constexpr int height = 700, width = 300;
  std::string samples(size_t{3} * height * width, '\0');
  samples[4] = samples[samples.size() / 2] = samples.back() = 9;
  const Shell shell;
  shell.write("in.npy", npy_file("'|u1'", "(700, 300, 3)", samples));
  CHECK(shell.output_of(
            "halation-count --image in.npy --labels in.npy --threshold 1 --selected kept.csv") ==
        "attribute,count\n9,3\n");
  CHECK(shell.read("kept.csv") == "x,y,attribute,value\n1,0,9,9\n0,350,9,9\n299,699,9,9\n");
}

}  // namespace
}  // namespace halation::test
