#include "compiler/ir/chunks.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/rewrite.h"
#include "compiler/syntax/limits.h"

namespace halation::compiler {
namespace {

// An index is its axis's own plus an offset within this, or else it may be anywhere.
constexpr Range near{-limits::window, limits::window};

// `outside` is asked for each operand that is only an offset. Null where the index is not near.
Value with_offsets(Graph& graph, Value index, int axis, Range& offsets,
                   const std::function<Value(Value)>& outside) {
  if (index == graph.index(axis)) return index;
  const bool adds = index->op == Op::add || index->op == Op::subtract;
  if (!adds && index->op != Op::border && index->op != Op::within) return nullptr;
  Node copy = *index;
  const size_t moving = index->op == Op::add && near.contains(index->operands[0]->range) ? 1 : 0;
  Value& inner = copy.operands[moving];
  inner = with_offsets(graph, inner, axis, offsets, outside);
  if (inner == nullptr) return nullptr;
  if (adds) {
    Value& offset = copy.operands[1 - moving];
    offsets = index->op == Op::add ? offsets + offset->range : offsets - offset->range;
    if (!near.contains(offsets)) return nullptr;
    offset = outside(offset);
  }
  return graph.make(std::move(copy));
}

}  // namespace

class Chunking::Rewriter {
 public:
  Rewriter(Chunking& chunking, const std::set<int>& axes) : chunking_(chunking) {
    for (const int axis : axes) {
      require_open(axis);
      const auto add = [&](const char* part) {
        graph_.params.push_back({.name = graph_.axes[axis].name + part,
                                 .type = HALATION_I32,
                                 .range = range_of(HALATION_I32)});
        return graph_.make(Op::param, {}, ParamId{static_cast<int>(graph_.params.size()) - 1});
      };
      places_[axis] = {add(".first"), add(".end"), add(".offset"), add(".extent")};
      chunking.cuts_[axis] = {};
    }
    for (const int array : graph_.order()) rewrite(array);
    for (const Iteration& loop : graph_.iterations) require_whole(loop);
    for (const auto& [axis, modes] : borders_) {
      chunking.cuts_[axis].wraps = modes.contains(true);
      if (modes.size() > 1) refuse(axis, modes.at(true), "has a wrap border, and others do not");
    }
  }

 private:
  struct Place {
    Value first, end, offset, extent;
  };
  // What a formula depends on.
  struct Reach {
    std::map<int, int64_t> halos = {};
    int pass = 0;

    void include(const Reach& other) {
      for (const auto& [axis, halo] : other.halos) halos[axis] = std::max(halos[axis], halo);
      pass = std::max(pass, other.pass);
    }
  };

  [[noreturn]] void refuse(int axis, int array, const std::string& cause) const {
    reject(graph_.arrays[array].span, "axis '", graph_.axes[axis].name, "' cannot be cut: '",
           graph_.arrays[array].name, "' ", cause);
  }

  void require_open(int axis) const {
    for (int id = 0; id < std::ssize(graph_.arrays); ++id) {
      for (const int own : graph_.arrays[id].axes) {
        const Axis& along = graph_.axes[own];
        if (own == axis && !along.is_given())
          refuse(axis, id, "has an extent along it that the pipeline states");
      }
    }
    for (const Axis& other : graph_.axes) {
      for (const Value node : nodes_under({other.derived})) {
        if (node->op != Op::extent || node->axis() != axis) continue;
        reject({}, "axis '", graph_.axes[axis].name, "' cannot be cut: the extent of '", other.name,
               "' is made from it");
      }
    }
  }

  // A state may lack the axis, and still be made from totals along it.
  void require_whole(const Iteration& loop) {
    const auto is_cut = [&](Value node) {
      return node->op == Op::extent && places_.contains(node->axis());
    };
    if (!places_.empty() &&
        (!chunking_.totals_.empty() || std::ranges::any_of(nodes_under({loop.count}), is_cut))) {
      refuse(places_.begin()->first, loop.states[0].carried,
             "is a state, and the pipeline needs the whole of that axis");
    }
  }

  [[nodiscard]] std::vector<int> cut_among(const std::vector<int>& axes) const {
    std::vector<int> found;
    std::ranges::copy_if(axes, std::back_inserter(found),
                         [&](int axis) { return places_.contains(axis); });
    return found;
  }

