#include "compiler/planner/placement.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/affine.h"
#include "compiler/ir/rewrite.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/steps.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::placement;

// How one array reads another.
struct Use {
  double taps = 0;  // for one element, along x and y alone where the reads are near
  bool near = true;
  bool repeated = false;  // whether many elements read the same one
  int halo = 0;
};

// What is computed with a stage, if nothing more is stored.
struct Producers {
  std::map<int, double> copies;
  int buffers = 0, halo = 0;
};

double times_looped(const PlannedGraph& graph, const std::set<int>& variables) {
  double times = 1;
  for (const int variable : variables) {
    const int axis = graph.variables[variable].axis;
    // Each iteration of a loop along a whole axis reads another element.
    if (axis == none) times *= static_cast<double>(graph.count(variable));
  }
  return times;
}

std::map<int, Use> uses_in(const PlannedGraph& graph, const Array& reader) {
  const Domain domain = domain_of(graph, reader);
  const StepTraits traits = traits_of(reader);
  std::map<int, Use> uses;
  std::set<std::pair<int, std::vector<Value>>> seen;
  for (const Value node : nodes_under(reader)) {
    if (node->op != Op::read) continue;
    const std::vector<int>& axes = graph.arrays[node->array()].axes;
    Use& use = uses[node->array()];
    const std::optional<Halo> halo = near_halo(graph, node, domain);
    use.near &= halo.has_value();
    if (halo) {
      use.halo = std::max(use.halo, static_cast<int>(magnitudes(hull(halo->x, halo->y)).high));
    }
    std::vector<Value> place;
    std::set<int> variables;
    for (size_t position = 0; position < axes.size(); ++position) {
      const Value index = node->operands[position];
      const Axis& axis = graph.axes[axes[position]];
      const bool is_own = index->op == Op::variable && index->variable() == axis.variable;
      if (graph.is_channel(axes[position])) {
        use.near &= axis.fixed > 0 || index->is_constant() || is_own;
        continue;
      }
      const bool is_tiled = axes[position] == domain.x || axes[position] == domain.y;
      use.near &= is_tiled || is_own;
      const std::optional<Affine> along =
          affine(graph, index->op == Op::border ? index->operands[0] : index, domain);
      use.repeated |= index->reads || (along && along->divisor > along->scale);
      place.push_back(index);
      variables.insert(index->variables.begin(), index->variables.end());
    }
    for (const std::vector<int>* own : {&traits.kept, &traits.reduced}) {
      for (const int axis : *own) {
        use.repeated |=
            !graph.is_channel(axis) && !node->variables.contains(graph.axes[axis].variable);
      }
    }
    if (seen.emplace(node->array(), place).second) use.taps += times_looped(graph, variables);
  }
  return uses;
}

class Placer {
 public:
  Placer(const PlannedGraph& graph, const Placements& chosen) : graph_(graph), chosen_(chosen) {
    for (const int array : order_) {
      reads_[array] = uses_in(graph, graph.arrays[array]);
      for (const auto& [source, use] : reads_[array]) readers_[source][array] = use;
    }
  }

  Placements place() {
    do {
      for (const int array : order_) {
        producers_[array] = producers_of(array);
        placements_[array] = chosen_.contains(array) ? chosen_.at(array) : choose(array);
      }
    } while (store_shared_work());
    return placements_;
  }

 private:
  Producers producers_of(int array) {
    Producers producers{{{array, 1}}};
    for (const auto& [source, use] : reads_[array]) {
      if (placements_[source] == Placement::stored) continue;
      const bool tiled = placements_[source] == Placement::tiled;
      const Producers& inner = producers_[source];
      for (const auto& [member, copies] : inner.copies) {
        const bool once = tiled || placements_[member] == Placement::tiled;
        producers.copies[member] =
            std::max(producers.copies[member], once ? copies : copies * use.taps);
      }
      producers.buffers = std::max(producers.buffers, inner.buffers + (tiled ? 1 : 0));
      producers.halo = std::max(producers.halo, inner.halo + use.halo);
    }
    return producers;
  }

  // With `inlined_alone`, tiles that are computed anyway are left out.
  double work_of(int array, bool inlined_alone = false) {
    double work = 0;
    if (inlined_alone) {
      for (const auto& [source, use] : reads_[array]) {
        if (placements_[source] == Placement::inlined) work += use.taps * work_of(source);
      }
    }
    for (const auto& [member, copies] : producers_[array].copies) {
      if (!inlined_alone || member == array) {
        work += copies * cost_of(graph_, graph_.arrays[member].formulas()).work;
      }
    }
    return work;
  }

  Placement choose(int id) {
    const Array& array = graph_.arrays[id];
    Use all;
    for (const auto& [reader, use] : readers_[id]) {
      all = {std::max(all.taps, use.taps), all.near && use.near, all.repeated || use.repeated,
             std::max(all.halo, use.halo)};
    }
    if (array.is<Input>()) {
      const bool tiled = graph_.interleaved.contains(id) && all.near &&
                         all.taps > tuned::max_interleaved_taps && all.halo <= tuned::max_halo;
      return tiled ? Placement::tiled : Placement::stored;
    }
    if (!array.is<Map>()) return Placement::stored;
    if (readers_[id].empty()) return Placement::inlined;
    const Producers& producers = producers_[id];
    const double work = work_of(id);
    if (work <= tuned::trivial_work && producers.buffers == 0) return Placement::inlined;
    if (work > tuned::max_work || all.repeated) return Placement::stored;
    if (!all.near) {
      const bool cheap = (all.taps - 1) * work <= tuned::max_repeated_work;
      return cheap && producers.buffers == 0 ? Placement::inlined : Placement::stored;
    }
    if (all.halo == 0) return Placement::inlined;
    if (producers.buffers >= tuned::max_buffers ||
        (producers.buffers > 0 && producers.halo + all.halo > tuned::max_halo)) {
      return Placement::stored;
    }
    const bool pays = (all.taps - 1) * (work_of(id, true) - 1) > tuned::tile_work;
    return pays || producers.buffers > 0 ? Placement::tiled : Placement::inlined;
  }

  // Finds the last costly stage that several kernels would each compute.
  bool store_shared_work() {
    std::map<int, std::set<std::vector<int>>> kernels;
    for (const int id : std::views::reverse(order_)) {
      const Array& array = graph_.arrays[id];
      const bool stored = placements_[id] == Placement::stored;
      // Outputs with the same axes share a kernel.
      if (stored || array.output) kernels[id].insert(stored ? std::vector{none, id} : array.axes);
      if (!stored && !chosen_.contains(id) && kernels[id].size() > 1 &&
          work_of(id) > tuned::memory_work) {
        chosen_[id] = Placement::stored;
        return true;
      }
      for (const auto& [source, use] : reads_[id]) {
        if (placements_[source] != Placement::stored) {
          kernels[source].insert(kernels[id].begin(), kernels[id].end());
        }
      }
    }
    return false;
  }

  const PlannedGraph& graph_;
  Placements chosen_, placements_;
  std::vector<int> order_ = graph_.order();
  std::map<int, std::map<int, Use>> reads_, readers_;
  std::map<int, Producers> producers_;
};

}  // namespace

Placements place_stages(const PlannedGraph& graph, const Placements& chosen) {
  return Placer(graph, chosen).place();
}

}  // namespace halation::compiler
