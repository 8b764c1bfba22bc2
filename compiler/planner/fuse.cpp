#include "compiler/planner/fuse.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "compiler/ir/cost.h"
#include "compiler/ir/guards.h"
#include "compiler/ir/rewrite.h"
#include "compiler/planner/buffers.h"
#include "compiler/planner/expansions.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/planes.h"
#include "compiler/syntax/limits.h"
#include "contract/pipeline.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::placement;

// Keeps the recursion, ours and Halide's, well inside a stack.
constexpr int deepest = 4 * limits::chain;

struct TooLarge : std::exception {};

class Fuser {
 public:
  Fuser(PlannedGraph& graph, const Placements& placements, const Domain& domain, Part part,
        PlaneFinder& finder)
      : graph_(graph), placements_(placements), domain_(domain), part_(part), finder_(finder) {}

  Fused fuse(const std::vector<int>& arrays) {
    Body body;
    const int channel = part_ == Part::flat_rows ? none : domain_.channel;
    for (const int id : arrays) {
      fused_.members.insert(id);
      for (int64_t own = 0; own < (channel == none ? 1 : graph_.axes[channel].fixed); ++own) {
        Scope scope{body};
        if (channel != none) scope.variables[graph_.axes[channel].variable] = graph_.integer(own);
        for (const Value formula : graph_.arrays[id].formulas())
          fused_.results.push_back(visit(formula, scope));
      }
    }
    // A CUDA thread's results lie in a column, and a plane's may lie in a row.
    if (part_ == Part::shared && fused_.shares_along_x(0)) {
      for (Value& result : fused_.results) result = as_plane(result, body);
    }
    fused_.limits = body.limits;
    arrange_buffers(fused_, facts_, domain_, graph_.on_cuda);
    return fused_;
  }

 private:
  using Element = std::pair<int, std::vector<Value>>;

  // Of a plane, or of the results.
  struct Body {
    bool is_unbounded = false;
    std::map<Element, Value> inlined = {};
    std::map<Value, Value> planes = {};
    // Loops over the same points, inside the same others, have one variable, and so become one.
    std::map<std::tuple<int, Range, std::set<int>, int>, int> loops = {};
    std::vector<Limit> limits = {};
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
    if (node->op == Op::unbounded) return visit(node->operands[0], scope);
    if (node->op == Op::variable && scope.variables.contains(node->variable()))
      return scope.variables[node->variable()];
    if (node->op == Op::reduce) return reduction(node, 0, scope);
    if (node->op == Op::read) return read(node, {}, scope);
    if (node->op == Op::select && node->operands[1]->op == Op::read &&
        node->operands[2]->variables.empty()) {
      const Value test = visit(node->operands[0], scope);
      const auto is_test = [](Value part) { return part->op != Op::minimum; };
      Guard guard{nodes_under({test}, is_test), visit(node->operands[2], scope)};
      std::erase_if(guard.tests, std::not_fn(is_test));
      if (std::ranges::count(guard.tests, Op::inside, &Node::op) == std::ssize(guard.tests))
        return read(node->operands[1], guard, scope);
    }
    const Value made = rebuilt(graph_, node, [&](Value operand) { return visit(operand, scope); });
    const bool meets_border =
        made->op == node->op && (made->op == Op::border || made->op == Op::inside);
    return meets_border ? within_limits(made, scope.body) : expanded(graph_, made);
  }

  // Without the border, where the part has limits and needs them for it.
  Value within_limits(Value border, Body& body) {
    const Value place = border->operands[0];
    const std::optional<Affine> index = affine(graph_, place, domain_);
    const bool is_padded = border->axis() == domain_.x && tap_of(graph_, place, domain_.x, domain_);
    const bool on_rows =
        part_ == Part::dense_rows || part_ == Part::rows_in_place || part_ == Part::flat_rows;
    if (!index || (part_ != Part::registers && (!on_rows || index->axis != domain_.x || is_padded)))
      return border;
    body.limits.push_back({*index, border->axis()});
    if (border->op == Op::inside) return graph_.integer(1);
    return rewritten_from_top(graph_, place, [&](Value inner) -> Value {
      if (inner->op != Op::border || !moves(graph_, inner, domain_)) return nullptr;
      body.limits.push_back(
          {affine(graph_, inner->operands[0], domain_).value_or(*index), inner->axis()});
      return inner->operands[0];
    });
  }

