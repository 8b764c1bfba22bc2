// The public class, over the stages' own functions.
#include <algorithm>
#include <mutex>
#include <ranges>

#include "compiler/driver/budget.h"
#include "compiler/driver/code.h"
#include "compiler/driver/layouts.h"
#include "compiler/driver/library.h"
#include "compiler/ir/cost.h"
#include "compiler/ir/places.h"
#include "compiler/planner/explain.h"
#include "compiler/planner/layout.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

Signature signature_of(const Graph& graph) {
  Signature signature;
  for (const Axis& axis : graph.axes) {
    signature.axis_names.push_back(axis.name);
    signature.fixed_extents.push_back(axis.fixed);
  }
  for (const Array& array : graph.arrays) {
    if (!array.is<Input>() && !array.output) continue;
    const bool is_list =
        std::ranges::any_of(array.axes, [&](int axis) { return graph.is_listed(axis); });
    (array.output ? signature.outputs : signature.inputs)
        .push_back({array.name, array.type, array.axes, is_list});
  }
  for (const Param& param : graph.params) {
    signature.params.push_back({param.name, param.type, std::nullopt});
    if (param.initial != nullptr)
      signature.params.back().initial = bits_as(param.type, param.initial);
  }
  return signature;
}

std::string described(const Program& program, const Layout& layout) {
  const Plans on_cpu = plans_within_budget(program, {layout}, {Isa::baseline});
  const Plans on_cuda = plans_within_budget(program, {layout}, {Isa::cuda});
  return describe_plans(program.sources, on_cpu.all[0], on_cuda.all[0]) +
         (on_cpu.is_frugal || on_cuda.is_frugal ? "\ncostly  it is so large that only the slower, "
                                                  "general kernels are compiled; split the file\n"
                                                : "");
}

int checked_axis(const Signature& signature, int axis) {
  if (axis >= 0 && axis < std::ssize(signature.axis_names)) return axis;
  throw std::invalid_argument(text_of("the pipeline has no axis ", axis));
}

}  // namespace

struct Pipeline::Loaded {
  using Key = std::tuple<halation_device, halation_isa, CallSizes>;

  // No lock is held while compiling: a thread that waited for it could not be stopped.
  template <class Make>
  Code find(const Key& key, const Make& make) {
    std::unique_lock lock(mutex);
    if (const auto found = codes.find(key); found != codes.end()) return found->second;
    lock.unlock();
    const Code code = make();
    lock.lock();
    return codes.try_emplace(key, code).first->second;
  }

  std::mutex mutex;
  std::map<Key, Code> codes;
};

Pipeline::Pipeline(const Source& source, const Source& schedule, const Context& context)
    : Pipeline(Program(source, schedule, context)) {}

Pipeline::Pipeline(Program program)
    : program_(std::make_shared<Program>(std::move(program))),
      loaded_(std::make_shared<Loaded>()),
      signature_(signature_of(program_->graph)) {}

std::vector<std::string> Pipeline::warnings() const {
  std::vector<std::string> all;
  for (const CompileError& warning : program_->graph.warnings)
    all.emplace_back(located_error(program_->sources, warning).what());
  return all;
}

bool Pipeline::keeps_places(const std::vector<int>& axes) const {
  return compiler::keeps_places(program_->graph, {axes.begin(), axes.end()});
}

std::optional<int64_t> Pipeline::halo(int axis) const {
  return halo_along(program_->graph, checked_axis(signature_, axis));
}

Chunks Pipeline::in_chunks(const std::vector<int>& axes) const {
  static const std::map<Op, std::string> names{
      {Op::add, "sum"}, {Op::multiply, "prod"}, {Op::minimum, "min"}, {Op::maximum, "max"}};
  std::set<int> cut;
  for (const int axis : axes) cut.insert(checked_axis(signature_, axis));
  const Chunking chunking =
      located(program_->sources, [&] { return Chunking(program_->graph, cut); });
  Chunks chunks;
  for (const auto& [axis, along] : chunking.cuts())
    chunks.cuts.push_back({axis, along.halo, along.wraps});
  Program program = *program_;
  for (int number = 0; number < chunking.passes(); ++number) {
    program.pass = {cut, number};
    program.graph = chunking.graph_of(number);
    chunks.passes.push_back(Pipeline(program));
  }
  for (const Chunking::Total& total : chunking.totals())
    chunks.totals.push_back(
        {program.graph.arrays[total.share].name, names.at(total.op), total.axes});
  return chunks;
}

