// A reduction's variables: whole axes, and ranges with constant ends or others.
//
// Ends that come with the call make an axis of their own, so a loop takes only those points. Ends
// that differ from element to element, or from point to point, make the widest range and a test.
#include <utility>

#include "compiler/check/axes.h"
#include "compiler/check/formulas.h"
#include "compiler/ir/extents.h"
#include "compiler/ir/rewrite.h"

namespace halation::compiler {
namespace {

// A kernel might round the floats otherwise than the runtime does, so it is told the result. A plan
// can then assume it, too.
Value as_extent(Graph& graph, Value end) {
  if (end->range.size() > limits::window) return end;
  const Value before = graph.integer(end->range.low - 1);
  const Value extent = graph.make(Op::subtract, {end, before});
  auto axis =
      static_cast<int>(std::ranges::find(graph.axes, extent, &Axis::derived) - graph.axes.begin());
  if (axis == std::ssize(graph.axes)) axis = graph.add_derived_axis("end", extent);
  graph.axes[axis].ends_window = true;
  return graph.within(graph.make(Op::add, {graph.extent(axis), before}), end->range);
}

}  // namespace

const Syntax* clause_of(const Syntax& reduction, std::string_view text) {
  const auto found = std::ranges::find_if(reduction.parts, [&](const Syntax& part) {
    return part.form == Syntax::Form::clause && part.text == text;
  });
  return found == reduction.parts.end() ? nullptr : found->parts.data();
}

int Formulas::bind_axis(const Syntax& binder, const Syntax& reduction) {
  if (!scope_->symbols.contains(binder.text) && !locals_.contains(binder.text)) {
    reject(binder.span, "'", binder.text, "' is not an axis; give it a range, as in ", binder.text,
           " in 0..2");
  }
  int axis = axis_named({Syntax::Form::name, binder.text, binder.span});
  // Under another name, as in a function's argument, the outer index keeps its meaning.
  const bool is_taken = std::ranges::any_of(locals_, [&](const auto& local) {
    const auto has_index = [&](Value node) {
      return node->variables.contains(graph_->axes[axis].variable);
    };
    const auto is_named = [&](const Syntax& part) { return part.text == local.first; };
    const std::optional<Typed>& own = local.second.value;
    return local.first != binder.text && own && std::ranges::any_of(own->nodes(), has_index) &&
           reduction.find(is_named) != nullptr;
  });
  if (is_taken) axis = twin_of(*graph_, axis);
  hides_own_index_ |= recurrence_ && recurrence_->axis == axis;
  bind(binder.text, axis);
  return graph_->axes[axis].variable;
}

Value Formulas::end_of_range(const Syntax& syntax, const char* what) {
  const Typed end = value(syntax);
  if (end.is_constant()) return graph_->integer(whole_number(syntax, what, range_of(HALATION_I32)));
  if (!end.is_integer()) reject(syntax.span, what, " is a whole number; use '//' to divide");
  const Value whole = end.is_plain() ? end.node() : arithmetic_.cast(end, HALATION_I64);
  return is_extent_formula(whole) && has_floats(whole) ? as_extent(*graph_, whole) : whole;
}

int Formulas::bind_range(const Syntax& binder, std::vector<Value>& tests) {
  const Value low = end_of_range(binder.parts[0], "the start of a range");
  const Value high = end_of_range(binder.parts[1], "the end of a range");
  const Range widest{low->range.low, high->range.high};
  if (widest.size() < 1) {
    reject(binder.span, "this range is empty; write ", decimal(widest.high), "..",
           decimal(widest.low));
  }
  const bool is_fixed = low->is_constant() && high->is_constant();
  if (widest.size() * window_ > limits::window || !range_of(HALATION_I32).contains(widest)) {
    reject(binder.span, "this ", is_fixed ? "makes" : "may make", " a window of more than ",
           limits::window, " points, which is the limit; ",
           is_fixed ? "filter along one axis in each of two stages"
                    : "give its params a range, as in param r: i32 in 0..64, or clamp its ends");
  }
  window_ *= static_cast<int64_t>(widest.size());
  if (!is_fixed && is_extent_formula(low) && is_extent_formula(high)) {
    const Value steps = graph_->make(Op::subtract, {high, low});
    const int axis =
        graph_->add_derived_axis(binder.text, graph_->make(Op::add, {steps, graph_->integer(1)}));
    graph_->axes[axis].first = low;
    locals_[binder.text] = {
        graph_->within(graph_->make(Op::add, {graph_->index(axis), low}), widest)};
    return graph_->axes[axis].variable;
  }
  const int variable = graph_->add_variable({none, widest});
  const Value own = graph_->variable(variable);
  tests.push_back(graph_->make(Op::less_equal, {low, own}));
  tests.push_back(graph_->make(Op::less_equal, {own, high}));
  locals_[binder.text] = {own};
  return variable;
}

Terms Formulas::terms_of(const Syntax& reduction, const std::vector<Syntax>& keys) {
  const auto outer = std::tuple(locals_, window_, hides_own_index_, is_guarded_);
  std::vector<Value> inside = std::exchange(inside_, {});
  std::vector<int> bound;
  std::vector<Value> tests{graph_->integer(1)};
  for (std::set<std::string> seen; const Syntax& binder : reduction.parts) {
    if (binder.form != Syntax::Form::binder) break;
    if (!seen.insert(binder.text).second)
      reject(binder.span, "'", binder.text, "' is named twice; rename one");
    bound.push_back(binder.parts.empty() ? bind_axis(binder, reduction)
                                         : bind_range(binder, tests));
  }
  // `...` may stand for no axis.
  if (bound.empty()) bound.push_back(graph_->add_variable({none, {0, 0}}));
  if (!combined(*graph_, Op::minimum, tests)->equals(1)) {
    is_guarded_ = true;
    if (reduction.text.starts_with("arg") && bound.size() > 1) {
      reject(reduction.span, "a position over several ranges needs a rectangle; give them fixed ",
             "ends, and leave points out with 'if'");
    }
  }
  if (const Syntax* condition = clause_of(reduction, "if")) {
    tests.push_back(arithmetic_.truth(value(*condition)));
    is_guarded_ = true;
  }
  const Value present = combined(*graph_, Op::minimum, tests);

  const bool has_term = !reduction.parts.empty() &&
                        reduction.parts.back().form != Syntax::Form::binder &&
                        reduction.parts.back().form != Syntax::Form::clause;
  if (!has_term && reduction.text != "count")
    reject(reduction.span, "a formula is missing; write ", reduction.text, "(x: a[x])");
  Terms terms{bound, present, has_term ? value(reduction.parts.back()) : graph_->integer(1)};
  if (reduction.text == "count") terms.term = arithmetic_.truth(terms.term);
  terms.keys = values(keys);

  const Value harmless =
      graph_->make(Op::select, {present, reads_are_inside(), graph_->integer(1)});
  inside.push_back(graph_->reduce(Op::minimum, bound, harmless));
  inside_ = std::move(inside);
  std::tie(locals_, window_, hides_own_index_, is_guarded_) = outer;
  return terms;
}

}  // namespace halation::compiler
