// CSV as spreadsheets and people save it gives the clean file's result, or a message with the
// cause.
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;

constexpr const char* show = "halation-stencil in --weights 1";

TEST_CASE("CSV as it is saved", "[files]") {
  const Shell shell;
  shell.write("in",
              GENERATE(as<std::string>(), "1,-2.5\n300,4", "\xEF\xBB\xBF"s + "1,-2.5\r\n300,4\r\n",
                       "1,-2.5\r300,4\r", "1;-2.5\n300;4\n", "1;-2,5\n300;4\n",
                       "sep=;\n1;-2,500\n300;4\n", "1\t-2.5\n300\t4\n", "1\t-2,5\n300\t4\n",
                       "1,\"-2,5\"\n300,4\n", "\"1\", \"-2.5\"\n\n +300 ,4.0,\n,,\n",
                       ",,\n,1,-2.5\n,300,4\n", "1,\xE2\x88\x92"s + "2.5\n300\xC2\xA0,4\n",
                       "Run 5; the 3\" plate\n\nleft,right\n1,-2.5\n300,4\n",
                       "2024 results,,\nRun,5\nleft,right\n1,-2.5\n300,4\n",
                       "# by \"savetxt\n1.0e+00  -2.5e+00\n 3.0e+02\t4.0e+00\n# 1;2;3;4;5;6\n"));
  CHECK(shell.output_of(show) == "1,-2.5\n300,4\n");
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
      {"1,2\n\n3\n", "line 3: this row's length is 1, and the first row's is 2"},
      {"1,,2\n", "line 1: column 2 is empty"},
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
      {",0,1\n0,1,2\n", "line 1: column 1 is empty"},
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
