#include "compiler/planner/merge.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/syntax/limits.h"

namespace halation::compiler {
namespace {

using Role = Array::Role;

// Each takes registers, and on CUDA a kilobyte of shared memory.
constexpr int64_t max_sums = 12;

// The extent of the last axis, where a kernel takes all of it at once, and else 0.
int64_t channels_of(const Graph& graph, const Array& fold) {
  if (fold.axes.empty() || !graph.axes[fold.axes.back()].channel) return 0;
  return graph.axes[fold.axes.back()].fixed;
}

void merge(Graph& graph, const std::vector<int>& folds) {
  Array all = graph.arrays[folds[0]];
  const int64_t channels = channels_of(graph, all);
  const int64_t each = std::max<int64_t>(channels, 1);
  const Value channel = channels > 0 ? graph.index(all.axes.back()) : graph.integer(0);
  if (channels > 0) all.axes.pop_back();
  std::vector<Value> place = graph.indices(all.axes);
  all.name += 's';
  all.axes.push_back(graph.add_axis(all.name, each * std::ssize(folds)));
  graph.axes.back().channel = true;

  const int id = static_cast<int>(graph.arrays.size());
  const Value which = graph.index(all.axes.back());
  all.body = nullptr;
  for (int64_t first = 0; const int member : folds) {
    Array& fold = graph.arrays[member];
    for (int64_t own = 0; own < each; ++own) {
      const Value term =
          channels > 0 ? replaced(graph, fold.body, {{channel, graph.integer(own)}}) : fold.body;
      const Value is_own = graph.make(Op::equal, {which, graph.integer(first + own)});
      all.body = all.body == nullptr ? term : graph.make(Op::select, {is_own, term, all.body});
    }
    all.range = hull(all.range, fold.range);
    first += each;
  }
  graph.add_array(all);
  place.push_back(nullptr);
  for (int64_t first = 0; const int member : folds) {
    Array& fold = graph.arrays[member];
    place.back() = graph.make(Op::add, {channel, graph.integer(first)});
    fold.role = Role::stage;
    fold.reduced.clear();
    fold.body = graph.within(graph.make(Op::read, place, id), fold.range);
    first += each;
  }
}

}  // namespace

void merge_sums(Graph& graph) {
  // The arrays that come of one stage have its span, and folds of one depth do not read each other.
  using Key = std::tuple<size_t, int, std::vector<int>, std::vector<int>>;
  std::map<Key, std::vector<std::vector<int>>> groups;
  std::map<int, int> depths;
  for (const int id : graph.order()) {
    const Array& fold = graph.arrays[id];
    int& depth = depths[id];
    for (const Value node : nodes_under(fold)) {
      if (node->op == Op::read) depth = std::max(depth, depths[node->id]);
    }
    depth += fold.role == Role::fold ? 1 : 0;
    const int64_t channels = channels_of(graph, fold);
    if (fold.role != Role::fold || fold.fold != Op::add || fold.type != HALATION_I64 ||
        fold.key != nullptr || fold.output || (channels == 0 && fold.axes.size() == limits::rank)) {
      continue;
    }
    auto& batches = groups[{fold.span.begin, depth, fold.axes, fold.reduced}];
    if (batches.empty() ||
        (std::ssize(batches.back()) + 1) * std::max<int64_t>(channels, 1) > max_sums) {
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