  Value read(Value node, Guard guard, Scope& scope) {
    Value value = rebuilt(graph_, node, [&](Value index) { return visit(index, scope); });
    if (value->op == Op::read) {
      const std::optional<PlaneRead> found = finder_.find(value, guard);
      value = found ? from_plane(plane_of(found->key), found->offsets) : inlined(value, scope.body);
    }
    if (guard.tests.empty()) return value;
    return graph_.make(Op::select, {combined(graph_, Op::minimum, guard.tests), value, guard.fill});
  }

  [[nodiscard]] bool is_in_memory(int array) const {
    return placements_.at(array) == Placement::stored || !graph_.arrays[array].is_computed();
  }

  Value inlined(Value read, Body& body) {
    if (is_in_memory(read->array())) return read;
    const Element key{read->array(), read->operands};
    if (const auto known = body.inlined.find(key); known != body.inlined.end())
      return known->second;
    return body.inlined[key] = formula_at(key.first, key.second, body);
  }

  Value formula_at(int id, const std::vector<Value>& indices, Body& body) {
    const Array& array = graph_.arrays[id];
    if (is_in_memory(id)) return graph_.make(Op::read, indices, ArrayId{id});
    fused_.members.insert(id);
    Scope scope{body};
    for (size_t position = 0; position < indices.size(); ++position) {
      scope.variables[graph_.axes[array.axes[position]].variable] = indices[position];
    }
    const Value value = visit(array.as<Map>().body, scope);
    return value->is_integer() ? graph_.within(value, array.range) : value;
  }

  int plane_of(const PlaneKey& key) {
    if (const auto known = planes_.find(key); known != planes_.end()) return known->second;
    const std::vector<int>& axes = graph_.arrays[key.array].axes;
    std::vector<Value> indices = key.indices;
    Value& column = indices[std::ranges::find(axes, domain_.x) - axes.begin()];
    const auto& [across, down] = key.padding;
    TileBuffer kind;
    // The CPU computes whole vectors inside the image, and fills the margins afterwards. A stage
    // that wraps finds its margins beneath it.
    if (!graph_.on_cuda && across.border &&
        (across.border != HALATION_BORDER_WRAP || is_in_memory(key.array))) {
      kind.margin = across.fill != nullptr ? HALATION_BORDER_CONSTANT : across.border;
      column = graph_.index(domain_.x);
    }
    kind.is_unbounded = !graph_.on_cuda && column != graph_.index(domain_.x);
    Body body{kind.is_unbounded};
    Plane plane{key.array, formula_at(key.array, indices, body)};
    const auto fill_along = [&](int axis, Value fill) {
      if (fill == nullptr) return;
      const Value inside = graph_.make(Op::inside, {graph_.unbounded(axis)}, AxisId{axis});
      plane.body = graph_.make(Op::select, {inside, plane.body, fill});
    };
    fill_along(domain_.y, down.fill);
    fill_along(domain_.x, kind.margin ? nullptr : across.fill);
    if (kind.margin) plane.fill = across.fill;
    kind.variables = loops_in(plane.body->variables);
    return planes_[key] = add_plane(plane, {kind, std::move(body.limits)});
  }

  [[nodiscard]] std::vector<int> loops_in(const std::set<int>& variables) const {
    std::vector<int> loops;
    std::ranges::copy_if(variables, std::back_inserter(loops),
                         [&](int variable) { return !graph_.is_index(variable); });
    return loops;
  }

  int add_plane(const Plane& plane, PlaneFacts facts) {
    fused_.planes.push_back(plane);
    facts_.push_back(std::move(facts));
    return static_cast<int>(facts_.size()) - 1;
  }

