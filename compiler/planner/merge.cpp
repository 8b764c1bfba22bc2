#include "compiler/planner/merge.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/homes.h"
#include "compiler/planner/steps.h"
#include "compiler/syntax/limits.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

using tuning::pipeline::placement::max_merged_sums;

// The extent of the last axis, where a kernel takes all of it at once, and else 0.
int64_t channels_of(const PlannedGraph& graph, const Array& sum) {
  if (sum.axes.empty() || !graph.is_channel(sum.axes.back())) return 0;
  return graph.axes[sum.axes.back()].fixed;
}

void merge(PlannedGraph& graph, const std::vector<int>& sums) {
  Array all = graph.arrays[sums[0]];
  const int64_t channels = channels_of(graph, all);
  const int64_t each = std::max<int64_t>(channels, 1);
  const Value channel = channels > 0 ? graph.index(all.axes.back()) : graph.integer(0);
  if (channels > 0) all.axes.pop_back();
  std::vector<Value> place = graph.indices(all.axes);
  all.name += 's';
  all.axes.push_back(graph.add_axis(all.name, each * std::ssize(sums)));
  graph.channels.insert(all.axes.back());

  const int id = static_cast<int>(graph.arrays.size());
  const Value which = graph.index(all.axes.back());
  Value& terms = all.as<Reduce>().term;
  terms = nullptr;
  for (int64_t first = 0; const int member : sums) {
    const Array& sum = graph.arrays[member];
    const Value body = sum.as<Reduce>().term;
    for (int64_t own = 0; own < each; ++own) {
      const Value term =
          channels > 0 ? replaced(graph, body, {{channel, graph.integer(own)}}) : body;
      const Value is_own = graph.make(Op::equal, {which, graph.integer(first + own)});
      terms = terms == nullptr ? term : graph.make(Op::select, {is_own, term, terms});
    }
    all.range = hull(all.range, sum.range);
    first += each;
  }
  graph.add_array(all);
  place.push_back(nullptr);
  for (int64_t first = 0; const int member : sums) {
    Array& sum = graph.arrays[member];
    place.back() = graph.make(Op::add, {channel, graph.integer(first)});
    sum.definition = Map{graph.within(graph.make(Op::read, place, ArrayId{id}), sum.range)};
    first += each;
  }
}

}  // namespace

void merge_sums(PlannedGraph& graph) {
  // The arrays that come of one stage have its span, and sums of one depth do not read each other.
  using Key = std::tuple<size_t, int, int, std::vector<int>, std::vector<int>>;
  const std::vector<int> homes = homes_of(graph);
  int deepest = 0;
  std::map<Key, std::vector<std::vector<int>>> groups;
  std::map<int, int> depths;
  for (const int id : graph.order()) {
    const Array& sum = graph.arrays[id];
    int& depth = depths[id];
    for (const Value node : nodes_under(sum)) {
      if (node->op == Op::read) depth = std::max(depth, depths[node->array()]);
    }
    depth += traits_of(sum).has_partials ? 1 : 0;
    if (sum.is<Last>()) depth = deepest;
    deepest = std::max(deepest, depth);
    const int64_t channels = channels_of(graph, sum);
    if (!sum.is<Reduce>() || sum.as<Reduce>().op != Op::add || sum.type != HALATION_I64 ||
        sum.output || (channels == 0 && sum.axes.size() == limits::rank)) {
      continue;
    }
    auto& batches = groups[{sum.span.begin, depth, homes[id], sum.axes, sum.as<Reduce>().axes}];
    if (batches.empty() ||
        (std::ssize(batches.back()) + 1) * std::max<int64_t>(channels, 1) > max_merged_sums) {
      batches.emplace_back();
    }
    batches.back().push_back(id);
  }
  for (const auto& group : groups) {
    for (const std::vector<int>& batch : group.second) {
      if (batch.size() > 1) merge(graph, batch);
    }
  }
}

}  // namespace halation::compiler
