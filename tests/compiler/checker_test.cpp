// The language's errors, types and limits.
#include <regex>

#include "compiler/planner/explain.h"
#include "compiler/syntax/limits.h"
#include "tests/support/pipeline_checks.h"
#include "tests/support/random_applications.h"
#include "tests/support/random_program.h"

namespace halation::test {
namespace {

using Catch::Contains;

std::string with_inputs(const std::string& rest) {
  return "input a[y, x]: u8\ninput b[y, x]: f32\n" + rest;
}

std::string error_of(const std::string& text, const std::optional<compiler::Sources>& used = {}) {
  try {
    const compiler::Program program({"t.pipe", text}, {}, {.used = used});
    for (const compiler::Layout& layout : library_layouts(program.graph))
      static_cast<void>(program.plan(layout));
    return "";
  } catch (const compiler::SourceError& error) {
    return error.what();
  }
}

std::string types_of(const std::string& text) {
  return describe_types(compiler::Program({"t.pipe", text}).graph);
}

std::string repeated(const std::string& text, int times) {
  return compiler::joined(std::vector(times, text), "");
}

TEST_CASE("An error has its place, its line, a caret and a mend", "[language]") {
  CHECK(error_of(with_inputs("grey[y, x] = a[y, x]\noutput o[y, x] = 1 + gray[y, x]\n")) ==
        "t.pipe:4:22: 'gray' is not declared; did you mean 'grey'?\n"
        "  output o[y, x] = 1 + gray[y, x]\n"
        "                       ^~~~~~~~~~");
}

TEST_CASE("A newcomer's mistakes are named", "[language]") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"output o[y, x] = a[y]", "write a[y, x]"},
      {"output o[y, x] = a(y, x)", "square brackets"},
      {"output o[y, x] = a[y][x]", "one bracket"},
      {"output o[y] = a[y, x]", "reduce over it"},
      {"output o[y, z] = 1", "'z' is not an axis"},
      {"output o[y, x] = a[y, x / 2]", "divide with '//'"},
      {"output o[y, x] = a[y, -1]", "index -1 is outside 'a'"},
      {"output o[y, x] = o[y, x - 1]", "the step before in 'iterate'"},
      {"output o[y, x]: uint8 = 1", "there is no type 'uint8'"},
      {"output o[y, x] = sqtr(b[y, x])", "did you mean 'sqrt'?"},
      {"output o[y, x] = clip(b[y, x], 0, 1)", "did you mean 'clamp'?"},
      {"output o[y, x] = a[y, x] && b[y, x]", "write 'and'"},
      {"output o[y, x] = clamp(a[y, x], 1)", "clamp(a, low, high)"},
      {"output o = sum(a)", "needs its axes or ranges"},
      {"output o = sum(i in 2..0: i)", "write 0..2"},
      {"output o[y, x] = 0 < a[y, x] < 9", "do not chain"},
      {"output o[y, x] = (a[y, x] + 1", "is not closed"},
      {"output o[y, x] = 2x", "a '*' before a name"},
      {"output o = count(y, x) by b[y, x]", "a key is an integer"},
      {"output o = count(y, x) by i32(a[y, x])", "bins 1000"},
      {"output o = prod(y, x: b[y, x]) by a[y, x]", "count, sum, mean, min or max"},
      {"output o[y, x] = where(a[y, x] > 1, 1, 0)", "did you mean 'select'?"},
      {"output o[y, x] = maximum(a[y, x], 1)", "did you mean 'max'?"},
      {"output o[y, x] = np.sin(a[y, x])", "no 'np.'"},
      {"output o[y, x] = 1 if a[y, x] else 0", "select(test, a, b)"},
      {"output o[y, x] = b[y, x] ^ 2", "pow(a, b)"},
      {"output o[y, x] = b[y, x] > 1 & b[y, x] < 2", "do not chain"},
      {"output o[y, x] = a[y, x] >> -1", "shift the other way"},
      {"output o = where(a[y, x] > 1)", "limit 1000"},
      {"output o[n, k] = where(y, x: a[y, x])", "limit 1000"},
      {"output o[y, k] = where(y, x: a[y, x]) limit 9", "a name of its own"},
      {"output o[x, y] = components(y, x: a[y, x])", "the stage's own"},
      {"output o[y, x] = components(y, x: a[y, x]) connectivity 3", "from 1 to 2"},
      {"output o[y, x] along x = o[y, x - 1]", "needs a type"},
      {"output o[y, x]: u8 along x = o[y, x]", "strictly behind"},
      {"output o[y, x]: u8 along -x = o[y, x - 1]", "as at x + 1"},
      {"output o[y, x]: u8 along x = o[y, x - a[y, x]]", "strictly behind"},
      {"output o[y, x]: u8 along x = sum(x: o[y, x - 1])", "strictly behind"},
      {"output o[y, x] = sum(i in 0..extent(x): a[y, i])", "param r: i32 in 0..64"},
      {"output o = percentile(101, y, x: a[y, x])", "from 0 to 100"},
      {"param r: i32 in 0..3 = 4\noutput o = r", "from 0 to 3"},
      {"def f(v) = f(v)\noutput o = 1", "calls itself"},
      {"def f(v) = g(v)\ndef g(v) = f(v)\noutput o = 1", "no recursion"},
      {"def f(v) = v + x\noutput o[y, x] = f(1)", "'x' has no index here"},
      {"const k = [1, 2] + [1, 2, 3]\noutput o = 1", "two shapes"},
      {"use absent\noutput o = 1", "use \"absent.pipe\""},
      {"input c[y, x]\noutput o = 1", "--input"},
      {"repeat n in 0..1 { s = n }\noutput o = 1", "declared already"},
      {"output o[y] = prod(x: a[y, x]) % 7", "i64(prod(...))"},
      {"output o[y] = prod(x: a[y, x]) - prod(x: a[y + 1, x])", "i64(prod(...))"},
      {"border mirror\noutput o = 1", "write symmetric"},
      {"const k = [[1, 2], [3]]\noutput o = 1", "as many"},
      {"param p: u8 = 300\noutput o = p", "does not hold"},
      {"a[y, x] = 1", "declared already"},
      {"s[y, x] = 1", "nothing is an output"},
      {"// a comment", "starts with '#'"},
  };
  for (const auto& [text, words] : mistakes) {
    INFO(text);
    CHECK_THAT(error_of(with_inputs(text) + '\n'),
               Catch::StartsWith("t.pipe:3:") && Contains(words));
  }
}