  // Whether an element is the chunk's own, and not in its halo.
  Value is_own(const std::vector<int>& axes) {
    std::vector<Value> tests;
    for (const int axis : axes) {
      tests.push_back(graph_.make(Op::less_equal, {places_[axis].first, graph_.index(axis)}));
      tests.push_back(graph_.make(Op::less, {graph_.index(axis), places_[axis].end}));
    }
    return combined(graph_, Op::minimum, tests);
  }

  // Those along which an element may depend on any other.
  [[nodiscard]] std::vector<int> whole_axes(const Array& array) {
    if (array.is<Scan>()) return {array.as<Scan>().axis};
    if (array.is<Mask>() || array.is<Carried>()) return array.axes;
    std::vector<int> axes;
    for (const Value node : nodes_under(array)) {
      if (node->op != Op::read || !graph_.arrays[node->array()].is<Past>()) continue;
      for (size_t position = 0; const int axis : array.axes) {
        if (node->operands[position++] != graph_.index(axis)) axes.push_back(axis);
      }
    }
    return axes;
  }

  void rewrite(int id) {
    current_ = id;
    Array& array = graph_.arrays[id];
    for (const int axis : cut_among(whole_axes(array))) {
      refuse(axis, id,
             array.is<Carried>() ? "is a state, whose steps may reach the whole of it"
                                 : "runs along the whole of it");
    }
    Reach reach;
    array.change_formulas([&](Value formula) { return value(formula, reach); });
    record(id, reach);
    if (!array.is<Scatter>()) return;
    auto& scatter = array.as<Scatter>();
    const std::vector<int> cut = cut_among(scatter.axes);
    if (cut.empty()) return;
    scatter.term =
        graph_.make(Op::select, {is_own(cut), scatter.term, neutral(Op::add, scatter.term)});
    const Value bins = graph_.make(Op::read, graph_.indices(array.axes), ArrayId{id});
    wholes_[id] = add_total(bins, array.axes, scatter.op, cut, reach);
  }

  void record(int array, const Reach& reach) {
    of_arrays_[array] = reach;
    chunking_.passes_[array] = reach.pass;
    for (const auto& [axis, halo] : reach.halos)
      chunking_.cuts_[axis].halo = std::max(chunking_.cuts_[axis].halo, halo);
  }

  // Returns the array that holds it for the whole.
  int add_total(Value share, const std::vector<int>& axes, Op op, const std::vector<int>& cut,
                const Reach& reach) {
    const Array& parent = graph_.arrays[current_];
    Array array{Map{share}, text_of(parent.name, ".total", chunking_.totals_.size()), parent.span,
                axes};
    array.range = share->range;
    array.type = !share->is_integer()                            ? HALATION_F64
                 : range_of(HALATION_I64).contains(share->range) ? HALATION_I64
                                                                 : HALATION_U64;
    array.needs = parent.needs;
    const int output = graph_.add_array(array);
    record(output, reach);
    array.definition = Input{};
    array.needs = {};
    const int input = graph_.add_array(array);
    record(input, {.pass = reach.pass + 1});
    chunking_.totals_.push_back({output, input, op, cut, reach.pass});
    return input;
  }

  Value value(Value node, Reach& reach) {
    if (!done_.contains(node)) {
      Reach own;
      const Value changed = rewritten(node, own);
      done_[node] = {node->is_integer() ? graph_.within(changed, node->range) : changed, own};
    }
    reach.include(done_[node].second);
    return done_[node].first;
  }

  Value rewritten(Value node, Reach& reach) {
    if (node->op == Op::read) return read(node, reach);
    if (node->op == Op::reduce) return reduction(node, reach);
    const bool has_axis = node->op == Op::extent || node->op == Op::inside;
    const int axis = node->op == Op::variable ? graph_.variables[node->variable()].axis
                     : has_axis               ? node->axis()
                                              : none;
    if (!places_.contains(axis))
      return rebuilt(graph_, node, [&](Value operand) { return value(operand, reach); });
    const Place& place = places_[axis];
    if (node->op == Op::extent) return place.extent;
    if (node->op == Op::variable)
      return graph_.make(Op::modulo, {graph_.make(Op::add, {node, place.offset}), place.extent});
    borders_[axis].try_emplace(false, current_);
    const auto [index, distance] = local_index(node->operands[0], axis, reach);
    reach.include({{{axis, distance}}});
    return graph_.make(Op::inside, {index}, node->attribute);
  }

