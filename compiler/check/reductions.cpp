// Every reduction becomes sums, products, minima, maxima and ranks.
#include <algorithm>

#include "compiler/check/formulas.h"
#include "compiler/check/growth.h"
#include "compiler/ir/rewrite.h"

namespace halation::compiler {

const std::vector<std::string>& reduction_names() {
  static const std::vector<std::string> all{"sum",    "prod",       "mean",   "var",    "std",
                                            "min",    "max",        "argmin", "argmax", "count",
                                            "median", "percentile", "cumsum"};
  return all;
}

Typed Formulas::reduction(const Syntax& syntax) {
  const std::string& name = syntax.text;
  if (name == "where" || name == "components" || name == "hysteresis") {
    reject(syntax.span, name, " is the whole of a stage; write ",
           name == "where" ? "points[n, k] = where(y, x: test) limit 1000"
                           : "regions[y, x] = " + name + "(y, x: test)");
  }
  if (std::ranges::find(reduction_names(), name) == reduction_names().end()) {
    std::vector<std::string> known = reduction_names();
    known.insert(known.end(), {"where", "components", "hysteresis"});
    reject(syntax.span, "there is no reduction '", name, "'",
           same_function(name, known, "; there are " + joined(known)));
  }
  if (name == "cumsum") return running_sum(syntax);
  const Terms terms = terms_of(syntax);
  const auto is_axis = [&](int variable) { return !graph_->is_range(variable); };
  if (name == "sum" || name == "prod" || name == "count") {
    Typed result = total(name == "prod" ? Op::multiply : Op::add, terms);
    if (std::ranges::any_of(terms.bound, is_axis) && result.is_integer())
      result.type = HALATION_I64;
    return result;
  }
  if (name == "mean") return mean(terms);
  if (name == "var") return variance(terms);
  if (name == "std") {
    const Typed square = variance(terms);
    arithmetic_.take_as_float(square);
    return graph_->make(Op::sqrt, {square.node()});
  }
  for (const int variable : terms.bound) {
    if (const int axis = graph_->variables[variable].axis; axis != none) needs_.insert({axis, 1});
  }
  if (name == "median" || name == "percentile") return percentile(syntax, terms);
  const Op op = name.ends_with("min") ? Op::minimum : Op::maximum;
  if (name.starts_with("arg")) return {position_of(op, terms), HALATION_I64};
  return extreme(op, terms);
}

Typed Formulas::total(Op op, const Terms& terms) {
  const Typed term =
      terms.present->equals(1)
          ? terms.term
          : arithmetic_.select(terms.present, terms.term, graph_->integer(op == Op::add ? 0 : 1));
  if (!term.is_integer()) return graph_->reduce(op, terms.bound, arithmetic_.floats({term})[0]);
  return op == Op::add ? arithmetic_.exact().sum(terms.bound, term)
                       : arithmetic_.exact().product(terms.bound, term);
}

Typed Formulas::count_of(const Terms& terms) {
  return terms.present->equals(1) ? arithmetic_.exact().count(terms.bound)
                                  : arithmetic_.exact().sum(terms.bound, terms.present);
}

Typed Formulas::mean(const Terms& terms) {
  return arithmetic_.mean(total(Op::add, terms), count_of(terms));
}

// Of integers it is one exact quotient. Floats take their mean first, so that no digits cancel.
Typed Formulas::variance(const Terms& terms) {
  const auto times = [&](const Typed& a, const Typed& b) {
    return arithmetic_.apply(Op::multiply, a, b);
  };
  if (!terms.term.is_integer()) {
    const Typed gap = arithmetic_.apply(Op::subtract, terms.term, mean(terms));
    return mean({terms.bound, terms.present, times(gap, gap)});
  }
  const Typed count = count_of(terms), sum = total(Op::add, terms);
  const Typed squares = total(Op::add, {terms.bound, terms.present, times(terms.term, terms.term)});
  return arithmetic_.quotient(
      arithmetic_.apply(Op::subtract, times(count, squares), times(sum, sum)), times(count, count));
}

Typed Formulas::or_worst(Op op, const Terms& terms) {
  const Typed& term = terms.term;
  if (terms.present->equals(1)) return term;
  if (term.estimate != nullptr) throw TooFewDigits();
  const Typed worst = term.mapped([&](Value node) { return worst_of(*graph_, op, node); });
  return term.is_integer() ? arithmetic_.select(terms.present, term, worst)
                           : graph_->make(Op::select, {terms.present, term.node(), worst.node()});
}

Typed Formulas::extreme(Op op, const Terms& terms) {
  const Typed term = or_worst(op, terms);
  Typed result = term.is_integer() ? arithmetic_.exact().extreme(op, terms.bound, term)
                                   : graph_->reduce(op, terms.bound, term.node());
  result.type = terms.term.type;
  return result;
}

// The first position that holds the extreme, or a NaN.
Value Formulas::position_of(Op op, const Terms& terms) {
  const std::vector<int>& bound = terms.bound;
  Value position = graph_->variable(bound[0]);
  if (const int axis = graph_->variables[bound[0]].axis;
      axis != none && graph_->axes[axis].first != nullptr) {
    position = graph_->make(Op::add, {position, graph_->axes[axis].first});
  }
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
  const Value is_extreme = arithmetic_.compare(Op::equal, terms.term, extreme(op, terms));
  const Value found = graph_->make(
      Op::minimum,
      {graph_->make(Op::maximum, {is_extreme, arithmetic_.is_nan(terms.term)}), terms.present});
  const Value last = graph_->integer(position->range.high);
  return graph_->reduce(Op::minimum, bound, graph_->make(Op::select, {found, position, last}));
}

Typed Formulas::running_sum(const Syntax& syntax) {
  if (syntax.parts.size() != 2 || !syntax.parts[0].parts.empty() ||
      syntax.parts[1].form == Syntax::Form::binder ||
      syntax.parts[1].form == Syntax::Form::clause) {
    reject(syntax.span, "cumsum runs along one whole axis; write cumsum(x: a[y, x])");
  }
  const Syntax name{Syntax::Form::name, syntax.parts[0].text, syntax.parts[0].span};
  const int along = axis_named(name);
  std::set<int> variables = named(name).node()->variables;
  Array scan{.definition = {}, .name = scope_->prefix + "cumsum", .span = syntax.span};
  const Typed term = value(syntax.parts[1]);
  if (term.estimate != nullptr) throw TooFewDigits();
  if (std::ranges::any_of(term.limbs, &Node::recurs))
    reject(syntax.span, "a cumsum cannot read the scan that it is in; make it a stage of its own");

  variables.insert(graph_->axes[along].variable);
  for (const Value limb : term.limbs)
    variables.insert(limb->variables.begin(), limb->variables.end());
  for (const int variable : variables) {
    if (graph_->is_range(variable) || scan.axes.size() == limits::rank) {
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

}  // namespace halation::compiler
