// The reductions: thirteen ops over any set of axes, from a few accumulators.
//
// An accumulator's partial states combine in any order (generators/reduce/accumulators.h). In an
// inner reduction, lanes or threads share one output. In an outer one, each has its own.
//
// A call goes through these files. The example is the mean of each channel of [n, h, w, 3].
//
//   strategy    chooses the accumulator, and whether an epilogue must make the result of its state
//   passes      merges n, h and w into one axis, and cuts it into partial states for a second pass
//   partition   decides from the shape between inner and outer, and how finely the work is cut
//   pass        runs a pass tile by tile, through scratch where types or strides need it
//   launch      puts a tile in the form that the device's kernel takes
//
// The cuts of a sum depend on the shape alone, so a result does not depend on the threads.
//
// This file has the entry points, which check the arguments and find the axes.
#include "halation/reduce.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "contract/rounding.h"
#include "runtime/core/error.h"
#include "runtime/core/options.h"
#include "runtime/reduce/passes.h"

namespace halation::detail::reduce {
namespace {

using Options = halation_reduce_options;

bool is_arg_op(int op) {
  return op == HALATION_REDUCE_ARGMIN || op == HALATION_REDUCE_ARGMAX;
}

AxisSet find_axes(const View& input, const View& output, const Options& options) {
  if (options.axis_count < 0 || options.axis_count > HALATION_MAX_RANK) {
    refuse("options.axis_count is ", options.axis_count, "; give 0 to ", HALATION_MAX_RANK);
  }
  const auto refuse_axes = [&](const auto&... parts) {
    refuse(parts..., "; input has shape ", shape_text(input), " and output has ",
           shape_text(output));
  };
  AxisSet reduced{};
  if (options.axis_count == 0) {
    if (output.rank != input.rank)
      refuse_axes("name the axes, or give the output extent 1 along them");
    for (int axis = 0; axis < input.rank; ++axis) reduced[axis] = output.shape[axis] == 1;
  }
  for (const int named : std::span(options.axes).first(options.axis_count)) {
    if (named < -input.rank || named >= input.rank) refuse_axes("axis ", named, " does not exist");
    bool& chosen = reduced[named < 0 ? named + input.rank : named];
    if (chosen) refuse_axes("axis ", named, " is named twice");
    chosen = true;
  }
  return reduced;
}

// The output with extent 1 along each reduced axis, whether or not the caller left those out.
View with_kept_dimensions(const View& input, const View& output, const AxisSet& reduced) {
  View full = output;
  View compact = output;
  full.rank = input.rank;
  compact.rank = 0;
  for (int axis = 0; axis < input.rank; ++axis) {
    full.shape[axis] = reduced[axis] ? 1 : input.shape[axis];
    full.strides[axis] = output.strides[output.rank == input.rank ? axis : compact.rank];
    if (!reduced[axis]) compact.shape[compact.rank++] = input.shape[axis];
  }
  const View& wanted = output.rank == input.rank ? full : compact;
  if (!std::ranges::equal(std::span(output.shape, output.rank),
                          std::span(wanted.shape, wanted.rank))) {
    refuse("output has shape ", shape_text(output), ", but reducing ", shape_text(input), " gives ",
           shape_text(compact), " or ", shape_text(full));
  }
  return full;
}

Problem problem_of(const View& input, const View& output, const Options& options) {
  if (options.op < HALATION_REDUCE_SUM || options.op > HALATION_REDUCE_STD) {
    refuse("options.op is ", options.op, ", which is no halation_reduce_op");
  }
  if (options.nan_rule != HALATION_NAN_PROPAGATE && options.nan_rule != HALATION_NAN_SKIP) {
    refuse("options.nan_rule is ", options.nan_rule, ", which is no halation_nan_rule");
  }
  if (!std::isfinite(options.ddof) || options.ddof < 0) {
    refuse("options.ddof is ", options.ddof, "; give 0 or more");
  }
  if (options.ddof != 0 && !is_spread_op(options.op)) {
    refuse("options.ddof is ", options.ddof, ", but only var and std take one");
  }
  Problem problem{.op = static_cast<halation_reduce_op>(options.op),
                  .input_type = input.type,
                  .value_type = output.type,
                  .wants_indices = options.indices != nullptr,
                  .skips_nan = options.nan_rule == HALATION_NAN_SKIP,
                  .wants_last = options.last_index != 0,
                  .alpha = options.alpha,
                  .beta = options.beta,
                  .ddof = options.ddof,
                  .length = element_count(input) / std::max<int64_t>(element_count(output), 1)};
  if (problem.wants_indices && !problem.is_extreme()) {
    refuse("options.indices is set, but only min, max and absmax have indices beside their output");
  }
  if (is_arg_op(options.op)) {
    if (options.alpha != 1 || options.beta != 0) {
      refuse("options.alpha is ", options.alpha, " and options.beta is ", options.beta,
             "; an index is not scaled, so leave them at 1 and 0");
    }
    problem.op = options.op == HALATION_REDUCE_ARGMIN ? HALATION_REDUCE_MIN : HALATION_REDUCE_MAX;
    problem.value_type = 0;
    problem.wants_indices = true;
  }
  if (problem.is_extreme() && problem.length == 0 && element_count(output) > 0) {
    refuse("input has shape ", shape_text(input), " and output has ", shape_text(output),
           "; no values have a minimum or a maximum");
  }
  return problem;
}

// An empty run reduces as one element does: the op's identity, or NaN for a mean or a spread.
void run_empty(Call& call, Problem problem, const View& values, const AxisSet& reduced) {
  const bool has_none = problem.op == HALATION_REDUCE_MEAN || is_spread_op(problem.op);
  const double identity = has_none ? std::numeric_limits<double>::quiet_NaN()
                                   : static_cast<double>(problem.is_product());
  if (has_none) problem.input_type = HALATION_F64;
  problem.length = 1;
  const uint64_t bits = contract::stored_bits(identity, problem.input_type);
  const View element = call.constants(dense_view(&bits, problem.input_type, {}));
  run_passes(call, problem, broadcast_like(values, element), values, {}, reduced);
}

void checked_reduce(const halation_view* input_view, const halation_view* output_view,
                    const Options* given_options, const halation_execution* execution,
                    size_t* workspace_query) {
  const View input = checked_input(input_view, "input");
  const View given_output = checked_output(output_view, "output");
  const auto options = read_options(given_options, halation_reduce_defaults(), "options");
  const AxisSet reduced = find_axes(input, given_output, options);
  const View output = with_kept_dimensions(input, given_output, reduced);
  const Problem problem = problem_of(input, given_output, options);

  std::vector<Operand> operands{{"input", input}, {"output", output}};
  if (options.indices != nullptr) {
    const View indices = checked_output(options.indices, "options.indices");
    require_same_shape(indices, "options.indices", given_output, "output");
    if (overlaps(indices, output)) refuse("options.indices overlaps output; they must lie apart");
    operands.push_back({"options.indices", with_kept_dimensions(input, indices, reduced)});
  }

  run_call(execution, operands, workspace_query, [&](Call& call) {
    if (element_count(output) == 0) return;
    const View source = call.input(input);
    const View values = problem.value_type == 0 ? View{}
                        : problem.beta == 0     ? call.output(output)
                                                : call.updated_output(output);
    const View indices = problem.wants_indices ? call.output(operands.back().view) : View{};
    if (problem.length == 0) {
      run_empty(call, problem, values, reduced);
    } else {
      run_passes(call, problem, source, values, indices, reduced);
    }
  });
}

}  // namespace
}  // namespace halation::detail::reduce

