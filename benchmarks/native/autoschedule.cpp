// halation-autoschedule SOURCE OUTPUT AUTOSCHEDULER TARGET SIDE OBJECT
//
// Writes an object whose function `autoscheduled` takes the inputs and that output, and which has
// Halide's own runtime. Each stage is a plain Func over a square image, of three channels if any.
// The autoscheduler gets the planner's separated windows, and every extent and param as a constant.
#include <fstream>
#include <iostream>
#include <thread>

#include "compiler/check/checker.h"
#include "compiler/planner/fuse.h"
#include "compiler/planner/hoist.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/steps.h"
#include "generators/common/borders.h"
#include "generators/pipeline/numbers.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using compiler::Op;
using compiler::Value;

class PlainStages {
 public:
  PlainStages(const std::string& text, int side, bool on_cuda)
      : graph_(assume_axes(compiler::check({{compiler::parse(text)}, {}}),
                           {compiler::Layout::Channels::planar})),
        side_(side),
        on_cuda_(on_cuda) {
    graph_.on_cuda = true;  // whose general kernel copies no rows
    hoist_reductions(graph_);
    separate_windows(graph_);
    compiler::Placements placements;
    for (const int id : graph_.order()) placements[id] = compiler::Placement::stored;
    for (const int id : graph_.order()) {
      if (graph_.arrays[id].is<compiler::Input>()) {
        declare_input(id);
      } else if (const auto fused = graph_.arrays[id].is_computed()
                                        ? fuse(graph_, placements, {id}, compiler::Part::direct)
                                        : std::nullopt) {
        define_stage(id, fused->results);
      }
    }
  }

  Func output(const std::string& name) {
    const auto found = std::ranges::find(graph_.arrays, name, &compiler::Array::name);
    Func func = funcs_.at(static_cast<int>(found - graph_.arrays.begin()));
    lay_out(func.output_buffer(), *found);
    func.set_estimates(region_of(*found));
    return func;
  }

  std::vector<Argument> arguments() {
    std::vector<Argument> all;
    for (const int id : graph_.inputs()) all.emplace_back(inputs_.at(id));
    return all;
  }

 private:
  [[nodiscard]] int extent(int axis) const {
    const compiler::Axis& own = graph_.axes[axis];
    return own.fixed > 0 ? static_cast<int>(own.fixed) : graph_.is_channel(axis) ? 3 : side_;
  }

  [[nodiscard]] Region region_of(const compiler::Array& array) const {
    Region region;
    for (const int axis : array.axes) region.insert(region.begin(), {0, extent(axis)});
    return region;
  }

  void lay_out(OutputImageParam buffer, const compiler::Array& array) const {
    Expr stride = 1;
    for (int axis = 0; const Range& range : region_of(array)) {
      buffer.dim(axis++).set_bounds(0, range.extent).set_stride(stride);
      stride = Internal::simplify(stride * range.extent);
    }
  }

  void declare_input(int id) {
    const compiler::Array& array = graph_.arrays[id];
    ImageParam input(memory_type(array.type), static_cast<int>(array.axes.size()), array.name);
    lay_out(input, array);
    input.set_estimates(region_of(array));
    inputs_.emplace(id, input);
    funcs_[id] = input;
  }

  void define_stage(int id, const std::vector<Value>& formulas) {
    const compiler::Array& array = graph_.arrays[id];
    const Type type = memory_type(array.type);
    std::vector<Expr> place;
    done_.clear();
    for (const int axis : array.axes)
      place.insert(place.begin(), done_[graph_.index(axis)] = Var(graph_.axes[axis].name));
    Func& func = funcs_[id];
    const std::vector<int> reduced = traits_of(array).reduced;
    if (reduced.empty()) {
      func(place) = cast(type, visit(formulas[0]));
      return;
    }
    const RDom all(Region(reduced.size(), {0, side_}));
    for (int next = all.dimensions(); const int axis : reduced)
      done_[graph_.index(axis)] = all[--next];
    func(place) = cast(type, 0);
    if (array.is<compiler::Scatter>()) place[0] = cast<int32_t>(visit(formulas[1]));
    func(place) += cast(type, visit(formulas[0]));
  }

  Expr visit(Value node) {
    if (const auto known = done_.find(node); known != done_.end()) return known->second;
    if (node->op == Op::param) {
      return cast(memory_type(graph_.params[node->param()].type),
                  visit(graph_.params[node->param()].initial));
    }
    std::vector<Expr> operands;
    operands.reserve(node->operands.size());
    for (const Value operand : node->operands) operands.push_back(visit(operand));
    if (node->op == Op::border)
      return done_[node] =
                 source_index(operands[0], extent(node->axis()), static_cast<int>(node->mode()));
    if (node->op != Op::read) return done_[node] = computed(node, operands, on_cuda_);
    for (Expr& index : operands) index = cast<int32_t>(index);
    return done_[node] =
               funcs_.at(node->array())(std::vector<Expr>(operands.rbegin(), operands.rend()));
  }

  compiler::PlannedGraph graph_;
  int side_;
  bool on_cuda_;
  std::map<int, ImageParam> inputs_;
  std::map<int, Func> funcs_;
  std::map<Value, Expr> done_;
};

void autoschedule(const std::vector<std::string>& words) {
  const Target target(words.at(4));
  PlainStages stages(compiler::text_of(std::ifstream(words.at(1)).rdbuf()), std::stoi(words.at(5)),
                     target.has_gpu_feature());
  Pipeline pipeline(stages.output(words.at(2)));
  std::string plugin = words.at(3);
  plugin[0] = static_cast<char>(std::tolower(plugin[0]));
  load_plugin(HALIDE_PLUGINS "/libautoschedule_" + plugin + ".so");
  // An H100's multiprocessors.
  const unsigned parallelism = target.has_gpu_feature() ? 132 : std::thread::hardware_concurrency();
  AutoschedulerParams params(words.at(3), {{"parallelism", std::to_string(parallelism)}});
  if (plugin == "mullapudi2016" && target.has_gpu_feature())
    params.extra["experimental_gpu_schedule"] = "1";
  static_cast<void>(pipeline.apply_autoscheduler(target, params));
  pipeline.compile_to_object(words.at(6), stages.arguments(), "autoscheduled", target);
}

}  // namespace
}  // namespace halation::generators::pipeline

int main(int argc, char** argv) try {
  halation::generators::pipeline::autoschedule({argv, argv + argc});
  return 0;
} catch (const Halide::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