TEST_CASE("No hint names something that computes another thing", "[language]") {
  for (const auto& [formula, wrong] : {std::pair("sinh(b[y, x])", "did you mean"),
                                       {"sqr(b[y, x])", "did you mean"},
                                       {"log10(b[y, x])", "did you mean"},
                                       {"atanh(b[y, x])", "did you mean"},
                                       {"u1(b[y, x])", "did you mean"},
                                       {"mad(i in 0..2: b[y, x + i])", "did you mean"}}) {
    CHECK_THAT(error_of(with_inputs("output o[y, x] = ") + formula),
               Catch::StartsWith("t.pipe:3:") && !Contains(wrong));
  }
}

TEST_CASE("A border that an array's integers do not hold is refused where it is read",
          "[language]") {
  for (const std::string fill : {"300", "-1", "0.5", "nan"}) {
    const std::string start = with_inputs("border constant(" + fill + ")\noutput o[y, x] = ");
    CHECK_THAT(error_of(start + "a[y, x + 1]"),
               Catch::StartsWith("t.pipe:3:") && Contains("'a' needs a value of its type, u8"));
    CHECK(error_of(start + "a[y, x] + b[y, x + 1]").empty());
  }
  CHECK_THAT(error_of(with_inputs("s[y, x] border constant(0.5) = a[y, x] + 1\n"
                                  "output o[y, x] = s[y, x + 1]")),
             Contains("write a whole number"));
}

