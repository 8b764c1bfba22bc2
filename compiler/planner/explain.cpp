#include "compiler/planner/explain.h"

#include <algorithm>

#include "compiler/planner/steps.h"

namespace halation::compiler {
namespace {

std::string signature(const Graph& graph, const Array& array) {
  const auto axis_text = [&](int id) {
    const Axis& axis = graph.axes[id];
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

std::string halo_text(const Graph& graph, const Domain& domain, const Halo& halo) {
  std::vector<std::string> parts;
  for (const auto& [axis, range] : {std::pair(domain.y, halo.y), std::pair(domain.x, halo.x)}) {
    if (axis != none && range != Range{})
      parts.push_back(graph.axes[axis].name + ' ' + range_text(range));
  }
  return parts.empty() ? "" : ", halo " + joined(parts, " and ");
}

// Of the reads of an array in the interior, where all are near.
std::optional<Halo> halo_of(const Graph& graph, const Step& step, int array) {
  Halo all;
  for (int buffer = 0; buffer < std::ssize(step.interior.buffers); ++buffer) {
    for (const Value node : nodes_under(step.interior.formulas(buffer))) {
      if (node->op != Op::read || node->array() != array) continue;
      const std::optional<Halo> halo = near_halo(graph, node, step.domain);
      if (!halo) return std::nullopt;
      all = hull(all, step.interior.buffers[buffer] + *halo);
    }
  }
  return all;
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

void describe_step(std::ostream& out, const Graph& graph, const Step& step) {
  for (const int id : step.reads) {
    out << "  reads   " << signature(graph, graph.arrays[id]);
    if (const auto halo = halo_of(graph, step, id)) out << halo_text(graph, step.domain, *halo);
    out << '\n';
  }
  for (const int id : graph.order()) {
    if (!step.interior.members.contains(id) || std::ranges::count(step.writes, id) > 0) continue;
    const auto plane = std::ranges::find(step.interior.planes, id, &Plane::array);
    const bool tiled = plane != step.interior.planes.end();
    out << (tiled ? "  tile    " : "  inline  ") << typed(graph, graph.arrays[id]);
    if (tiled) out << halo_text(graph, step.domain, step.interior.buffers[plane->buffer]);
    out << '\n';
  }
  for (const int id : step.writes) {
    const Array& array = graph.arrays[id];
    out << (array.output ? "  output  " : "  store   ") << typed(graph, array);
    if (const StepTraits traits = traits_of(array); !traits.reduced.empty()) {
      out << ", " << traits.verb << ' '
          << joined(traits.reduced, " and ", [&](int axis) { return graph.axes[axis].name; });
    }
    out << '\n';
  }
  out << "  bytes   " << bytes_text(graph, {step.reads.begin(), step.reads.end()}) << " read, "
      << bytes_text(graph, step.writes) << " written\n";
  if (step.domain.x == none || traits_of(graph.arrays[step.writes[0]]).scanned_position != none)
    return;
  const Tiling& tiling = step.tiling;
  out << "  tiles   cpu " << size_text(tiling.cpu) << ", cuda "
      << (tiling.aligned.columns > 0 ? "registers " + size_text(tiling.aligned)
                                     : "shared " + size_text(tiling.shared))
      << '\n';
}

}  // namespace

std::string describe_types(const Graph& graph) {
  std::ostringstream out;
  for (const Array& array : graph.arrays) {
    if (array.is<Input>()) out << "input   " << signature(graph, array) << '\n';
  }
  for (const Param& param : graph.params) {
    out << "param   " << param.name << ": " << contract::type_name(param.type) << '\n';
  }
  const std::vector<int> used = graph.order();
  for (int id = 0; id < std::ssize(graph.arrays); ++id) {
    const Array& array = graph.arrays[id];
    if (!array.is<Map>() || array.is_part) continue;
    out << (array.output ? "output  " : "stage   ") << typed(graph, array)
        << (array.parts.empty() ? "" : ", or wider for other stages")
        << (graph.is_among(used, id) ? "\n" : ", which no output needs\n");
  }
  return out.str();
}

std::string describe_plan(const Plan& plan) {
  std::ostringstream out;
  for (size_t number = 1; const Step& step : plan.steps) {
    out << (number > 1 ? "\n" : "") << "kernel " << number << " of " << plan.steps.size() << '\n';
    describe_step(out, plan.graph, step);
    ++number;
  }
  return out.str();
}

}  // namespace halation::compiler
