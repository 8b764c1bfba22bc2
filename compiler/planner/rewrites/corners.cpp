// Gives one word to the bytes that are looked up in neighbouring tables.
//
//   t[top[y], left[x], a[y, x]] + t[top[y] + 1, left[x], a[y, x]] + t[top[y], left[x] + 1, a[y, x]]
//
// gains a stage whose element has all of those, and reads that once. Its tables start before t's,
// so that each word has taken the edge for itself.
#include <algorithm>
#include <ranges>
#include <utility>

#include "compiler/ir/affine.h"
#include "compiler/ir/cost.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

constexpr int word_bytes = 4;

// An array, and indices without the constants that they add under an edge border.
using Corner = std::pair<int, std::vector<Value>>;

struct Member {
  Value read;
  std::vector<Wide> offsets = {};  // from the corner
};

// The position of the few levels that a pixel's value chooses among, or `none`.
int level_position(const PlannedGraph& graph, Value read) {
  const Array& table = graph.arrays[read->array()];
  if (!table.is<Map>() || !is_table(graph, table) || table.type != HALATION_U8 ||
      !table.may_be_stored() || read->recurs || !is_look_up(graph, read) ||
      std::ranges::any_of(table.axes, [&](int axis) { return graph.is_listed(axis); })) {
    return none;
  }
  const auto most = std::ranges::max_element(
      read->operands, {}, [](Value index) { return index->reads ? index->variables.size() : 0; });
  const auto position = static_cast<int>(most - read->operands.begin());
  const int64_t levels = graph.axes[table.axes[position]].fixed;
  const bool are_few = levels > 0 && levels <= tuning::pipeline::placement::max_packed_levels;
  return are_few && !graph.is_channel(table.axes[position]) ? position : none;
}

// Of a window of a few look-ups, and otherwise null.
Value written_out(PlannedGraph& graph, Value window) {
  const auto has_levels = [&](Value node) {
    return node->op == Op::read && level_position(graph, node) != none;
  };
  if (!is_window(graph, window) || points(graph, window->bound()).high > word_bytes ||
      window->range == range_of(HALATION_I64) ||
      std::ranges::none_of(nodes_under(window->operands), has_levels)) {
    return nullptr;
  }
  std::vector<Value> terms;
  for_each_point(graph, window->bound(), [&](const Replacements& point) {
    terms.push_back(replaced(graph, window->operands[0], point));
  });
  const Value all = combined(graph, window->reduction().op, terms);
  return all->is_integer() ? graph.within(all, window->range) : graph.convert(all, window->kind);
}

std::map<Corner, std::vector<Member>> corners_in(PlannedGraph& graph, const Array& reader) {
  std::map<Corner, std::vector<Member>> found;
  for (const Value node : nodes_under(reader)) {
    const int levels = node->op == Op::read ? level_position(graph, node) : none;
    if (levels == none) continue;
    Corner corner{node->array(), node->operands};
    Member member{node};
    for (int position = 0; Value& index : corner.second) {
      const bool takes_edge = position++ != levels && index->op == Op::border &&
                              index->mode() == HALATION_BORDER_EDGE &&
                              magnitudes(index->operands[0]->range).high < (Wide{1} << 60);
      Linear sum = takes_edge ? linear(index->operands[0]) : Linear{};
      member.offsets.push_back(std::exchange(sum.constant, 0));
      if (takes_edge) index = value_of(graph, sum);
    }
    found[corner].push_back(member);
  }
  return found;
}

// Longer by `span`, unless it is empty.
int longer_axis(Graph& graph, int axis, Wide span) {
  const std::string name = graph.axes[axis].name + '\'';
  if (graph.axes[axis].fixed > 0)
    return graph.add_axis(name, graph.axes[axis].fixed + static_cast<int64_t>(span));
  const Value derived = graph.axes[axis].derived;
  const Value extent = derived != nullptr && derived->range.low >= 0 ? derived : graph.extent(axis);
  const Value has_any = graph.make(Op::minimum, {extent, graph.integer(1)});
  const Value added = graph.make(Op::multiply, {has_any, graph.integer(span)});
  return graph.add_derived_axis(name, graph.make(Op::add, {extent, added}));
}

Range offsets_at(const std::vector<Member>& members, size_t position) {
  const auto [low, high] = std::ranges::minmax(
      members | std::views::transform([&](const Member& own) { return own.offsets[position]; }));
  return {low, high};
}

void pack(PlannedGraph& graph, const Corner& corner, const std::vector<Member>& members,
          Replacements& bytes) {
  const auto apply = [&](Op op, Value a, Wide b) { return graph.make(op, {a, graph.integer(b)}); };
  const Array& table = graph.arrays[corner.first];
  Array words{Map{}, table.stage_name() + ".corners", table.span, table.axes};
  std::vector<Value> place = members[0].read->operands;
  std::vector<std::vector<Value>> sources(members.size(), graph.indices(table.axes));
  for (size_t position = 0; position < place.size(); ++position) {
    const Range offsets = offsets_at(members, position);
    if (offsets.size() == 1) continue;
    const int axis = words.axes[position] =
        longer_axis(graph, table.axes[position], offsets.size() - 1);
    place[position] = graph.border(apply(Op::add, corner.second[position], offsets.high), axis,
                                   HALATION_BORDER_EDGE);
    for (size_t own = 0; own < members.size(); ++own) {
      const Wide back = offsets.high - members[own].offsets[position];
      sources[own][position] = graph.border(apply(Op::subtract, graph.index(axis), back),
                                            table.axes[position], HALATION_BORDER_EDGE);
    }
  }
  // Neighbouring pixels are of like levels, and then meet the same cache lines.
  const int levels = level_position(graph, members[0].read);
  std::ranges::rotate(words.axes | std::views::drop(levels), words.axes.begin() + levels + 1);
  std::ranges::rotate(place | std::views::drop(levels), place.begin() + levels + 1);

  std::vector<Value> parts;
  parts.reserve(sources.size());
  for (const std::vector<Value>& indices : sources) {
    parts.push_back(apply(Op::multiply, graph.make(Op::read, indices, ArrayId{corner.first}),
                          Wide{1} << (8 * parts.size())));
  }
  const Value body = combined(graph, Op::add, parts);
  words.definition = Map{body};
  words.type = HALATION_U32;
  words.range = body->range;
  const Value word = graph.make(Op::read, place, ArrayId{graph.add_array(words)});
  for (Wide shift = 0; const Member& member : members) {
    bytes[member.read] = graph.within(apply(Op::bit_and, apply(Op::shift_right, word, shift), 255),
                                      member.read->range);
    shift += 8;
  }
}

}  // namespace

void pack_corners(PlannedGraph& graph) {
  rewrite_reductions(graph,
                     [&](const Array& /*parent*/, Value node) { return written_out(graph, node); });
  for (const int id : graph.order()) {
    Array& reader = graph.arrays[id];
    if (!reader.is<Map>()) continue;
    Replacements bytes;
    for (const auto& [corner, members] : corners_in(graph, reader)) {
      const auto is_near = [&](size_t position) {
        return offsets_at(members, position).size() <= word_bytes;
      };
      if (members.size() > 2 && members.size() <= word_bytes &&
          std::ranges::all_of(std::views::iota(size_t{0}, corner.second.size()), is_near)) {
        pack(graph, corner, members, bytes);
      }
    }
    if (bytes.empty()) continue;
    reader.change_formulas([&](Value formula) { return replaced(graph, formula, bytes); });
    note(graph, reader, "the bytes that it looks up in neighbouring tables are one word");
  }
}

}  // namespace halation::compiler
