#include "compiler/ir/plan.h"

#include <algorithm>

namespace halation::compiler {

Range Plane::range() const {
  return fill == nullptr ? body->range : hull(body->range, fill->range);
}

halation_type Plane::type() const {
  return body->is_integer() ? narrowest_type(range()).value_or(HALATION_I64) : type_of(body);
}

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
    if (plane.buffer > 0 && plane.fill != nullptr) all.push_back(plane.fill);
  }
  return all;
}

Halo Fused::reach(const Graph& graph, const Domain& domain) const {
  Halo all;
  for (int buffer = 0; buffer < std::ssize(buffers); ++buffer) {
    for (const Value node : nodes_under(formulas(buffer))) {
      const auto own = node->op == Op::read ? near_halo(graph, node, domain) : std::nullopt;
      if (own) all = hull(all, buffers[buffer].halo + *own);
    }
  }
  return all;
}

int Fused::owner(int buffer) const {
  const std::vector<int>& variables = buffers[buffer].variables;
  if (variables.empty()) return 0;
  return static_cast<int>(std::ranges::find(buffers, variables.back(), &TileBuffer::loop) -
                          buffers.begin());
}

bool Fused::is_whole(int buffer) const {
  for (int other = 1; other < std::ssize(buffers); ++other) {
    if (buffers[other].loop != none && owner(other) == owner(buffer)) return true;
  }
  return false;
}

bool Fused::shares_along_x(int buffer) const {
  std::array<std::set<Value>, 2> offsets;
  for (const Value node : nodes_under(formulas(buffer))) {
    for (size_t side = 0; node->op == Op::temporary && side < offsets.size(); ++side)
      offsets[side].insert(node->operands[side]);
  }
  return offsets[0].size() > 4 * offsets[1].size();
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
