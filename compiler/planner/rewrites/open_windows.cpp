// Rewrites a window whose ends come with the call as the fixed ones are.
//
//   sum(j in -r..r, i in -r..r: w(j) * w(i) * a[y + j, x + i])
//
// Its term is written in variables of the widest ranges. In those it is taken an axis at a time,
// and its weights are tabulated. Each reduction then runs over the call's own ranges again.
#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/open_runs.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/separate.h"
#include "compiler/planner/rewrites/stages.h"
#include "compiler/planner/rewrites/weights.h"

namespace halation::compiler {
namespace {

class OpenWindow {
 public:
  OpenWindow(PlannedGraph& graph, const Array& parent, Value window)
      : graph_(graph), parent_(parent), window_(window), term_(window->operands[0]) {}

  // False where the term has a variable in some other way.
  bool widen() {
    for (const int loop : window_->bound()) {
      const OpenRange range = widened(loop);
      if (range.variable != loop && term_->variables.contains(loop)) return false;
      ranges_.emplace(range.variable, range);
      variables_.push_back(range.variable);
    }
    return true;
  }

  Value separated() {
    const auto line_of = [&](int variable, Value term) { return over({variable}, term); };
    while (const Value rest = without_one_pass(graph_, parent_, op_, term_, variables_, line_of))
      term_ = rest;
    return over(variables_, term_);
  }

  Value with_runs_or_weights() {
    std::vector<OpenRange> ranges;
    ranges.reserve(variables_.size());
    for (const int variable : variables_) ranges.push_back(ranges_.at(variable));
    const Value runs = from_open_runs(graph_, parent_, op_, term_, ranges);
    return runs != nullptr ? runs
                           : over(variables_, with_tabulated_weights(graph_, parent_, term_));
  }

 private:
  OpenRange widened(int loop) {
    const Value index = graph_.variable(loop);
    const int axis = graph_.variables[loop].axis;
    if (axis == none)
      return {loop, loop, index, graph_.integer(index->range.low),
              graph_.integer(index->range.size())};
    const Value first = graph_.axes[axis].first;
    Value value = graph_.make(Op::add, {index, first});
    for (const Value node : nodes_under({term_})) {
      if (node->op == Op::within && node->operands[0] == value) value = node;
    }
    const int variable = graph_.add_variable({none, value->range});
    const Value own = graph_.variable(variable);
    term_ = first->is_constant()
                ? replaced(graph_, term_,
                           {{value, own}, {index, graph_.make(Op::subtract, {own, first})}})
                : replaced(graph_, term_, {{value, own}});
    return {variable, loop, value, first, graph_.extent(axis)};
  }

  Value over(const std::vector<int>& variables, Value term) {
    std::vector<int> loops;
    Replacements values;
    for (const int variable : variables) {
      loops.push_back(ranges_.at(variable).loop);
      values[graph_.variable(variable)] = ranges_.at(variable).value;
    }
    return graph_.reduce(op_, loops, replaced(graph_, term, values));
  }

  PlannedGraph& graph_;
  const Array& parent_;
  Value window_, term_;
  Op op_ = window_->reduction().op;
  std::vector<int> variables_;
  std::map<int, OpenRange> ranges_;
};

}  // namespace

void rewrite_open_windows(PlannedGraph& graph) {
  const auto is_range = [&](int variable) { return graph.is_range(variable); };
  for (const auto rewrite : {&OpenWindow::separated, &OpenWindow::with_runs_or_weights}) {
    rewrite_reductions(graph, [&](const Array& parent, Value window) -> Value {
      if (is_window(graph, window) || window->operands.size() > 1 || window->variables.empty() ||
          !std::ranges::all_of(window->bound(), is_range) ||
          window->range == range_of(HALATION_I64)) {
        return nullptr;
      }
      OpenWindow open(graph, parent, window);
      if (!open.widen()) return nullptr;
      const Value all = (open.*rewrite)();
      return all->is_integer() ? graph.within(all, window->range) : all;
    });
  }
}

}  // namespace halation::compiler
