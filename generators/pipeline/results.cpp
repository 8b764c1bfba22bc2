#include "generators/pipeline/results.h"

#include <span>

#include "compiler/ir/typing.h"
#include "generators/common/layout.h"
#include "generators/common/reduction_ops.h"
#include "generators/pipeline/numbers.h"

namespace halation::generators::pipeline {

using namespace Halide;

Func declare_output(const Kernel& kernel) {
  std::vector<Expr> unset;
  unset.reserve(kernel.step.writes.size());
  for (const int array : kernel.step.writes)
    unset.push_back(undef(memory_type(kernel.graph.arrays[array].type)));
  Func output("output");
  output(std::vector<Var>(kernel.result().axes.size())) = Tuple(unset);
  const std::vector<OutputImageParam> buffers = output.output_buffers();
  for (size_t index = 0; index < buffers.size(); ++index) {
    kernel.constrain(kernel.step.writes[index], buffers[index], index > 0);
  }
  return output;
}

Func declare_partials(const Kernel& kernel) {
  Func partials("partials");
  partials(std::vector<Var>(3)) = undef(memory_type(kernel.result().type));
  require_dense_rows(partials.output_buffer());
  return partials;
}

Tuple elements(const Kernel& kernel, const Tuple& results, const Expr& channel) {
  std::vector<Expr> all;
  for (size_t next = 0; const int array : kernel.step.writes) {
    std::vector<Expr> channels(kernel.channels());
    for (Expr& element : channels)
      element = to_memory(kernel.graph.arrays[array].type, results[next++]);
    all.push_back(channels.size() == 1 ? channels[0] : mux(channel, channels));
  }
  return Tuple(all);
}

std::vector<Expr> output_coordinates(const Kernel& kernel, const Expr& x, const Expr& y,
                                     const Expr& z, const Expr& channel) {
  const compiler::Domain& domain = kernel.step.domain;
  std::map<int, Expr> along = outer_indices(kernel, z);
  along.insert({{domain.x, x}, {domain.y, y}, {domain.channel, channel}});
  std::vector<Expr> indices;
  indices.reserve(kernel.result().axes.size());
  for (const int axis : kernel.result().axes) indices.push_back(along.at(axis));
  return kernel.coordinates(kernel.step.writes[0], indices);
}

Accumulators::Accumulators(const Kernel& kernel)
    : fold(reduction_op(kernel.result().fold)), kernel_(kernel) {}

Tuple Accumulators::start(int64_t terms) const {
  const bool picks = fold == HALATION_PROGRAM_MINIMUM || fold == HALATION_PROGRAM_MAXIMUM;
  std::vector<Expr> states;
  for (const compiler::Value term : kernel_.fused().results) {
    Type type = picks ? lanes_for(term, 8) : Float(64);
    if (term->is_integer()) {
      const compiler::Range all = reduced_range(kernel_.result().fold, term->range, {0, terms});
      type = lanes_for(wrapped(all), kernel_.on_cuda() ? 32 : 8);
    }
    states.push_back(identity(fold, type));
  }
  return Tuple(states);
}

Tuple Accumulators::joined(const Tuple& states, const Tuple& others, const Expr& counts) const {
  std::vector<Expr> all;
  all.reserve(states.size());
  for (size_t channel = 0; channel < states.size(); ++channel) {
    const Type type = states[channel].type();
    all.push_back(combine(fold, states[channel],
                          select(counts, cast(type, others[channel]), identity(fold, type))));
  }
  return Tuple(all);
}

Expr Accumulators::partial(const Tuple& states, const Expr& channel) const {
  std::vector<Expr> all = states.as_vector();
  for (Expr& state : all) state = cast(memory_type(kernel_.result().type), state);
  return all.size() == 1 ? all[0] : mux(channel, all);
}

Expr kept_part(const Kernel& kernel, const Expr& z) {
  const compiler::Domain& domain = kernel.step.domain;
  Expr reduced = 1;
  for (const int axis : std::span(domain.outer).subspan(domain.kept))
    reduced *= kernel.extents.at(axis);
  return domain.kept == 0 ? 0 : z / max(reduced, 1);
}

int bins_of(const Kernel& kernel) {
  return static_cast<int>(kernel.graph.axes[kernel.result().axes.back()].fixed);
}

Binned binned(const Kernel& kernel, const Tuple& results) {
  const compiler::Range bins{0, bins_of(kernel) - 1};
  const compiler::Range keys = kernel.fused().results[1]->range;
  const Expr key = cast(lanes_for(keys, 32), results[1]);
  const Expr term = results[0];
  return {bins.contains(keys)
              ? term
              : select(key >= 0 && key < bins_of(kernel), term, cast(term.type(), 0)),
          promised(clamp(key, 0, bins_of(kernel) - 1), bins)};
}

}  // namespace halation::generators::pipeline
