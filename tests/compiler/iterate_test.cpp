// Iteration: many steps in a call give the bits of one step in each of many calls.
#include <regex>

#include "compiler/planner/explain.h"
#include "halation/memory.hpp"
#include "tests/support/pipeline_checks.h"

namespace halation::test {
namespace {

using Catch::Contains;
using compiler::joined;
using compiler::text_of;

struct Model {
  const char *axes, *type, *border;
  std::vector<std::pair<std::string, std::string>> states;  // each with its next
  const char* body;                                         // `k` is a field that never changes
  std::vector<Shape> shapes;
  bool is_deep = true;

  [[nodiscard]] std::string each(const char* between, const std::string& pattern) const {
    return joined(states, between, [&](const auto& state) {
      return std::regex_replace(std::regex_replace(pattern, std::regex("@"), state.first),
                                std::regex("!"), state.second);
    });
  }

  [[nodiscard]] std::string head(const char* suffix) const {
    return text_of(each("", text_of("input @", suffix, '[', axes, "]: ", type, '\n')), "input k[",
                   axes, "]: u8\nparam first: i32 in 0..99 = 0\nborder ", border, '\n');
  }

  [[nodiscard]] std::string loop() const {
    return text_of(head("0"), "param n: i32 in 0..99 = 1\niterate n from ", each(", ", "@ = @0"),
                   " {\n", body, "\nnext ", each(", ", "@ = !"), "\n}\n",
                   each("", "output @_end = @\n"));
  }

