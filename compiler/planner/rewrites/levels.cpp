#include "compiler/planner/rewrites/levels.h"

#include <algorithm>

#include "compiler/ir/linear.h"
#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/stages.h"

namespace halation::compiler {

int place_from_last(const PlannedGraph& graph, Value term, int axis) {
  for (const Value node : nodes_under({term})) {
    if (node->op != Op::read) continue;
    const std::vector<int>& axes = graph.arrays[node->array()].axes;
    const auto found = std::ranges::find(axes, axis);
    if (found != axes.end() && !graph.is_channel(axis))
      return graph.dense_position(node->array()) - static_cast<int>(found - axes.begin());
  }
  return 2;
}

Levels::Levels(PlannedGraph& graph, const Array& parent, Op op, Value term,
               std::vector<Slide> slides)
    : graph_(graph), parent_(parent), op_(op), slides_(std::move(slides)) {
  for (const Slide& slide : slides_) term = slid(graph, term, slide, 0);
  levels_.push_back({term, 1});
}

Value Levels::own_index(const Slide& slide) const {
  for (const Linear::Term& term : linear(slide.indices[0]).terms) {
    if (is_index_of(graph_, term.part, slide.axis)) return term.part;
  }
  return graph_.unbounded(slide.axis);
}

Value Levels::at(Value value, const std::vector<Value>& places) {
  Replacements moved;
  for (size_t each = 0; each < slides_.size(); ++each)
    moved[graph_.unbounded(slides_[each].axis)] = places[each];
  return rewritten_from_top(
      graph_, value, [&](Value node) { return moved.contains(node) ? moved.at(node) : nullptr; });
}

bool Levels::add(int radix) {
  std::map<int, Value> anywhere;
  std::vector<Value> places, parts;
  for (const Slide& slide : slides_)
    places.push_back(anywhere[slide.axis] = graph_.unbounded(slide.axis));
  const auto [value, size] = levels_.back();
  for (int part = 0; part < radix; ++part) {
    parts.push_back(at(value, places));
    places.back() = graph_.make(Op::add, {places.back(), graph_.integer(size)});
  }
  levels_.push_back({staged(graph_, parent_, text_of("runs", size * radix),
                            combined(graph_, op_, parts), anywhere),
                     size * radix});
  return levels_.back().value != nullptr;
}

Value Levels::piece(int level, const std::vector<Value>& offsets) {
  std::vector<Value> places;
  places.reserve(slides_.size());
  for (size_t each = 0; each < slides_.size(); ++each)
    places.push_back(graph_.make(Op::add, {own_index(slides_[each]), offsets[each]}));
  return at(levels_[level].value, places);
}

// A stack of images, one for each point of another loop, would take far more memory.
bool Levels::may_be_stored() const {
  const std::set<int>& variables = levels_[0].value->variables;
  const auto is_of_image = [&](int variable) {
    return !graph_.is_range(variable) && (graph_.runs_along_image(variable) ||
                                          graph_.is_channel(graph_.variables[variable].axis));
  };
  return variables.size() <= limits::rank && std::ranges::all_of(variables, is_of_image) &&
         std::ranges::all_of(
             slides_, [&](const Slide& slide) { return own_index(slide)->op == Op::variable; });
}

Value Levels::stored_piece(int level, const std::vector<Value>& offsets) {
  const auto make = [&](Op op, Value a, Value b) { return graph_.make(op, {a, b}); };
  std::vector<Value> places;
  std::map<int, Value> indices;
  for (size_t each = 0; each < slides_.size(); ++each) {
    const Slide& slide = slides_[each];
    const Range reach = graph_.variables[slide.variable].range * Range{slide.sign, slide.sign};
    if (padded_axes_.size() == each) {
      // An empty axis has no border to read.
      const Value extent = graph_.extent(slide.axis);
      const Value margins = make(Op::multiply, make(Op::minimum, extent, graph_.integer(1)),
                                 graph_.integer(reach.size() - 1));
      padded_axes_.push_back(graph_.add_derived_axis(graph_.axes[slide.axis].name + '\'',
                                                     make(Op::add, extent, margins)));
    }
    const Value low = graph_.integer(reach.low);
    places.push_back(make(Op::add, graph_.index(padded_axes_[each]), low));
    indices[padded_axes_[each]] =
        make(Op::add, own_index(slide), make(Op::subtract, offsets[each], low));
  }
  const Value read = staged(graph_, parent_, text_of("padded", size_of(level)),
                            at(levels_[level].value, places), indices);
  graph_.kept_in_memory.insert(read->array());
  return read;
}

}  // namespace halation::compiler
