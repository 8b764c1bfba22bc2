#include "generators/pipeline/steps/recurrence.h"

#include "compiler/ir/cost.h"
#include "compiler/ir/linear.h"
#include "generators/common/intrinsics.h"
#include "generators/pipeline/lower.h"
#include "generators/pipeline/numbers.h"
#include "generators/pipeline/schedule.h"
#include "schedules/tuning/pipeline.h"

namespace halation::generators::pipeline {

using namespace Halide;
using compiler::Op;
using compiler::Value;

namespace {

// How far behind its own place an index lies, where that is a small constant. Otherwise 0.
int lag_of(const Kernel& kernel, Value node) {
  constexpr int farthest = 64;
  const auto& along = kernel.result().as<compiler::Recurrence>();
  if ((node->op != Op::border && node->op != Op::inside) || node->axis() != along.axis) return 0;
  const compiler::Linear sum = linear(node->operands[0]);
  const compiler::Wide lag = along.is_backward ? sum.constant : -sum.constant;
  const bool is_near = sum.terms.size() == 1 && sum.terms[0].factor == 1 &&
                       is_index_of(kernel.graph, sum.terms[0].part, along.axis);
  return is_near && lag > 0 && lag <= farthest ? static_cast<int>(lag) : 0;
}

// One element of one line.
class Element {
 public:
  // With `has_started`, no short lag leads outside. The compiler then sees a step read what the
  // one before it stored, and keeps that in a register.
  Element(const Kernel& kernel, Func output, const Expr& line, const Expr& step, bool has_started)
      : kernel_(kernel),
        output_(std::move(output)),
        indices_(outer_indices(kernel, line)),
        has_started_(has_started) {
    indices_[along_.axis] = along_.is_backward ? kernel.extents.at(along_.axis) - 1 - step : step;
  }

  void store() {
    std::vector<Expr> place;
    for (const int axis : kernel_.result().axes) place.push_back(indices_.at(axis));
    const Expr value = to_memory(kernel_.result().type, visit(along_.body));
    output_(kernel_.coordinates(kernel_.step.writes[0], place)) = value;
  }

 private:
  Expr visit(Value node) {
    if (const auto known = done_.find(node); known != done_.end()) return known->second;
    const Expr value = translate(node);
    return done_[node] = value;
  }

  Expr translate(Value node) {
    if (const int lag = has_started_ ? lag_of(kernel_, node) : 0; lag > 0) {
      return node->op == Op::inside ? always()
                                    : indices_.at(along_.axis) + (along_.is_backward ? lag : -lag);
    }
    if (node->op == Op::variable)
      return indices_.at(kernel_.graph.variables[node->variable()].axis);
    if (node->op == Op::param) return kernel_.params.at(node->param());
    if (node->op == Op::extent) return kernel_.extents.at(node->axis());
    std::vector<Expr> operands;
    operands.reserve(node->operands.size());
    for (const Value operand : node->operands) operands.push_back(visit(operand));
    if (node->op == Op::border || node->op == Op::inside)
      return bordered(node, operands[0], kernel_.extents.at(node->axis()));
    if (node->op != Op::read) return computed(node, operands, kernel_.on_cuda());

    for (size_t position = 0; const Value index : node->operands) {
      const bool is_plain = index->op == Op::variable || index->is_constant() ||
                            (has_started_ && lag_of(kernel_, index) > 0);
      Expr& own = operands[position++];
      own = is_plain ? cast<int32_t>(own) : promised(own, index->range, index->reads);
    }
    const compiler::Array& array = kernel_.graph.arrays[node->array()];
    const std::vector<Expr> place = kernel_.coordinates(node->array(), operands);
    return from_memory(array.type, array.is<compiler::Past>()
                                       ? Expr(output_(place))
                                       : kernel_.reads.at(node->array())(place));
  }

  const Kernel& kernel_;
  const compiler::Recurrence& along_ = kernel_.result().as<compiler::Recurrence>();
  Func output_;
  std::map<int, Expr> indices_;  // by axis
  bool has_started_;
  std::map<Value, Expr> done_;
};

}  // namespace

Lines along_lines(const Kernel& kernel, int group_lines, int run_steps, bool take_turns) {
  Lines l{declare_output(kernel), {}};
  int lag = 1;
  for (const Value node : nodes_under(kernel.result())) lag = std::max(lag, lag_of(kernel, node));
  const Expr length = kernel.extents.at(kernel.result().as<compiler::Recurrence>().axis);
  const Expr first = min(lag, length), runs = (length - first) / run_steps;
  const Expr last = first + runs * run_steps;
  const std::array<Range, 3> spans{Range{0, first}, Range{lag, runs}, Range{last, length - last}};
  const Expr lines = kernel.launch.depth;
  for (size_t part = 0; part < spans.size(); ++part) {
    const int steps = part == 1 ? run_steps : 1;
    Region loops{{0, steps}, {0, spans[part].extent}, {0, (lines + group_lines - 1) / group_lines}};
    loops.insert(loops.begin() + (take_turns ? 1 : 2), {0, group_lines});
    const RDom at(loops, "at");
    const RVar own = take_turns ? at.y : at.z, run = take_turns ? at.z : at.y;
    l.parts[part] = {at.x, own, at.w};
    // The lanes past the last line repeat it.
    const Expr line = kernel.launch.z + min(at.w * group_lines + own, lines - 1);
    Element(kernel, l.output, line, spans[part].min + run * steps + at.x, part == 1).store();
  }
  return l;
}

Pipeline lower(const Kernel& kernel, const Target& target, const compiler::Recurrence& recurrence) {
  namespace tuned = tuning::pipeline;
  if (!recurrence.is_by_lines) return lower(kernel, target, compiler::Map{recurrence.body});
  const compiler::Cost cost = cost_of(kernel.graph, {recurrence.body});
  const auto steps_for = [&](int most) { return is_unrolled(most, cost) ? most : 1; };
  if (kernel.on_cuda())
    return schedule_cuda(
        along_lines(kernel, tuned::cuda::line_threads, steps_for(tuned::cuda::line_steps), false));
  const bool has_lines = !kernel.step.domain.outer.empty();
  const bool in_vectors = has_lines && cost.work >= tuned::cpu::min_vector_line_work;
  const int lines = in_vectors  ? tuned::cpu::lines_in_vector
                    : has_lines ? tuned::cpu::lines_in_turn
                                : 1;
  return schedule_cpu(
      along_lines(kernel, lines, in_vectors ? 1 : steps_for(tuned::cpu::line_steps), true),
      in_vectors);
}

}  // namespace halation::generators::pipeline