using namespace halation::detail;
using namespace halation::detail::reduce;

halation_status halation_reduce(const halation_view* input, const halation_view* output,
                                const halation_reduce_options* options,
                                const halation_execution* execution) {
  return guarded([&] { checked_reduce(input, output, options, execution, nullptr); });
}

halation_status halation_reduce_workspace(const halation_view* input, const halation_view* output,
                                          const halation_reduce_options* options,
                                          const halation_execution* execution, size_t* bytes) {
  return guarded(
      [&] { checked_reduce(input, output, options, execution, &required(bytes, "bytes")); });
}

halation_type halation_reduce_type(halation_reduce_op op, halation_type input) {
  if (is_arg_op(op)) return HALATION_I64;
  if (is_float(input) || is_extreme_op(op)) return input;
  if (op == HALATION_REDUCE_MEAN || is_real_op(op)) return HALATION_F64;
  return input == HALATION_U64 ? HALATION_U64 : HALATION_I64;
}

halation_view halation_nhwc_view(const void* data, halation_type type, halation_device device,
                                 int64_t n, int64_t h, int64_t w, int64_t c) {
  halation_view view = halation_dense_view(data, type, device, 4, std::array{n, h, w, c}.data());
  std::rotate(view.shape + HALATION_AXIS_C, view.shape + 3, view.shape + 4);
  std::rotate(view.strides + HALATION_AXIS_C, view.strides + 3, view.strides + 4);
  return view;
}

halation_view halation_nchw_view(const void* data, halation_type type, halation_device device,
                                 int64_t n, int64_t c, int64_t h, int64_t w) {
  return halation_dense_view(data, type, device, 4, std::array{n, c, h, w}.data());
}
