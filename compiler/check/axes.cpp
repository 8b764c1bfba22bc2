#include "compiler/check/axes.h"

#include "compiler/check/formulas.h"
#include "compiler/ir/extents.h"
#include "compiler/ir/rewrite.h"

namespace halation::compiler {
namespace {

// In terms of the axes that have no formula, so that equal extents are one node.
Value resolved(Graph& graph, Value extent) {
  Replacements known;
  const auto resolve = [&](Value formula) { return replaced(graph, formula, known); };
  for (int axis = 0; axis < std::ssize(graph.axes); ++axis) {
    if (const Value derived = graph.axes[axis].derived)
      known[graph.extent(axis)] = graph.make(Op::maximum, {resolve(derived), graph.integer(0)});
  }
  return resolve(extent);
}

bool is_made_of_earlier(Value extent, int axis) {
  return std::ranges::none_of(nodes_under({extent}), [&](Value node) {
    return node->op == Op::extent && node->axis() >= axis;
  });
}

}  // namespace

bool is_extent_formula(const Typed& value) {
  return value.is_plain() && is_extent_formula(value.node());
}

int twin_of(Graph& graph, int axis) {
  const Axis& own = graph.axes[axis];
  return own.fixed > 0 ? graph.add_axis(own.name, own.fixed)
                       : graph.add_derived_axis(own.name, graph.extent(axis));
}

bool Axes::is_named(int axis) const {
  return std::ranges::any_of(scope_.symbols, [&](const auto& symbol) {
    return symbol.second.form == Symbol::Form::axis && symbol.second.id == axis;
  });
}

int Axes::find_or_add(const Syntax& name, int64_t fixed) {
  if (const Symbol* known = scope_.find(name.text, Symbol::Form::axis)) return known->id;
  require_room(++count_, limits::named_axes, "axes", name.span);
  const int axis =
      graph_.add_axis(scope_.prefix + name.text.substr(name.text.find_first_not_of('.')), fixed);
  scope_.add(name, {Symbol::Form::axis, axis});
  return axis;
}

int Axes::fix(const Syntax& name, int64_t extent) {
  const int id = find_or_add(name, extent);
  Axis& axis = graph_.axes[id];
  if (!axis.is_given() && axis.fixed != extent) {
    reject(name.span, "axis '", name.text, "' has another extent already, and here it has ", extent,
           "; give this one another name");
  }
  axis.fixed = extent;
  return id;
}

void Axes::define(const Syntax& name, const Syntax& formula) {
  Formulas formulas(scope_, {}, Formulas::Use::extent);
  const Typed extent = formulas.value(formula);
  if (extent.is_constant()) {
    fix(name, formulas.whole_number(formula, "an extent", {1, HALATION_PIPELINE_MAX_EXTENT}));
    return;
  }
  if (!is_extent_formula(extent)) {
    reject(formula.span, "an extent is an integer made of axes, params, numbers, arithmetic, min ",
           "and max; write one such as (y + 1) // 2 or i32(0.75 * y)");
  }
  if (scope_.find(name.text, Symbol::Form::axis) != nullptr)
    reject(name.span, "axis '", name.text, "' has an extent already; rename it");
  // Two calls that halve one axis give arrays that line up, and so can share a kernel.
  for (int other = 0; other < std::ssize(graph_.axes) && !scope_.prefix.empty(); ++other) {
    const Axis& known = graph_.axes[other];
    if (known.derived == extent.node() && known.first == nullptr && !is_named(other))
      return scope_.add(name, {Symbol::Form::axis, other});
  }
  const int axis = find_or_add(name);
  graph_.axes[axis].derived = extent.node();
}

// An input's axis takes the other's extent, which each call then checks.
void Axes::make_equal(const Syntax& name, int own, int other) {
  const Value first = resolved(graph_, graph_.extent(own));
  const Value second = resolved(graph_, graph_.extent(other));
  if (first == second) return;
  for (const auto& [axis, extent] : {std::pair(own, second), std::pair(other, first)}) {
    if (!graph_.axes[axis].is_given() || !is_made_of_earlier(extent, axis)) continue;
    if (extent->is_constant()) {
      graph_.axes[axis].fixed = static_cast<int64_t>(extent->range.low);
    } else {
      graph_.axes[axis].derived = extent;
    }
    return;
  }
  const auto told = [&](int axis) {
    const Axis& along = graph_.axes[axis];
    return along.fixed > 0 ? std::to_string(along.fixed) : "that of '" + along.name + "'";
  };
  reject(name.span, "the extent of '", name.text, "' is ", told(own), ", and here it would be ",
         told(other), ", which is another; give arrays that have the same axes");
}

int Axes::match(const Syntax& name, int axis) {
  const Symbol* const known = scope_.find(name.text, Symbol::Form::axis);
  const bool is_first = matched_.insert(name.text).second;
  if (known == nullptr) {
    scope_.add(name, {Symbol::Form::axis,
                      is_named(axis) && !scope_.prefix.empty() ? twin_of(graph_, axis) : axis});
  } else if (known->id != axis) {
    make_equal(name, known->id, axis);
    // A callee's stages then lie along its argument's own axis.
    if (is_first && !is_named(axis)) scope_.symbols.at(name.text).id = axis;
  }
  return scope_.symbols.at(name.text).id;
}

}  // namespace halation::compiler
