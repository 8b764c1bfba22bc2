#include "compiler/planner/buffers.h"

#include <algorithm>
#include <utility>

namespace halation::compiler {
namespace {

void add_limits(Fused& fused, const std::vector<Limit>& limits, const Halo& halo,
                const Domain& domain) {
  for (Limit limit : limits) {
    Affine& index = limit.index;
    index.offset = index.offset +
                   ((index.axis == domain.x ? halo.x : halo.y) * Range{index.scale, index.scale});
    const auto like = std::ranges::find_if(fused.limits, [&](const Limit& other) {
      return other.axis == limit.axis && other.index.axis == index.axis &&
             other.index.scale == index.scale && other.index.divisor == index.divisor;
    });
    if (like == fused.limits.end()) {
      fused.limits.push_back(limit);
    } else {
      like->index.offset = hull(like->index.offset, index.offset);
    }
  }
}

std::vector<Value> temporaries_in(const std::vector<Value>& formulas) {
  std::vector<Value> nodes = nodes_under(formulas);
  std::erase_if(nodes, [](Value node) { return node->op != Op::temporary; });
  return nodes;
}

// A margin's source lies as far inside the image as the margin does outside.
Range with_sources(const Range& columns, const TileBuffer& kind) {
  const bool mirrors =
      kind.margin == HALATION_BORDER_SYMMETRIC || kind.margin == HALATION_BORDER_REFLECT101;
  const Wide most = magnitudes(columns).high;
  return mirrors ? Range{-most, most} : hull(columns, {});
}

}  // namespace

void arrange_buffers(Fused& fused, std::vector<PlaneFacts> facts, const Domain& domain,
                     bool on_cuda) {
  // How many planes lie between each and the results. Those of one loop go together.
  std::vector<int> depths(facts.size());
  std::map<int, int> of_loops;
  const auto read_by = [&](const std::vector<Value>& formulas, int depth, const Halo& around) {
    for (const Value node : temporaries_in(formulas)) {
      const Halo halo = around + Halo{node->operands[0]->range, node->operands[1]->range};
      TileBuffer& kind = facts[node->temporary()].kind;
      int& own = depths[node->temporary()];
      kind.halo = own == 0 ? halo : hull(kind.halo, halo);
      if (!on_cuda) kind.halo.x = with_sources(kind.halo.x, kind);
      own = std::max(own, depth + 1);
    }
  };
  for (std::vector<int> before; before != depths;) {
    before = depths;
    read_by(fused.results, 0, {});
    for (size_t plane = facts.size(); plane-- > 0;) {
      if (depths[plane] == 0) continue;
      if (const int loop = facts[plane].kind.loop; loop != none)
        depths[plane] = of_loops[loop] = std::max(of_loops[loop], depths[plane]);
      read_by({fused.planes[plane].body}, depths[plane], facts[plane].kind.halo);
    }
  }

  std::map<std::pair<int, TileBuffer>, std::vector<size_t>> groups;
  for (size_t plane = 0; plane < facts.size(); ++plane) {
    if (depths[plane] > 0) groups[{depths[plane], facts[plane].kind}].push_back(plane);
  }
  fused.buffers = {{}};
  add_limits(fused, std::exchange(fused.limits, {}), {}, domain);
  for (const auto& [key, planes] : groups) {
    for (const size_t plane : planes) {
      fused.planes[plane].buffer = static_cast<int>(fused.buffers.size());
      add_limits(fused, facts[plane].limits, key.second.halo, domain);
    }
    fused.buffers.push_back(key.second);
  }
}

}  // namespace halation::compiler
