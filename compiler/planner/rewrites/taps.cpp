// Leaves out the points of a window whose weight is 0.
//
//   sum(j in -4..4, i in -4..4: (i * i + j * j <= 16) * f(j, i))
//
// runs through a list of the 49 others. 0 times an infinity is NaN, so a float must be known to be
// finite first.
#include "compiler/planner/rewrites/taps.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/constants.h"
#include "compiler/planner/rewrites/intervals.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

bool has_zero_factor(Value term) {
  const auto is_factor = [](Value node) { return node->op != Op::multiply; };
  return std::ranges::any_of(nodes_under({term}, is_factor),
                             [](Value node) { return node->is_constant() && node->number() == 0; });
}

class TapLister {
 public:
  explicit TapLister(PlannedGraph& graph) : graph_(graph) {}

  Value listed(const Array& parent, Value window) {
    const std::vector<Value> terms = weighed_terms(graph_, window);
    const std::vector<int> bound = window->bound();
    const Op op = window->reduction().op;
    std::vector<Replacements> live;
    std::vector<Value> parts;
    size_t next = 0;
    if (terms.empty()) return nullptr;
    for_each_point(graph_, bound, [&](const Replacements& point) {
      const Value term = terms[next++];
      if (!is_dead_tap(graph_, window, term)) {
        live.push_back(point);
      } else if (op != Op::add && std::ranges::count(parts, term) == 0) {
        parts.push_back(term);
      }
    });
    const auto count = static_cast<double>(live.size());
    if (count < 2 ||
        count > tuning::pipeline::rewrites::max_live_share * static_cast<double>(terms.size())) {
      return nullptr;
    }
    // Two sums over one list have one variable, and so become one loop.
    const auto [found, is_new] = variables_.try_emplace({bound, live.size()});
    if (is_new) found->second = graph_.add_variable({none, {0, std::ssize(live) - 1}});
    Replacements offsets;
    for (const int variable : bound) {
      std::vector<Value> entries;
      entries.reserve(live.size());
      for (const Replacements& point : live) entries.push_back(point.at(graph_.variable(variable)));
      offsets[graph_.variable(variable)] = tabled(graph_, parent, entries, {found->second});
    }
    parts.push_back(
        graph_.reduce(op, {found->second}, replaced(graph_, window->operands[0], offsets)));
    note(graph_, parent,
         text_of(terms.size() - live.size(), " of its window's ", terms.size(),
                 " points are left out"));
    const Value all = combined(graph_, op, parts);
    return all->is_integer() ? graph_.within(all, window->range) : all;
  }

 private:
  PlannedGraph& graph_;
  std::map<std::pair<std::vector<int>, size_t>, int> variables_;
};

}  // namespace

bool is_dead_tap(const Graph& graph, Value window, Value term) {
  if (window->reduction().op != Op::add) return term->is_constant();
  return has_zero_factor(term) && is_finite(graph, term);
}

void drop_dead_taps(PlannedGraph& graph) {
  TapLister lister(graph);
  rewrite_reductions(graph, [&](const Array& parent, Value window) {
    const bool may_drop = is_window(graph, window) && window->reduction().op != Op::multiply &&
                          window->range != range_of(HALATION_I64);
    return may_drop ? lister.listed(parent, window) : nullptr;
  });
}

}  // namespace halation::compiler
