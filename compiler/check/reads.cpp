// A read of an array: its indices, its border, and what it takes for granted of the extents.
#include <algorithm>

#include "compiler/check/formulas.h"
#include "compiler/ir/linear.h"
#include "contract/elements.h"

namespace halation::compiler {
namespace {

std::string with_axes(const Graph& graph, const Array& array, const std::string& word) {
  const auto name = [&](int axis) { return graph.axes[axis].name; };
  if (array.is<Table>()) return word + (array.axes.size() > 1 ? "[j, i]" : "[i]");
  return array.axes.empty() ? word : word + "[" + joined(array.axes, ", ", name) + "]";
}

}  // namespace

Typed Formulas::read(const Symbol& array, const Syntax& syntax) {
  const Array& source = graph_->arrays[array.id];
  if (syntax.parts.size() != source.axes.size()) {
    reject(syntax.span, "'", syntax.text, "' has ", source.axes.size(),
           source.axes.size() == 1 ? " axis" : " axes", "; write ",
           with_axes(*graph_, source, syntax.text));
  }
  // Only a const, an extent or a border's value is checked before the borders are.
  if (array.borders.modes.size() != source.axes.size() && !source.is<Table>())
    reject(syntax.span, "this must be known when compiling; use numbers and consts, or a stage");
  const int stepped = source.is<Past>() && recurrence_ ? recurrence_->axis : none;
  std::vector<Value> indices;
  Value present = graph_->integer(1), has_started = present;
  for (size_t position = 0; position < source.axes.size(); ++position) {
    const Span span = syntax.parts[position].span;
    const int axis = source.axes[position];
    const halation_border mode = axis == stepped || array.borders.modes.empty()
                                     ? HALATION_BORDER_EDGE
                                     : array.borders.modes[position];
    Value& index = indices.emplace_back(index_of(syntax.parts[position], axis, mode));
    if (axis == stepped) {
      require_behind(index, span);
    } else if (is_known_index(source, axis, index, span)) {
      continue;
    } else if (!index->variables.contains(graph_->axes[axis].variable)) {
      needs_.insert({axis, 1});
    }
    const Value inside = graph_->make(Op::inside, {index}, AxisId{axis});
    inside_.push_back(inside);
    if (axis == stepped) has_started = inside;
    if (mode == HALATION_BORDER_CONSTANT) present = graph_->make(Op::minimum, {present, inside});
    if (mode != HALATION_BORDER_EDGE && !inside->equals(1) &&
        array.borders.inherited.contains(position)) {
      warn_of_table(source, axis, index, span);
    }
    index = graph_->border(index, axis, mode);
  }
  Typed element = or_fill(array, present, element_of(array.id, indices));
  if (!has_started->equals(1))
    element = arithmetic_.select(has_started, element, graph_->integer(0));
  Whole& whole = scope_->whole;
  if (whole.adaptable_tables.contains(array.id)) {
    element = graph_->convert(element.node(), whole.precision.of(arithmetic_.region()));
  }
  if (const auto found = whole.untyped_floats.find(array.id); found != whole.untyped_floats.end()) {
    whole.precision.follow(found->second, arithmetic_.region());
    whole.precision.follow(arithmetic_.region(), found->second);
  }
  if (whole.typed_arrays.contains(array.id)) element.type = source.type;
  return element;
}

void Formulas::require_behind(Value index, Span span) const {
  const Recurrence along = recurrence_.value_or(Recurrence{});
  Linear offset = linear(index);
  const Value own = graph_->index(along.axis);
  if (!own->is_constant()) offset.add(own, -1);
  const bool is_behind = along.is_backward ? offset.range().low > 0 : offset.range().high < 0;
  if (is_behind && !hides_own_index_) return;
  const std::string& name = graph_->axes[along.axis].name;
  reject(span, "this may read the scan at or ahead of its own place; along ",
         along.is_backward ? "-" : "", name, " it reads strictly behind, as at ", name,
         along.is_backward ? " + 1" : " - 1");
}

// One past 64 bits becomes one that reads the same, and that is outside where it was.
Value Formulas::index_of(const Syntax& syntax, int axis, halation_border mode) {
  const Typed index = value(syntax);
  if (!index.is_integer()) {
    reject(syntax.span, "an index is an integer, and this is a float; divide with '//', or round ",
           "it with i32(a)");
  }
  if (index.is_plain()) return index.node();
  const Value near = arithmetic_.cast(index, HALATION_I64);
  if (mode == HALATION_BORDER_EDGE || mode == HALATION_BORDER_CONSTANT) return near;
  const auto apply = [&](Op op, const Typed& a, Wide b) {
    return arithmetic_.apply(op, a, graph_->integer(b));
  };
  Typed period = graph_->make(Op::extent, {}, AxisId{axis});
  if (mode == HALATION_BORDER_REFLECT101)
    period = apply(Op::maximum, apply(Op::add, period, -1), 1);
  period = apply(Op::multiply, period, 2);
  const Typed outside =
      arithmetic_.apply(Op::add, arithmetic_.apply(Op::modulo, index, period), period);
  return arithmetic_.cast(
      arithmetic_.select(graph_->make(Op::inside, {near}, AxisId{axis}), near, outside),
      HALATION_I64);
}

// Such an index takes no border.
bool Formulas::is_known_index(const Array& source, int axis, Value index, Span span) {
  const bool is_known =
      index->is_constant() || (source.is<Table>() && !index->reads && !index->variables.empty() &&
                               std::ranges::all_of(index->variables, [&](int variable) {
                                 return graph_->variables[variable].axis == none;
                               }));
  if (!is_known) return false;
  const int64_t fixed = graph_->axes[axis].fixed;
  const int64_t last = (fixed > 0 ? fixed : HALATION_PIPELINE_MAX_EXTENT) - 1;
  if (!Range{0, last}.contains(index->range)) {
    // A condition may leave out the very points that are outside.
    if (is_guarded_ && !index->is_constant()) return false;
    reject(span, "index ", decimal(index->range.low < 0 ? index->range.low : index->range.high),
           " is outside '", source.name, "'; indices run from 0 to ",
           fixed > 0 ? std::to_string(last) : "extent(" + graph_->axes[axis].name + ") - 1");
  }
  needs_.insert({axis, static_cast<int64_t>(index->range.high) + 1});
  return true;
}

// The file's border is meant for the images. A look-up table that it mirrors or wraps gives
// plausible values, so nothing else would show the mistake.
void Formulas::warn_of_table(const Array& table, int axis, Value index, Span span) {
  const Axis& along = graph_->axes[axis];
  const bool looks_up = index->reads && !index->variables.contains(along.variable) &&
                        (along.fixed > 0 || table.axes.size() == 1);
  if (!looks_up) return;
  const std::string last =
      along.fixed > 0 ? std::to_string(along.fixed - 1) : "extent(" + along.name + ") - 1";
  graph_->warnings.emplace_back(
      span, text_of("warning: this index is from ", decimal(index->range.low), " to ",
                    decimal(index->range.high), ", so it may pass the table '", table.name,
                    "' and take the file's border; write clamp(index, 0, ", last, ")",
                    table.is<Table>() ? "" : ", or declare the table with 'border edge'"));
}

Typed Formulas::element_of(int array, const std::vector<Value>& indices) {
  const std::vector<int>& parts = graph_->arrays[array].parts;
  if (parts.empty()) return graph_->make(Op::read, indices, ArrayId{array});
  Typed element = Limbs{};
  for (const int part : parts) {
    const Value own = graph_->make(Op::read, indices, ArrayId{part});
    (own->is_integer() ? element.limbs.emplace_back() : element.estimate) = own;
  }
  return element;
}

Typed Formulas::or_fill(const Symbol& array, Value present, const Typed& element) {
  if (present->equals(1) || !array.borders.fill) return element;
  const Fill& fill = *array.borders.fill;
  if (fill.refusal) throw CompileError(*fill.refusal);
  if (fill.param != none) graph_->params[fill.param].fills.insert(array.id);
  if (element.is_integer()) return arithmetic_.select(present, element, fill.value);
  return graph_->make(Op::select, {present, element.node(), fill.value.node()});
}

}  // namespace halation::compiler
