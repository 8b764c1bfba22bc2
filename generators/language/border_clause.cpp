#include "generators/language/border_clause.h"

#include <algorithm>

#include "halation/pipeline.h"

namespace halation::language {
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

Value fill_of(Scope& scope, const Syntax& mode) {
  if (mode.parts.empty()) return scope.graph.integer(0);
  const Value fill = Formulas(scope).value(mode.parts[0]).value;
  for (const Value node : nodes_under({fill})) {
    if (node->op == Op::read || node->op == Op::reduce) {
      reject(mode.parts[0].span,
             "a border's value is made of numbers and params; use one of those");
    }
  }
  return fill;
}

// An integer stage with no type of its own widens to hold an integer value.
Value stored_in(Scope& scope, int id, Value fill) {
  const Array& array = scope.graph.arrays[id];
  if (is_integer(array.type) && !scope.typed_arrays.contains(id)) {
    return fill->is_integer() ? fill : scope.graph.make(Op::cast, {fill}, HALATION_I32);
  }
  return scope.graph.make(Op::cast, {fill}, array.type);
}

}  // namespace

void apply_borders(Scope& scope, int array, const std::vector<Syntax>& of_file,
                   const std::vector<Syntax>& own) {
  Array& target = scope.graph.arrays[array];
  std::vector<const Syntax*> chosen(target.axes.size());
  const auto choose = [&](const Syntax& item, bool is_own) {
    const bool labelled = item.form == Syntax::Form::labelled;
    const Syntax& mode = labelled ? item.parts[0] : item;
    if (mode_of(mode) == HALATION_BORDER_INTERIOR) {
      if (is_own && !labelled && target.role == Array::Role::stage) return;
      reject(item.span,
             "interior belongs to a whole stage; write a[y, x] border interior(0) = ...");
    }
    const int axis = labelled ? scope.axis({Syntax::Form::name, item.text, item.span}) : none;
    if (labelled && is_own && std::ranges::count(target.axes, axis) == 0) {
      reject(item.span, "'", target.name, "' has no axis '", item.text, "'; name one of its own");
    }
    for (size_t position = 0; position < chosen.size(); ++position) {
      if (!labelled || target.axes[position] == axis) chosen[position] = &mode;
    }
  };
  for (const auto* clause : {&of_file, &own}) {
    for (const bool labelled : {false, true}) {
      for (const Syntax& item : *clause) {
        if ((item.form == Syntax::Form::labelled) == labelled) choose(item, clause == &own);
      }
    }
  }
  for (const Syntax* mode : chosen) {
    target.borders.push_back(mode != nullptr ? mode_of(*mode) : HALATION_BORDER_EDGE);
    if (target.borders.back() != HALATION_BORDER_CONSTANT) continue;
    const Value fill = stored_in(scope, array, fill_of(scope, *mode));
    if (target.fill != nullptr && target.fill != fill) {
      reject(mode->span, "a corner of '", target.name,
             "' would have two values; give its axes one");
    }
    target.fill = fill;
  }
}

std::optional<Interior> interior_of(Scope& scope, const Array& stage,
                                    const std::vector<Syntax>& clause) {
  const auto mode = std::ranges::find_if(clause, [](const Syntax& item) {
    return item.form != Syntax::Form::labelled && item.text == "interior";
  });
  if (mode == clause.end()) return std::nullopt;
  Graph& graph = scope.graph;
  Interior interior{fill_of(scope, *mode), graph.integer(1)};
  const auto keep_clear = [&](int axis, const Syntax& margin) {
    const int64_t width =
        Formulas(scope).whole_number(margin, "a margin", {0, HALATION_PIPELINE_MAX_EXTENT});
    for (const int64_t offset : {-width, width}) {
      const Value index = graph.make(Op::add, {graph.index(axis), graph.integer(offset)});
      interior.kept =
          graph.make(Op::minimum, {interior.kept, graph.make(Op::inside, {index}, axis)});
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

}  // namespace halation::language
