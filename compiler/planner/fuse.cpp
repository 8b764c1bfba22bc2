#include "compiler/planner/fuse.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/expansions.h"
#include "compiler/planner/layout.h"
#include "compiler/syntax/limits.h"

namespace halation::compiler {
namespace {

// Keeps the recursion, ours and Halide's, well inside a stack.
constexpr int deepest = 4 * limits::chain;
// A longer sum of f32 terms is added up in f64.
constexpr int64_t longest_f32_sum = 256;

struct TooLarge : std::exception {};

class Fuser {
 public:
  Fuser(PlannedGraph& graph, const Placements& placements, Domain domain, Part part)
      : graph_(graph), placements_(placements), domain_(std::move(domain)), part_(part) {}

  Fused fuse(const std::vector<int>& arrays) {
    Body body;
    if (part_ == Part::flat_interior) domain_.channel = none;
    for (const int id : arrays) {
      const Array& array = graph_.arrays[id];
      fused_.members.insert(id);
      const int64_t channels = domain_.channel == none ? 1 : graph_.axes[domain_.channel].fixed;
      for (int64_t channel = 0; channel < channels; ++channel) {
        Scope scope{body};
        if (domain_.channel != none) {
          scope.variables[graph_.axes[domain_.channel].variable] = graph_.integer(channel);
        }
        for (const Value formula : array.formulas())
          fused_.results.push_back(visit(formula, scope));
      }
    }
    arrange_layers(body.limits);
    return fused_;
  }

 private:
  using Element = std::pair<int, std::vector<Value>>;

  // Of a plane, or of the results.
  struct Body {
    std::map<Element, Value> inlined;
    std::vector<Limit> limits;
  };

  struct Scope {
    Body& body;
    std::map<int, Value> variables = {};
    std::map<Value, Value> done = {};
  };

  Value visit(Value node, Scope& scope) {
    if (const auto known = scope.done.find(node); known != scope.done.end()) return known->second;
    if (++visited_ > 8 * limits::kernel_operations || ++depth_ > deepest) throw TooLarge();
    const Value result = translate(node, scope);
    --depth_;
    return scope.done[node] = result;
  }

  Value translate(Value node, Scope& scope) {
    if (node->op == Op::variable && scope.variables.contains(node->variable()))
      return scope.variables[node->variable()];
    if (node->op == Op::reduce) return reduction(node, 0, scope);
    Node copy = *node;
    for (Value& operand : copy.operands) operand = visit(operand, scope);
    if (part_ != Part::general && (node->op == Op::border || node->op == Op::inside)) {
      if (const std::optional<Affine> index = affine(graph_, copy.operands[0], domain_)) {
        scope.body.limits.push_back({*index, node->axis()});
        return node->op == Op::border ? copy.operands[0] : graph_.integer(1);
      }
    }
    const Value made = graph_.make(std::move(copy));
    return node->op == Op::read && made->op == Op::read ? element(made, scope.body)
                                                        : expanded(graph_, made);
  }

  // Over the node's variables from this one on: written out where that is short, and else a loop.
  Value reduction(Value node, size_t position, Scope& scope) {
    if (position == node->bound().size()) return visit(node->operands[0], scope);
    const auto op = node->reduction().op;
    const int variable = node->bound()[position];
    const Variable range = graph_.variables[variable];
    const int64_t count = graph_.count(variable);
    const auto term_at = [&](Value index) {
      Scope inner{scope.body, scope.variables};
      inner.variables[variable] = index;
      return reduction(node, position + 1, inner);
    };
    const auto finished = [&](Value value) {
      if (!value->is_integer()) return graph_.convert(value, node->kind);
      const bool wraps = node->range == range_of(HALATION_I64);
      if (wraps) value = graph_.make(Op::wrap, {value});
      return position == 0 ? graph_.within(value, node->range) : value;
    };
    const Value first = count > 0 ? term_at(graph_.integer(range.range.low)) : nullptr;
    const auto unrolls = [&](Value term) {
      return is_unrolled(static_cast<double>(count), {std::max(1.0, cost_of(graph_, {term}).code)});
    };
    if (first != nullptr && unrolls(first) &&
        unrolls(term_at(graph_.integer(range.range.low + (count / 2))))) {
      std::vector<Value> terms{first};
      for (int64_t step = 1; step < count; ++step) {
        terms.push_back(term_at(graph_.integer(range.range.low + step)));
      }
      return finished(combined(graph_, op, terms));
    }
    const int loop = graph_.add_variable(range);
    Value term = term_at(graph_.variable(loop));
    const bool adds_up = op == Op::add || op == Op::multiply;
    if (term->kind == Kind::f32 && adds_up && (count == 0 || count > longest_f32_sum)) {
      term = graph_.convert(term, Kind::f64);
    }
    return finished(graph_.reduce(op, {loop}, term));
  }

  Value element(Value read, Body& body) {
    const Array& array = graph_.arrays[read->array()];
    const Placement placement = placements_.at(read->array());
    if (placement == Placement::stored || (!array.is_computed() && part_ == Part::flat_interior))
      return read;
    if (placement == Placement::tiled) {
      if (const Value tile = from_tile(read)) return tile;
    }
    if (array.is<Input>()) return read;
    const Element key{read->array(), read->operands};
    if (const auto known = body.inlined.find(key); known != body.inlined.end())
      return known->second;
    return body.inlined[key] = formula_at(key, body);
  }

