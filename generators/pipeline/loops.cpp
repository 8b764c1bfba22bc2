#include "generators/pipeline/loops.h"

#include "generators/common/intrinsics.h"
#include "generators/common/reduction_ops.h"
#include "generators/pipeline/numbers.h"

namespace halation::generators::pipeline {

using namespace Halide;
using compiler::Value;

namespace {

bool finds_position(Value reduction) {
  return reduction->operands.size() > 1;
}

halation_program_op op_of(Value reduction) {
  return reduction_op(reduction->reduction().op);
}

}  // namespace

LoopStates::LoopStates(std::vector<Value> reductions, int min_bits)
    : reductions_(std::move(reductions)), min_bits_(min_bits) {}

std::vector<Value> LoopStates::terms() const {
  std::vector<Value> all;
  all.reserve(2 * reductions_.size());
  for (const Value reduction : reductions_) all.push_back(reduction->operands.back());
  for (const Value reduction : reductions_) {
    if (finds_position(reduction)) all.push_back(reduction->operands[0]);
  }
  return all;
}

Tuple LoopStates::start() const {
  std::vector<Expr> states, extremes;
  for (const Value reduction : reductions_) {
    Type type = lanes_for(reduction, min_bits_);
    if (!finds_position(reduction)) {
      states.push_back(identity(op_of(reduction), type));
      continue;
    }
    // In lanes as wide as its extreme's, a position is chosen by the same mask.
    const Type extreme = lanes_for(reduction->operands[0], min_bits_);
    type = lanes_for(reduction, std::min(extreme.bits(), 32));
    states.push_back(integer(type, reduction->range.low));
    extremes.push_back(identity(op_of(reduction), extreme));
  }
  states.insert(states.end(), extremes.begin(), extremes.end());
  return Tuple(states);
}

Tuple LoopStates::next(const Tuple& states, const Tuple& terms, const RVar& step) const {
  std::vector<Expr> all = states.as_vector();
  // A partial sum may leave the range that the whole one has, and comes back as it wraps. The step
  // is named, since a term need not depend on it.
  const auto term = [&](size_t state) {
    return select(step >= step.min(), cast(all[state].type(), terms[state]), states[state]);
  };
  for (size_t own = 0, extreme = reductions_.size(); own < reductions_.size(); ++own) {
    const halation_program_op op = op_of(reductions_[own]);
    if (!finds_position(reductions_[own])) {
      all[own] = combine(op, states[own], term(own));
      continue;
    }
    const Expr best = states[extreme], value = term(extreme);
    Expr wins = op == HALATION_PROGRAM_MINIMUM ? value < best : best < value;
    if (best.type().is_float()) wins = wins || (is_no_number(value) && !is_no_number(best));
    all[own] = select(wins, term(own), states[own]);
    all[extreme++] = combine(op, best, value);
  }
  return Tuple(all);
}

Range steps_of(const Kernel& kernel, int variable) {
  const auto& [axis, range] = kernel.graph.variables[variable];
  if (axis != compiler::none) return {0, kernel.extents.at(axis)};
  return {static_cast<int>(range.low), static_cast<int>(range.size())};
}

}  // namespace halation::generators::pipeline
