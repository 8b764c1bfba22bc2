#include "compiler/check/border_clause.h"

#include <algorithm>

#include "contract/elements.h"

namespace halation::compiler {
namespace {

// In the order of halation_border.
const std::vector<std::string>& mode_names() {
  static const std::vector<std::string> all{"edge",       "constant", "symmetric",
                                            "reflect101", "wrap",     "interior"};
  return all;
}

halation_border mode_of(const Syntax& mode) {
  const std::string& name = mode.text;
  if (name == "reflect" || name == "mirror") {
    reject(mode.span, "'", name,
           "' means two things elsewhere; write symmetric for c b a | a b c, ",
           "or reflect101 for c b | a b c");
  }
  const auto found = std::ranges::find(mode_names(), name);
  if (found == mode_names().end()) {
    reject(mode.span, "there is no border '", name, "'",
           suggestion(name, mode_names(), "; there are " + joined(mode_names())));
  }
  const auto border = static_cast<halation_border>(found - mode_names().begin());
  const size_t most = border == HALATION_BORDER_CONSTANT ? 1 : 0;
  if (border != HALATION_BORDER_INTERIOR && mode.parts.size() > most) {
    reject(mode.span, "there are too many values; write ", name, most == 1 ? "(0)" : "");
  }
  return border;
}

Typed fill_of(Scope& scope, const Region& region, const Syntax& mode) {
  if (mode.parts.empty()) return scope.graph.integer(0);
  Typed fill = Formulas(scope, region).value(mode.parts[0]);
  for (const Value node : nodes_under(fill.nodes())) {
    if (node->op == Op::read || node->op == Op::reduce) {
      reject(mode.parts[0].span,
             "a border's value is made of numbers and params; use one of those");
    }
  }
  return fill;
}

// As in the built-in filters, an array of integers takes no value that its type does not hold. But
// a stage with no type of its own widens, and so does a read for a formula of params.
Fill fill_for(Scope& scope, const Array& array, bool is_declared, const Syntax& mode) {
  const Region region{text_of(scope.prefix, array.name, ' ', mode.span.begin)};
  if (array.type == HALATION_F64) scope.precision.require_f64(region);
  const Typed fill = fill_of(scope, region, mode).mapped(std::identity());
  const Arithmetic arithmetic(scope.graph, scope.precision, region);
  if (!is_integer(array.type)) return {arithmetic.cast(fill, array.type)};
  const bool is_param = fill.is_plain() && fill.node()->op == Op::param;
  if (fill.is_integer() && (!is_declared || (!fill.is_constant() && !is_param))) return {fill};

  const halation_type type = is_declared ? array.type : HALATION_I64;
  const Value stored = arithmetic.cast(fill, type);
  if (arithmetic.compare(Op::equal, stored, fill)->equals(1)) return {stored};
  if (is_param && is_declared) return {.value = stored, .param = fill.node()->param()};
  const std::string mend = is_declared ? text_of("write one from ", decimal(range_of(type).low),
                                                 " to ", decimal(range_of(type).high))
                                       : "write a whole number";
  return {stored, CompileError(
                      mode.parts[0].span,
                      text_of("a constant border of '", array.name, "' needs a value of its type, ",
                              contract::type_name(array.type), "; ", mend, ", or give '",
                              array.name, "' another type or a border of its own"))};
}

}  // namespace

Borders borders_of(Scope& scope, const Array& array, const std::vector<int>& axes,
                   const std::vector<Syntax>& of_file, const Declaration& declaration) {
  const std::vector<Syntax>& own = declaration.borders;
  const std::string& name = declaration.name.text;
  std::vector<const Syntax*> chosen(axes.size());
  Borders borders;
  for (size_t position = 0; position < axes.size(); ++position) borders.inherited.insert(position);
  const auto choose = [&](const Syntax& item, bool is_own) {
    const bool labelled = item.form == Syntax::Form::labelled;
    const Syntax& mode = labelled ? item.parts[0] : item;
    if (mode_of(mode) == HALATION_BORDER_INTERIOR) {
      if (is_own && !labelled && declaration.form == Declaration::Form::stage) return;
      reject(item.span,
             "interior belongs to a whole stage; write a[y, x] border interior(0) = ...");
    }
    const int axis = labelled ? scope.axis({Syntax::Form::name, item.text, item.span}) : none;
    if (labelled && is_own && std::ranges::count(axes, axis) == 0) {
      reject(item.span, "'", name, "' has no axis '", item.text, "'; name one of its own");
    }
    for (size_t position = 0; position < chosen.size(); ++position) {
      if (labelled && axes[position] != axis) continue;
      chosen[position] = &mode;
      if (is_own) borders.inherited.erase(position);
    }
  };
  for (const auto* clause : {&of_file, &own}) {
    for (const bool labelled : {false, true}) {
      for (const Syntax& item : *clause) {
        if ((item.form == Syntax::Form::labelled) == labelled) choose(item, clause == &own);
      }
    }
  }
  const bool is_declared = declaration.type || declaration.form == Declaration::Form::input;
  for (const Syntax* mode : chosen) {
    borders.modes.push_back(mode != nullptr ? mode_of(*mode) : HALATION_BORDER_EDGE);
    if (borders.modes.back() != HALATION_BORDER_CONSTANT) continue;
    const Fill fill =
        within_limits(mode->span, [&] { return fill_for(scope, array, is_declared, *mode); });
    if (!borders.fill) borders.fill = fill;
    if (borders.fill->value.limbs != fill.value.limbs ||
        borders.fill->refusal.has_value() != fill.refusal.has_value()) {
      reject(mode->span, "a corner of '", name, "' would have two values; give its axes one");
    }
  }
  return borders;
}

std::optional<Interior> interior_of(Scope& scope, const Region& region, const Array& stage,
                                    const std::vector<Syntax>& clause) {
  const auto mode = std::ranges::find_if(clause, [](const Syntax& item) {
    return item.form != Syntax::Form::labelled && item.text == "interior";
  });
  if (mode == clause.end()) return std::nullopt;
  Graph& graph = scope.graph;
  Interior interior{fill_of(scope, region, *mode), graph.integer(1)};
  const auto keep_clear = [&](int axis, const Syntax& margin) {
    const int64_t width =
        Formulas(scope).whole_number(margin, "a margin", {0, HALATION_PIPELINE_MAX_EXTENT});
    for (const int64_t offset : {-width, width}) {
      const Value index = graph.make(Op::add, {graph.index(axis), graph.integer(offset)});
      interior.kept =
          graph.make(Op::minimum, {interior.kept, graph.make(Op::inside, {index}, AxisId{axis})});
    }
  };
  for (size_t position = 1; position < mode->parts.size(); ++position) {
    const Syntax& margin = mode->parts[position];
    const bool labelled = margin.form == Syntax::Form::labelled;
    const int axis = labelled ? scope.axis({Syntax::Form::name, margin.text, margin.span})
                     : position <= stage.axes.size() ? stage.axes[position - 1]
                                                     : none;
    if (std::ranges::count(stage.axes, axis) == 0) {
      reject(margin.span, "this margin is for no axis of '", stage.name, "'; remove it");
    }
    if (!labelled && mode->parts.size() == 2) {
      for (const int each : stage.axes) keep_clear(each, margin);
    } else {
      keep_clear(axis, labelled ? margin.parts[0] : margin);
    }
  }
  return interior;
}

}  // namespace halation::compiler
