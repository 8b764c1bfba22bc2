#include "compiler/driver/plan_image.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "compiler/ir/extents.h"
#include "compiler/planner/steps.h"
#include "contract/program.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

// The structs are filled in as themselves, in blocks that never move, and joined at the end.
class Writer {
 public:
  template <class T>
  T* allocate(size_t count) {
    std::vector<uint64_t> words((count * sizeof(T) + sizeof(uint64_t) - 1) / sizeof(uint64_t));
    auto* const first = reinterpret_cast<T*>(words.data());
    const size_t bytes = words.size() * sizeof(uint64_t);
    blocks_[first] = {std::move(words), image_.bytes.size()};
    image_.bytes.append(bytes, '\0');
    return first;
  }

  // `fill` gets each element of the list, and its item.
  template <class List, class Items, class Fill>
  void list(List& target, const Items& items, const Fill& fill) {
    target.count = std::size(items);
    if (target.count == 0) return;
    auto* element = allocate<std::remove_cvref_t<decltype(*target.items)>>(target.count);
    image_.pointers[offset_of(&target)] = offset_of(element);
    for (const auto& item : items) fill(*element++, item);
  }

  template <class List, class Items>
  void list(List& target, const Items& items) {
    list(target, items, [](auto& element, const auto& item) { element = item; });
  }

  void name(const char*& target, const std::string& text) {
    char* const letters = allocate<char>(text.size() + 1);
    std::ranges::copy(text, letters);
    image_.pointers[offset_of(static_cast<const void*>(&target))] = offset_of(letters);
  }

  void entry_point(int (*&target)(void**), const std::string& symbol) {
    image_.imports[offset_of(static_cast<const void*>(&target))] = symbol;
  }

  Image finish() {
    for (const auto& [words, offset] : std::views::values(blocks_))
      std::memcpy(&image_.bytes[offset], words.data(), words.size() * sizeof(uint64_t));
    image_.code_start = image_.bytes.size();
    return std::move(image_);
  }

 private:
  struct Block {
    std::vector<uint64_t> words;
    uint64_t offset;
  };

  [[nodiscard]] uint64_t offset_of(const void* address) const {
    const auto& [first, block] = *std::prev(blocks_.upper_bound(address));
    return block.offset + (static_cast<const char*>(address) - static_cast<const char*>(first));
  }

  std::map<const void*, Block> blocks_;
  Image image_;
};

// Member by member, so that the padding stays 0.
template <class List>
void write_formula(Writer& writer, List& target, Value formula) {
  writer.list(target, terms_of(formula), [](auto& element, const halation_program_term& term) {
    element.operation = term.operation;
    element.value = term.value;
  });
}

void write_axis(Writer& writer, halation_program_axis& target, const Plan& plan, const Axis& axis,
                bool has_lists) {
  const int id = plan.graph.variables[axis.variable].axis;
  writer.name(target.name, axis.name);
  (plan.layout.extents.contains(id) ? target.assumed : target.fixed) = axis.fixed;
  if (axis.list != none) target.limit = plan.graph.arrays[axis.list].as<List>().limit;
  target.is_channel = plan.graph.is_channel(id);
  target.is_listed = has_lists && plan.graph.is_listed(id);
  if (axis.derived != nullptr) write_formula(writer, target.formula, axis.derived);
}

std::vector<uint64_t> entry_words(const Array& table) {
  const std::vector<Value>& entries = table.as<Table>().entries;
  const size_t size = contract::type_size(table.type);
  std::vector<uint64_t> words(((entries.size() * size) + 7) / 8);
  for (size_t entry = 0; entry < entries.size(); ++entry) {
    const uint64_t bits = bits_as(table.type, entries[entry]);
    std::memcpy(reinterpret_cast<char*>(words.data()) + (entry * size), &bits, size);
  }
  return words;
}

void write_array(Writer& writer, halation_program_array& target, const PlannedGraph& graph, int id,
                 bool is_used) {
  const Array& array = graph.arrays[id];
  const StepTraits traits = traits_of(array);
  writer.name(target.name, array.name);
  target.kind = traits.kind;
  target.type = array.type;
  target.dense_position = graph.dense_position(id);
  target.interleaved = graph.interleaved.contains(id);
  target.is_dense = traits.is_dense;
  target.past_of = array.is<Past>() ? array.as<Past>().of : none;
  writer.list(target.axes, array.axes);
  writer.list(target.needs, is_used ? array.needs : std::set<Need>{},
              [](halation_program_need& element, const Need& need) {
                element.axis = need.axis;
                element.extent = need.extent;
              });
  if (array.is<Table>()) writer.list(target.entries, entry_words(array));
}

void write_iteration(Writer& writer, halation_program_iteration& target, const Graph& graph,
                     const Step& step) {
  target.id = graph.arrays[step.writes[0]].as<Last>().iteration;
  const Iteration& loop = graph.iterations[target.id];
  const auto write_state = [](halation_program_state& element, const State& state) {
    element = {state.start, state.carried, state.next, state.last};
  };
  write_formula(writer, target.count, loop.count);
  writer.list(target.states, loop.states, write_state);
  write_state(target.counter, loop.counter);
  target.has_test = loop.has_test;
  target.undoes_last = loop.undoes_last;
  target.depth = step.pass.depth;
  for (size_t place = 0; const Side& side : step.pass.sides)
    target.sides[place++] = {side.axis, side.reach, side.wraps};
}

void write_blocking(halation_program_kernel& kernel, const Blocking& blocking) {
  kernel.depth = blocking.depth;
  kernel.max_registers = blocking.registers;
  for (size_t side = 0; side < blocking.cells.size(); ++side)
    kernel.least[side] =
        contract::pipeline::least_extent(blocking.cells[side], blocking.halo[side]);
}

