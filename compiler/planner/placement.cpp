#include "compiler/planner/placement.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/affine.h"
#include "compiler/ir/cost.h"
#include "compiler/planner/homes.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/reach.h"
#include "compiler/planner/shared_launches.h"
#include "compiler/planner/steps.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::placement;

// How one array reads another, or how all do.
struct Use {
  double taps = 0;  // for one element, along x and y alone where the reads are near
  bool near = true;
  bool repeated = false;  // whether many elements read the same one
  // Whether its indices all move evenly, as a pyramid's do, and whether one is slower than its
  // reader.
  bool is_even = true, is_stretched = false;
  Halo halo = {};
  bool passes_sides = false;  // whether it takes a border along x
  // The axes along which no nearby element stands for one that is outside, and whether each is x.
  std::map<int, bool> far_borders = {};

  void join(const Use& other) {
    taps = std::max(taps, other.taps);
    near &= other.near;
    repeated |= other.repeated;
    is_even &= other.is_even;
    is_stretched |= other.is_stretched;
    halo = hull(halo, other.halo);
    passes_sides |= other.passes_sides;
    far_borders.insert(other.far_borders.begin(), other.far_borders.end());
  }
};

// What is computed with a stage, if nothing more is stored.
struct Producers {
  std::map<int, double> copies;
  int buffers = 0;
  Halo halo = {};
};

class Placer {
 public:
  Placer(const PlannedGraph& graph, const Placements& chosen) : graph_(graph), chosen_(chosen) {
    for (const int array : order_) {
      reads_[array] = uses_in(graph.arrays[array]);
      costs_[array] = cost_of(graph, graph.arrays[array].formulas());
      for (const auto& [source, use] : reads_[array]) {
        uses_[source].join(use);
        ++readers_[source];
        if (homes_[source] != homes_[array]) invariants_.insert(source);
      }
    }
  }

  Placements place() {
    do {
      Reach reach(graph_, [&](int array) { return placements_.at(array) == Placement::stored; });
      for (const int array : order_) {
        producers_[array] = producers_of(array);
        const bool is_chosen = chosen_.contains(array);
        placements_[array] = is_chosen ? chosen_.at(array) : choose(array, reach);
      }
    } while (store_shared_work() || store_what_candidates_repeat());
    return placements_;
  }

 private:
  void note_index(Use& use, Value read, size_t position, const Domain& domain) const {
    const Value index = read->operands[position];
    const int axis = graph_.arrays[read->array()].axes[position];
    const bool is_own = index->op == Op::variable && is_index_of(graph_, index, axis);
    if (axis != domain.x && axis != domain.y) {
      const bool is_short = graph_.is_channel(axis) && graph_.axes[axis].fixed > 0;
      use.near &= is_own || is_short || candidates_.contains(axis) ||
                  (graph_.is_channel(axis) && index->is_constant());
    } else if (const std::optional<Tap> tap = tap_of(graph_, index, axis, domain);
               tap && tap->border) {
      use.passes_sides |= axis == domain.x;
      // The CPU copies a row's margins from the row, which has all but those that wrap.
      const bool has_margins = !graph_.on_cuda && axis == domain.x;
      if (tap->border == HALATION_BORDER_WRAP || (tap->is_unbounded && !has_margins))
        use.far_borders[axis] = axis == domain.x;
    }
    const std::optional<Affine> along = affine(graph_, without_border(index), domain);
    use.is_even &= along || !moves(graph_, index, domain);
    use.is_stretched |= along && along->divisor > along->scale;
  }