TEST_CASE("A look-up that may take the file's border is pointed out", "[language]") {
  const auto warnings = [](const std::string& file, const std::string& own,
                           const std::string& index) {
    return compiler::Program({"t.pipe", "input g[x]: u8\ninput t[v = 256]: u8 " + own +
                                            "\nborder " + file + "\noutput o[x] = t[" + index +
                                            "] + g[x + g[x]]"})
        .graph.warnings;
  };
  for (const char* mode : {"reflect101", "symmetric", "wrap", "constant(0)"}) {
    REQUIRE(warnings(mode, "", "2 * g[x]").size() == 1);
    CHECK_THAT(warnings(mode, "", "2 * g[x]")[0].what(),
               Contains("may pass the table 't'") && Contains("clamp(index, 0, 255)"));
    CHECK(warnings(mode, "", "g[x]").empty());
    CHECK(warnings(mode, "", "clamp(2 * g[x], 0, 255)").empty());
    CHECK(warnings(mode, "border wrap", "2 * g[x]").empty());
  }
  CHECK(warnings("edge", "", "2 * g[x]").empty());
}

TEST_CASE("Floats are f64 only where the data asks for it", "[language]") {
  const std::string inputs = with_inputs(
      "input c[y, x, k]: u8\ninput d[y, x]: f64\ninput n[y, x]: i32\nparam level: i32 = 1\n");
  for (const auto& [formula, type] : {std::pair("s[y, x] * 2", "f32"),
                                      {"s[y, x] * (b[y, x] > level)", "f32"},
                                      {"s[y, x] * 100000000 + mean(k: c[y, x, k])", "f32"},
                                      {"s[y, x] + u8(n[y, x] / level) + mean(x: b[y, x])", "f32"},
                                      {"s[y, x] + f32(d[y, x]) + f32(n[y, x] / 3)", "f32"},
                                      {"s[y, x] + d[y, x]", "f64"},
                                      {"s[y, x] + n[y, x]", "f64"},
                                      {"s[y, x] + n[y, x] / 3", "f64"},
                                      {"s[y, x] + pow(a[y, x] * 255, 2)", "f64"}}) {
    INFO(formula);
    const std::string types = types_of(
        inputs + "s[y, x] = a[y, x] / 3\nt[y, x]: f32 = s[y, x]\nu[y, x] = s[y, x] + t[y, x]\n" +
        "output o[y, x] = " + formula);
    for (const char* stage : {" s", " u", " o"})
      CHECK_THAT(types, Contains(stage + std::string("[y, x]: ") + type));
    CHECK_THAT(types, Contains(" t[y, x]: f32"));
  }
  // Nor does any example, all of whose data is narrow.
  for (const char* name : {"edges", "wave", "spots", "mix", "unsharp", "harris", "bilateral",
                           "bayer", "pyramid", "wave3d"}) {
    const compiler::Graph graph = example(name).graph;
    for (const compiler::Array& array : graph.arrays) {
      for (const compiler::Value node : nodes_under(array)) {
        const bool is_weight =
            node->op == compiler::Op::read && graph.arrays[node->array()].is<compiler::Table>();
        if (node->kind == compiler::Kind::f64 && !is_weight)
          FAIL(name << " has f64 in " << array.name);
      }
    }
  }
}

