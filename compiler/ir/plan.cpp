#include "compiler/ir/plan.h"

namespace halation::compiler {

std::vector<Value> Fused::formulas(int buffer) const {
  if (buffer == 0) return results;
  std::vector<Value> found;
  for (const Plane& plane : planes) {
    if (plane.buffer == buffer) found.push_back(plane.body);
  }
  return found;
}

std::vector<Value> Fused::formulas() const {
  std::vector<Value> all = results;
  for (const Plane& plane : planes) {
    if (plane.buffer > 0) all.push_back(plane.body);
  }
  return all;
}

halation_program_op reduction_op(Op op) {
  switch (op) {
    case Op::add: return HALATION_PROGRAM_SUM;
    case Op::multiply: return HALATION_PROGRAM_PRODUCT;
    case Op::minimum: return HALATION_PROGRAM_MINIMUM;
    default: return HALATION_PROGRAM_MAXIMUM;
  }
}

}  // namespace halation::compiler