Code Pipeline::outline() const {
  return loaded_->find({}, [&] { return load_outline(program_->graph); });
}

void Pipeline::check() const {
  for (const Isa isa : {Isa::baseline, Isa::cuda})
    plans_within_budget(*program_, library_layouts(program_->graph), {isa});
}

std::string Pipeline::describe_types() const {
  return compiler::describe_types(program_->graph);
}

std::string Pipeline::describe_plan(const void* const* params) const {
  Layout layout = library_layouts(program_->graph).front();
  windows_of(program_->graph, params).add_to(layout);
  return described(*program_, layout);
}

std::string Pipeline::describe_plan(const std::vector<halation_view>& inputs,
                                    const LoadOptions& options) const {
  const Graph& graph = program_->graph;
  const CallSizes sizes = sizes_of(graph, inputs, options.params);
  return compiler::describe_plan(program_->sources,
                                 program_->plan(layouts_for(graph, sizes, options.device).front()));
}

Code Pipeline::load(const std::vector<halation_view>& inputs, const LoadOptions& options) const {
  const CallSizes sizes = sizes_of(program_->graph, inputs, options.params);
  return loaded_->find({options.device, options.isa, sizes}, [&] {
    return compiler::load(*program_, layouts_for(program_->graph, sizes, options.device), options);
  });
}

void Pipeline::write_library(const LibraryOptions& options) const {
  compiler::write_library(*program_, options);
}

std::vector<std::string> Pipeline::choices(halation_device device) const {
  namespace tuned = tuning::pipeline;
  // A stage in the wrong place costs far more than a tile of the wrong size, and a costly one most.
  const Graph& graph = program_->graph;
  const std::vector<int> used = graph.order();
  std::multimap<double, std::string, std::greater<>> stages;
  for (int id = 0; id < std::ssize(graph.arrays); ++id) {
    const Array& array = graph.arrays[id];
    if (array.is<Map>() && !array.is_part && graph.is_among(used, id))
      stages.emplace(cost_of(graph, array.formulas()).work, array.name);
  }
  std::vector<std::string> lines;
  for (const char* placement : std::views::reverse(placement_names)) {
    for (const std::string& name : std::views::values(stages))
      lines.push_back(text_of("stage ", name, ' ', placement));
  }
  for (const int depth : tuned::steps::tried_depths) {
    if (!std::ranges::all_of(graph.iterations, &Iteration::has_test))
      lines.push_back(text_of("depth ", depth));
  }
  const auto add_sizes = [&](const char* words, const auto& sizes) {
    for (const tuned::Size& size : sizes)
      lines.push_back(text_of(words, ' ', size.columns, " by ", size.rows));
  };
  if (device == HALATION_CUDA) {
    add_sizes("cuda registers", tuned::cuda::tried_thread_tiles);
    add_sizes("cuda shared", tuned::cuda::tried_shared_tiles);
  } else {
    add_sizes("cpu", tuned::cpu::tried_tiles);
  }
  return lines;
}

Pipeline Pipeline::with_choice(const std::string& line) const {
  Program changed = *program_;
  changed.schedule = located({{"the choice", line}},
                             [&] { return parse_schedule(line, changed.graph, changed.schedule); });
  // A tile in registers would leave one in shared memory only the border.
  if (line.starts_with("cuda shared")) changed.schedule.registers = {};
  return Pipeline(std::move(changed));
}

std::string Pipeline::schedule_text(std::string_view earlier) const {
  return compiler::schedule_text(program_->schedule, earlier);
}

}  // namespace halation::compiler