  [[nodiscard]] std::map<int, Use> uses_in(const Array& reader) const {
    const Domain domain = domain_of(graph_, reader);
    const StepTraits traits = traits_of(reader);
    std::map<int, Use> uses;
    std::set<std::pair<int, std::vector<Value>>> seen;
    for (const Value node : nodes_under(reader)) {
      if (node->op != Op::read) continue;
      const std::vector<int>& axes = graph_.arrays[node->array()].axes;
      Use& use = uses[node->array()];
      const std::optional<Halo> halo = near_halo(graph_, node, domain);
      use.near &= halo.has_value();
      use.halo = hull(use.halo, halo.value_or(Halo{}));
      use.repeated |= is_look_up(graph_, node);
      std::vector<Value> place;
      std::set<int> variables;
      for (size_t position = 0; position < axes.size(); ++position) {
        note_index(use, node, position, domain);
        const bool is_own = halo || node->operands[position]->op == Op::variable;
        if (graph_.is_channel(axes[position]) || (is_own && candidates_.contains(axes[position])))
          continue;
        place.push_back(node->operands[position]);
        variables.insert(place.back()->variables.begin(), place.back()->variables.end());
      }
      for (const std::vector<int>* own : {&traits.kept, &traits.reduced}) {
        for (const int axis : *own) {
          const bool is_inside_tile =
              graph_.is_channel(axis) || (halo && candidates_.contains(axis));
          use.repeated |= !is_inside_tile && !moves_along(graph_, node, axis);
        }
      }
      // Each iteration of a loop along a whole axis reads another element.
      double taps = 1;
      for (const int variable : variables) {
        if (graph_.variables[variable].axis == none)
          taps *= static_cast<double>(graph_.count(variable));
      }
      if (seen.emplace(node->array(), place).second) use.taps += taps;
      // Each candidate would compute it again.
      const auto is_missing = [&](int axis) {
        return candidates_.contains(axis) && !moves_along(graph_, node, axis);
      };
      if (halo && std::ranges::any_of(reader.axes, is_missing))
        use.taps += tuned::likely_candidates;
    }
    return uses;
  }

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
      producers.halo = hull(producers.halo, inner.halo + use.halo);
    }
    return producers;
  }

  Cost cost_with_producers(int array) {
    Cost all;
    for (const auto& [member, copies] : producers_[array].copies) {
      all = {all.code + (copies * costs_[member].code), all.work + (copies * costs_[member].work)};
    }
    return all;
  }

  // Without the tiles that are computed anyway.
  double repeated_work(int array) {
    double work = costs_[array].work;
    for (const auto& [source, use] : reads_[array]) {
      if (placements_[source] == Placement::inlined)
        work += use.taps * cost_with_producers(source).work;
    }
    return work;
  }

  // A stack of images, one for each candidate, would take far more memory than the arguments.
  [[nodiscard]] bool is_worth_storing(int id) const {
    const Array& array = graph_.arrays[id];
    const auto is_candidate = [&](int axis) { return candidates_.contains(axis); };
    return array.may_be_stored() && (std::ranges::none_of(array.axes, is_candidate) ||
                                     std::ranges::all_of(array.axes, is_candidate));
  }

  // Whether too much of each tile would be computed twice, or the kernel has grown long.
  bool is_too_deep(int id, const Use& all) {
    const Producers& producers = producers_[id];
    const Halo halo = producers.halo + all.halo;
    const auto passes = [](const Range& own, const Range& total, int most) {
      return own.size() > 1 && total.size() - 1 > most;
    };
    if (graph_.on_cuda) {
      // A block's copy of what it reads would be mostly halo.
      Halo window;
      for (const Use& use : std::views::values(reads_[id]))
        window = hull(window, use.halo + all.halo);
      return producers.buffers >= tuned::max_cuda_buffers ||
             std::min(window.x.size(), window.y.size()) > tuned::max_cuda_window ||
             (producers.halo != Halo{} && (passes(all.halo.x, halo.x, tuned::max_cuda_halo) ||
                                           passes(all.halo.y, halo.y, tuned::max_cuda_halo)));
    }
    return producers.buffers >= tuned::max_cpu_buffers ||
           (producers.buffers > 0 && passes(all.halo.y, halo.y, tuned::max_cpu_rows));
  }

  // Weights that only other weights read are too few, and so are tables on CUDA. `work` is what an
  // element of a reader would spend on it.
  bool is_worth_no_kernel(int id, double work) {
    const auto is_few = [&](int each) {
      double elements = 1;
      for (const int axis : graph_.arrays[each].axes)
        elements *= static_cast<double>(graph_.axes[axis].fixed);
      return elements > 0 && elements * work <= tuned::max_weights_work;
    };
    const auto is_short_table = [&](int each) {
      return is_table(graph_, graph_.arrays[each]) && homes_[each] == none &&
             std::ranges::count(nodes_under(graph_.arrays[each]), Op::reduce, &Node::op) == 0;
    };
    const auto holds_with_readers = [&](const auto& test) {
      const auto reads_it = [&](int reader) { return reads_[reader].contains(id); };
      return test(id) && std::ranges::all_of(order_ | std::views::filter(reads_it), test);
    };
    return (!graph_.arrays[id].axes.empty() && holds_with_readers(is_few)) ||
           (graph_.on_cuda && work <= tuned::max_table_work && holds_with_readers(is_short_table));
  }

  Placement choose(int id, Reach& reach) {
    const Array& array = graph_.arrays[id];
    const Use& all = uses_[id];
    if (array.is<Input>()) {
      const bool tiled = graph_.interleaved.contains(id) && all.near &&
                         all.taps > tuned::max_interleaved_taps &&
                         hull(all.halo.x, all.halo.y).size() - 1 <= tuned::max_cuda_halo;
      return tiled ? Placement::tiled : Placement::stored;
    }
    if (!array.is<Map>()) return Placement::stored;
    if (readers_[id] == 0) return Placement::inlined;
    const Placement apart = array.may_be_stored() ? Placement::stored : Placement::inlined;
    const Producers& producers = producers_[id];
    const Cost cost = cost_with_producers(id);
    if (invariants_.contains(id) && cost.work > tuned::max_invariant_work) return apart;
    // The CPU needs a row of its own, to put the margins in.
    const bool needs_tile = all.near && all.passes_sides && !graph_.on_cuda;
    if (cost.work <= tuned::trivial_work && producers.buffers == 0 && !needs_tile)
      return Placement::inlined;
    if (producers.buffers == 0 && is_worth_no_kernel(id, all.taps * cost.work))
      return Placement::inlined;
    if (all.repeated) return apart;
    // A CUDA thread's elements share most of what they would each compute.
    if (graph_.on_cuda && !all.near && all.is_even && producers.buffers == 0 &&
        all.taps * cost.work <= tuned::max_resampled_work) {
      return Placement::inlined;
    }
    if (all.is_stretched) return apart;
    if (!all.near) {
      const bool cheap = (all.taps - 1) * cost.work <= tuned::max_repeated_work;
      return cheap && producers.buffers == 0 && cost.code <= tuned::max_code ? Placement::inlined
                                                                             : apart;
    }
    if (is_worth_storing(id)) {
      const bool lacks_border = std::ranges::any_of(all.far_borders, [&](const auto& along) {
        return along.second && !graph_.on_cuda ? !reach.is_pointwise(id, along.first)
                                               : !reach.is_shallow(id, along.first);
      });
      const bool has_halo = all.halo != Halo{};
      if (lacks_border || cost.code > tuned::max_code ||
          (has_halo && (cost.work > tuned::max_work || is_too_deep(id, all)))) {
        return Placement::stored;
      }
    }
    if (all.taps <= 1 && all.halo == Halo{}) return Placement::inlined;
    const bool pays = (all.taps - 1) * (repeated_work(id) - 1) > tuned::tile_work;
    return pays || needs_tile || producers.buffers > 0 ? Placement::tiled : Placement::inlined;
  }

  // Of a stored array: the earliest that its kernel is likely to write too.
  int first_in_launch(int id) {
    for (const auto& [source, use] : reads_[id]) {
      if (use.near && use.halo == Halo{} && homes_[id] == none &&
          may_share_launch(graph_, placements_, source, id)) {
        return first_in_launch(source);
      }
    }
    return id;
  }

  // Finds the last costly stage that several kernels would each compute.
  bool store_shared_work() {
    std::map<int, std::set<std::vector<int>>> kernels;
    for (const int id : std::views::reverse(order_)) {
      const Array& array = graph_.arrays[id];
      const bool stored = placements_[id] == Placement::stored;
      // Outputs with the same axes share a kernel.
      std::vector<int> kernel = stored ? std::vector{none, first_in_launch(id)} : array.axes;
      kernel.push_back(homes_[id]);
      if (stored || array.output || array.is_state) kernels[id].insert(kernel);
      if (!stored && !chosen_.contains(id) && kernels[id].size() > 1 && array.is<Map>() &&
          (array.output || is_worth_storing(id)) &&
          cost_with_producers(id).work > tuned::memory_work) {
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

  // A kernel that stores a stack takes its candidates one by one, and so would compute a stage that
  // lacks them for each.
  bool store_what_candidates_repeat() {
    std::map<int, std::set<int>> around;  // the candidates of the kernels that compute each
    for (const int id : std::views::reverse(order_)) {
      const Array& array = graph_.arrays[id];
      const auto lacks = [&](int axis) { return std::ranges::count(array.axes, axis) == 0; };
      if (placements_[id] == Placement::stored) {
        around[id].clear();
        if (graph_.on_cuda && is_table(graph_, array)) continue;
        std::ranges::copy_if(array.axes, std::inserter(around[id], around[id].end()),
                             [&](int axis) { return candidates_.contains(axis); });
      } else if (!chosen_.contains(id) && array.is<Map>() && array.may_be_stored() &&
                 std::ranges::any_of(around[id], lacks) &&
                 cost_with_producers(id).work > tuned::max_repeated_work) {
        chosen_[id] = Placement::stored;
        return true;
      }
      for (const int source : std::views::keys(reads_[id]))
        around[source].insert(around[id].begin(), around[id].end());
    }
    return false;
  }

  const PlannedGraph& graph_;
  Placements chosen_, placements_;
  std::vector<int> order_ = graph_.order();
  std::set<int> candidates_ = candidate_axes(graph_);
  std::map<int, std::map<int, Use>> reads_;
  std::map<int, Use> uses_;
  std::map<int, int> readers_;
  std::vector<int> homes_ = homes_of(graph_);
  std::set<int> invariants_;  // that each step of an iteration reads, and none changes
  std::map<int, Cost> costs_;
  std::map<int, Producers> producers_;
};

}  // namespace

Placements place_stages(const PlannedGraph& graph, const Placements& chosen) {
  return Placer(graph, chosen).place();
}

}  // namespace halation::compiler
