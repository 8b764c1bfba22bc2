// halation-addmv and halation-gemm: their flags, and the types in which they compute.
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;

TEST_CASE("halation-addmv", "[apps]") {
  const Shell shell;
  shell.write("ones.csv", "1,1\n1,1\n");
  shell.write("one.csv", "1,1\n");
  CHECK(shell.output_of("halation-addmv --mat ones.csv --vec one.csv --self one.csv") == "3\n3\n");

  shell.write("by-columns.npy", npy_file("'<f4'", "(2, 2)", bytes_of<float>({1, 3, 2, 4}), true));
  shell.write("vec.npy", npy_file("'|u1'", "(2,)", "\5\6"));
  shell.write("self.csv", "NaN\ninf\n");
  CHECK(shell.output_of("halation-addmv --mat by-columns.npy --vec vec.npy --self self.csv "
                        "--alpha 2 --beta 0") == "34\n78\n");
  shell.succeed("halation-addmv --mat by-columns.npy --vec vec.npy -o out.npy");
  CHECK(shell.read("out.npy") == npy_file("'<f4'", "(2,)", bytes_of<float>({17, 39})));
}

TEST_CASE("halation-gemm transposes, scales and broadcasts", "[apps]") {
  const Shell shell;
  shell.write("a.csv", "1,2,3\n4,5,6\n");
  shell.write("b.csv", "1,0\n0,1\n1,1\n");
  shell.write("at.npy", npy_file("'<f4'", "(3, 2)", bytes_of<float>({1, 2, 3, 4, 5, 6}), true));
  shell.write("bt.csv", "1,0,1\n0,1,1\n");
  for (const char* operands : {"a.csv b.csv", "at.npy b.csv --trans-a", "a.csv bt.csv --trans-b",
                               "--trans-a --trans-b at.npy bt.csv", "a.csv b.csv --math tf32",
                               "a.csv b.csv --library cublas"}) {
    CHECK(shell.output_of("halation-gemm "s + operands) == "4,5\n10,11\n");
  }
  shell.write("row.csv", "2,4\n");
  shell.write("column.csv", "2\nNaN\n");
  CHECK(shell.output_of("halation-gemm a.csv b.csv --c row.csv --alpha -2 --beta 0.5") ==
        "-7,-8\n-19,-20\n");
  CHECK(shell.output_of("halation-gemm a.csv b.csv --c column.csv") == "6,7\nnan,nan\n");
  CHECK(shell.output_of("halation-gemm a.csv b.csv --c column.csv --beta 0") == "4,5\n10,11\n");
  shell.write("none.npy", npy_file("'<f8'", "(2, 0)", ""));
  CHECK(shell.output_of("halation-gemm none.npy none.npy --trans-b --c row.csv --beta 3") ==
        "6,12\n6,12\n");
}

TEST_CASE("halation-gemm takes three axes as a batch", "[apps]") {
  const Shell shell;
  shell.write("rows.npy", npy_file("'<f4'", "(2, 1, 2)", bytes_of<float>({1, 2, 3, 4})));
  shell.write("one.npy", npy_file("'<f4'", "(2, 1)", bytes_of<float>({1, 10})));
  shell.succeed("halation-gemm rows.npy rows.npy --trans-b -o out.npy");
  CHECK(shell.read("out.npy") == npy_file("'<f4'", "(2, 1, 1)", bytes_of<float>({5, 25})));
  shell.succeed("halation-gemm one.npy rows.npy --trans-a --trans-b -o out.npy");
  CHECK(shell.read("out.npy") == npy_file("'<f4'", "(2, 1, 1)", bytes_of<float>({21, 43})));
}

TEST_CASE("halation-gemm takes vectors, and batches that broadcast", "[apps]") {
  const Shell shell;
  shell.write("a.npy", npy_file("'<f4'", "(2, 1, 1, 2)", bytes_of<float>({1, 2, 3, 4})));
  shell.write("b.npy", npy_file("'<f4'", "(2, 2, 1)", bytes_of<float>({1, 10, 0, 1})));
  shell.write("v.npy", npy_file("'<f4'", "(2,)", bytes_of<float>({1, 10})));
  shell.succeed("halation-gemm a.npy b.npy -o out.npy");
  CHECK(shell.read("out.npy") ==
        npy_file("'<f4'", "(2, 2, 1, 1)", bytes_of<float>({21, 2, 43, 4})));
  shell.succeed("halation-gemm v.npy b.npy -o out.npy");
  CHECK(shell.read("out.npy") == npy_file("'<f4'", "(2, 1)", bytes_of<float>({101, 10})));
  CHECK(shell.output_of("halation-gemm v.npy v.npy") == "101\n");
}