void write_step(Writer& writer, halation_program_step& target, const Graph& graph, const Step& step,
                const std::vector<KernelJob>& jobs) {
  const Array& array = graph.arrays[step.writes[0]];
  const StepTraits traits = traits_of(array);
  if (const auto* recurrence = std::get_if<Recurrence>(&array.definition)) {
    target.is_backward = recurrence->is_backward;
    target.is_coupled = recurrence->is_coupled;
    target.is_by_lines = recurrence->is_by_lines;
  }
  target.band_reader = step.band_reader;
  if (array.is<Components>()) {
    target.connectivity = array.as<Components>().connectivity;
    target.is_seeded = array.as<Components>().is_seeded;
  }
  if (array.is<Last>()) write_iteration(writer, target.loop, graph, step);
  target.iteration = step.iteration;
  const Domain& domain = step.domain;
  target.phases = step.phases;
  target.x = domain.x;
  target.y = domain.y;
  target.channel = domain.channel;
  target.kept = static_cast<int32_t>(domain.kept);
  target.op = reduction_op(traits.op);
  writer.list(target.scanned, traits.scanned);
  writer.list(target.outer, domain.outer);
  writer.list(target.extents, step.extents);
  writer.list(target.params, step.params);
  writer.list(target.reads, step.reads);
  writer.list(target.writes, step.writes);
  writer.list(target.streamed, step.streamed);
  writer.list(target.limits, step.fastest().limits,
              [&](halation_program_limit& element, const Limit& limit) {
                const Affine& index = limit.index;
                element = {index.axis == domain.y,
                           limit.axis,
                           static_cast<int64_t>(index.scale),
                           static_cast<int64_t>(index.offset.low),
                           static_cast<int64_t>(index.offset.high),
                           static_cast<int64_t>(index.divisor)};
              });
  const auto write = [&](halation_program_kernel& kernel, Variant variant, const TileSize& size) {
    kernel.columns = size.columns;
    kernel.rows = size.rows;
    kernel.shares_tile = variant == Variant::cuda_general && step.general.buffers.size() > 1;
    // Threads of one row each share nothing with those below, and memory serves long runs best.
    namespace tuned = tuning::pipeline::cuda;
    const bool is_general = variant == Variant::cuda_general;
    const bool crosses = variant == Variant::aligned_interior && step.tiling.crosses_planes;
    kernel.widest = crosses                                            ? tuned::crossing_threads_x
                    : (is_general ? domain.y == none : size.rows == 1) ? tuned::block_threads
                                                                       : tuned::threads_x;
    kernel.max_registers = crosses ? tuned::crossing_registers : 0;
    if (step.pass.blockings.contains(variant))
      write_blocking(kernel, step.pass.blockings.at(variant));
    for (const KernelJob& job : jobs) {
      if (job.step == &step && job.variant == variant)
        writer.entry_point(kernel.entry_points[static_cast<int>(job.isa)], job.symbol + "_argv");
    }
  };
  write(target.cpu_interior, Variant::cpu_interior, step.tiling.least);
  write(target.cpu_general, Variant::cpu_general, step.tiling.cpu);
  write(target.aligned_interior, Variant::aligned_interior, step.tiling.aligned);
  write(target.unaligned_interior, Variant::unaligned_interior, step.tiling.unaligned);
  write(target.cuda_general, Variant::cuda_general, step.tiling.shared);
}

void write_plan(Writer& writer, halation_program_plan& target, const Plan& plan,
                const std::vector<KernelJob>& jobs) {
  const PlannedGraph& graph = plan.graph;
  const std::vector<int> order = graph.order();
  const std::set<int> used(order.begin(), order.end());
  target.on_cuda = plan.layout.on_cuda;
  writer.list(target.params, plan.layout.params,
              [](auto& element, const auto& param) { element = {param.first, param.second}; });
  const bool has_lists = std::ranges::any_of(graph.arrays, &Array::is<List>);
  writer.list(target.axes, graph.axes, [&](auto& element, const Axis& axis) {
    write_axis(writer, element, plan, axis, has_lists);
  });
  writer.list(
      target.arrays, std::views::iota(0, static_cast<int>(graph.arrays.size())),
      [&](auto& element, int id) { write_array(writer, element, graph, id, used.contains(id)); });
  writer.list(target.steps, plan.steps, [&](auto& element, const Step& step) {
    write_step(writer, element, graph, step, jobs);
  });
}

}  // namespace

Image plan_image(const Graph& source, const std::vector<Plan>& plans,
                 const std::vector<KernelJob>& jobs) {
  Writer writer;
  halation_pipeline& target = *writer.allocate<halation_pipeline>(1);
  target.version = HALATION_PROGRAM_VERSION;
  writer.list(target.inputs, source.inputs());
  writer.list(target.outputs, source.outputs());
  const std::set<int> sizing = source.sizing_params(false);
  writer.list(target.params, source.params, [&](auto& element, const Param& param) {
    writer.name(element.name, param.name);
    element.type = param.type;
    element.sizes = sizing.contains(static_cast<int>(&param - source.params.data()));
    if (param.least != nullptr) {
      writer.list(element.range,
                  std::array{bits_as(param.type, param.least), bits_as(param.type, param.most)});
    }
    writer.list(element.fills, param.fills);
  });
  writer.list(target.plans, plans,
              [&](auto& element, const Plan& plan) { write_plan(writer, element, plan, jobs); });
  return writer.finish();
}

}  // namespace halation::compiler
