// halation-reduce: sums and means over channels, or over any axes.
#include "halation/reduce.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "apps/common/command_line.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-reduce photo.png --op mean -o grey.png
  halation-reduce batch.npy --op sum --layout nchw -o out.npy
  halation-reduce photo.png --op mean --axes 0,1)";

struct Request {
  std::string input, axes;
  halation_reduce_op op = HALATION_REDUCE_SUM;
  Layout layout = Layout::unstated;
  bool keep_dimensions = false;
};

// The input with its channels as an axis, for a reduction that names no axes.
Array with_channel_axis(const Array& file) {
  if (file.format == Format::csv) return file.as_vector().value_or(file);
  if (file.format != Format::png || file.rank == 3) return file.without_alpha();
  return file.seen_as(View(file.data, file.element_type(), {file.shape[0], file.shape[1], 1}));
}

// From 0 up.
std::vector<int> find_axes(const Request& request, const Array& input) {
  std::vector<int> axes(input.rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (request.axes == "all" || (request.axes.empty() && axes.empty())) return axes;
  if (request.axes.empty()) {
    const bool planar = request.layout == Layout::chw || request.layout == Layout::nchw;
    return {input.rank - (planar ? 3 : 1)};
  }
  axes.clear();
  for (const int named : parse_integers("--axes", request.axes)) {
    const int axis = named < 0 ? named + input.rank : named;
    const bool repeated = std::ranges::count(axes, axis) > 0;
    if (axis < 0 || axis >= input.rank || repeated) {
      fail<UsageError>("--axes: axis ", named, repeated ? " is named twice" : " does not exist",
                       "; the input has shape ", io::shape_text(input.extents()));
    }
    axes.push_back(axis);
  }
  return axes;
}

Shape result_shape(const Array& input, const std::vector<int>& axes, bool keep_dimensions) {
  Shape extents;
  for (int axis = 0; axis < input.rank; ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      extents.push_back(input.shape[axis]);
    } else if (keep_dimensions) {
      extents.push_back(1);
    }
  }
  return extents;
}

halation_type natural_type(const Request& request, const Array& input, Format output) {
  if (input.is_float() || output == Format::png) return input.element_type();
  return request.op == HALATION_REDUCE_SUM ? HALATION_I64 : HALATION_F64;
}

// The kernels take u8, f32 and f64. Other integers go as f64, whose sums are exact up to 2^53.
Array in_kernel_type(const Array& input, int64_t outputs) {
  if (input.type == HALATION_F16) return input.as(HALATION_F32);
  if (input.is_float() || input.type == HALATION_U8) return input;
  Array reals = input.as(HALATION_F64);
  const int64_t length = input.size() / std::max<int64_t>(outputs, 1);
  const auto may_round = [&](double value) {
    return std::abs(value) * static_cast<double>(length) >= 0x1p53;
  };
  if (std::ranges::any_of(reals.elements<double>(), may_round)) {
    fail("a sum of its integers could pass 2^53, the limit for any type but u8");
  }
  return reals;
}

void run(const Request& request, Job& job) {
  const Array file = io::read_array(request.input);
  check_layout(request.layout, file);
  const Array given = request.axes.empty() ? with_channel_axis(file) : file;
  const std::vector<int> axes = find_axes(request, given);
  const Array result = job.destination().make_result(
      job.result_type(natural_type(request, given, job.destination().format())),
      result_shape(given, axes, request.keep_dimensions));
  const Array input =
      io::about(request.input, [&] { return in_kernel_type(given, result.size()); });
  job.compute(
      [&](const Execution& execution) { reduce(input, result, {request.op, axes}, execution); });
  job.write(result);
}

void declare(CLI::App& app, Request& request) {
  app.description("Reduces an image or array over its channels, or over any axes.")
      ->footer(examples);
  add_text(app, "input", request.input, "A PNG, .npy or CSV file")->required();
  add_choice(app, "--op", request.op,
             {{"sum", HALATION_REDUCE_SUM}, {"mean", HALATION_REDUCE_MEAN}}, "By default, sum");
  add_text(app, "--axes", request.axes, "Such as 0,1 or -1; by default, the channels", "LIST|all");
  app.add_flag("--keepdims", request.keep_dimensions, "Keep the reduced axes, with extent 1");
  add_layout(app, request.layout);
}

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  using namespace halation::apps;
  return run_app("halation-reduce", argc, argv, declare, run);
}
