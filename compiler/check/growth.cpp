#include "compiler/check/growth.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "compiler/syntax/limits.h"
#include "contract/elements.h"

namespace halation::compiler {
namespace {

constexpr Wide max_channels = 1 << 16;

bool is_on_an_input(const Graph& graph, const std::function<bool(const std::vector<int>&)>& test) {
  return std::ranges::any_of(graph.inputs(), [&](int id) { return test(graph.arrays[id].axes); });
}

class Growths {
 public:
  explicit Growths(const Graph& graph) : graph_(&graph) {}

  const Growth& of(Value node) {
    if (const auto known = done_.find(node); known != done_.end()) return known->second;
    return done_[node] = derived(node);
  }

  Growth summed(Value term, const std::vector<int>& bound) {
    Growth all = of(term);
    const auto repeats = [&](int variable) {
      return all.axes.contains(graph_->variables[variable].axis);
    };
    if (std::ranges::any_of(bound, repeats)) all = flat(term);
    for (const int variable : bound) {
      const int64_t count = graph_->count(variable);
      if (count == 0) all.axes.insert(graph_->variables[variable].axis);
      all.unit = all.unit * Range{0, std::max<int64_t>(count, 1)};
    }
    return all;
  }

 private:
  static Growth flat(Value node) { return {{}, hull(node->range, {})}; }

  [[nodiscard]] Growth along(int axis, Value node) const {
    return axis == none || graph_->axes[axis].fixed > 0 ? flat(node) : Growth{{axis}, {0, 1}};
  }

  Growth derived(Value node) {
    if (node->op == Op::extent) return along(node->axis(), node);
    if (node->op == Op::variable) return along(graph_->variables[node->variable()].axis, node);
    if (node->op == Op::read) return graph_->arrays[node->array()].growth.value_or(flat(node));
    if (node->operands.empty() || !node->operands.back()->is_integer()) return flat(node);
    Growth a = of(node->operands[node->op == Op::select ? 1 : 0]);
    const Growth b = of(node->operands.back());
    std::set<int> axes = a.axes;
    axes.insert(b.axes.begin(), b.axes.end());
    if (node->op == Op::reduce && node->reduction().op == Op::add) {
      const Growth all = summed(node->operands[0], node->bound());
      return all.axes.empty() ? flat(node) : all;
    }
    if (axes.empty()) return flat(node);
    switch (node->op) {
      case Op::add: return {axes, a.unit + b.unit};
      case Op::subtract: return {axes, a.unit - b.unit};
      case Op::multiply:
        if (axes.size() < a.axes.size() + b.axes.size()) break;
        return {axes, a.unit * b.unit};
      case Op::minimum:
      case Op::maximum:
      case Op::select:
      case Op::cast:
      case Op::within: return {axes, hull(a.unit, b.unit)};
      case Op::abs: return {axes, hull(magnitudes(a.unit), {})};
      case Op::floor_divide:
      case Op::rounded_divide:
        if (node->operands[1]->range.low < 0) break;
        return a;
      case Op::reduce:
        if (node->reduction().op == Op::multiply) break;
        return a;
      default: break;
    }
    return flat(node);
  }

  const Graph* graph_;
  std::map<Value, Growth> done_;
};

Range range_from(const Graph& graph, const Growth& growth, Wide channels) {
  Range size{1, 1};
  for (const int axis : growth.axes) {
    const bool has_channels = is_on_an_input(graph, [&](const std::vector<int>& axes) {
      return axes.size() >= 3 && axes.back() == axis;
    });
    size = size * Range{1, has_channels ? channels : HALATION_PIPELINE_MAX_EXTENT};
  }
  if (is_on_an_input(graph, [&](const std::vector<int>& axes) {
        return std::ranges::includes(std::set(axes.begin(), axes.end()), growth.axes);
      })) {
    size.high = std::min<Wide>(size.high, limits::elements);
  }
  return growth.unit * size;
}

}  // namespace

Growth growth_of(const Graph& graph, Value integer) {
  return Growths(graph).of(integer);
}

Growth summed(const Graph& graph, Value term, const std::vector<int>& bound) {
  return Growths(graph).summed(term, bound);
}

Range range_of_sums(const Graph& graph, Value term, const std::vector<int>& bound) {
  const Range range =
      intersection(term->range * Range{0, points(graph, bound).high},
                   range_from(graph, summed(graph, term, bound), HALATION_PIPELINE_MAX_EXTENT));
  if (!range_of(HALATION_I64).contains(range)) throw Overflow();
  return range;
}

Value sum_with_range(Graph& graph, const std::vector<int>& bound, Value term) {
  Node sum = reduction_with_range(graph, Op::add, bound, term);
  if (points(graph, bound).size() > 1) sum.range = range_of_sums(graph, term, bound);
  return graph.make(sum);
}

bool fits_f32(const Graph& graph, Value integer) {
  constexpr Range exact{-(1 << 24), 1 << 24};
  if (integer->is_constant()) {
    return static_cast<Wide>(static_cast<float>(integer->range.low)) == integer->range.low;
  }
  return exact.contains(integer->range) ||
         exact.contains(range_from(graph, growth_of(graph, integer), max_channels));
}

}  // namespace halation::compiler