  // An index into the chunk, and how far it may be from the element's own.
  std::pair<Value, int64_t> local_index(Value index, int axis, Reach& reach) {
    Range offsets;
    const Value local = with_offsets(graph_, index, axis, offsets,
                                     [&](Value offset) { return value(offset, reach); });
    if (local == nullptr) refuse(axis, current_, "reads along it far from its own place");
    return {local, static_cast<int64_t>(magnitudes(offsets).high)};
  }

  Value read(Value node, Reach& reach) {
    const int array = wholes_.contains(node->array()) ? wholes_[node->array()] : node->array();
    Reach further = of_arrays_[array];
    std::vector<Value> indices;
    for (const int axis : graph_.arrays[array].axes) {
      const Value index = node->operands[indices.size()];
      if (!places_.contains(axis)) {
        indices.push_back(value(index, reach));
        continue;
      }
      const auto [local, distance] = local_index(index, axis, reach);
      indices.push_back(local);
      further.halos[axis] += distance;
      if (index->op == Op::border)
        borders_[axis].try_emplace(index->mode() == HALATION_BORDER_WRAP, current_);
    }
    reach.include(further);
    return graph_.make(Op::read, indices, ArrayId{array});
  }

  Value reduction(Value node, Reach& reach) {
    std::vector<int> axes;
    for (const int variable : node->bound()) axes.push_back(graph_.variables[variable].axis);
    const std::vector<int> cut = cut_among(axes);
    if (cut.empty()) return rebuilt(graph_, node, [&](Value term) { return value(term, reach); });

    if (node->recurs || node->reduction().op == Op::ranked)
      refuse(cut[0], current_, "needs the whole of it at once");
    std::vector<int> kept;
    kept.reserve(node->variables.size());
    for (const int variable : node->variables) kept.push_back(graph_.variables[variable].axis);
    if (std::ranges::count(kept, none) > 0 || kept.size() > limits::rank)
      refuse(cut[0], current_, "reduces over it anew for each point of a window");
    Reach inner;
    Value term = value(node->operands[0], inner);
    if (!term->is_integer()) term = graph_.convert(term, Kind::f64);
    const Op op = node->reduction().op;
    Node share = *node;
    share.operands = {graph_.make(Op::select, {is_own(cut), term, neutral(op, term)})};
    const int whole = add_total(graph_.make(std::move(share)), kept, op, cut, inner);
    reach.include(of_arrays_[whole]);
    return graph_.convert(graph_.make(Op::read, graph_.indices(kept), ArrayId{whole}), node->kind);
  }

  Value neutral(Op op, Value term) {
    if (op == Op::minimum || op == Op::maximum) return worst_of(graph_, op, term);
    return graph_.convert(graph_.integer(op == Op::multiply ? 1 : 0), term->kind);
  }

  Chunking& chunking_;
  Graph& graph_ = chunking_.graph_;
  std::map<int, Place> places_;
  int current_ = none;
  std::map<Value, std::pair<Value, Reach>> done_;
  std::map<int, Reach> of_arrays_;
  std::map<int, int> wholes_;  // the totals of histograms
  // By axis, and by whether the border wraps: an array that reads through it.
  std::map<int, std::map<bool, int>> borders_;
};

Chunking::Chunking(const Graph& source, const std::set<int>& axes) : graph_(source) {
  const Rewriter rewriter(*this, axes);
}

int Chunking::pass_of(int array) const {
  return passes_.at(array);
}

int Chunking::passes() const {
  return 1 + std::ranges::max(std::views::values(passes_));
}

Graph Chunking::graph_of(int pass) const {
  Graph graph = graph_;
  for (const int output : graph.outputs()) graph.arrays[output].output = pass_of(output) == pass;
  for (const Total& total : totals_) {
    graph.arrays[total.share].output = total.pass == pass;
    // Nothing reads it yet, and a caller must not be asked for it.
    if (total.pass >= pass) graph.arrays[total.whole] = graph_.arrays[total.share];
  }
  return graph;
}

std::optional<int64_t> halo_along(const Graph& graph, int axis) try {
  const Chunking chunking(graph, {axis});
  for (const int output : graph.outputs()) {
    if (chunking.pass_of(output) > 0 && std::ranges::count(graph.arrays[output].axes, axis) > 0)
      return std::nullopt;
  }
  return chunking.cuts().at(axis).halo;
} catch (const CompileError&) {
  return std::nullopt;
}

}  // namespace halation::compiler