TEST_CASE("Integers get the narrowest type that holds their range", "[language]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a[y, x] + a[y, x + 1]", "u16 in 0..510"},
      {"a[y, x] - a[y, x + 1]", "i16 in -255..255"},
      {"a[y, x] // 16", "u8 in 0..15"},
      {"(a[y, x] - 100) % 7", "u8 in 0..6"},
      {"clamp(a[y, x] * 1000, 5, 99)", "u8 in 5..99"},
      {"a[y, x] > 3", "u8 in 0..1"},
      {"sum(i in 0..2: (i - 1) * a[y, x + i])", "i16 in -255..255"},
      {"a[y, x] / 2", "f32"},
      {"f64(a[y, x]) + b[y, x]", "f64"},
      {"sum(x: a[y, x])", "i64 in 0..255000000000"},
      {"cumsum(y: cumsum(x: a[y, x]))", "i64 in 0..280375465082880"},
      {"clamp(i64(b[y, x]) * a[y, x], -1, 1)", "i8 in -1..1"},
      {"sum(y, x: a[y, x] * a[y, x] * a[y, x])",
       "i64 in 0..9223372036854775807, or wider for other stages"},
  };
  for (const auto& [formula, type] : cases) {
    CHECK_THAT(types_of(with_inputs("output o[y, x] = ") + formula),
               Catch::EndsWith("o[y, x]: " + type + '\n'));
  }
}

TEST_CASE("A source means the same however an editor saved it", "[language]") {
  const std::string clean = types_of("input a[x]: u8\noutput o[x] = a[x] + 1\n");
  for (const char* text :
       {"\xef\xbb\xbfinput a[x]: u8\r\noutput o[x] = a[x] + 1\r\n",
        "input a[x]: u8\routput o[x] = a[x] + 1",
        "\n\tinput a [ x ] :u8  # caf\xe9\n\n output o[x] =\n a[x]\n + 1 \n\n"}) {
    CHECK(types_of(text) == clean);
  }
  CHECK_THAT(error_of(std::string("\xff\xfei\0n\0", 6)), Contains("UTF-16"));
}

// Each function is this formula of the one before, which is f@.
std::string doubling(const std::string& formula) {
  std::string text = "def f0(v) = v * 1.5\n";
  for (int level = 0; level < 40; ++level) {
    text += compiler::text_of(
        "def f", level + 1,
        "(v) = ", std::regex_replace(formula, std::regex("@"), std::to_string(level)), '\n');
  }
  return text + "output o[y, x] = f40(b[y, x])";
}

TEST_CASE("No new word is reserved", "[language]") {
  for (const std::string word :
       {"def", "use", "repeat", "along", "if", "limit", "connectivity", "type", "as", "where",
        "components", "round", "percentile", "np"}) {
    for (const char* form : {"@[y, x] = a[y, x]\noutput o[y, x] = @[y, x] + 1",
                             "@ border edge = 2\n\noutput o = count(x: @)",
                             "const @ = 1\noutput o = sum(i in @..3: i)",
                             "s = 1\n@ = s\noutput o = @", "output o = sum(@ in 0..2: @)",
                             "input c[@]: u8\n@2 = count(@)\noutput o[@]: u8 = min(c[@], @2)"}) {
      const std::string text = std::regex_replace(form, std::regex("@"), word);
      INFO(text);
      CHECK(error_of(with_inputs(text)).empty());
    }
  }
}

