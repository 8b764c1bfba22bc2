// Files as other programs save them give the clean file's result, or a message with the cause.
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;

constexpr const char* show = "halation-stencil in --weights 1";
constexpr const char* count_events = "halation-count --events in --threshold 0";

TEST_CASE("Numbers are printed so that they read back the same", "[files]") {
  const Shell shell;
  const std::string numbers = "0.1,100000,0.30000000000000004,1e-300,1e+300,nan,-inf\n";
  shell.write("in", numbers);
  CHECK(shell.output_of(show) == numbers);
}

TEST_CASE("Files that cannot be read", "[files]") {
  const std::vector<std::pair<std::string, std::string>> files{
      {"", "the file is empty"},
      {"GIF89a", "GIF cannot be read"},
      {"RIFF1234WEBPVP8 ", "WebP cannot be read"},
      {"\xFF\xD8\xFF\xE0", "ends too early"},
      {"II*\0\x08\0\0\0"s, "bad or cut TIFF"},
      {"\x89PNG\r\n\x1A\n", "ends too early"},
      {npy_file("'<f4'", "(2,)", "1234"), "ends too early"},
      {npy_file("'<f4'", "(1000000, 1000000)", ""), "the limit is 3072 MiB; --max-bytes raises it"},
      {npy_file("'<f4'", "(4294967296, 4294967296)", ""), "more than 2^56 bytes"},
      {npy_file("'<f4'", "(-1,)", ""), "header cannot be read at '-1"},
      {npy_file("'|u1'", "(1,1,1,1,1,1,1,1,1)", "x"), "9 axes"},
      {npy_file("'<U2'", "(1,)", "12345678"), "the type '<U2' cannot be read"},
      {npy_file("'|O'", "(1,)", ""), "its type is '|O'"}};
  const Shell shell;
  for (const auto& [bytes, words] : files) {
    shell.write("in", bytes);
    shell.require_failure(show, 1, words);
  }
}

