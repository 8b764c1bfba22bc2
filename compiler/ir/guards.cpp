#include "compiler/ir/guards.h"

#include <algorithm>
#include <cmath>

namespace halation::compiler {
namespace {

bool is_count(Value value) {
  return value->op == Op::read && value->variables.empty() &&
         range_of(HALATION_I32).contains(value->range) &&
         std::ranges::none_of(value->operands, &Node::reads);
}

bool is_neutral(Op op, Value term, Value value) {
  if (!value->is_constant() || op == Op::multiply) return false;
  if (op == Op::add) return value->number() == 0;
  if (term->is_integer())
    return value->equals(op == Op::minimum ? term->range.high : term->range.low);
  return value->real == (op == Op::minimum ? HUGE_VAL : -HUGE_VAL);
}

}  // namespace

Value guard_of(Value loop) {
  if (loop->op != Op::reduce || loop->operands.size() > 1) return nullptr;
  Value term = loop->operands[0];
  if (term->op == Op::convert) term = term->operands[0];
  if (term->op != Op::select || term->operands[0]->op != Op::less) return nullptr;
  const Value test = term->operands[0], step = test->operands[0];
  const bool counts = step->op == Op::variable && step->variable() == loop->bound()[0] &&
                      step->range.low == 0 && is_count(test->operands[1]);
  return counts && is_neutral(loop->reduction().op, term, term->operands[2]) ? test : nullptr;
}

}  // namespace halation::compiler
