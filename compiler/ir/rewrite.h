// Makes one formula from another.
#pragma once

#include <functional>

#include "compiler/ir/graph.h"

namespace halation::compiler {

using Replacements = std::map<Value, Value>;

// The same operation on other operands.
Value rebuilt(Graph& graph, Value node, const std::function<Value(Value)>& operand);

// What is put in has no variable that a reduction under `value` binds.
Value replaced(Graph& graph, Value value, Replacements replacements);

// Is given each node once, with the first array that has it. Null leaves the node as it is.
using Change = std::function<Value(const Array&, Value)>;

// These replace the nodes that the outputs need: all, or the reductions, from the leaves up; or the
// highest that `change` takes. A reduction that recurs stays, as no other array can hold part of
// it.
void rewrite_nodes(Graph& graph, const Change& change);
void rewrite_reductions(Graph& graph, const Change& change);
Value rewritten_from_top(Graph& graph, Value value, const std::function<Value(Value)>& change);

// Calls `visit` for every point of some variables whose counts are known, in C order.
void for_each_point(Graph& graph, const std::vector<int>& variables,
                    const std::function<void(const Replacements&)>& visit);

// The term that no other loses to, in a minimum or a maximum.
Value worst_of(Graph& graph, Op op, Value term);

// Joins the terms in pairs, which keeps both the depth and a float sum's error small.
template <class Term, class Join>
Term in_pairs(std::vector<Term> terms, const Join& join) {
  while (terms.size() > 1) {
    std::vector<Term> pairs;
    for (size_t first = 0; first < terms.size(); first += 2) {
      const bool alone = first + 1 == terms.size();
      pairs.push_back(alone ? terms[first] : join(terms[first], terms[first + 1]));
    }
    terms = std::move(pairs);
  }
  return terms.front();
}

Value combined(Graph& graph, Op op, std::vector<Value> terms);

// Weights differ from point to point, so the terms' own ranges add up to a narrower one.
Node reduction_with_range(Graph& graph, Op op, const std::vector<int>& bound, Value term);

}  // namespace halation::compiler
