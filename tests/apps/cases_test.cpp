// Small inputs with known results, through the apps, on each device.
#include <algorithm>

#include "tests/support/shell.h"

namespace halation::test {
namespace {

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int time = 0; time < times; ++time) all += text;
  return all;
}

TEST_CASE("halation-reduce follows the layout", "[apps]") {
  const Shell shell;
  const std::string memory = bytes_of<float>({3, 5, 7, 11, 13, 17, 19, 23, 29, 31});
  shell.write("nhwc.npy", npy_file("'<f4'", "(1, 1, 5, 2)", memory));
  shell.write("nchw.npy", npy_file("'<f4'", "(1, 2, 1, 5)", memory));
  shell.succeed("halation-reduce nhwc.npy --op sum --layout nhwc -o a.npy");
  shell.succeed("halation-reduce nchw.npy --op sum --layout nchw --keepdims -o b.npy");
  CHECK(shell.read("a.npy") ==
        npy_file("'<f4'", "(1, 1, 5)", bytes_of<float>({8, 18, 30, 42, 60})));
  CHECK(shell.read("b.npy") ==
        npy_file("'<f4'", "(1, 1, 1, 5)", bytes_of<float>({20, 24, 30, 40, 44})));
}

TEST_CASE("halation-reduce has every op, and both rules for NaN and for ties", "[apps]") {
  const Shell shell;
  shell.write("in.csv", "2,-6,0,3\n5,nan,5,-1\n");
  const auto reduced = [&](const std::string& flags) {
    return shell.output_of("halation-reduce in.csv " + flags);
  };
  std::string results;
  for (const std::string op : {"sum", "prod", "prod-nonzero", "min", "max", "absmax", "mean",
                               "norm1", "argmin", "argmax"}) {
    results += reduced("--nan skip --op " + op);
  }
  std::ranges::replace(results, '\n', ' ');
  CHECK(results == "-1 9 -0 -25 -36 -25 -6 -1 3 5 6 5 -0.25 3 11 11 1 3 3 0 ");
  CHECK(reduced("--op norm2") == "7\nnan\n");
  CHECK(reduced("--op argmax") == "3\n1\n");
  CHECK(reduced("--op argmax --nan skip --last-index --axes all") == "6\n");
  CHECK(reduced("--op max --nan skip --indices at.npy") == "3\n5\n");
  CHECK(shell.read("at.npy") == npy_file("'<i8'", "(2,)", bytes_of<int64_t>({3, 0})));
}

TEST_CASE("halation-reduce scales its result, and adds an earlier one exactly", "[apps]") {
  const Shell shell;
  shell.write("in.npy", npy_file("'<i8'", "(2,)", bytes_of<int64_t>({int64_t{1} << 60, 1})));
  shell.succeed("halation-reduce in.npy --alpha 2 -o total.npy");
  shell.succeed("halation-reduce in.npy --previous total.npy -o total.npy");
  CHECK(shell.output_of("halation-reduce total.npy") == "3458764513820540931\n");
  shell.write("rows.csv", "1,2\n3,4\n");
  shell.write("earlier.csv", "10\n20\n");
  CHECK(shell.output_of("halation-reduce rows.csv --previous earlier.csv --beta 0.5") == "8\n17\n");
}

