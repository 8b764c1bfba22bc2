// The stages that are made of a test of every element: a list, and the labels of regions.
#include "compiler/check/stages.h"
#include "contract/pipeline.h"

namespace halation::compiler {
namespace {

using contract::pipeline::max_marks;

// A read of the test's results, and their axes.
std::pair<Value, std::vector<int>> mask_of(Stage& stage, bool has_seeds = false) {
  Graph& graph = stage.scope.graph;
  const Terms terms = stage.formulas.terms_of(stage.formula);
  const Arithmetic& arithmetic = stage.formulas.arithmetic();
  const auto reaches = [&](int level) {
    return graph.make(
        Op::minimum,
        {arithmetic.compare(Op::less_equal, graph.integer(level), terms.term), terms.present});
  };
  const Value marks = has_seeds
                          ? graph.make(Op::add, {reaches(1), reaches(2)})
                          : graph.make(Op::minimum, {arithmetic.truth(terms.term), terms.present});
  Array mask{Mask{marks}, "", {}, {}, HALATION_U8, {0, has_seeds ? 2 : 1}};
  for (const int variable : terms.bound) {
    if (graph.is_range(variable)) {
      reject(stage.formula.span, stage.formula.text, " takes whole axes; write ",
             stage.formula.text, "(y, x: a[y, x] > 0)");
    }
    mask.axes.push_back(graph.variables[variable].axis);
  }
  require_rank(mask.axes.size(), stage.formula.span);
  return {stage.add_part(mask, "mask"), mask.axes};
}

}  // namespace

Typed listed(Stage& stage) {
  Graph& graph = stage.scope.graph;
  const Declaration& declaration = stage.declaration;
  const auto [mask, axes] = mask_of(stage);
  const std::vector<Syntax>& names = declaration.axes;
  const bool has_column = names.size() == 2;
  if (!declaration.option || (!has_column && (names.size() != 1 || axes.size() > 1))) {
    reject(stage.array.span, "a list has an axis for its entries, one for their indices, and a ",
           "limit; write ", declaration.name.text, "[n, k] = where(...) limit 1000");
  }
  const int64_t limit = stage.formulas.whole_number(declaration.option->parts[0], "the limit",
                                                    {1, HALATION_PIPELINE_MAX_EXTENT});
  if (stage.scope.symbols.contains(names[0].text)) {
    reject(names[0].span, "a list's first axis is as long as the list; give it a name of its own");
  }
  const int entries = stage.axes.find_or_add(names[0]);
  // An index of one value would be a constant, even where the list is empty.
  graph.variables[graph.axes[entries].variable].range.high = std::max<int64_t>(limit, 2) - 1;
  const Value place = stage.add_part(
      {List{mask, limit}, "", {}, {entries}, HALATION_I32, {0, max_marks - 1}}, "places");
  graph.axes[entries].list = place->array();
  stage.array.axes = {entries};
  if (has_column) stage.array.axes.push_back(stage.axes.fix(names[1], std::ssize(axes)));

  Value index = nullptr, rest = place;
  for (auto position = std::ssize(axes); position-- > 0;) {
    const Value extent = graph.extent(axes[position]);
    const Value own = graph.within(position == 0 ? rest : graph.make(Op::modulo, {rest, extent}),
                                   {0, extent->range.high - 1});
    rest = graph.make(Op::floor_divide, {rest, extent});
    const Value is_own =
        graph.make(Op::equal, {graph.index(stage.array.axes.back()), graph.integer(position)});
    index = index == nullptr ? own : graph.make(Op::select, {is_own, own, index});
  }
  return {index, HALATION_I64};
}

Typed labels(Stage& stage) {
  const Declaration& declaration = stage.declaration;
  const bool is_seeded = stage.formula.text == "hysteresis";
  const auto [mask, axes] = mask_of(stage, is_seeded);
  stage.bind_axes(declaration.axes.size());
  if (declaration.axes.empty()) stage.array.axes = axes;
  if (axes.size() > 3 || stage.array.axes != axes) {
    reject(stage.formula.span, "regions have up to 3 axes, which are the stage's own; write ",
           declaration.name.text, "[y, x] = ", stage.formula.text, "(y, x: a[y, x])");
  }
  const int64_t connectivity =
      declaration.option ? stage.formulas.whole_number(declaration.option->parts[0],
                                                       "the connectivity", {1, std::ssize(axes)})
                         : 1;
  const Components regions{mask, static_cast<int>(connectivity), is_seeded};
  const halation_type type = is_seeded ? HALATION_U8 : HALATION_I32;
  return {stage.add_part({regions, "", {}, axes, type, {0, is_seeded ? 1 : max_marks}}, "regions"),
          type};
}

}  // namespace halation::compiler
