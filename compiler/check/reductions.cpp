// Every reduction becomes sums, products, minima and maxima.
#include <algorithm>
#include <utility>

#include "compiler/check/formulas.h"
#include "compiler/check/growth.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "contract/sorting_network.h"

namespace halation::compiler {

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
  return counts ? arithmetic_.truth(term) : term;
}

Typed Formulas::reduction(const Syntax& syntax) {
  if (std::ranges::find(reduction_names(), syntax.text) == reduction_names().end()) {
    reject(
        syntax.span, "there is no reduction '", syntax.text, "'",
        same_function(syntax.text, reduction_names(), "; there are " + joined(reduction_names())));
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
  if (name == "sum" || name == "prod" || name == "count") {
    Typed result = total(name == "prod" ? Op::multiply : Op::add, bound, term);
    const bool whole = std::ranges::any_of(bound, [&](int each) { return is_axis(*graph_, each); });
    if (whole && result.is_integer()) result.type = HALATION_I64;
    return result;
  }
  if (name == "mean") {
    const Typed sum = total(Op::add, bound, term);
    const Typed count = arithmetic_.exact().count(bound);
    // A count that f32 rounds costs floats no more than their sum's own rounding.
    return arithmetic_.quotient(sum,
                                sum.is_integer() ? count : arithmetic_.as_float(count, sum.kind()));
  }
  for (const int variable : bound) {
    if (is_axis(*graph_, variable)) needs_.insert({graph_->variables[variable].axis, 1});
  }
  const Op op = name.ends_with("min") ? Op::minimum : Op::maximum;
  if (name.starts_with("arg")) return {position_of(op, bound, term), HALATION_I64};
  return extreme(op, bound, term);
}

Typed Formulas::total(Op op, const std::vector<int>& bound, const Typed& term) {
  if (!term.is_integer()) return graph_->reduce(op, bound, arithmetic_.floats({term})[0]);
  return op == Op::add ? arithmetic_.exact().sum(bound, term)
                       : arithmetic_.exact().product(bound, term);
}

Typed Formulas::extreme(Op op, const std::vector<int>& bound, const Typed& term) {
  Typed result = term.is_integer() ? arithmetic_.exact().extreme(op, bound, term)
                                   : graph_->reduce(op, bound, term.node());
  result.type = term.type;
  return result;
}

// The first position that holds the extreme, or a NaN.
Value Formulas::position_of(Op op, const std::vector<int>& bound, const Typed& term) {
  Value position = graph_->variable(bound[0]);
  if (bound.size() > 1) {
    position = graph_->integer(0);
    for (const int variable : bound) {
      const Value first = graph_->integer(graph_->variables[variable].range.low);
      const Value step = graph_->make(Op::subtract, {graph_->variable(variable), first});
      const Value length = arithmetic_.exact().count({variable}).node();
      const Value before = graph_->make(Op::multiply, {position, length});
      // No array is so large, and this keeps the range within 64 bits.
      const Value most = graph_->integer(variable == bound.back() ? limits::elements : 1LL << 32);
      position = graph_->make(Op::minimum, {graph_->make(Op::add, {before, step}), most});
    }
  }
  const Value is_extreme = arithmetic_.compare(Op::equal, term, extreme(op, bound, term));
  const Value found = graph_->make(Op::maximum, {is_extreme, arithmetic_.is_nan(term)});
  const Value last = graph_->integer(position->range.high);
  return graph_->reduce(Op::minimum, bound, graph_->make(Op::select, {found, position, last}));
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
  std::vector<Typed> terms;
  std::vector<Value> nodes;
  for_each_point(*graph_, bound, [&](const Replacements& point) {
    terms.push_back(term.mapped([&](Value node) { return replaced(*graph_, node, point); }));
    nodes.push_back(terms.back().node());
  });
  const auto picking = [&](Op op) {
    return [this, op](const Typed& a, const Typed& b) { return arithmetic_.apply(op, a, b); };
  };
  if (!term.is_plain())
    terms = sorted_by_network(terms, picking(Op::minimum), picking(Op::maximum));
  const auto ranked = [&](size_t rank) -> Typed {
    return term.is_plain() ? graph_->make(Op::ranked, nodes, Rank{static_cast<int>(rank)})
                           : terms[rank];
  };
  Typed upper = ranked(terms.size() / 2);
  upper.type = term.type;
  if (terms.size() % 2 == 1) return upper;
  return arithmetic_.quotient(arithmetic_.apply(Op::add, ranked((terms.size() / 2) - 1), upper),
                              graph_->integer(2));
}

Typed Formulas::running_sum(const Syntax& syntax) {
  const Syntax& binder = syntax.parts[0];
  if (syntax.parts.size() != 2 || !binder.parts.empty() ||
      syntax.parts[1].form == Syntax::Form::binder) {
    reject(syntax.span, "cumsum runs along one whole axis; write cumsum(x: a[y, x])");
  }
  const Syntax name{Syntax::Form::name, binder.text, binder.span};
  const int along = scope_->axis(name);
  std::set<int> variables = named(name).node()->variables;
  Array scan{.definition = {}, .name = "cumsum", .span = syntax.span};
  const Typed term = value(syntax.parts[1]);
  if (term.estimate != nullptr) throw TooFewDigits();

  variables.insert(graph_->axes[along].variable);
  for (const Value limb : term.limbs)
    variables.insert(limb->variables.begin(), limb->variables.end());
  for (const int variable : variables) {
    if (!is_axis(*graph_, variable) || scan.axes.size() == limits::rank) {
      reject(syntax.span, "cumsum cannot depend on a range, or on more than ", limits::rank,
             " axes; make it a stage of its own");
    }
    scan.axes.push_back(graph_->variables[variable].axis);
  }
  scan.type = term.is_integer() ? HALATION_I64 : HALATION_F64;
  scan.needs = needs_;
  const auto sums_of = [&](Value part) {
    scan.definition = Scan{part, along};
    if (part->is_integer()) {
      scan.range = range_of_sums(*graph_, part, {graph_->axes[along].variable});
      scan.growth = summed(*graph_, part, {graph_->axes[along].variable});
    }
    return graph_->make(Op::read, graph_->indices(scan.axes), ArrayId{graph_->add_array(scan)});
  };
  if (!term.is_integer()) {
    return graph_->convert(sums_of(term.node()), arithmetic_.floats({term})[0]->kind);
  }
  Typed sums = Integers(*graph_).summed(term.limbs, sums_of);
  sums.type = HALATION_I64;
  return sums;
}

std::pair<Limbs, Typed> Formulas::histogram(const Syntax& reduction, const Syntax& key,
                                            Array& counts) {
  if (reduction.form != Syntax::Form::reduction ||
      (reduction.text != "count" && reduction.text != "sum")) {
    reject(reduction.span, "'by' follows a count() or a sum() alone; compute the rest in the next ",
           "stage");
  }
  const std::vector<int> bound = bind_all(reduction);
  for (const int variable : bound) {
    const int axis = graph_->variables[variable].axis;
    if (axis == none || std::ranges::find(counts.axes, axis) != counts.axes.end()) {
      reject(reduction.span, "'by' needs whole axes that the stage does not have; write ",
             "count(y, x: ...) by a[y, x]");
    }
    counts.as<Scatter>().axes.push_back(axis);
  }
  const Typed term = term_of(reduction);
  if (term.estimate != nullptr) throw TooFewDigits();
  if (!term.is_integer()) {
    reject(reduction.span, "'by' sums integers alone, since they add up the same in any order; ",
           "scale and round the terms, as in i32(1000 * a)");
  }
  const Typed typed = value(key);
  if (!typed.is_integer()) reject(key.span, "a key is an integer; round it, as in u8(a)");
  counts.as<Scatter>().key =
      typed.is_plain() ? typed.node() : arithmetic_.cast(typed, HALATION_I64);
  counts.type = HALATION_I64;
  return {term.limbs, typed};
}

}  // namespace halation::compiler
