// A few terms go through a sorting network. Any number are ranked by counting: the result's bits
// are found from the highest, each by how many terms lie below the value that it would give.
#include "compiler/planner/ranks.h"

#include <algorithm>

#include "compiler/ir/order_keys.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "compiler/planner/rewrites/constants.h"
#include "compiler/planner/rewrites/stages.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

class Ranker {
 public:
  Ranker(PlannedGraph& graph, const Array& parent, Value node)
      : graph_(graph), parent_(parent), node_(node) {}

  Value ranked() {
    if (const Value found = by_network()) return found;
    return node_->operands.size() > 2 ? after(node_->operands[2]) : by_counting();
  }

 private:
  Value make(Op op, Value a, Value b) { return graph_.make(op, {a, b}); }
  Value choose(Value test, Value a, Value b) { return graph_.make(Op::select, {test, a, b}); }

  Value by_network() {
    const Range count = points(graph_, bound_);
    // A footprint leaves out some of its rectangle's points.
    if (count.size() > 1 || count.high > Wide{4} * limits::sorted_window) return nullptr;
    std::vector<Value> terms;
    for_each_point(graph_, bound_, [&](const Replacements& point) {
      if (const Value own = replaced(graph_, term_, point); own != highest_) terms.push_back(own);
    });
    const int64_t most = rank_->is_constant() || term_->recurs
                             ? limits::sorted_window
                             : tuning::pipeline::rewrites::max_all_ranks;
    if (std::ssize(terms) > most) return nullptr;
    Value found = highest_;
    for (int rank = 0; rank < std::ssize(terms); ++rank) {
      if (!rank_->range.contains({rank, rank})) continue;
      found =
          choose(make(Op::equal, rank_, graph_.integer(rank)),
                 terms.size() == 1 ? terms[0] : graph_.make(Op::ranked, terms, Rank{rank}), found);
    }
    return found;
  }

  Value kept(Value value) {
    if (!value->reads && value->op != Op::reduce) return value;
    const Value read = staged(graph_, parent_, "rank", value);
    if (read == nullptr)
      reject(parent_.span, "this rank is inside too many ranges; make it a stage of its own");
    graph_.kept_in_memory.insert(read->array());
    return read;
  }

  Value count_where(Value test) { return graph_.reduce(Op::add, bound_, test); }

  // The least term that does not pass the test, or any NaN.
  Value least_unless(Value test) {
    return graph_.reduce(Op::minimum, bound_, choose(test, highest_, term_));
  }

  Value by_counting() {
    const Range keys = term_->is_integer() ? term_->range : keys_of_numbers(term_->kind);
    Wide bit = 1;
    while (2 * bit < keys.size()) bit *= 2;
    const auto value_of = [&](Value key) {
      return term_->is_integer() ? key : from_key(graph_, key, term_->kind);
    };
    Value key = graph_.integer(keys.low);
    for (; bit > 0; bit /= 2) {
      // In halves, since the first step may be past what an i64 holds.
      Value next = make(Op::minimum, key, graph_.integer(keys.high - bit));
      for (const Wide half : {bit / 2, bit - (bit / 2)})
        next = make(Op::add, next, graph_.integer(half));
      const Value below = count_where(make(Op::less, term_, value_of(next)));
      key = kept(choose(make(Op::less_equal, below, rank_), next, key));
    }
    note(graph_, parent_, "its rank is found by counting, a pass for each bit");
    // A device may take a denormal for 0, and so stop at one.
    return term_->is_integer() ? key : kept(least_unless(make(Op::less, term_, value_of(key))));
  }

  // The rank is that of `lower`, or the next.
  Value after(Value lower) {
    const Value is_reached = make(Op::less_equal, term_, lower);
    return choose(make(Op::less, rank_, count_where(is_reached)), lower, least_unless(is_reached));
  }

  PlannedGraph& graph_;
  const Array& parent_;
  Value node_;
  std::vector<int> bound_ = node_->bound();
  Value term_ = node_->operands[0];
  Value highest_ = worst_of(graph_, Op::minimum, term_);
  Value rank_ = rewritten_from_top(graph_, node_->operands[1],
                                   [&](Value part) { return folded_reduction(graph_, part); });
};

}  // namespace

void expand_ranks(PlannedGraph& graph) {
  rewrite_nodes(graph, [&](const Array& parent, Value node) -> Value {
    if (node->op != Op::reduce || node->reduction().op != Op::ranked) return nullptr;
    return Ranker(graph, parent, node).ranked();
  });
}

}  // namespace halation::compiler