TEST_CASE(".npy in each order, version and type", "[files]") {
  std::string version_2 = npy_file("'|u1'", "(2, 2)", "\0\1\1\1"s);
  version_2[6] = 2;
  version_2.insert(10, 2, '\0');
  const Shell shell;
  for (const std::string& file : {version_2, npy_file("'|b1'", "(2, 2)", "\0\1\1\1"s),
                                  npy_file("'>u2'", "(2L, 2L)", "\0\0\0\1\0\1\0\1"s),
                                  npy_file("'<i8'", "(2, 2)", bytes_of<int64_t>({0, 1, 1, 1}))}) {
    shell.write("in", file);
    CHECK(shell.output_of(show) == "0,1\n1,1\n");
  }
  shell.write("in", npy_file("'|i1'", "(2, 3)", "\1\2\3\4\5\xFF", true));
  CHECK(shell.output_of(show) == "1,3,5\n2,4,-1\n");
  CHECK(shell.output_of("cat in | halation-reduce /dev/stdin") == "9\n5\n");
  shell.write("in", npy_file("'<f8'", "()", bytes_of<double>({2.5})));
  CHECK(shell.output_of("halation-reduce in") == "2.5\n");
  shell.succeed("halation-stencil in --filter box:3 -o out.npy");
  CHECK(shell.read("out.npy") == shell.read("in"));
  shell.write("in", npy_file("'<V2'", "(2,)", bytes_of<uint16_t>({0x3FC0, 0xC040})));
  CHECK(shell.output_of(show) == "1.5\n-3\n");
  shell.write("in", npy_file("'<i8'", "(1,)", bytes_of<int64_t>({4'000'000'000})));
  CHECK(shell.output_of(show) == "4000000000\n");
  shell.write("in", npy_file("'<i8'", "(1,)", bytes_of<int64_t>({-5'000'000'000})));
  CHECK(shell.output_of(show + " --type f64"s) == "-5000000000\n");
  shell.write("in", npy_file("'<f4'", "(2, 0)", ""));
  CHECK(shell.output_of("halation-reduce in") == "0\n0\n");
}

TEST_CASE("A PNG holds each number of channels and both depths", "[files]") {
  const int channels = GENERATE(1, 2, 3, 4);
  const int bytes = GENERATE(1, 2);
  std::string samples;
  for (int index = 0; index < 6 * channels * bytes; ++index)
    samples += static_cast<char>(index * 37);
  const std::string shape = channels == 1 ? "(2, 3)" : "(2, 3, " + std::to_string(channels) + ")";
  const Shell shell;
  shell.write("in", npy_file(bytes == 1 ? "'|u1'" : "'<u2'", shape, samples));
  shell.succeed(show + " -o out.PNG"s);
  shell.succeed("halation-stencil out.PNG --weights 1 -o back.npy");
  CHECK(shell.read("back.npy") == shell.read("in"));
}

std::string structured_events() {
  const std::string fields =
      "[('tag', '<U1'), ('value', '<f4'), ('x', '|u1'), ('', '|V2'), ('y', '<i2'), "
      "('spare', '|u1', (3,)), ('attribute', '>i4')]";
  const auto event = [](float value, char attribute) {
    return "t\0\0\0"s + bytes_of<float>({value}) + std::string(11, '\0') + attribute;
  };
  return npy_file(fields, "(3,)", event(1, 7) + event(-1, 8) + event(2, 7));
}

TEST_CASE("Events as they are saved", "[files]") {
  const Shell shell;
  shell.write("in",
              GENERATE(as<std::string>(), "0,0,7,1\n0,0,8,-1\n0,0,7,2\n",
                       "Value;note;Attribute;Y;X\n1;\"a;\nb\";7;0;0\n-1;;8;0;0\n2;c;7;0;0\n",
                       ",x,y,attribute,value\n0,0,0,7.0,1\n1,0,0,8.0,-1\n2,0,0,7.0,2\n",
                       "# run 5\n# attribute x y value\n7e0 0 0 1\n8e0 0 0 -1\n7e0 0 0 2\n",
                       "2024\nRun,5,of,6\n\n X , Y ,Attribute,VALUE\n0,0,7,1\n0,0,8,-1\n0,0,7,2\n",
                       "Run five\n0;0;7,0;0,5\n0;0;8;-0,5\n0;0;7;2\n",
                       "x,y,attribute,value,disk\n0,0,7,1,5\" wide\n0,0,7,2,3\"; 1;2\n",
                       structured_events()));
  CHECK(shell.output_of(count_events) == "attribute,count\n7,2\n");
}

TEST_CASE("Attributes keep all 64 bits", "[files]") {
  const Shell shell;
  shell.write("in", "0,0,18446744073709551615,1\n0,0,9007199254740993,1\n");
  CHECK(shell.output_of(count_events) ==
        "attribute,count\n9007199254740993,1\n18446744073709551615,1\n");
  shell.require_failure(count_events + " --type i32"s, 1, "do not fit i32");
}

TEST_CASE("A malformed event is reported with its line", "[files]") {
  const std::vector<std::pair<std::string, std::string>> files{
      {"x,y,value\n0,0,1\n", "line 1: the header has no column attribute"},
      {"x,y,attribute,value,x\n0,0,1,1,1\n", "more than one column x"},
      {"Run 5\na,b,c,d\n0,0,1,1\n", "line 2: the header has no column attribute"},
      {"0,0,oops,1\n0,0,1,1\n", "line 1: column 3, 'oops'"},
      {"O,0,1,1\n0,0,1,1\n", "line 1: column 1, 'O'"},
      {"\x89PNG\r\n", "give it as --image"},
      {"0,0,1,1\n0,0,1\n", "line 2: column 4 is empty"},
      {"0,0,1,1\n0,0,1,1,5\n", "line 2: this row has 5 columns, not 4"},
      {"0,0,1,1\n0.5,0,1,1\n", "line 2: column 1, '0.5', is not an exact whole number"},
      {"0,0,9007199254740993.0,1\n", "is not an exact whole number"},
      {"0,0,-1,1\n0,0,9223372036854775808,1\n", "line 2: column 3"},
      {npy_file("'|u1'", "(1, 4)", "abcd"), "it must be a structured array"},
      {npy_file("[('attribute', '|u1')]", "(1,)", "a"), "no field value"}};
  const Shell shell;
  for (const auto& [bytes, words] : files) {
    shell.write("in", bytes);
    shell.require_failure(count_events, 1, words);
  }
}

}  // namespace
}  // namespace halation::test
