#include "compiler/planner/explain.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ranges>

#include "compiler/ir/cost.h"
#include "compiler/planner/halos.h"
#include "compiler/planner/steps.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline;

std::string signature(const Graph& graph, const Array& array) {
  const auto axis_text = [&](int id) {
    const Axis& axis = graph.axes[id];
    if (axis.list != none)
      return text_of(axis.name, " <= ", graph.arrays[axis.list].as<List>().limit);
    return axis.fixed > 0 ? text_of(axis.name, " = ", axis.fixed) : axis.name;
  };
  const std::string axes =
      array.axes.empty() ? "" : "[" + joined(array.axes, ", ", axis_text) + "]";
  return text_of(array.name, axes, ": ", contract::type_name(array.type));
}

std::string range_text(const Range& range) {
  return decimal(range.low) + ".." + decimal(range.high);
}

std::string typed(const Graph& graph, const Array& array) {
  const bool is_narrower = is_integer(array.type) && array.range != range_of(array.type);
  return signature(graph, array) + (is_narrower ? " in " + range_text(array.range) : "");
}

std::string halo_text(const Graph& graph, const Halos& halos, int array) {
  std::vector<std::string> parts;
  for (const int axis : graph.arrays[array].axes) {
    const std::optional<Range> range = halos.contains(array) ? halos.at(array).at(axis) : Range{};
    if (range && range != Range{})
      parts.push_back(graph.axes[axis].name + ' ' + range_text(*range));
  }
  return parts.empty() ? "" : ", halo " + joined(parts, " and ");
}

// As a sum of products of the extents that only a call knows.
std::string bytes_text(const Graph& graph, const std::vector<int>& arrays) {
  std::map<std::string, int64_t, std::greater<>> terms;
  for (const int id : arrays) {
    auto bytes = static_cast<int64_t>(contract::type_size(graph.arrays[id].type));
    std::string factors;
    for (const int axis : graph.arrays[id].axes) {
      const int64_t fixed = graph.axes[axis].fixed;
      if (fixed > 0 && bytes < INT32_MAX) {
        bytes *= fixed;
      } else {
        factors += " * " + graph.axes[axis].name;
      }
    }
    terms[factors] += bytes;
  }
  if (terms.empty()) return "0";
  return joined(terms, " + ", [](const auto& term) { return text_of(term.second, term.first); });
}

std::string size_text(const TileSize& size) {
  return text_of(size.columns, " by ", size.rows);
}

// Of the kernel's whole tile buffers, as if they had no halo.
double operations_of(const Graph& graph, const Step& step) {
  const Fused& fused = step.fastest();
  double all = 0;
  for (int buffer = 0; buffer < std::ssize(fused.buffers); ++buffer) {
    double work = cost_of(graph, fused.formulas(buffer)).work;
    for (const int loop : fused.buffers[buffer].variables) {
      const auto count = static_cast<double>(graph.count(loop));
      work *= count > 0 ? count : tuned::work::likely_extent;
    }
    all += work;
  }
  const bool has_channels = step.domain.channel != none && !step.is_flat;
  return all / static_cast<double>(has_channels ? graph.axes[step.domain.channel].fixed : 1);
}

// But for a recurrence's own elements, which it has just written.
std::vector<int> sources_of(const Graph& graph, const Step& step) {
  std::vector<int> arrays(step.reads.begin(), step.reads.end());
  std::erase_if(arrays, [&](int id) { return graph.arrays[id].is<Past>(); });
  return arrays;
}

// Each array counts once, in the share of its elements that is known.
double bytes_per_element(const PlannedGraph& graph, const Step& step) {
  const StepTraits traits = traits_of(graph.arrays[step.writes[0]]);
  std::set<int> own(traits.kept.begin(), traits.kept.end());
  own.insert(traits.reduced.begin(), traits.reduced.end());
  const auto size_of = [&](const auto& axes) {
    std::pair size{0, 1.0};
    for (const int axis : axes) {
      if (graph.is_open(axis)) ++size.first;
      if (!graph.is_open(axis)) size.second *= static_cast<double>(graph.axes[axis].fixed);
    }
    return size;
  };
  std::vector<int> arrays = sources_of(graph, step);
  arrays.insert(arrays.end(), step.writes.begin(), step.writes.end());
  double bytes = 0;
  for (const int id : arrays) {
    const auto [open, known] = size_of(graph.arrays[id].axes);
    if (open < size_of(own).first) continue;
    bytes += static_cast<double>(contract::type_size(graph.arrays[id].type)) * known /
             size_of(own).second;
  }
  return bytes;
}

