#include "compiler/driver/program_text.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "compiler/planner/steps.h"
#include "contract/program.h"

namespace halation::compiler {
namespace {

// The language's names are letters, digits, underscores and the planner's dots.
std::string quoted(const std::string& name) {
  return '"' + name + '"';
}

template <class... Members>
std::string braced(const Members&... members) {
  return "{" + joined(std::vector{text_of(members)...}) + "}";
}

template <class Items, class Show>
std::string list(const std::string& type, const Items& items, const Show& show) {
  if (std::empty(items)) return "{0, 0}";
  const char* const gap = type.starts_with("halation") ? ",\n" : ", ";
  return braced("(" + type + " const[]){" + joined(items, gap, show) + "}", std::size(items));
}

template <class Items>
std::string numbers(const Items& items) {
  return list("int32_t", items, [](int item) { return item; });
}

void add_terms(Value node, std::vector<std::string>& terms) {
  static const std::map<Op, char> signs{
      {Op::add, '+'},          {Op::subtract, '-'}, {Op::multiply, '*'},
      {Op::floor_divide, '/'}, {Op::modulo, '%'},   {Op::minimum, '<'},
      {Op::maximum, '>'},      {Op::extent, 'e'},   {Op::constant, '#'}};
  for (const Value operand : node->operands) add_terms(operand, terms);
  terms.push_back(braced(text_of('\'', signs.at(node->op), '\''),
                         node->is_constant() ? decimal(node->range.low)
                                             : decimal(node->op == Op::extent ? node->axis() : 0)));
}

std::string axis_text(const Plan& plan, const Axis& axis) {
  const int id = plan.graph.variables[axis.variable].axis;
  const int64_t assumed = plan.layout.extents.contains(id) ? axis.fixed : 0;
  std::vector<std::string> terms;
  if (axis.derived != nullptr) add_terms(axis.derived, terms);
  return braced(quoted(axis.name), axis.fixed - assumed, assumed, plan.graph.is_channel(id),
                list("halation_program_term", terms, std::identity()));
}

std::string array_text(const PlannedGraph& graph, int id, bool is_used) {
  const Array& array = graph.arrays[id];
  const StepTraits traits = traits_of(array);
  const std::vector<Value> entries =
      array.is<Table>() ? array.as<Table>().entries : std::vector<Value>();
  const size_t size = contract::type_size(array.type);
  std::vector<uint64_t> words(((entries.size() * size) + 7) / 8);
  for (size_t entry = 0; entry < entries.size(); ++entry) {
    const uint64_t bits = bits_as(array.type, entries[entry]);
    std::memcpy(reinterpret_cast<char*>(words.data()) + (entry * size), &bits, size);
  }
  return braced(quoted(array.name), traits.kind, array.type, graph.dense_position(id),
                graph.interleaved.contains(id), !traits.reduced.empty(), numbers(array.axes),
                list("halation_program_need", is_used ? array.needs : std::set<Need>{},
                     [](const Need& need) { return braced(need.axis, need.extent); }),
                list("uint64_t", words, [](uint64_t word) { return text_of(word, 'u'); }));
}

std::string step_text(const Graph& graph, const Step& step, const std::vector<KernelJob>& jobs) {
  const auto kernel = [&](Variant variant, const TileSize& size) {
    std::vector<std::string> entries(contract::isa_names.size(), "0");
    for (const KernelJob& job : jobs) {
      if (job.step == &step && job.variant == variant)
        entries[static_cast<int>(job.isa)] = job.symbol + "_argv";
    }
    return "\n" + braced(size.columns, size.rows, "{" + joined(entries) + "}");
  };
  const auto limit_text = [&](const Limit& limit) {
    const Affine& index = limit.index;
    return braced(index.axis == step.domain.y, limit.axis, decimal(index.scale),
                  decimal(index.offset.low), decimal(index.offset.high), decimal(index.divisor));
  };
  const StepTraits traits = traits_of(graph.arrays[step.writes[0]]);
  const Domain& domain = step.domain;
  const Tiling& tiling = step.tiling;
  return braced(domain.x, domain.y, domain.channel, domain.kept, reduction_op(traits.op),
                traits.scanned_position, numbers(domain.outer), numbers(step.extents),
                numbers(step.params), numbers(step.reads), numbers(step.writes),
                numbers(step.streamed),
                list("halation_program_limit", step.interior.limits, limit_text),
                kernel(Variant::cpu_interior, tiling.cpu), kernel(Variant::cpu_general, tiling.cpu),
                kernel(Variant::aligned_interior, tiling.aligned),
                kernel(Variant::unaligned_interior, tiling.unaligned),
                kernel(Variant::cuda_general, tiling.shared));
}

std::string plan_text(const Plan& plan, const std::vector<KernelJob>& jobs) {
  const PlannedGraph& graph = plan.graph;
  const std::vector<int> used = graph.order();
  return braced(
      list("halation_program_axis", graph.axes,
           [&](const Axis& axis) { return axis_text(plan, axis); }),
      list("halation_program_array", std::views::iota(0, static_cast<int>(graph.arrays.size())),
           [&](int id) { return array_text(graph, id, std::ranges::count(used, id) > 0); }),
      list("halation_program_step", plan.steps,
           [&](const Step& step) { return step_text(graph, step, jobs); }));
}

}  // namespace

std::string program_text(const std::string& name, const Graph& source,
                         const std::vector<Plan>& plans, const std::vector<KernelJob>& jobs) {
  std::string text = "#include \"program.h\"\n\n";
  for (const KernelJob& job : jobs) text += "int " + job.symbol + "_argv(void**);\n";
  return text + "\nconst struct halation_pipeline halation_pipeline_" + name + "_program = " +
         braced("HALATION_PROGRAM_VERSION", numbers(source.inputs()), numbers(source.outputs()),
                list("halation_program_param", source.params,
                     [](const Param& param) {
                       return braced(quoted(param.name), param.type, numbers(param.fills));
                     }),
                list("halation_program_plan", plans,
                     [&](const Plan& plan) { return plan_text(plan, jobs); })) +
         ";\n";
}

}  // namespace halation::compiler
