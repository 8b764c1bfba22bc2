// CSV as spreadsheets and people save it gives the clean file's result, or a message with the
// cause.
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;

constexpr const char* show = "halation-stencil in --weights 1";

TEST_CASE("CSV as it is saved", "[files]") {
  const Shell shell;
  shell.write(
      "in",
      GENERATE(as<std::string>(), "1,-2.5\n300,4", "\uFEFF1,-2.5\r\n300,4\r\n", "1,-2.5\r300,4\r",
               "1;-2.5\n300;4\n", "1;-2,5\n300;4\n", "sep=;\n1;-2,500\n300;4\n",
               "1\t-2.5\n300\t4\n", "1\t-2,5\n300\t4\n", "1,\"-2,5\"\n300,4\n",
               "\"1\", \"-2.5\"\n\n +300 ,4.0,\n,,\n", ",,\n,1,-2.5\n,300,4\n",
               "1,\u22122.5\n300\u00A0,4\n", "Run 5; the 3\" plate\n\nleft,right\n1,-2.5\n300,4\n",
               "2024 results,,\nRun,5\nleft,right\n1,-2.5\n300,4\n",
               "# by \"savetxt\n1.0e+00  -2.5e+00\n 3.0e+02\t4.0e+00\n# 1;2;3;4;5;6\n"));
  CHECK(shell.output_of(show) == "1,-2.5\n300,4\n");
}

TEST_CASE("CSV as pandas and NumPy save it", "[files]") {
  const std::vector<std::array<std::string, 3>> files{
      {"1,,2\n", "", "1,nan,2\n"},
      {"a,b,c\n,2,\n4,5,6\n7,,\n", "", "nan,2,nan\n4,5,6\n7,nan,nan\n"},
      {",\n1,2\n\n3,4\n,\n\"\"\n", "", "1,2\n3,4\n"},
      {"1,2\n,\n#note\n,\n5,6\n", "--empty-rows nan", "1,2\nnan,nan\nnan,nan\n5,6\n"},
      {"1,2\n,\n5,6\n", "--empty-rows skip", "1,2\n5,6\n"},
      {"0,1\n0.5,1.0\n", "--header yes", "0.5,1\n"},
      // What is written says that its first row is data.
      {"0,1\n0.5,1.0\n", "--header no", "0.0,1\n0.5,1\n"},
      {"0,1\n2,3\n", "", "0,1\n2,3\n"},
      {"0\n0.5\n1\n", "", "0\n0.5\n1\n"},
      {"a,b,c\n,2,\n,5,\n", "", "nan,2,nan\nnan,5,nan\n"},
      {",0,1\n,2,3\n", "", "0,1\n2,3\n"},
      {"sep=,\nvolts\n1\n", "", "1\n"},
      {"Run 5\nvolts\n1\n", "", "1\n"},
      {"time,volts\ns,V\n1,2\n", "", "1,2\n"},
      {"#note\n1,2 # note, with 3\n  # 7,8\n3,1e-400#\n", "", "1,2\n3,0\n"},
      {"1 2 #note\n3 4\n", "", "1,2\n3,4\n"},
      {"9007199254740993,-1.0\n", "", "9007199254740993,-1\n"},
      {"18446744073709551615,1\n", "--type u64", "18446744073709551615,1\n"},
      {"9007199254740993,0.5\n", "", "9007199254740992,0.5\n"}};
  const Shell shell;
  for (const auto& [bytes, flags, expected] : files) {
    shell.write("in", bytes);
    CHECK(shell.output_of(show + (' ' + flags)) == expected);
  }
  shell.write("in", "9007199254740993\n2\n");
  CHECK(shell.output_of("halation-reduce in") == "9007199254740995\n");
  shell.write("values", "5\n0\n");
  CHECK(shell.output_of("halation-count --image values --labels in --threshold 1") ==
        "attribute,count\n9007199254740993,1\n");
}

