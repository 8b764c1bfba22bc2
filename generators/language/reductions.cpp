// Every reduction becomes sums, products, minima and maxima.
#include <algorithm>
#include <utility>

#include "generators/language/formulas.h"
#include "generators/language/limits.h"
#include "generators/language/rewrite.h"
#include "generators/language/typing.h"

namespace halation::language {

const std::vector<std::string>& reduction_names() {
  static const std::vector<std::string> all{"sum",    "prod",   "mean",  "min",    "max",
                                            "argmin", "argmax", "count", "median", "cumsum"};
  return all;
}

namespace {

bool is_axis(const Graph& graph, int variable) {
  return graph.variables[variable].axis != none;
}

}  // namespace

std::vector<int> Formulas::bind_all(const Syntax& reduction) {
  std::vector<int> bound;
  std::map<std::string, int> own;
  for (const Syntax& binder : reduction.parts) {
    if (binder.form != Syntax::Form::binder) break;
    if (own.contains(binder.text))
      reject(binder.span, "'", binder.text, "' is named twice; rename one");
    if (binder.parts.empty()) {
      if (!scope_->symbols.contains(binder.text)) {
        reject(binder.span, "'", binder.text, "' is not an axis; give it a range, as in ",
               binder.text, " in 0..2");
      }
      bound.push_back(
          graph_->axes[scope_->axis({Syntax::Form::name, binder.text, binder.span})].variable);
    } else {
      const Range ends = range_of(HALATION_I32);
      const int64_t low = whole_number(binder.parts[0], "the start of a range", ends);
      const int64_t high = whole_number(binder.parts[1], "the end of a range", ends);
      if (high < low) reject(binder.span, "this range is empty; write ", high, "..", low);
      window_ *= high - low + 1;
      if (window_ > limits::window) {
        reject(binder.span, "this makes a window of more than ", limits::window,
               " points, which is the limit; filter along one axis in each of two stages");
      }
      bound.push_back(graph_->add_variable({none, {low, high}}));
    }
    own[binder.text] = bound.back();
  }
  for (const auto& [name, variable] : own) variables_[name] = variable;
  return bound;
}

Typed Formulas::term_of(const Syntax& reduction) {
  const bool counts = reduction.text == "count";
  if (reduction.parts.back().form == Syntax::Form::binder) {
    if (!counts)
      reject(reduction.span, "a formula is missing; write ", reduction.text, "(x: a[x])");
    return graph_->integer(1);
  }
  const Typed term = value(reduction.parts.back());
  return counts ? arithmetic_.truth(term.value) : term;
}

Typed Formulas::reduction(const Syntax& syntax) {
  if (std::ranges::find(reduction_names(), syntax.text) == reduction_names().end()) {
    reject(syntax.span, "there is no reduction '", syntax.text, "'",
           suggestion(syntax.text, reduction_names(), "; there are " + joined(reduction_names())));
  }
  if (syntax.text == "cumsum") return running_sum(syntax);
  const auto outer_variables = variables_;
  const int64_t outer_window = window_;
  const std::vector<int> bound = bind_all(syntax);
  std::vector<Value> outer_inside = std::exchange(inside_, {});
  const Typed term = term_of(syntax);
  outer_inside.push_back(graph_->reduce(Op::minimum, bound, reads_are_inside()));
  inside_ = std::move(outer_inside);
  variables_ = outer_variables;
  window_ = outer_window;
  return reduced(syntax, bound, term);
}

Typed Formulas::reduced(const Syntax& syntax, const std::vector<int>& bound, const Typed& term) {
  const std::string& name = syntax.text;
  if (name == "median") return median(syntax, bound, term);
  const Value promoted = arithmetic_.promoted({term.value})[0];
  const bool whole = std::ranges::any_of(bound, [&](int each) { return is_axis(*graph_, each); });
  if (name == "sum" || name == "prod" || name == "count") {
    const Value result = total(name == "prod" ? Op::multiply : Op::add, bound, promoted);
    return whole && result->is_integer() ? Typed(result, HALATION_I64) : result;
  }
  if (name == "mean") {
    Value count = graph_->integer(1);
    const bool wrapped = std::exchange(graph_->wraps, true);
    for (const int variable : bound) count = graph_->make(Op::multiply, {count, length(variable)});
    graph_->wraps = wrapped;
    return arithmetic_.quotient(total(Op::add, bound, promoted), count);
  }
  for (const int variable : bound) {
    if (is_axis(*graph_, variable)) needs_.insert({graph_->variables[variable].axis, 1});
  }
  const Op op = name.ends_with("min") ? Op::minimum : Op::maximum;
  if (name.starts_with("arg")) return {position_of(op, bound, term.value), HALATION_I64};
  return {graph_->reduce(op, bound, term.value), term.type};
}

Value Formulas::length(int variable) {
  const int axis = graph_->variables[variable].axis;
  return axis == none ? graph_->integer(graph_->count(variable))
                      : graph_->make(Op::extent, {}, axis);
}

Value Formulas::total(Op op, const std::vector<int>& bound, Value term) {
  return graph_->make(reduction_with_range(*graph_, op, bound, term));
}

// The first position that holds the extreme, or a NaN.
Value Formulas::position_of(Op op, const std::vector<int>& bound, Value term) {
  Value position = graph_->variable(bound[0]);
  if (bound.size() > 1) {
    position = graph_->integer(0);
    for (const int variable : bound) {
      const Value first = graph_->integer(graph_->variables[variable].range.low);
      const Value step = graph_->make(Op::subtract, {graph_->variable(variable), first});
      const Value before = graph_->make(Op::multiply, {position, length(variable)});
      // No array is so large, and this keeps the range within 64 bits.
      const Value most = graph_->integer(variable == bound.back() ? limits::elements : 1LL << 32);
      position = graph_->make(Op::minimum, {graph_->make(Op::add, {before, step}), most});
    }
  }
  const Value is_extreme = graph_->make(Op::equal, {term, graph_->reduce(op, bound, term)});
  const Value found = graph_->make(Op::maximum, {is_extreme, arithmetic_.is_nan(term)});
  return graph_->reduce(Op::minimum, bound,
                        arithmetic_.select(found, position, graph_->integer(position->range.high)));
}

// As NumPy's: of an even number, the mean of the two in the middle.
Typed Formulas::median(const Syntax& syntax, const std::vector<int>& bound, const Typed& term) {
  if (std::ranges::any_of(bound, [&](int each) { return is_axis(*graph_, each); })) {
    reject(syntax.span, "median takes ranges alone; write median(i in 0..2: a[y, x, i])");
  }
  if (points(*graph_, bound).high > limits::median_window) {
    reject(syntax.span, "this median has more than ", limits::median_window,
           " points, which is the limit; halation-stencil takes larger ones");
  }
  std::vector<Value> terms;
  for_each_point(*graph_, bound, [&](const Replacements& point) {
    terms.push_back(replaced(*graph_, term.value, point));
  });
  const int middle = static_cast<int>(terms.size() / 2);
  const Value upper = graph_->make(Op::ranked, terms, middle);
  if (terms.size() % 2 == 1) return {upper, term.type};
  const Value lower = graph_->make(Op::ranked, terms, middle - 1);
  return arithmetic_.quotient(arithmetic_.apply(Op::add, {lower, upper}), graph_->integer(2));
}

Typed Formulas::running_sum(const Syntax& syntax) {
  const Syntax& binder = syntax.parts[0];
  if (syntax.parts.size() != 2 || !binder.parts.empty() ||
      syntax.parts[1].form == Syntax::Form::binder) {
    reject(syntax.span, "cumsum runs along one whole axis; write cumsum(x: a[y, x])");
  }
  const Syntax name{Syntax::Form::name, binder.text, binder.span};
  const int along = scope_->axis(name);
  std::set<int> variables = named(name).value->variables;
  Array scan{.role = Array::Role::scan, .name = "cumsum", .span = syntax.span};
  scan.body = value(syntax.parts[1]).value;
  scan.reduced = {along};
  variables.insert(graph_->axes[along].variable);
  variables.insert(scan.body->variables.begin(), scan.body->variables.end());
  for (const int variable : variables) {
    if (!is_axis(*graph_, variable) || scan.axes.size() == limits::rank) {
      reject(syntax.span, "cumsum cannot depend on a range, or on more than ", limits::rank,
             " axes; make it a stage of its own");
    }
    scan.axes.push_back(graph_->variables[variable].axis);
  }
  const bool exact = scan.body->is_integer();
  scan.type = exact ? HALATION_I64 : HALATION_F64;
  const Range count{1, points(*graph_, {graph_->axes[along].variable}).high};
  if (exact) scan.range = wrapped(scan.body->range * count);
  scan.needs = needs_;
  const Value sum = graph_->make(Op::read, graph_->indices(scan.axes), graph_->add_array(scan));
  if (exact) return {sum, HALATION_I64};
  return graph_->convert(sum, arithmetic_.promoted({scan.body})[0]->kind);
}

Typed Formulas::histogram(const Syntax& reduction, const Syntax& key, Array& fold) {
  if (reduction.form != Syntax::Form::reduction ||
      (reduction.text != "count" && reduction.text != "sum")) {
    reject(reduction.span, "'by' follows a count() or a sum() alone; compute the rest in the next ",
           "stage");
  }
  const std::vector<int> bound = bind_all(reduction);
  for (const int variable : bound) {
    const int axis = graph_->variables[variable].axis;
    if (axis == none || std::ranges::find(fold.axes, axis) != fold.axes.end()) {
      reject(reduction.span, "'by' needs whole axes that the stage does not have; write ",
             "count(y, x: ...) by a[y, x]");
    }
    fold.reduced.push_back(axis);
  }
  fold.body = term_of(reduction).value;
  if (!fold.body->is_integer()) {
    reject(reduction.span, "'by' sums integers alone, since they add up the same in any order; ",
           "scale and round the terms, as in i32(1000 * a)");
  }
  const Typed typed = value(key);
  if (!typed.value->is_integer()) reject(key.span, "a key is an integer; round it, as in u8(a)");
  fold.key = typed.value;
  fold.type = HALATION_I64;
  fold.range = wrapped(fold.body->range * Range{0, points(*graph_, bound).high});
  return typed;
}

}  // namespace halation::language