TEST_CASE("halation-reduce gives variances and deviations", "[apps]") {
  const Shell shell;
  shell.write("x.csv", "1000000002\n1000000004\nNaN\n1000000006\n");
  CHECK(shell.output_of("halation-reduce x.csv --op var --ddof 1 --nan skip") == "4\n");
  CHECK(shell.output_of("halation-reduce x.csv --op std --ddof 1 --nan skip") == "2\n");
  CHECK(shell.output_of("halation-reduce x.csv --op std") == "nan\n");
}

template <class T>
std::string one_by_one(const std::string& code, const std::vector<T>& parts) {
  return npy_file("'" + code + "'", "(1, 1)", bytes_of(parts));
}

TEST_CASE("Products are promoted, and no integer wraps", "[apps]") {
  const Shell shell;
  shell.write("i8", one_by_one<int8_t>("|i1", {-128}));
  shell.write("u8", one_by_one<uint8_t>("|u1", {255}));
  shell.write("i64", one_by_one<int64_t>("<i8", {2'000'000'001}));
  shell.write("f16", one_by_one<uint16_t>("<f2", {0x67ff}));  // 2047
  shell.write("two", one_by_one<uint16_t>("<f2", {0x4000}));
  shell.write("f32", one_by_one<float>("<f4", {4097}));
  shell.write("c64", one_by_one<float>("<c8", {1, 2}));
  shell.write("half.csv", "0.5");
  shell.succeed("halation-stencil u8 --weights 1 -o image.png");
  const std::vector<std::pair<std::string, std::string>> results{
      {"i8 i8", one_by_one<int32_t>("<i4", {16384})},
      {"i8 i8 --type i8", one_by_one<int8_t>("|i1", {127})},
      {"i8 i8 --c i64 --beta 2", one_by_one<int64_t>("<i8", {4'000'016'386})},
      {"i8 u8", one_by_one<int64_t>("<i8", {-32640})},
      {"i64 i64", one_by_one<int64_t>("<i8", {4'000'000'004'000'000'001})},
      {"u8 u8 --alpha 0.5", one_by_one<double>("<f8", {32512.5})},
      {"two f16", one_by_one<uint16_t>("<f2", {0x6bff})},
      {"f16 f16 --type i32", one_by_one<int32_t>("<i4", {4'190'209})},
      {"f16 u8", one_by_one<float>("<f4", {521'985})},
      {"f32 f32 --type f64", one_by_one<double>("<f8", {16'785'409})},
      {"f32 half.csv", one_by_one<double>("<f8", {2048.5})},
      {"image.png image.png", one_by_one<float>("<f4", {65025})},
      {"image.png half.csv", one_by_one<float>("<f4", {127.5})},
      {"c64 two", one_by_one<float>("<c8", {2, 4})},
      {"c64 half.csv", one_by_one<double>("<c16", {0.5, 1})},
      {"c64 half.csv --type c64", one_by_one<float>("<c8", {0.5, 1})},
      {"two two --alpha 1j", one_by_one<float>("<c8", {0, 4})}};
  for (const auto& [arguments, expected] : results) {
    INFO(arguments);
    shell.succeed("halation-gemm -o out.npy " + arguments);
    CHECK(shell.read("out.npy") == expected);
  }
}

TEST_CASE("Complex operands are conjugated and scaled", "[apps]") {
  const Shell shell;
  shell.write("a.csv", "1+2j,3\n");
  shell.write("b.csv", "1j\n2-1j\n");
  CHECK(shell.output_of("halation-gemm a.csv b.csv") == "4-2j\n");
  CHECK(shell.output_of("halation-gemm a.csv b.csv --conj-a") == "8-2j\n");
  CHECK(shell.output_of("halation-gemm a.csv b.csv --conj-b") == "8+2j\n");
  CHECK(shell.output_of("halation-gemm a.csv a.csv --trans-a --conj-a") ==
        "5+0j,3-6j\n3+6j,9+0j\n");
  CHECK(shell.output_of("halation-addmv --mat a.csv --vec b.csv --alpha -1-1j") == "-6-2j\n");
}

TEST_CASE("Complex numbers as they are saved", "[files]") {
  const Shell shell;
  shell.write("one.csv", "1");
  shell.write("in", GENERATE(as<std::string>(), "150-1j", "150-i", " (1.5e+02-1.0e+00j)\r\n",
                             "\"15000E-2-10E-1i\"", one_by_one<double>("<c16", {150, -1}),
                             npy_file("'>c8'", "(1, 1)", "\x43\x16\0\0\xbf\x80\0\0"s)));
  CHECK(shell.output_of("halation-gemm in one.csv") == "150-1j\n");
  shell.require_failure("halation-reduce in", 1,
                        "which only halation-addmv and halation-gemm take");
}

}  // namespace
}  // namespace halation::test
