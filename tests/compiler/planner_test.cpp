// The planner's passes, each alone, and its .schedule files.
#include <algorithm>

#include "compiler/driver/budget.h"
#include "compiler/planner/explain.h"
#include "compiler/planner/hoist.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "tests/support/pipeline_checks.h"

namespace halation::test {
namespace {

using Catch::Contains;
using Graph = compiler::PlannedGraph;
using compiler::Placement;

std::string with_image(const std::string& rest) {
  return "input a[y, x]: u8\n" + rest;
}

std::string with_costly(const std::string& rest) {
  return "s[y, x] = sqrt(a[y, x] * 3 + 1)\n" + rest;
}

Graph graph_of(const std::string& text) {
  return {compiler::Program({"t.pipe", text}).graph};
}

int id_of(const Graph& graph, const std::string& name) {
  const auto found = std::ranges::find(graph.arrays, name, &compiler::Array::name);
  return found == graph.arrays.end() ? compiler::none
                                     : static_cast<int>(found - graph.arrays.begin());
}

std::string plan_of(const compiler::Program& program) {
  return compiler::Pipeline(program.sources[0], {"t.schedule", schedule_text(program.schedule)})
      .describe_plan();
}

TEST_CASE("A window is split where it is a row times a column", "[language]") {
  const std::vector<std::pair<std::string, bool>> windows{
      {"const k = [[2, 4], [-3, -6]]\noutput o[y, x] = sum(j in 0..1, i in 0..1: k[j, i] * a[y + "
       "j, x - i])",
       true},
      {"const k = [[2, 4], [-3, -5]]\noutput o[y, x] = sum(j in 0..1, i in 0..1: k[j, i] * a[y + "
       "j, x - i])",
       false},
      {"border constant(9)\noutput o[y, x] = max(i in -2..2, j in -1..1: a[y + j, x + i])", true},
      {"output o[y, x] = sum(j in -1..1, i in -1..1: abs(a[y + j, x + i] - a[y, x]))", false}};
  for (const auto& [text, splits] : windows) {
    INFO(text);
    Graph split = graph_of(with_image(text));
    separate_windows(split);
    CHECK((id_of(split, "o.lines") != compiler::none) == splits);
  }
}

TEST_CASE("CUDA stores the lines of a window that is large both ways", "[language]") {
  const auto kernels = [](const std::string& ranges) {
    const compiler::Program program(
        {"t.pipe", with_image("output o[y, x] = sum(" + ranges + ": a[y + j, x + i])")});
    return program.plan({.on_cuda = true}).steps.size();
  };
  CHECK(kernels("j in -9..9, i in -9..9") == 1);
  CHECK(kernels("j in -1..1, i in -40..40") == 1);
  CHECK(kernels("j in -40..40, i in -40..40") == 2);
}

TEST_CASE("A reduction along the rows becomes a Reduce, and one across them a Map", "[language]") {
  Graph graph =
      graph_of(with_image("output o[y, x] = a[y, x] - max(x: a[y, x]) + min(y: a[y, x])"));
  hoist_reductions(graph);
  CHECK(graph.arrays.at(id_of(graph, "o.max")).is<compiler::Reduce>());
  CHECK(graph.arrays.at(id_of(graph, "o.min")).is<compiler::Map>());
}

TEST_CASE("The limbs of a sum are added up in one pass", "[language]") {
  for (const char* formula : {"o = sum(y, x, c: a[y, x, c])", "o[c] = sum(y, x: a[y, x, c])"}) {
    const compiler::Program program(
        {"t.pipe", std::string("input a[y, x, c = 3]: i64\noutput ") + formula});
    const compiler::Plan plan = program.plan({});
    CHECK(std::ranges::count_if(
              plan.steps, [](const compiler::Step& step) { return step.reads.contains(0); }) == 1);
  }
}

TEST_CASE("A stage is placed by its halo and its cost", "[language]") {
  const std::vector<std::pair<std::string, Placement>> cases{
      {with_costly("output o[y, x] = s[y, x] * s[y, x]"), Placement::inlined},
      {"s[y, x] = a[y, x] + 1\noutput o[y, x] = s[y - 1, x] + s[y + 1, x]", Placement::inlined},
      // The CPU would otherwise copy a's row, to give it margins.
      {"s[y, x] = a[y, x] + 1\noutput o[y, x] = s[y, x - 1] + s[y, x + 1]", Placement::tiled},
      {with_costly("output o[y, x] = s[y, x - 1] + s[y + 1, x]"), Placement::tiled},
      {with_costly("output o[y, x] = s[y // 4, x // 4]"), Placement::stored},
      {with_costly("output o[y, x] = s[0, x] + a[y, x]"), Placement::stored}};
  for (const auto& [text, placement] : cases) {
    INFO(text);
    const Graph graph = graph_of(with_image(text));
    CHECK(place_stages(graph, {}).at(id_of(graph, "s")) == placement);
  }
}

TEST_CASE("CUDA's interior has no borders, and its limits add up the halos of its tiles",
          "[language]") {
  Graph graph = graph_of(
      with_image("s[y, x] = a[y, x - 1] + a[y, x + 2]\noutput o[y, x] = s[y, x - 3] + s[y, x]"));
  graph.on_cuda = true;
  const compiler::Placements placements =
      place_stages(graph, {{id_of(graph, "s"), Placement::tiled}});
  const compiler::Fused interior =
      fuse(graph, placements, {id_of(graph, "o")}, compiler::Part::registers)
          .value_or(compiler::Fused{});
  REQUIRE(interior.limits.size() == 1);
  CHECK((interior.limits[0].index.offset == compiler::Range{-4, 2}));
  CHECK(std::ranges::count(nodes_under(interior.formulas()), compiler::Op::border,
                           &compiler::Node::op) == 0);
}

TEST_CASE("Only a short last axis that is never shifted is taken for channels", "[language]") {
  CHECK(library_layouts(example("unsharp").graph).size() == 4);
  CHECK(library_layouts(example("edges").graph).size() == 3);
  CHECK(library_layouts(example("wave3d").graph).size() == 1);
  // Columns are not taken for channels where the two change places.
  for (const char* text : {"input a[y, x, c]: u8\noutput o[c, y, x] = a[y, x, c]",
                           "input a[n, c, y, x]: u8\noutput o[n, y, x, c] = a[n, c, y, x]"}) {
    const Graph graph = graph_of(text);
    const std::map<int, int64_t> extents = library_layouts(graph)[0].extents;
    REQUIRE(extents.size() == 1);
    CHECK(graph.axes[extents.begin()->first].name == "c");
  }
  const auto channels_of = [](const std::string& index) {
    return channel_axes(
        graph_of("input a[y, x, c]: u8\noutput o[y, x, c] = a[y, x, " + index + "]"));
  };
  CHECK(channels_of("2 - c").size() == 1);
  CHECK(channels_of("c + 1").empty());
  CHECK(channels_of("extent(c) - 2 - c").empty());
}

TEST_CASE("What a stored stack's candidates share is computed once", "[language]") {
  const compiler::Program program({"t.pipe", with_image(R"(axis v = 5000
      total[y, x] = sum(v: sqrt(a[y, x] + v))
      table[y, x, v] = total[y, x] * v + sqrt(v)
      output o[y, x] = table[y // 9, x // 9, a[y, x]])")});
  const compiler::Plan plan = program.plan({});
  CHECK(plan.placements.at(id_of(plan.graph, "total")) == Placement::stored);
}

TEST_CASE("A window whose size is rounded from a float has a plan for that size", "[language]") {
  const compiler::Program program({"t.pipe", with_image(R"(param sigma: f32 = 1.2
      def r() = clamp(i32(ceil(3 * sigma)), 0, 99)
      output o[y, x] = sum(i in -r()..r(): exp(-f32(i * i) / sigma) * a[y, x + i]))")});
  const compiler::Pipeline pipeline(program.sources[0]);
  for (const auto& [sigma, halo] :
       {std::pair(1.2F, "x -4..4"), {1.0F, "x -3..3"}, {1.01F, "x -4..4"}}) {
    const std::array<const void*, 1> params{&sigma};
    CHECK_THAT(pipeline.describe_plan(params.data()), Contains(halo));
  }
  CHECK(library_plans(program, {compiler::Isa::baseline}).all.size() == 2);
}

TEST_CASE("A long program gets general kernels alone, and a longer one is refused", "[language]") {
  const auto plans_of = [](int stages) {
    const compiler::Program program(
        {"t.pipe", compiler::text_of("input s0[y, x]: u8\nconst last = ", stages, R"(
        repeat n in 1..last {
          s{n}[y, x]: u8 = mean(j in -7..7, i in -7..7: s{n - 1}[y + j, x + i])
        }
        output o = s{last})")});
    return library_plans(program, {compiler::Isa::baseline, compiler::Isa::cuda});
  };
  CHECK_FALSE(plans_of(10).is_frugal);
  CHECK(plans_of(82).is_frugal);
  CHECK_THROWS_WITH(plans_of(190), Contains("compiling would take about"));
}

TEST_CASE("A library has plans for a window's likeliest sizes, before one for any", "[language]") {
  const compiler::Program program({"t.pipe", R"(input a[y, x]: u8
                                      param r: i32 in 0..64 = 40
                                      output o[y, x] = max(j in -r..r, i in -r..r: a[y + j, x + i]))"});
  const compiler::Plans plans = library_plans(program, {compiler::Isa::baseline});
  std::set<int64_t> sizes;
  for (const compiler::Plan& plan : plans.all) {
    for (const auto& param : plan.layout.params) sizes.insert(param.second);
  }
  CHECK(std::ranges::includes(sizes, std::set<int64_t>{1, 2, 16, 40}));
  CHECK(plans.all.back().layout.params.empty());
}

TEST_CASE("A row is one run of elements only where channels never meet", "[language]") {
  for (const auto& [formula, is_flat] : {std::pair("a[y, x + 1, c] + a[y - 1, x, c]", true),
                                         {"a[y, x, c] + a[y, x, 0]", false},
                                         {"a[y, x, c] + c", false},
                                         {"a[y, x, c] + x", false},
                                         {"a[y, 2 * x, c]", false}}) {
    const compiler::Program program(
        {"t.pipe", std::string("input a[y, x, c = 3]: u8\noutput o[y, x, c] = ") + formula});
    CHECK(program.plan({}).steps[0].is_flat == is_flat);
  }
}

TEST_CASE("The examples that can be fused store nothing", "[language]") {
  for (const char* name :
       {"edges", "spots", "mix", "wave", "unsharp", "harris", "bayer", "bilateral", "wave3d"}) {
    CHECK_THAT(plan_of(example(name)), !Contains("store") && Contains("output"));
  }
}

TEST_CASE("On CUDA, tables and stages of one row take few launches", "[language]") {
  const auto on_cuda = [](const std::string& name, const std::string& arguments) {
    const compiler::Program program(
        {"t.pipe", "use " + name + '\n' + with_image("output o = " + name + arguments)});
    compiler::Layout layout;
    layout.on_cuda = true;
    return program.plan(layout);
  };
  CHECK(on_cuda("resize_linear", "(a, 40, 500)").steps.size() <= 3);
  CHECK(on_cuda("clahe", "(a)").steps.size() == 6);
  CHECK(on_cuda("guided", "(a)").steps.size() == 2);
  // No single thread goes through a whole histogram.
  const compiler::Plan otsu = on_cuda("otsu", "(a)");
  for (const compiler::Step& step : otsu.steps) {
    CHECK(std::ranges::count(nodes_under(step.general.formulas()), compiler::Op::reduce,
                             &compiler::Node::op) == 0);
  }
}

TEST_CASE("A schedule of version 1 overrides the plan", "[language]") {
  const std::string text =
      "version 1\nstage gx inline\nstage grey store\nstage gy tile\ncpu 512 by 32\ncuda registers "
      "8 by 2\ncuda shared 64 by 8\n";
  const compiler::Program program(example("edges").sources[0], {"t.schedule", text});
  CHECK_THAT(plan_of(program), Contains("store   grey") && Contains("tile    gy[") &&
                                   Contains("cpu 512 by 32, cuda registers 8 by 2"));
  const compiler::Program again(program.sources[0],
                                {"t.schedule", schedule_text(program.schedule)});
  CHECK(plan_of(again) == plan_of(program));

  for (const auto& [wrong, words] :
       {std::pair("stage gray tile",
                  "t.schedule:1:7: the pipeline has no stage 'gray'; did you mean 'grey'?"),
        {"stage gx fuse", "inline, tile or store"},
        {"cpu 100 by 8", "a multiple of 64"},
        {"cuda shared 32 by 0", "a multiple of 4"},
        {"version 2", "use a later one"}}) {
    CHECK_THROWS_WITH(compiler::Program(program.sources[0], {"t.schedule", wrong}),
                      Contains(words));
  }
}

}  // namespace
}  // namespace halation::test