  Value from_plane(int id, const std::array<Value, 2>& offsets) {
    const Plane& plane = fused_.planes[id];
    if (plane.body->is_constant() && plane.fill == nullptr) return plane.body;
    std::vector<Value> operands{offsets[0], offsets[1], graph_.index(domain_.x)};
    if (domain_.y != none) operands.push_back(graph_.index(domain_.y));
    for (const int loop : facts_[id].kind.variables) operands.push_back(graph_.variable(loop));
    return graph_.make({Op::temporary, operands, TemporaryId{id}, plane.body->kind, plane.range()});
  }

  // The same value, from a plane that covers what the body does.
  Value as_plane(Value value, Body& body, int loop = none, const std::set<int>& inside = {}) {
    Value& known = body.planes[value];
    if (known == nullptr) {
      const TileBuffer kind{.is_unbounded = body.is_unbounded,
                            .loop = loop,
                            .variables = loops_in(loop == none ? value->variables : inside)};
      known = from_plane(add_plane({none, value}, {kind}), {graph_.integer(0), graph_.integer(0)});
    }
    return known;
  }

  // Those that a value reads, however indirectly.
  [[nodiscard]] std::set<int> planes_under(const std::vector<Value>& values) const {
    std::set<int> found;
    for (std::vector<Value> pending = values; !pending.empty();) {
      for (const Value node : nodes_under(std::exchange(pending, {}))) {
        if (node->op == Op::temporary && found.insert(node->temporary()).second)
          pending.push_back(fused_.planes[node->temporary()].body);
      }
    }
    return found;
  }

  // The term, and the position where the reduction has one, with this variable at `index`.
  std::vector<Value> terms_at(Value node, size_t position, const Scope& scope, Value index) {
    Scope inner{scope.body, scope.variables};
    inner.variables[node->bound()[position]] = index;
    if (position + 1 < node->bound().size()) return {reduction(node, position + 1, inner)};
    std::vector<Value> terms;
    terms.reserve(node->operands.size());
    for (const Value operand : node->operands) terms.push_back(visit(operand, inner));
    return terms;
  }

  // Over the node's variables from this one on: written out where that is short, and else a loop.
  Value reduction(Value node, size_t position, Scope& scope) {
    const int variable = node->bound()[position];
    const int64_t count = graph_.count(variable);
    const Wide first = graph_.variables[variable].range.low;
    const int axis = graph_.variables[variable].axis;
    Value result = nullptr;
    if (count != 1 && (axis == none || axis != domain_.channel || count == 0))
      result = looped(node, position, scope);
    if (result == nullptr) {
      std::vector<std::vector<Value>> terms;
      terms.reserve(count);
      for (int64_t step = 0; step < count; ++step)
        terms.push_back(terms_at(node, position, scope, graph_.integer(first + step)));
      result = joined(node->reduction().op, terms);
    }
    if (!result->is_integer()) return graph_.convert(result, node->kind);
    if (node->range == range_of(HALATION_I64)) result = graph_.make(Op::wrap, {result});
    return position == 0 ? graph_.within(result, node->range) : result;
  }

  Value joined(Op op, const std::vector<std::vector<Value>>& terms) {
    const auto join = [&](const auto& a, const auto& b) { return joined_terms(graph_, op, a, b); };
    // CUDA adds a product of floats in the same instruction, where a sum takes one at a time.
    const auto is_product = [](const std::vector<Value>& term) {
      return term[0]->op == Op::multiply && !term[0]->is_integer();
    };
    if (!graph_.on_cuda || op != Op::add ||
        std::ssize(terms) > contract::pipeline::longest_f32_sum ||
        2 * std::ranges::count_if(terms, is_product) <= std::ssize(terms)) {
      return in_pairs(terms, join).back();
    }
    return std::accumulate(terms.begin() + 1, terms.end(), terms[0], join).back();
  }