  Value formula_at(const Element& element, Body& body) {
    const auto& [id, indices] = element;
    const Array& array = graph_.arrays[id];
    if (array.is<Input>()) return graph_.make(Op::read, indices, ArrayId{id});
    fused_.members.insert(id);
    Scope scope{body};
    for (size_t position = 0; position < indices.size(); ++position) {
      scope.variables[graph_.axes[array.axes[position]].variable] = indices[position];
    }
    const Value value = visit(array.as<Map>().body, scope);
    return value->is_integer() ? graph_.within(value, array.range) : value;
  }

  // Null where the read is not near, or where a loop chooses the plane.
  Value from_tile(Value read) {
    if (!near_halo(graph_, read, domain_)) return nullptr;
    const std::vector<int>& axes = graph_.arrays[read->array()].axes;
    Element key{read->array(), read->operands};
    std::vector<Value> place(2, graph_.integer(0));
    for (size_t position = 0; position < axes.size(); ++position) {
      Value& index = key.second[position];
      if (axes[position] == domain_.x || axes[position] == domain_.y) {
        place[axes[position] == domain_.x ? 0 : 1] =
            std::exchange(index, graph_.index(axes[position]));
      } else if (!std::ranges::all_of(index->variables,
                                      [&](int each) { return graph_.is_index(each); })) {
        return nullptr;
      }
    }
    if (!planes_.contains(key)) {
      Body body;
      const Value formula = formula_at(key, body);
      planes_[key] = static_cast<int>(fused_.planes.size());
      fused_.planes.push_back({read->array(), formula});
      plane_limits_.push_back(std::move(body.limits));
    }
    const Value formula = fused_.planes[planes_[key]].body;
    if (formula->is_constant()) return formula;
    return graph_.make(
        {Op::temporary, place, TemporaryId{planes_[key]}, formula->kind, formula->range});
  }

  // A plane that nothing reads in the end stays in tile buffer 0, and is no formula of it.
  void arrange_layers(const std::vector<Limit>& of_results) {
    const auto push_down_under = [&](const std::vector<Value>& formulas, int buffer) {
      for (const Value node : nodes_under(formulas)) {
        if (node->op != Op::temporary) continue;
        fused_.planes[node->temporary()].buffer =
            std::max(fused_.planes[node->temporary()].buffer, buffer + 1);
      }
    };
    push_down_under(fused_.results, 0);
    for (const Plane& plane : std::views::reverse(fused_.planes)) {
      if (plane.buffer > 0) push_down_under({plane.body}, plane.buffer);
    }
    std::map<int, Halo> halos{{0, {}}};
    for (int buffer = 0; halos.contains(buffer); ++buffer) {
      fused_.buffers.push_back(halos[buffer]);
      for (const Value node : nodes_under(fused_.formulas(buffer))) {
        if (node->op != Op::temporary) continue;
        const auto offsets = [&](Value index, int axis) {
          return near_offsets(graph_, index, axis, domain_).value_or(Range{});
        };
        const Halo halo = halos[buffer] + Halo{offsets(node->operands[0], domain_.x),
                                               offsets(node->operands[1], domain_.y)};
        Halo& all = halos.try_emplace(fused_.planes[node->temporary()].buffer, halo).first->second;
        all = hull(all, halo);
      }
    }
    add_limits(of_results, {});
    for (size_t plane = 0; plane < fused_.planes.size(); ++plane) {
      add_limits(plane_limits_[plane], fused_.buffers[fused_.planes[plane].buffer]);
    }
  }

  void add_limits(const std::vector<Limit>& limits, const Halo& halo) {
    for (Limit limit : limits) {
      Affine& index = limit.index;
      index.offset = index.offset + ((index.axis == domain_.x ? halo.x : halo.y) *
                                     Range{index.scale, index.scale});
      const auto like = std::ranges::find_if(fused_.limits, [&](const Limit& other) {
        return other.axis == limit.axis && other.index.axis == index.axis &&
               other.index.scale == index.scale && other.index.divisor == index.divisor;
      });
      if (like == fused_.limits.end()) {
        fused_.limits.push_back(limit);
      } else {
        like->index.offset = hull(like->index.offset, index.offset);
      }
    }
  }

  PlannedGraph& graph_;
  const Placements& placements_;
  Domain domain_;
  Part part_;
  Fused fused_;
  std::map<Element, int> planes_;
  std::vector<std::vector<Limit>> plane_limits_;
  int64_t visited_ = 0;
  int depth_ = 0;
};

}  // namespace

std::optional<Fused> fuse(PlannedGraph& graph, const Placements& placements,
                          const std::vector<int>& arrays, Part part) {
  try {
    Fused fused =
        Fuser(graph, placements, domain_of(graph, graph.arrays[arrays[0]]), part).fuse(arrays);
    if (std::ssize(nodes_under(fused.formulas())) > limits::kernel_operations) return std::nullopt;
    return fused;
  } catch (const TooLarge&) {
    return std::nullopt;
  }
}

}  // namespace halation::compiler