// The member whose own formula does most of the work, if the kernel does much.
std::string costly_text(const Sources& sources, const Plan& plan, const Step& step) {
  const Graph& graph = plan.graph;
  const auto work_of = [&](int id) { return cost_of(graph, graph.arrays[id].formulas()).work; };
  const Array& array = graph.arrays[std::ranges::max(step.general.members, {}, work_of)];
  const std::vector<Value> nodes = nodes_under(array);
  const bool loops = std::ranges::count(nodes, Op::reduce, &Node::op) > 0;
  const SourcePlace place = *located_error(sources, {array.span, ""}).place;
  return text_of("  costly  line ", place.line,
                 array.span.file == own_file ? "" : " of " + place.path, ": ", array.stage_name(),
                 loops ? " takes every point of a window or an axis for each element\n"
                       : " has a long formula\n");
}

// What two devices' kernels must share to be told as one.
std::string stages_text(const Plan& plan, const Step& step) {
  const Graph& graph = plan.graph;
  const Halos halos = halos_of(plan, step);
  std::ostringstream out;
  for (const int id : sources_of(graph, step))
    out << "  reads   " << signature(graph, graph.arrays[id]) << halo_text(graph, halos, id)
        << '\n';
  const Fused& fused = step.fastest();
  for (const int id : graph.order()) {
    if (!fused.members.contains(id) || std::ranges::count(step.writes, id) > 0) continue;
    const bool tiled = std::ranges::any_of(
        fused.planes, [&](const Plane& plane) { return plane.array == id && plane.buffer > 0; });
    out << (tiled ? "  tile    " : "  inline  ") << typed(graph, graph.arrays[id])
        << (tiled ? halo_text(graph, halos, id) : "") << '\n';
  }
  for (const int id : step.writes) {
    const Array& array = graph.arrays[id];
    out << (array.output ? "  output  " : "  store   ") << typed(graph, array);
    if (const StepTraits traits = traits_of(array); !traits.reduced.empty()) {
      out << ", " << traits.verb << ' '
          << joined(traits.reduced, " and ", [&](int axis) { return graph.axes[axis].name; });
    }
    if (array.is<Recurrence>()) {
      out << (array.is_by_lines() ? ", line by line along " : ", slice by slice along ")
          << graph.axes[array.as<Recurrence>().axis].name;
    }
    out << '\n';
  }
  out << "  bytes   " << bytes_text(graph, sources_of(graph, step)) << " read, "
      << bytes_text(graph, step.writes) << " written\n";
  return out.str();
}

std::string tile_text(const Plan& plan, const Step& step) {
  const Tiling& tiling = step.tiling;
  if (step.band_reader != none)
    return text_of("cpu bands of rows, in turn with kernel ", step.band_reader + 1);
  if (!plan.layout.on_cuda) return "cpu " + size_text(tiling.cpu);
  return step.interior
             ? "cuda registers " +
                   size_text(tiling.aligned.columns > 0 ? tiling.aligned : tiling.unaligned)
             : "cuda shared " + size_text(tiling.shared);
}

std::string iteration_text(const Plan& plan, const Step& step) {
  const Graph& graph = plan.graph;
  const int id = graph.arrays[step.writes[0]].as<Last>().iteration;
  const Iteration& loop = graph.iterations[id];
  std::vector<size_t> numbers;
  for (size_t number = 0; number < plan.steps.size(); ++number) {
    if (plan.steps[number].iteration == id) numbers.push_back(number + 1);
  }
  std::ostringstream out;
  out << "  repeats " << (numbers.size() > 1 ? "kernels " : "kernel ") << joined(numbers)
      << (loop.has_test ? ", until its test holds\n" : "\n");
  for (const State& state : loop.states) {
    out << "  state   " << signature(graph, graph.arrays[state.carried])
        << (state.next == none ? ", in the memory of the one above\n" : "\n");
  }
  return out.str();
}