  // Null where it is better written out.
  Value looped(Value node, size_t position, Scope& scope) {
    const int variable = node->bound()[position];
    const Variable range = graph_.variables[variable];
    const int64_t count = graph_.count(variable);
    std::set<int> inside;
    for (const auto& [outer, index] : scope.variables) {
      const auto around = node->reduction().bound | std::views::take(position);
      if (node->variables.contains(outer) || std::ranges::count(around, outer) > 0)
        std::ranges::copy(loops_in(index->variables), std::inserter(inside, inside.end()));
    }
    int loop = none;
    std::vector<Value> terms;
    std::set<int> planes;
    // A loop that needs another's result is a later one.
    const auto is_same_loop = [&](int plane) { return facts_[plane].kind.loop == loop; };
    for (int nth = 0; loop == none || std::ranges::any_of(planes, is_same_loop); ++nth) {
      const auto [found, is_new] =
          scope.body.loops.try_emplace({range.axis, range.range, inside, nth});
      if (is_new) found->second = graph_.add_variable(range);
      loop = found->second;
      terms = terms_at(node, position, scope, graph_.variable(loop));
      planes = planes_under(terms);
    }
    std::vector<Value> code = terms;
    for (const int plane : planes) {
      if (std::ranges::count(facts_[plane].kind.variables, loop) > 0)
        code.push_back(fused_.planes[plane].body);
    }
    const auto own_planes = std::ssize(code) - std::ssize(terms);
    if (guard_of(node) == nullptr && count * own_planes <= tuned::max_unrolled_planes &&
        is_unrolled(static_cast<double>(count), {std::max(1.0, cost_of(graph_, code).code)})) {
      return nullptr;
    }

    const Op op = node->reduction().op;
    if (terms[0]->kind == Kind::f32 && (op == Op::add || op == Op::multiply) &&
        (count == 0 || count > contract::pipeline::longest_f32_sum)) {
      terms[0] = graph_.convert(terms[0], Kind::f64);
    }
    // An inner loop that is the same in every step is taken first.
    terms[0] = rewritten_from_top(graph_, terms[0], [&](Value inner) -> Value {
      if (inner->op != Op::reduce) return nullptr;
      const bool repeats = domain_.x != none && !inner->variables.contains(loop);
      return repeats ? as_plane(inner, scope.body) : inner;
    });
    const Value all = graph_.make(Op::reduce, terms, Reduction{op, {loop}});
    const bool by_tile = all->op == Op::reduce && (own_planes > 0 || walks_down(terms[0], loop));
    return by_tile ? as_plane(all, scope.body, loop, inside) : all;
  }

  // Whether each step reads another row, which a CPU should then read whole.
  [[nodiscard]] bool walks_down(Value term, int loop) const {
    const auto walks = [&](Value node) {
      const int dense = node->op == Op::read ? graph_.dense_position(node->array()) : none;
      return dense != none && slope_along(graph_, node->operands[dense], domain_.x) != 0 &&
             std::ranges::any_of(node->operands, [&](Value index) {
               return index->op == Op::variable && index->variable() == loop;
             });
    };
    return !graph_.on_cuda && std::ranges::any_of(nodes_under({term}), walks);
  }

  PlannedGraph& graph_;
  const Placements& placements_;
  const Domain& domain_;
  Part part_;
  PlaneFinder& finder_;
  Fused fused_;
  std::map<PlaneKey, int> planes_;
  std::vector<PlaneFacts> facts_;  // by plane
  int64_t visited_ = 0;
  int depth_ = 0;
};

}  // namespace

std::optional<Fused> fuse(PlannedGraph& graph, const Placements& placements,
                          const std::vector<int>& arrays, Part part) {
  const Domain domain = domain_of(graph, graph.arrays[arrays[0]]);
  PlaneFinder finder(graph, placements, domain, part);
  try {
    Fused fused = Fuser(graph, placements, domain, part, finder).fuse(arrays);
    if (finder.finish_survey()) fused = Fuser(graph, placements, domain, part, finder).fuse(arrays);
    if (std::ssize(nodes_under(fused.formulas())) > limits::kernel_operations) return std::nullopt;
    return fused;
  } catch (const TooLarge&) {
    return std::nullopt;
  }
}

}  // namespace halation::compiler