TEST_CASE("An error inside a call shows both places", "[language]") {
  const auto error_in = [](const std::string& callee, const std::string& call) -> std::string {
    try {
      const compiler::Program program({"t.pipe", with_inputs("use \"f.pipe\"\noutput " + call)}, {},
                                      {.used = compiler::Sources{{"f.pipe", callee}}});
      return "";
    } catch (const compiler::SourceError& error) {
      return error.what();
    }
  };
  CHECK(error_in("input m[y, x]\noutput o[y, x] = m[y, x] & 1", "o = f(b)") ==
        "f.pipe:2:18: '&' takes the bits of integers, and this is a float; put each test in "
        "parentheses, as in (a < 1) & (b < 1)\n"
        "  output o[y, x] = m[y, x] & 1\n"
        "                   ^~~~~~~\n"
        "t.pipe:4:12: which is reached from here\n"
        "  output o = f(b)\n"
        "             ^~~~");
  const std::string callee =
      "input m[y, x]: u8\nparam r: i32 in 0..4\noutput o[y, x] = m[y, x + r]";
  for (const auto& [call, words] : {std::pair("o = f(b, 1)", "does not hold the f32"),
                                    {"o = f(a)", "no default"},
                                    {"o = f(a, 5)", "from 0 to 4"},
                                    {"o = f(a, extent(x))", "clamp(a, 0, 4)"},
                                    {"o = f(a, q = 1)", "has no 'q'"},
                                    {"o = f(a, 1, r = 1)", "given twice"},
                                    {"o = f(a, 1, 2)", "it takes m, r"},
                                    {"o = f(a + 1, 1)", "whole array"},
                                    {"o, p = f(a, 1)", "gives 1 array"},
                                    {"o[y, x] = 1 + f(a, 1)", "a line of its own"}}) {
    CHECK_THAT(error_in(callee, call), Contains(words) && Contains("t.pipe:4:"));
  }
  CHECK_THAT(error_in("input m[x]\noutput o = 1", "o = f(a)"), Contains("1 axis, and is given 2"));
}

TEST_CASE("A source past a limit is refused", "[language]") {
  std::string stages;
  for (size_t stage = 0; stage <= compiler::limits::stages; ++stage)
    stages += compiler::text_of("output s", stage, " = 1\n");
  for (const std::string& text :
       {repeated("# padding\n", 30'000), stages,
        "output o = " + repeated("(", 5000) + "1" + repeated(")", 5000),
        "output o = " + repeated("-", 5000) + "1",
        "output o[y, x] = b[y, x]" + repeated(" + b[y, x]", 5000),
        "output " + repeated("o", 100) + " = 1",
        std::string("output o[y, x] = sum(j in 0..999, i in 0..999: a[y + j, x + i])"),
        std::string("repeat n in 0..2000000000 {\n}"),
        std::string("repeat n in 0..300 {\n s{n} = 1\n}"), doubling("f@(v) + f@(v)"),
        doubling("f@(f@(v))"), "param p: i64\noutput o = p" + repeated(" * p", 6),
        std::string("input big[p, q, r, s, t, u, v]: u8")}) {
    CHECK_THAT(error_of(with_inputs(text)), Contains("limit"));
  }
}

TEST_CASE("Damaged sources are planned, or refused with a place", "[language]") {
  const std::vector<std::string> pieces{"(",           ")",
                                        "[",           "]",
                                        ",",           ":",
                                        "=",           "..",
                                        "-",           "\n",
                                        "x",           "y",
                                        "c",           "0",
                                        "1e999",       "*",
                                        "//",          "99999999999999999999",
                                        "2147483647",  "9223372036854775807",
                                        " by ",        " in ",
                                        "sum(",        "border ",
                                        "axis ",       "output ",
                                        "interior",    "\xff",
                                        "#",           "cumsum(x: ",
                                        " bins ",      "{",
                                        "}",           "...",
                                        "<<",          "&",
                                        "\"",          " if ",
                                        " along ",     " limit ",
                                        "def ",        "type(",
                                        "percentile(", "iterate ",
                                        " from ",      "\nnext ",
                                        "\nuntil ",    "step"};
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < 2000; ++round) {
    auto [text, used, written_out] =
        random.one_in(2)
            ? Application{random_program(random).source}
            : random_application(random, static_cast<Construct>(round % construct_count));
    for (int64_t edits = random.between(0, 2); edits > 0; --edits) {
      const size_t at = random.between(0, std::ssize(text));
      text.replace(at, random.between(0, 3),
                   random.one_in(4) ? "" : pieces[random.between(0, std::ssize(pieces) - 1)]);
    }
    INFO(text);
    const std::string error = error_of(text, used);
    accepted += error.empty() ? 1 : 0;
    if (!error.empty()) REQUIRE_THAT(error, Contains("t.pipe:") && Contains("^"));
  }
  CHECK(accepted > 200);
}

}  // namespace
}  // namespace halation::test
