// The reduction's entry points: check the arguments, and find the axes.
#include "halation/reduce.h"

#include <algorithm>
#include <limits>
#include <span>

#include "runtime/core/error.h"
#include "runtime/core/options.h"
#include "runtime/reduce/passes.h"

namespace halation::detail {
namespace {

AxisSet find_axes(const View& input, const View& output, const halation_reduce_options& options) {
  if (options.axis_count < 0 || options.axis_count > HALATION_MAX_RANK) {
    refuse("options.axis_count is ", options.axis_count, "; give 0 to ", HALATION_MAX_RANK);
  }
  AxisSet reduced{};
  if (options.axis_count == 0) {
    if (output.rank != input.rank) {
      refuse("input has shape ", shape_text(input), " and output has ", shape_text(output),
             "; name the axes, or give the output extent 1 along them");
    }
    for (int axis = 0; axis < input.rank; ++axis) reduced[axis] = output.shape[axis] == 1;
  }
  for (const int named : std::span(options.axes).first(options.axis_count)) {
    if (named < -input.rank || named >= input.rank) {
      refuse("axis ", named, " is not one of the input's, whose shape is ", shape_text(input));
    }
    bool& chosen = reduced[named < 0 ? named + input.rank : named];
    if (chosen) refuse("axis ", named, " of the input's ", shape_text(input), " is named twice");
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

void reduce(const halation_view* input_view, const halation_view* output_view,
            const halation_reduce_options* given_options, const halation_execution* execution,
            size_t* workspace_query) {
  const View input = checked_input(input_view, "input");
  const View given_output = checked_output(output_view, "output");
  const auto options = read_options(given_options, halation_reduce_defaults(), "options");
  if (options.op != HALATION_REDUCE_SUM && options.op != HALATION_REDUCE_MEAN) {
    refuse("options.op is ", options.op, ", which is no halation_reduce_op");
  }
  if (input.type != HALATION_U8 && input.type != HALATION_F32 && input.type != HALATION_F64) {
    fail(HALATION_UNSUPPORTED, "input is ", halation_type_name(input.type),
         "; a reduction takes u8, f32 or f64");
  }
  const AxisSet reduced = find_axes(input, given_output, options);
  const View output = with_kept_dimensions(input, given_output, reduced);
  const bool mean = options.op == HALATION_REDUCE_MEAN;

  run_call(execution, {{"input", input}, {"output", output}}, workspace_query, [&](Call& call) {
    if (element_count(output) == 0) return;
    const int64_t length = element_count(input) / element_count(output);
    const View source = call.input(input);
    if (length == 0) {
      call.fill(call.output(output), mean ? std::numeric_limits<double>::quiet_NaN() : 0);
    } else {
      run_sum(call, source, call.output(output), reduced, mean ? static_cast<double>(length) : 1);
    }
  });
}

}  // namespace
}  // namespace halation::detail

using namespace halation::detail;

halation_status halation_reduce(const halation_view* input, const halation_view* output,
                                const halation_reduce_options* options,
                                const halation_execution* execution) {
  return guarded([&] { reduce(input, output, options, execution, nullptr); });
}

halation_status halation_reduce_workspace(const halation_view* input, const halation_view* output,
                                          const halation_reduce_options* options,
                                          const halation_execution* execution, size_t* bytes) {
  return guarded([&] { reduce(input, output, options, execution, &required(bytes, "bytes")); });
}