std::string pass_text(const Plan& plan, const Step& step) {
  const DeepPass& pass = step.pass;
  const int depth = pass.blockings.empty() ? pass.depth : pass.blockings.begin()->second.depth;
  std::vector<std::string> halos;
  for (const Side& side : std::views::reverse(pass.sides)) {
    if (side.reach > 0) halos.push_back(text_of(plan.graph.axes[side.axis].name, ' ', side.reach));
  }
  const bool is_small_alone =
      pass.blockings.size() == 1 && pass.blockings.contains(Variant::cuda_general);
  return text_of("  depth   ", plan.layout.on_cuda ? "cuda " : "cpu ",
                 pass.depth > 1 ? "up to " : "", depth, depth == 1 ? " step" : " steps",
                 " in a pass", is_small_alone ? " over a small field" : "",
                 depth == 1 || halos.empty() ? "" : ", halo " + joined(halos, " and "), '\n');
}

// `twin` writes the same arrays on CUDA, where it is given.
std::string plan_text(const Sources& sources, const Plan& plan, const Plan* twin) {
  std::ostringstream out;
  for (const auto& [stage, text] : plan.graph.notes)
    out << "rewrite " << stage << ": " << text << '\n';
  for (size_t number = 0; number < plan.steps.size(); ++number) {
    const Step& step = plan.steps[number];
    const Array& array = plan.graph.arrays[step.writes[0]];
    out << (number > 0 || !plan.graph.notes.empty() ? "\n" : "") << "kernel " << number + 1
        << " of " << plan.steps.size() << '\n';
    if (array.is<Last>()) {
      out << iteration_text(plan, step) << pass_text(plan, step)
          << (twin != nullptr ? pass_text(*twin, twin->steps[number]) : "");
      continue;
    }
    const double operations = operations_of(plan.graph, step);
    out << stages_text(plan, step) << "  work    " << std::llround(operations) << " operations and "
        << std::setprecision(3) << bytes_per_element(plan.graph, step)
        << " bytes for each element\n"
        << (operations < tuned::placement::costly_work ? "" : costly_text(sources, plan, step));
    if (step.domain.x == none || !traits_of(array).scanned.empty() || !array.has_kernel()) continue;
    out << "  tiles   " << tile_text(plan, step)
        << (twin != nullptr ? ", " + tile_text(*twin, twin->steps[number]) : "") << '\n';
  }
  return out.str();
}

}  // namespace

std::string describe_types(const Graph& graph) {
  std::ostringstream out;
  for (const Array& array : graph.arrays) {
    if (array.is<Input>()) out << "input   " << signature(graph, array) << '\n';
  }
  for (const Param& param : graph.params) {
    out << "param   " << param.name << ": " << contract::type_name(param.type);
    if (param.least != nullptr)
      out << " in " << number_text(param.least) << ".." << number_text(param.most);
    out << '\n';
  }
  const std::vector<int> used = graph.order();
  for (int id = 0; id < std::ssize(graph.arrays); ++id) {
    const Array& array = graph.arrays[id];
    if (array.is<Carried>() && graph.iterations[array.iteration].counter.carried != id)
      out << "state   " << signature(graph, array) << '\n';
    if ((!array.is<Map>() && !array.is<Recurrence>()) || array.is_part) continue;
    out << (array.output ? "output  " : "stage   ") << typed(graph, array)
        << (array.parts.empty() ? "" : ", or wider for other stages")
        << (graph.is_among(used, id) ? "\n" : ", which no output needs\n");
  }
  return out.str();
}

std::string describe_plan(const Sources& sources, const Plan& plan) {
  return plan_text(sources, plan, nullptr);
}

std::string describe_plans(const Sources& sources, const Plan& on_cpu, const Plan& on_cuda) {
  const auto written = [](const Plan& plan) {
    return joined(plan.steps, "\n", [&](const Step& step) {
      return joined(step.writes, " ", [&](int id) {
        return text_of(plan.graph.arrays[id].name, plan.graph.arrays[id].is_by_lines());
      });
    });
  };
  if (written(on_cpu) == written(on_cuda)) return plan_text(sources, on_cpu, &on_cuda);
  return "On the CPU\n\n" + plan_text(sources, on_cpu, nullptr) + "\nOn CUDA\n\n" +
         plan_text(sources, on_cuda, nullptr);
}

}  // namespace halation::compiler
