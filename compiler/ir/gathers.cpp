#include "compiler/ir/gathers.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

// A window of that read alone, if it can be in any.
std::optional<Window> window_of(const PlannedGraph& graph, const Domain& domain, Value read) {
  const auto gathers = [&](Value node) {
    return node->op == Op::read && std::ranges::any_of(node->operands, [&](Value index) {
             return is_gathered(graph, index, domain);
           });
  };
  if (!gathers(read) || std::ranges::any_of(nodes_under(read->operands), gathers)) return {};
  const int dense = graph.dense_position(read->array());
  const bool has_pixels = graph.interleaved.contains(read->array());
  if (dense == none || !is_gathered(graph, read->operands[dense], domain) ||
      (has_pixels && !read->operands.back()->is_constant())) {
    return {};
  }
  Window window{read->array(), {}, {}, {}};
  for (size_t position = 0; position < read->operands.size(); ++position) {
    const Value index = read->operands[position];
    const bool is_channel = has_pixels && position + 1 == read->operands.size();
    Linear own{{{index, 1}}};
    if (is_channel || moves_along(graph, index, domain.x)) own = linear(without_border(index));
    const Wide offset = std::exchange(own.constant, 0);
    Wide most = 0;
    for (const auto& [part, factor] : own.terms)
      most += magnitudes(part->range * Range{factor, factor}).high;
    const bool is_word = most <= INT32_MAX ||
                         (own.terms.size() == 1 && range_of(HALATION_I32).contains(own.range()));
    if (!is_word || magnitudes({offset, offset}).high > tuning::pipeline::cpu::max_window_offset)
      return {};
    window.corner.push_back(own);
    window.offsets.push_back({offset, offset});
    window.reads[read].push_back(static_cast<int>(offset));
  }
  return window;
}

bool is_same(const Linear& first, const Linear& second) {
  return first.terms.size() == second.terms.size() &&
         std::ranges::all_of(first.terms, [&](const Linear::Term& term) {
           return second.factor_of(term.part) == term.factor;
         });
}

}  // namespace

bool is_gathered(const Graph& graph, Value index, const Domain& domain) {
  index = without_border(index);
  return moves_along(graph, index, domain.x) && slope_along(graph, index, domain.x) == 0 &&
         !affine(graph, index, domain);
}

bool crosses_rows(const PlannedGraph& graph, const Domain& domain, Value node) {
  const int dense = node->op == Op::read ? graph.dense_position(node->array()) : none;
  return dense > 0 && graph.arrays[node->array()].is<Input>() &&
         is_gathered(graph, node->operands[dense], domain) &&
         is_gathered(graph, node->operands[dense - 1], domain);
}

std::vector<Window> windows_in(const PlannedGraph& graph, const Domain& domain,
                               const std::vector<Value>& formulas) {
  std::vector<Window> windows;
  for (const Value node :
       nodes_under(formulas, [](Value each) { return each->op == Op::reduce; })) {
    const std::optional<Window> own = window_of(graph, domain, node);
    if (!own) continue;
    const auto known = std::ranges::find_if(windows, [&](const Window& other) {
      return other.array == own->array && std::ranges::equal(other.corner, own->corner, is_same);
    });
    if (known == windows.end()) {
      windows.push_back(*own);
      continue;
    }
    known->reads.insert(*own->reads.begin());
    for (size_t position = 0; Range& offsets : known->offsets)
      offsets = hull(offsets, own->offsets[position++]);
  }
  std::erase_if(windows, [&](const Window& window) {
    const Value any = window.reads.begin()->first;
    const int dense = graph.dense_position(window.array);
    Wide run = 1;
    for (const Range& offsets : window.offsets | std::views::drop(dense)) run *= offsets.size();
    return window.reads.size() < 2 || (graph.on_cuda && !crosses_rows(graph, domain, any) &&
                                       run < tuning::pipeline::cuda::min_window_run);
  });
  return windows;
}

}  // namespace halation::compiler
