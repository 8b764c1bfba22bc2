// The public class, over the stages' own functions.
#include <algorithm>

#include "compiler/driver/cache.h"
#include "compiler/driver/library.h"
#include "compiler/ir/places.h"
#include "compiler/planner/explain.h"
#include "compiler/planner/layout.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

Signature signature_of(const Graph& graph) {
  Signature signature;
  for (const Axis& axis : graph.axes) signature.axis_names.push_back(axis.name);
  for (const Array& array : graph.arrays) {
    if (!array.is<Input>() && !array.output) continue;
    (array.output ? signature.outputs : signature.inputs)
        .push_back({array.name, array.type, array.axes});
  }
  for (const Param& param : graph.params) {
    signature.params.push_back({param.name, param.type, std::nullopt});
    if (param.initial != nullptr)
      signature.params.back().initial = bits_as(param.type, param.initial);
  }
  return signature;
}

Layout layout_for(const Graph& graph, const std::vector<halation_view>& inputs) {
  const std::vector<int> ids = graph.inputs();
  if (inputs.size() != ids.size()) {
    throw std::invalid_argument(
        text_of("the pipeline has ", ids.size(), " inputs, and was given ", inputs.size()));
  }
  std::vector<int64_t> extents(graph.axes.size());
  for (size_t input = 0; input < ids.size(); ++input) {
    const Array& array = graph.arrays[ids[input]];
    if (inputs[input].rank != std::ssize(array.axes)) {
      throw std::invalid_argument(text_of(array.name, " has ", array.axes.size(),
                                          " axes, and its view has ", inputs[input].rank));
    }
    for (size_t position = 0; const int axis : array.axes)
      extents[axis] = inputs[input].shape[position++];
  }
  return dense_layout(graph, extents);
}

}  // namespace

Pipeline::Pipeline(const Source& source, const Source& schedule)
    : program_(std::make_shared<Program>(source, schedule)),
      signature_(signature_of(program_->graph)) {}

std::vector<std::string> Pipeline::warnings() const {
  std::vector<std::string> all;
  for (const CompileError& warning : program_->graph.warnings)
    all.emplace_back(located_error(program_->source, warning).what());
  return all;
}

bool Pipeline::keeps_places(const std::vector<int>& axes) const {
  return compiler::keeps_places(program_->graph, {axes.begin(), axes.end()});
}

void Pipeline::check() const {
  for (const Layout& layout : library_layouts(program_->graph))
    static_cast<void>(program_->plan(layout));
}

std::string Pipeline::describe_types() const {
  return compiler::describe_types(program_->graph);
}

std::string Pipeline::describe_plan() const {
  return compiler::describe_plan(program_->plan(library_layouts(program_->graph).front()));
}

std::string Pipeline::describe_plan(const std::vector<halation_view>& inputs) const {
  return compiler::describe_plan(program_->plan(layout_for(program_->graph, inputs)));
}

const halation_pipeline* Pipeline::load(const std::vector<halation_view>& inputs,
                                        const LoadOptions& options) const {
  if (options.isa < HALATION_ISA_BASELINE || options.isa > HALATION_ISA_AVX512) {
    throw std::invalid_argument("options.isa must name a level, as halation_best_isa() does");
  }
  const auto level = static_cast<Isa>(options.isa - HALATION_ISA_BASELINE);
  return compiler::load(*program_, layout_for(program_->graph, inputs),
                        options.device == HALATION_CUDA ? Isa::cuda : level, options.cache,
                        options.limits);
}

void Pipeline::write_library(const LibraryOptions& options) const {
  compiler::write_library(*program_, options);
}

std::vector<std::string> Pipeline::choices(halation_device device) const {
  namespace tuned = tuning::pipeline;
  std::vector<std::string> lines;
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
  const Graph& graph = program_->graph;
  const std::vector<int> used = graph.order();
  for (int id = 0; id < std::ssize(graph.arrays); ++id) {
    const Array& array = graph.arrays[id];
    if (!array.is<Map>() || array.is_part || !graph.is_among(used, id)) continue;
    for (const char* placement : placement_names)
      lines.push_back(text_of("stage ", array.name, ' ', placement));
  }
  return lines;
}

Pipeline Pipeline::with_choice(const std::string& line) const {
  Program changed = *program_;
  changed.schedule = located({"the choice", line},
                             [&] { return parse_schedule(line, changed.graph, changed.schedule); });
  // A tile in registers would leave one in shared memory only the border.
  if (line.starts_with("cuda shared")) changed.schedule.registers = {};
  Pipeline result = *this;
  result.program_ = std::make_shared<Program>(std::move(changed));
  return result;
}

std::string Pipeline::schedule_text(std::string_view earlier) const {
  return compiler::schedule_text(program_->schedule, earlier);
}

}  // namespace halation::compiler