TEST_CASE("A comma that may mean two things", "[files]") {
  const Shell shell;
  shell.write("in", "1,5\n2,25\n");
  CHECK(shell.output_of(show) == "1,5\n2,25\n");
  CHECK(shell.output_of(show + " --decimal-comma"s) == "1.5\n2.25\n");
  shell.write("in", "1,234\t7\n");
  shell.require_failure(show, 1, "'1,234', may have a decimal comma or a thousands separator");
  CHECK(shell.output_of(show + " --decimal-comma"s) == "1.234,7\n");
  shell.write("in", "1,234\t0,125\n");
  CHECK(shell.output_of(show) == "1.234,0.125\n");
  shell.write("in", "1.234;7\n");
  shell.require_failure(show + " --decimal-comma"s, 1, "has a point");
}

TEST_CASE("CSV that cannot be read", "[files]") {
  const std::vector<std::pair<std::string, std::string>> files{
      {"\n\n", "it holds no numbers"},
      {"left,right\n", "it holds no numbers"},
      {"1,2\n\n3\n", "line 3: this row's length is 1, and an earlier row's is 2"},
      {"1\n2,3\n", "line 2: this row's length is 2, and an earlier row's is 1"},
      {"1 2 3\n4 5 \n", "line 2: this row's length is 2"},
      {"1,2\n,\n5,6\n", "line 2: the row is empty"},
      {"1\n\"\"\n5\n", "add --empty-rows skip or --empty-rows nan"},
      {"0,1,2\n0.5,1.0,2.0\n", "add --header yes or --header no"},
      {"0\n0.5\n1.0\n", "add --header yes or --header no"},
      // A failed first reading is no second header.
      {"volts\nERR\n1\n", "line 2: column 1, 'ERR'"},
      {"Volts (V)\nERR\n1\n", "line 2: column 1, 'ERR'"},
      {"volts\nabout 1.5\n1\n", "line 2: column 1, 'about'"},
      {",0\n0,5\n1,7\n", "without a name"},
      {"a,b\nERR,2\n3,4\n", "line 2: column 1, 'ERR'"},
      {"a,b\nERR,ERR\n3,4\n", "line 2: column 1, 'ERR'"},
      {"a,b\nstalled,\n3,4\n", "line 2: column 1, 'stalled'"},
      {"1\n#N/A\n", "line 2: column 1, '#N/A', is not a number"},
      // None of these first rows is a title.
      {"#N/A\n1\n", "line 1: column 1, '#N/A'"},
      {"NA\n1\n", "line 1: column 1, 'NA'"},
      {"1O\n1\n", "line 1: column 1, '1O'"},
      {"l,2\n3,4\n",
       "line 1: column 1, 'l', is not a number that f64 holds; if the row is a title"},
      {"one,1\ntwo,2\n", "line 1: column 1, 'one'"},
      // Row labels, as pandas and R write them.
      {",a,b\n0,1,2\n1,3,4\n", "line 1: the header leaves the first column without a name"},
      {"\"a\" \"b\"\n\"1\" 1 2\n", "without a name"},
      {",0,1\n0,1,2\n", "line 1: the header leaves the first column without a name"},
      {"2,5;1.000\n", "'1.000', has a point, and line 1 has a comma"},
      {"\"1,234.5\",1\n", "write no thousands separators"},
      {"1\n\"2\n3\n", "line 2: a quote is never closed"},
      {"1e999", "'1e999', is not a number"},
      {"\xFF\xFE"s + "1\0,\0"s, "not UTF-16"}};
  const Shell shell;
  for (const auto& [bytes, words] : files) {
    shell.write("in", bytes);
    shell.require_failure(show, 1, words);
  }
  shell.require_failure("halation-stencil in --weights 'x;1;2'", 2, "'x', is not a number");
}

TEST_CASE("A table's rows may be longer than a block", "[files]") {
  std::string row;
  for (int pair = 0; pair < 400'000; ++pair) row += "1;2,5;";
  const Shell shell;
  shell.write("in", row + "1\r\n" + row + "2");
  CHECK(shell.output_of("halation-reduce in") == "1400001\n1400002\n");
  shell.require_failure("halation-reduce in --max-bytes 5M", 1, "the limit is 5 MiB");
}

}  // namespace
}  // namespace halation::test