TEST_CASE("halation-reduce has NumPy's result types, and an image keeps its own", "[apps]") {
  const Shell shell;
  shell.write("in.npy", npy_file("'<u2'", "(1, 2, 2)", bytes_of<uint16_t>({65535, 65535, 1, 2})));
  shell.succeed("halation-reduce in.npy --op sum -o sum.npy");
  CHECK(shell.read("sum.npy") == npy_file("'<i8'", "(1, 2)", bytes_of<int64_t>({131070, 3})));
  shell.write("wide.npy", npy_file("'<u8'", "(2,)", bytes_of<uint64_t>({7, 9})));
  shell.succeed("halation-reduce wide.npy --op max -o max.npy");
  CHECK(shell.read("max.npy") == npy_file("'<u8'", "()", bytes_of<uint64_t>({9})));
  CHECK(shell.output_of("halation-reduce in.npy --op mean") == "65535,1.5\n");
  CHECK(shell.output_of("halation-reduce in.npy --axes all") == "131073\n");
  CHECK(shell.output_of("halation-reduce in.npy --axes -2,0") == "65536\n65537\n");
  shell.succeed("halation-reduce in.npy --op mean -o grey.png");
  CHECK(shell.output_of("halation-reduce grey.png --op mean") == "65535,2\n");
}

TEST_CASE("halation-stencil's interior border reads nothing outside", "[apps]") {
  const Shell shell;
  shell.write("five.csv", repeated("1,1,1,1,1\n", 5));
  shell.write("four.csv", repeated("1,1,1,1\n", 4));
  const std::string cross = " --weights '0,0,1,0,0;0,0,1,0,0;1,1,1,1,1;0,0,1,0,0;0,0,1,0,0'";
  const std::string zeros = repeated("0,0,0,0,0\n", 2);
  CHECK(shell.output_of("halation-stencil five.csv --border interior" + cross) ==
        zeros + "0,0,9,0,0\n" + zeros);
  CHECK(shell.output_of("halation-stencil four.csv --border interior" + cross) ==
        repeated("0,0,0,0\n", 4));
  CHECK(shell.output_of(
            "halation-stencil five.csv --weights 1,1,1,1,1 --border interior --margin 2,2") ==
        zeros + "0,0,5,0,0\n" + zeros);
}

TEST_CASE("halation-stencil passes on each flag", "[apps]") {
  const Shell shell;
  shell.write("row.csv", "1,2,3\n");
  shell.write("column.csv", "1\n2\n3\n");
  shell.write("u8.npy", npy_file("'|u1'", "(3,)", bytes_of<uint8_t>({0, 200, 0})));
  shell.write("chw.npy", npy_file("'<i8'", "(2, 1, 2)", bytes_of<int64_t>({1, 2, 30, 40})));
  const auto filter = [&](const std::string& flags) {
    return shell.output_of("halation-stencil " + flags);
  };
  const std::string wide = "row.csv --weights 1e6,1e5,1e4,1e3,100,10,1 --border ";
  CHECK(filter(wide + "constant") == "1230,12300,123000\n");
  CHECK(filter(wide + "edge") == "1111233,1112333,1123333\n");
  CHECK(filter(wide + "symmetric") == "3211233,2112332,1123321\n");
  CHECK(filter(wide + "reflect101") == "2321232,3212321,2123212\n");
  CHECK(filter(wide + "wrap") == "1231231,2312312,3123123\n");
  CHECK(filter("u8.npy --weights -1,2,-1 --type u8") == "0\n255\n0\n");
  CHECK(filter("u8.npy --weights -1,2,-1 --type i16") == "-200\n400\n-200\n");
  CHECK(filter("row.csv --weights 10,1 --anchor 0,0 --border constant --fill -4 --divisor 2") ==
        "6,11.5,13\n");
  CHECK(filter("column.csv --weights row.csv --convolve") == "7\n10\n15\n");
  CHECK(filter("row.csv --filter binomial:3") == "1.25,2,2.75\n");
  shell.succeed("halation-stencil chw.npy --weights 1,1 --layout chw -o chw.npy");
  CHECK(shell.read("chw.npy") == npy_file("'<i8'", "(2, 1, 2)", bytes_of<int64_t>({2, 3, 60, 70})));
}