  [[nodiscard]] std::string one_step() const {
    return text_of(head(""), "const step = 0\n", body, '\n', each("", "output @_end = !\n"));
  }
};

// The shapes are wide or tall enough for several pieces of the CPU's, and several blocks of CUDA's.
const std::vector<Model>& models() {
  static const std::vector<Shape> planes{{260, 300}, {67, 133}, {1, 3}},
      volumes{{37, 44, 36}, {21, 30, 41}};
  static const std::vector<Model> all{
      {"y, x",
       "f32",
       "edge",
       {{"u", "v"}},
       "v[y, x] = u[y, x] + 0.2 * (u[y - 1, x] + u[y + 1, x] + u[y, x - 1] + u[y, x + 1] - 4 * "
       "u[y, x])",
       planes},
      {"y, x",
       "u8",
       "wrap",
       {{"u", "v"}},
       "v[y, x]: u8 = (sum(j in -1..1, i in -1..1: (3 + i + 2 * j) * u[y + j, x + i]) + k[y, x + "
       "1]) % 251",
       planes},
      {"y, x",
       "f64",
       "y: reflect101, x: constant(2)",
       {{"u", "after"}, {"before", "u"}},
       "after[y, x] = 1.9 * u[y, x] - 0.9 * before[y, x] + (u[y - 2, x] + u[y + 1, x + 1] - 2 * "
       "u[y, x - 1]) / 50"
       " + select(y == 9 and x == k[0, 0] % 3, sin((first + step) / 3), 0)",
       planes},
      {"y, x",
       "i16",
       "y: wrap, x: symmetric",
       {{"e", "e1"}, {"h", "h1"}},
       "e1[y, x]: i16 = (e[y, x] + h[y, x + 2] - h[y - 1, x]) % 1001\n"
       "h1[y, x]: i16 border interior(5) = (h[y, x] + 3 * e1[y + 1, x - 1] + x) % 997",
       planes},
      {"z, y, x",
       "f32",
       "z: wrap, y: constant(1), x: edge",
       {{"u", "v"}},
       "v[z, y, x] = (u[z - 1, y, x] + 2 * u[z + 1, y, x] + u[z, y - 1, x] + u[z, y + 1, x + 1] + "
       "k[z, y, x]) / 5.5",
       volumes},
      {"y, x, c = 3",
       "f16",
       "symmetric",
       {{"u", "v"}},
       "v[y, x, c]: f16 = (u[y, x - 1, c] + u[y + 1, x, 2 - c]) / 2",
       {{70, 150, 3}}},
      {"x",
       "i32",
       "wrap",
       {{"a", "b"}, {"b", "a"}, {"c", "d"}},
       "d[x]: i32 = (c[x - 1] + a[x + 3] + first + step) % 100003",
       {{70001}, {40}}},
      {"y, x",
       "i32",
       "edge",
       {{"u", "v"}},
       "v[y, x]: i32 = (u[y, x - 1] + max(y, x: u[y, x]) + cumsum(x: k[y, x] * u[y, x])) % 1009",
       {{9, 70}},
       false}};
  return all;
}

compiler::Layout layout_for_backend() {
  return {.on_cuda = on_gpu() || only_compiles()};
}

std::vector<Numbers> after(const halation_pipeline* pipeline, compiler::Graph graph,
                           const std::vector<Tensor>& inputs, const std::vector<int>& params,
                           const LayoutChoice& layout = {}) {
  for (size_t each = 0; each < params.size(); ++each)
    graph.params[each].initial = graph.integer(params[each]);
  return outputs_of(pipeline, graph, inputs, layout);
}

TEST_CASE("Steps in one pass change no bit", "[pipeline][iterate]") {
  const Model& model = models()[GENERATE(range<size_t>(0, models().size()))];
  INFO(model.loop());
  const compiler::Program program({"t.pipe", model.loop()});
  const compiler::DeepPass pass = program.plan(layout_for_backend()).steps.back().pass;
  CHECK((pass.depth > 1 || !pass.blockings.empty()) == model.is_deep);
  const halation_pipeline* const pipeline = compiled(program, layout_for_backend());
  if (only_compiles()) return;

  Random random(24);
  std::vector<Shape> shapes = model.shapes;
  // Past that size, CUDA has other kernels.
  if (on_gpu() && model.is_deep) {
    const size_t rank = shapes[0].size();
    const bool is_volume = rank == 3 && shapes[0][2] > 3;
    for (const int64_t odd : {0, 1}) {
      shapes.push_back(rank == 1   ? Shape{600'000 + odd}
                       : is_volume ? Shape{70, 83, 100 + odd}
                                   : Shape{701, 800 + odd});
      if (rank == 3 && !is_volume) shapes.back().push_back(3);
    }
  }
  for (const Shape& shape : shapes) {
    INFO("shape " << joined(shape));
    std::vector<Tensor> starts(model.states.size() + 1);
    for (Tensor& start : starts) start = random.integers(shape, 0, 200);
    std::vector<Tensor> fields = starts;
    const std::set<int> counts{0, 2, static_cast<int>(random.between(3, 9)), on_gpu() ? 35 : 12};
    for (int taken = 0; taken <= *counts.rbegin(); ++taken) {
      if (counts.contains(taken)) {
        INFO(taken << " steps");
        const auto layout = [&](const Shape& own) {
          return taken == *counts.rbegin() ? Layout{} : random.layout(own);
        };
        const std::vector<Numbers> all = after(pipeline, program.graph, starts, {0, taken}, layout);
        for (size_t state = 0; state < all.size(); ++state)
          REQUIRE((all[state] == fields[state].values));
      }
      for (size_t state = 0; Numbers& values : after(pipeline, program.graph, fields, {taken, 1}))
        fields[state++].values = std::move(values);
    }
  }

  const Shape few(shapes[0].size(), 3);
  std::vector<Tensor> inputs(model.states.size() + 1);
  for (Tensor& input : inputs) input = random.integers(few, 0, 200);
  const auto expected = interpreted(compiler::Program({"step.pipe", model.one_step()}), inputs);
  for (size_t state = 0; const Numbers& values : after(pipeline, program.graph, inputs, {0, 1})) {
    require_within(expected[state], values, program.graph.arrays[0].type);
    ++state;
  }
}

TEST_CASE("An iteration ends with the first step in which its test holds", "[pipeline][iterate]") {
  const compiler::Program program({"t.pipe", R"(
input start[x]: i32
param most: i32 = 0
param level: i32 = 0
iterate most from u = start, before = start, t = 0.5 {
  after[x]: i32 = u[x - 1] + 1
  next u = after, before = u, t = t + 2
  until max(x: after[x]) >= level
}
output last = u
output earlier = before
output time = t
output taken = step
)"});
  const halation_pipeline* const pipeline = compiled(program, layout_for_backend());
  if (only_compiles()) return;
  const Tensor start{{300}, Numbers(300, 7)};
  for (const auto& [most, level] : {std::pair(0, 9),
                                    {5, 0},
                                    {5, 12},
                                    {5, 99},
                                    {900, 10},
                                    {900, 500},
                                    {2000, 1501},
                                    {700, 9999}}) {
    INFO(most << " steps, up to " << level);
    const Number taken = std::min(most, std::max(level - 7, 1));
    CHECK(after(pipeline, program.graph, {start}, {most, level}) ==
          std::vector<Numbers>{Numbers(300, 7 + taken),
                               Numbers(300, 7 + std::max<Number>(taken - 1, 0)),
                               {0.5 + (2 * taken)},
                               {taken}});
  }
  require_refusal(HALATION_INVALID_ARGUMENT, "would take -1 steps",
                  [&] { after(pipeline, program.graph, {start}, {-1, 0}); });
}

TEST_CASE("Iterations nest, follow each other, and hold lists", "[pipeline][iterate]") {
  const compiler::Program program({"t.pipe", R"(
input a[x]: i32
zero[x]: i32 = 0
iterate 3 from u = a {
  iterate 4 from v = zero {
    w[x]: i32 = v[x] + u[x] + step
    next v = w
  }
  high[n, k] = where(x: v[x] > 30) limit 9
  u1[x]: i32 = v[x] + extent(n) + 100 * step
  next u = u1
}
iterate x + 300 from total = i32(step) {
  next total = i32(total + u[0])
}
output last = u
output sum = total
)"});
  const halation_pipeline* const pipeline = compiled(program, layout_for_backend());
  if (only_compiles()) return;
  // The inner loop gives 4 * u + 6. So u is 7, 35; then 136, 248; and then 752, 1200.
  CHECK(outputs_of(pipeline, program.graph, {{{2}, {0, 7}}}) ==
        std::vector<Numbers>{{752, 1200}, {3 + (302 * 752)}});
}

TEST_CASE("A long run reports its steps, and stops when asked", "[pipeline][iterate]") {
  const compiler::Program program({"t.pipe",
                                   "input a[x]: f32\niterate 2000000000 from u = a {\nv[x] = u[x - "
                                   "1] / 2\nnext u = v\n}\noutput o = u"});
  const halation_pipeline* const pipeline = compiled(program, layout_for_backend());
  if (only_compiles()) return;
  const Array input = Array::filled({64}, HALATION_F32, 0), output({64}, HALATION_F32);
  std::vector<int64_t> seen;
  Execution settings = execution();
  settings.progress_context = &seen;
  settings.progress = [](void* context, int64_t taken, int64_t most) {
    auto& all = *static_cast<std::vector<int64_t>*>(context);
    all.insert(all.end(), {taken, most});
    return all.size() == 4 ? 1 : 0;
  };
  const halation_view *const in = &input, *const out = &output;
  REQUIRE(halation_pipeline_run(pipeline, &in, &out, nullptr, &settings) == HALATION_STOPPED);
  CHECK((seen[0] > 0 && seen[2] > seen[0] && seen[3] == 2'000'000'000));
  if (on_gpu()) wait(on_cuda());
}

TEST_CASE("What does not fit an iterate is named", "[language]") {
  const auto [text, words] = GENERATE(table<std::string, std::string>({
      {"iterate -1 from u = a {\nnext u = a\n}", "the number of steps is -1"},
      {"iterate 0.5 from u = a {\nnext u = a\n}", "must be a whole number"},
      {"iterate max(y, x: a[y, x]) from u = a {\nnext u = a\n}", "give the most, and an 'until'"},
      {"iterate from u = a {\nnext u = a\n}", "the number of steps"},
      {"iterate 2 from u = a {\nv[x, y] = u[y, x]\nnext u = v\n}",
       "'u' has [y, x], and 'v' has [x, y]"},
      {"iterate 2 from u = a {\nv[y, x] = u[y, x] + 1\nnext u = v\n}",
       "'u' is u8, and 'v' is u16; declare it with ': u8'"},
      {"iterate 2 from u = a {\nv[y, x] = u[y, x] / 2\nnext u = v\n}", "'u' is u8, and 'v' is f32"},
      {"iterate 2 from u = a, v = a {\nnext u = v\n}", "'v' never changes"},
      {"iterate 2 from u = a {\nnext u = a, u = a\n}", "has a next already"},
      {"iterate 2 from u = a {\nnext a = u\n}", "'a' is no state"},
      {"iterate 2 from u = a {\nnext u = u[y, x]\n}", "with no indices"},
      {"iterate 2 from u = a {\nnext u = a\nuntil u\n}", "takes one number"},
      {"iterate 2 from u = a {\nnext u = a\nuntil 0.5\n}", "takes a test"},
      {"iterate 2 from u = a {\noutput v = u\nnext u = v\n}", "make this a state"},
      {"iterate 2 from u = a {\nv = u\nnext u = v\n}\nw = v", "only a state has one after"},
      {"iterate 2 from u = a {\nparam p = 1\nnext u = a\n}", "move this above it"},
      {"until 1", "belongs inside iterate"},
  }));
  CHECK_THROWS_WITH(compiler::Program({"t.pipe", "input a[y, x]: u8\n" + text + "\noutput o = a"}),
                    Contains(words));
}

TEST_CASE("The words of an iterate are names elsewhere", "[language]") {
  const compiler::Program program({"t.pipe", R"(input from[x]: u8
iterate[x] = from[x]
until: u8 = 1
next = until + 1
step = next * 2
output o[x] = iterate[x] + step
)"});
  CHECK_THAT(describe_types(program.graph), Contains("output  o[x]: u16 in 4..259"));
}

TEST_CASE("What no step changes is computed once", "[language]") {
  const compiler::Program program({"t.pipe", R"(input a[y, x]: f32
iterate 9 from u = a {
  c[y, x] = exp(-a[y, x])
  v[y, x] = u[y, x + 1] * c[y, x]
  next u = v
}
output o = u
)"});
  const std::string text = describe_plan(program.sources, program.plan({}));
  CHECK_THAT(text,
             Contains("store   c[y, x]") && Contains("repeats kernel 2\n") && Contains("halo x 1"));
}

}  // namespace
}  // namespace halation::test
