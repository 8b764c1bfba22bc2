#include "compiler/driver/program_text.h"

#include <algorithm>
#include <cstring>

#include "contract/program.h"

namespace halation::compiler {
namespace {

using Role = Array::Role;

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
                         node->is_constant() ? decimal(node->range.low) : decimal(node->id)));
}

std::string axis_text(const Plan& plan, const Axis& axis) {
  const int id = plan.graph.variables[axis.variable].axis;
  const int64_t assumed = plan.layout.extents.contains(id) ? axis.fixed : 0;
  std::vector<std::string> terms;
  if (axis.derived != nullptr) add_terms(axis.derived, terms);
  return braced(quoted(axis.name), axis.fixed - assumed, assumed, axis.channel,
                list("halation_program_term", terms, std::identity()));
}

int role_of(const Array& array) {
  switch (array.role) {
    case Role::input: return HALATION_PROGRAM_INPUT;
    case Role::table: return HALATION_PROGRAM_TABLE;
    case Role::stage: return HALATION_PROGRAM_MAP;
    case Role::scan: return HALATION_PROGRAM_SCAN;
    default: return array.key != nullptr ? HALATION_PROGRAM_SCATTER : HALATION_PROGRAM_REDUCE;
  }
}

std::string array_text(const Graph& graph, const Array& array, bool is_used) {
  const size_t size = halation_type_size(array.type);
  std::vector<uint64_t> words(((array.entries.size() * size) + 7) / 8);
  for (size_t entry = 0; entry < array.entries.size(); ++entry) {
    const uint64_t bits = bits_as(array.type, array.entries[entry]);
    std::memcpy(reinterpret_cast<char*>(words.data()) + (entry * size), &bits, size);
  }
  return braced(quoted(array.name), role_of(array), array.type, dense_position(graph, array),
                array.interleaved, numbers(array.axes),
                list("halation_program_need", is_used ? array.needs : std::set<Need>{},
                     [](const Need& need) { return braced(need.axis, need.extent); }),
                list("uint64_t", words, [](uint64_t word) { return text_of(word, 'u'); }));
}

std::string step_text(const Graph& graph, const Step& step, const std::vector<KernelJob>& jobs) {
  const auto kernel = [&](Variant variant, const TileSize& size) {
    std::vector<std::string> entries(detail::isa_names.size(), "0");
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
  const Array& result = graph.arrays[step.writes[0]];
  const auto scanned = result.role == Role::scan
                           ? std::ranges::find(result.axes, result.reduced[0]) - result.axes.begin()
                           : 0;
  const Domain& domain = step.domain;
  const Tiling& tiling = step.tiling;
  return braced(domain.x, domain.y, domain.channel, domain.kept, reduction_op(result.fold), scanned,
                numbers(domain.outer), numbers(step.extents), numbers(step.params),
                numbers(step.reads), numbers(step.writes), numbers(step.streamed),
                list("halation_program_limit", step.interior.limits, limit_text),
                kernel(Variant::cpu_interior, tiling.cpu), kernel(Variant::cpu_general, tiling.cpu),
                kernel(Variant::aligned_interior, tiling.aligned),
                kernel(Variant::unaligned_interior, tiling.unaligned),
                kernel(Variant::cuda_general, tiling.shared));
}

std::string plan_text(const Plan& plan, const std::vector<KernelJob>& jobs) {
  const Graph& graph = plan.graph;
  std::set<const Array*> used;
  for (const int id : graph.order()) used.insert(&graph.arrays[id]);
  return braced(
      list("halation_program_axis", graph.axes,
           [&](const Axis& axis) { return axis_text(plan, axis); }),
      list("halation_program_array", graph.arrays,
           [&](const Array& array) { return array_text(graph, array, used.contains(&array)); }),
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