TEST_CASE("halation-stencil knows each filter by name", "[apps]") {
  const Shell shell;
  shell.write("in.csv", "0,9,0\n18,36,0\n");
  const auto filter = [&](const std::string& name) {
    return shell.output_of("halation-stencil in.csv --type i16 --filter " + name);
  };
  CHECK(filter("box:3") == "10,8,6\n17,13,9\n");
  CHECK(filter("gaussian:0.5") == "3,10,1\n18,28,4\n");
  CHECK(filter("sobel-x") == "45,-18,-63\n63,-54,-117\n");
  CHECK(filter("sobel-y") == "81,72,27\n81,72,27\n");
  CHECK(filter("sobel") == "93,74,69\n103,90,120\n");
  CHECK(filter("laplace") == "27,9,9\n0,-81,36\n");
  CHECK(filter("sharpen") == "-27,0,-9\n18,117,-36\n");
  CHECK(filter("median:3") == "9,0,0\n18,9,0\n");
  CHECK(filter("erode:2") == "0,0,0\n0,0,0\n");
  CHECK(filter("dilate:2") == "0,9,9\n18,36,36\n");
}

TEST_CASE("halation-stencil on volumes, on f16, and in steps", "[apps]") {
  const Shell shell;
  const auto cube = [](const std::vector<int64_t>& values) {
    return npy_file("'<i8'", "(2, 1, 2)", bytes_of<int64_t>(values));
  };
  shell.write("cube.npy", cube({1, 2, 30, 40}));
  shell.write("along-z.npy", npy_file("'|u1'", "(2, 1, 1)", "\1\2"));
  shell.succeed("halation-stencil cube.npy --weights along-z.npy --steps 2 -o out.npy");
  CHECK(shell.read("out.npy") == cube({9, 18, 125, 170}));
  shell.succeed("halation-stencil cube.npy --filter erode:2 --volume --anchor 1,0,0 -o out.npy");
  CHECK(shell.read("out.npy") == cube({1, 2, 1, 2}));

  // 1 and 0.5, and then 4 and 3.5.
  shell.write("half.npy", npy_file("'<f2'", "(2,)", bytes_of<uint16_t>({0x3c00, 0x3800})));
  shell.succeed("halation-stencil half.npy --weights 1,1 --steps 2 -o out.npy");
  CHECK(shell.read("out.npy") == npy_file("'<f2'", "(2,)", bytes_of<uint16_t>({0x4400, 0x4300})));
  CHECK(shell.output_of("halation-stencil half.npy --weights 3 --steps 0") == "1\n0.5\n");
  CHECK(shell.output_of("halation-reduce half.npy") == "1.5\n");
}

TEST_CASE("halation-count on events", "[apps]") {
  const Shell shell;
  shell.write("area.csv", "10.5,7\nNaN,-1\n");
  shell.write("events.csv",
              "x,y,attribute,value\n0,0,0,11\n0,0,1,10\n1,0,1,7\n1,0,-1,8\n0,1,2,99\n1,1,0,0\n"
              "1,1,2,NaN\n2,0,1,99\n-1,0,1,99\n1,1,1099511627776,5\n");
  CHECK(shell.output_of("halation-count --events events.csv --area area.csv") ==
        "attribute,count\n-1,1\n0,2\n1099511627776,1\n");
  CHECK(shell.output_of("halation-count --events events.csv --threshold 7 --compare le") ==
        "attribute,count\n0,1\n1,1\n1099511627776,1\n");
  CHECK(shell.output_of("halation-count --events events.csv --threshold 99") ==
        "attribute,count\n");
}

TEST_CASE("halation-count on an image", "[apps]") {
  const Shell shell;
  shell.write("rgb.npy", npy_file("'|u1'", "(1, 2, 3)", "\1\5\7\2\2\6"));
  shell.write("map.csv", "6,1\n");
  CHECK(shell.output_of("halation-count --image rgb.npy --threshold 2") ==
        "attribute,count\n0,3\n");
  CHECK(shell.output_of("halation-count --image rgb.npy --area map.csv --labels map.csv") ==
        "attribute,count\n1,3\n6,1\n");
}

}  // namespace
}  // namespace halation::test
