// Reads that land anywhere, shuffle channels or change an image's size, between guard pages.
#include "tests/support/pipeline_checks.h"

namespace halation::test {
namespace {

using compiler::text_of;

// At sizes with no interior, with a ragged one, and with several bands.
void require_right(const std::string& source, int64_t channels = 3) {
  INFO(source);
  const compiler::Program program({"t.pipe", source});
  const halation_pipeline* const pipeline =
      compiled(program, dense_layout_for(program.graph, {{"c", channels}}));
  if (only_compiles()) return;
  Random random(9);
  for (const auto& [rows, columns] : {std::pair(1, 1), {5, 3}, {4, 64}, {13, 203}}) {
    INFO(rows << " by " << columns);
    require_agreement(
        pipeline, program,
        inputs_for(program.graph, {{"y", rows}, {"x", columns}, {"c", channels}}, random));
  }
}

TEST_CASE("Windows at computed places are right inside, across and past every border",
          "[pipeline]") {
  const auto [first, count] = chosen_seeds(6, 8);
  const int seed = GENERATE_COPY(range(first, first + count));
  Random random(seed);
  const std::string channel = seed % 2 == 0 ? ", c" : "";
  const std::array types{"u8", "u8", "i16", "f32", "f64", "i8", "u16", "i32"};
  const std::string type = types[seed % types.size()];
  const std::string border =
      seed % 3 == 0 ? "constant(5)" : random.pick({"edge", "wrap", "reflect101, y: constant(1)"});
  const std::string read = random.one_in(3) ? "s" : "a";
  const int64_t reach = random.between(1, 6);
  require_right(
      text_of("input a[y, x", channel, "]: ", type, "\nborder ", border, "\naxis u = 2 * x + 70\n",
              "s[y, x", channel, "]: ", type, " = max(i in -9..9: a[y, x + i", channel, "])\n",
              "top[y, u] = y + u // 50 - 2\nleft[u]: i32 = u * 3 // 5 - 4\n", "output o[y, u",
              channel, "] = max(j in 0..1, i in -1..", reach, ": (2 + i + 9 * j) * ", read,
              "[top[y, u] + j, left[u] + i", channel, "])"),
      random.between(2, 4));
}

TEST_CASE("Reads at an offset that only a call knows are right under every border", "[pipeline]") {
  const auto [border, formula] = GENERATE(
      std::pair(
          "wrap",
          "[y, x] = a[y, x] * a[y + near, x - near] + 3 * a[y, x + far] - a[y - far, near - x]"),
      std::pair("reflect101", "[p, j, i] = a[p * extent(j) + j, p * extent(i) + i - near]"),
      std::pair("symmetric",
                "[y, x] = max(y, x: a[y + 1, 2 * x - near]) - a[y, x + far + a[0, 0]]"),
      std::pair("constant(5), y: edge", "[y, x] = a[3 * y - near, x + 9 * near] - a[y, x - far]"));
  require_right(
      text_of("input a[y, x]: u8\nborder ", border,
              "\nparam near: i32 = 3\nparam far: i64 = 40000000007\nparam parts: i32 = 3\n"
              "axis p = parts\naxis j = y + 4\naxis i = x // 2 + 1\noutput o",
              formula));
}

TEST_CASE("Channels may be mirrored, picked and joined", "[pipeline]") {
  const auto [type, formula] =
      GENERATE(std::pair("u8", "[y, x, c] = a[y, extent(x) - 1 - x, c]"),
               std::pair("f32", "[y, x, c] = a[y, extent(x) - 1 - x, 2 - c]"),
               std::pair("u16", "[y, x, k = 4] = select(k == 3, 9, a[y, x, k]) + a[y, 2 * x, 0]"),
               std::pair("u8", "[c, y, x]: f32 = a[y, x, (c + 1) % 3]"),
               std::pair("u8", "[y, x, c]: u8 = a[y, x - 1, 1] - a[y + 1, x + 2, c] / 4"));
  require_right(text_of("input a[y, x, c]: ", type, "\noutput o", formula));
}

TEST_CASE("Columns that share a read or take turns are right in every phase", "[pipeline]") {
  const auto [type, formula] = GENERATE(
      std::pair("u8", "[y, x, c]: u8 = a[y, x, 0] + (c - 1) * a[y // 2, x // 2, 1] - 99"),
      std::pair("u8",
                "[y, u]: u8 = (a[y, (u - 3) // 2, 2] + select(u % 2, a[y, u // 2, 0], 9)) // 2"),
      std::pair("i16", "[c, y, u] = a[y, u >> 2, c] * (u & 3) + a[y, 2 * u + 1, 0]"),
      std::pair("f32", "[y, x] = select((x + 1) % 4 == 0, a[y, x - 1, 0], a[y + 1, x + 2, 1])"),
      std::pair("u16", "[y, x] = select((y - x) % 8 < 3, a[y, x + 1, 0], w[x % 2] * a[y, x, 1])"));
  require_right(text_of("input a[y, x, c]: ", type,
                        "\nconst w = [3, 5]\naxis u = 2 * x + 5\noutput o", formula));
}

TEST_CASE("Rows may be looked up, and a pyramid's stages computed where they are read",
          "[pipeline]") {
  require_right(R"(input a[y, x, c]: u8
      border reflect101
      axis v = y + 9
      axis u = (x + 1) // 2
      top[v]: i32 = v * v // 31 - 2
      output o[v, x, c] = sum(j in 0..2: (j + 2) * a[top[v] + j, x, c]) - a[top[v], x + 1, 0]
      rows[v, x] = f32(a[2 * v - 1, x, 0] + 3 * a[2 * v, x, 1])
      output p[v, u] = rows[v, 2 * u - 1] - rows[v, 2 * u + 2])");
}

TEST_CASE("Few bins with many terms each lose none of them", "[pipeline]") {
  require_right(R"(input a[y, x]: u8
      output n[b] = count(y, x if a[y, x] != 7) by a[y, x] // 50 bins 4
      output s[y, k] = sum(x: a[y, x] - 9) by a[y, x] > 200 bins 2)");
}

TEST_CASE("Bins lose no term where a block takes several tiles", "[pipeline]") {
  const compiler::Program program(
      {"t.pipe", "input a[z, y, x]: u8\noutput n[z, v] = count(y, x) by a[z, y, x] // 16 bins 16"});
  const halation_pipeline* const pipeline = compiled(program, {compiler::Layout::Channels::absent});
  if (only_compiles()) return;
  const int64_t planes = 1400, rows = 9, columns = 259;
  const Tensor image = Random(4).tensor({planes, rows, columns}, HALATION_U8);
  Numbers expected(planes * 16);
  for (int64_t index = 0; const Number value : image.values)
    ++expected[(index++ / (rows * columns) * 16) + (static_cast<int64_t>(value) / 16)];
  CHECK((outputs_of(pipeline, program.graph, {image})[0] == expected));
}

TEST_CASE("Stored stages that share a launch on CUDA read each other rightly", "[pipeline]") {
  require_right(R"(input a[y, x]: u8
      first[x] = x * x % 7 + sum(y: a[y, x]) % 5
      second[x] = first[x] * first[x] % 11 + a[0, x] * a[0, x] % 3
      third[x] = first[x - 1] * second[x + 1] % 13
      wide[y, x] = sum(j in -9..9, i in -9..9: a[y + j, x + i])
      low[y, x] = wide[y, x] * first[x] % 17
      high[y, x] = max(j in -9..9, i in -9..9: a[y + j, x + i]) + low[y, x]
      output o[y, x] = second[x] - third[x]
          + sum(j in -9..9, i in -9..9: low[y + j, x + i]) * min(j in -9..9, i in -9..9: high[y + j, x + i]))");
}

TEST_CASE("A stage that only its own row reads is kept for a band of rows", "[pipeline]") {
  const std::string source = R"(input a[z, y, x]: i16
      axis v = (y + 1) // 2
      axis u = x // 9 + 1
      rows[z, v, x] = sum(j in 0..4: (j + 1) * a[z, 2 * v + j, x] * a[z, v - j, x])
      output o[z, v, u] = sum(i in 0..2: rows[z, v, u * extent(x) // extent(u) + i]))";
  const compiler::Program program({"t.pipe", source});
  const compiler::Layout layout{compiler::Layout::Channels::absent};
  CHECK(
      std::ranges::count(program.plan(layout).steps, compiler::none, &compiler::Step::band_reader) +
          1 ==
      std::ssize(program.plan(layout).steps));
  const halation_pipeline* const pipeline = compiled(program, layout);
  if (only_compiles()) return;
  Random random(3);
  for (const Shape& shape : {Shape{1, 1, 1}, {2, 21, 2000}, {0, 3, 3}, {3, 9, 70}})
    require_agreement(pipeline, program, {random.tensor(shape, HALATION_I16)});
}

TEST_CASE("Products of short integers are added up in pairs", "[pipeline]") {
  require_right(R"(input a[y, x]: u8
      input b[y, x]: i16
      def square(v) = v * v
      output o[y, x] = sum(j in 0..1, i in 0..3: square(a[y + j, x + i] - a[j, 0]))
      output p[y, x] = sum(i in 0..1: max(b[y, x + i], -32767) * (a[y, x - i] - 9)))");
}

TEST_CASE("Selects may share a test, and read a stage on one side alone", "[pipeline]") {
  require_right(R"(input a[y, x]: u8
      s[y, x] = a[y - 1, x] * a[y + 1, x + 1] + a[y, x - 1]
      output o[y, x] = select(x % 2 == 0, s[y, x + 1], 1) + select(x % 2 == 0, 2, s[y + 1, x - 1])
          + select(a[y, x] > 99, 3, s[y, x]) * select(a[y, x] > 99, s[y - 1, x], 4))");
}

}  // namespace
}  // namespace halation::test
