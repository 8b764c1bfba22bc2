// halation-reduce: sums, extremes and norms over channels, or over any axes.
#include "halation/reduce.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "apps/common/command_line.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-reduce photo.png --op mean -o grey.png
  halation-reduce batch.npy --op sum --layout nchw -o out.npy
  halation-reduce batch.npy --op argmax --axes 1,2 --keepdims -o out.npy
  halation-reduce field.npy --op max --axes all --nan skip --indices where.npy)";

struct Request {
  std::string input, axes, indices, previous;
  halation_reduce_op op = HALATION_REDUCE_SUM;
  halation_nan_rule nan_rule = HALATION_NAN_PROPAGATE;
  double alpha = 1, beta = 1;
  Layout layout = Layout::unstated;
  bool keep_dimensions = false, last_index = false;

  [[nodiscard]] bool is_arg_op() const {
    return op == HALATION_REDUCE_ARGMIN || op == HALATION_REDUCE_ARGMAX;
  }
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

void check_flags(const Request& request) {
  const bool has_indices = request.op == HALATION_REDUCE_MIN || request.op == HALATION_REDUCE_MAX ||
                           request.op == HALATION_REDUCE_ABSMAX;
  if (request.is_arg_op() && (request.alpha != 1 || !request.previous.empty())) {
    fail<UsageError>(request.alpha != 1 ? "--alpha" : "--previous",
                     ": an index is not scaled or added to");
  }
  if (!request.indices.empty() && !has_indices) {
    fail<UsageError>("--indices goes with --op min, max or absmax");
  }
}

// An index that was rounded or saturated would point at the wrong place without a word.
void require_room_for_indices(const Array& input, const Array& indices) {
  const int64_t count = input.size() / std::max<int64_t>(indices.size(), 1);
  const Array highest(HALATION_I64, {2});
  std::ranges::copy(std::array{count - 2, count - 1}, highest.elements<int64_t>().begin());
  if (count > 2 && !highest.exactly_as(indices.element_type())) {
    fail("the indices go up to ", count - 1, ", which ", halation_type_name(indices.type),
         " cannot hold; use a .npy or CSV file, with a wider --type");
  }
}

void start_from_previous(const std::string& path, const Array& result) {
  const Array file = io::read_array(path);
  // A CSV file has two axes, whatever was written to it.
  const bool is_vector = file.format == Format::csv && result.rank < 2 && file.as_vector();
  if (is_vector ? file.size() != result.size() : file.extents() != result.extents()) {
    fail(path, ": its shape is ", io::shape_text(file.extents()), ", and the result's is ",
         io::shape_text(result.extents()));
  }
  const Array dense = file.as(file.element_type());
  copy(View(dense.data, dense.element_type(), result.extents()), result);
}

Array read_input(const Request& request) {
  const Array file = io::read_array(request.input);
  check_layout(request.layout, file);
  return request.axes.empty() ? with_channel_axis(file) : file;
}

// The library takes no u64.
Array in_kernel_type(const std::string& path, const Array& input) {
  if (input.type != HALATION_U64) return input;
  return io::about(path, [&] { return io::without_64_bit_integers(input, HALATION_I64); });
}

void run(const Request& request, Job& job) {
  check_flags(request);
  const io::Destination indices_file(request.indices);
  if (indices_file.is_same_file(job.destination()))
    fail<UsageError>("--indices and -o name one file");
  const Array input = read_input(request);
  const std::vector<int> axes = find_axes(request, input);
  const Shape shape = result_shape(input, axes, request.keep_dimensions);

  const auto type_for = [&](const io::Destination& file, halation_type usual) {
    return file.format() == Format::png ? input.element_type() : usual;
  };
  const Array result = job.destination().make_result(
      job.result_type(
          type_for(job.destination(), halation_reduce_type(request.op, input.element_type()))),
      shape);
  if (request.is_arg_op()) require_room_for_indices(input, result);

  ReduceOptions options(request.op, axes);
  options.nan_rule = request.nan_rule;
  options.last_index = request.last_index ? 1 : 0;
  options.alpha = request.alpha;
  if (!request.previous.empty()) {
    start_from_previous(request.previous, result);
    options.beta = request.beta;
  }
  std::optional<Array> indices;
  if (!request.indices.empty()) {
    indices = indices_file.make_result(type_for(indices_file, HALATION_I64), shape);
    require_room_for_indices(input, *indices);
    options.indices = &*indices;
  }

  const Array source = in_kernel_type(request.input, input);
  job.compute([&](const Execution& execution) {
    io::about(request.input, [&] { reduce(source, result, options, execution); });
  });
  // Neither file is replaced until both are written.
  const auto publish_indices = indices ? indices_file.draft(*indices) : [] {};
  job.write(result);
  publish_indices();
}

void declare(CLI::App& app, Request& request) {
  app.description("Reduces an image or array over its channels, or over any axes.")
      ->footer(examples);
  add_text(app, "input", request.input, "A PNG, .npy or CSV file")->required();
  add_choice(app, "--op", request.op,
             {{"sum", HALATION_REDUCE_SUM},
              {"prod", HALATION_REDUCE_PROD},
              {"prod-nonzero", HALATION_REDUCE_PROD_NONZERO},
              {"min", HALATION_REDUCE_MIN},
              {"max", HALATION_REDUCE_MAX},
              {"absmax", HALATION_REDUCE_ABSMAX},
              {"mean", HALATION_REDUCE_MEAN},
              {"norm1", HALATION_REDUCE_NORM1},
              {"norm2", HALATION_REDUCE_NORM2},
              {"argmin", HALATION_REDUCE_ARGMIN},
              {"argmax", HALATION_REDUCE_ARGMAX}},
             "By default, sum");
  add_text(app, "--axes", request.axes, "Such as 0,1 or -1; by default, the channels", "LIST|all");
  app.add_flag("--keepdims", request.keep_dimensions, "Keep the reduced axes, with extent 1");
  add_layout(app, request.layout);
  add_choice(app, "--nan", request.nan_rule,
             {{"propagate", HALATION_NAN_PROPAGATE}, {"skip", HALATION_NAN_SKIP}},
             "By default, propagate");
  app.add_flag("--last-index", request.last_index, "A tie gives the last index, and not the first");
  add_text(app, "--indices", request.indices, "Also write where each min, max or absmax lies");
  add_number(app, "--alpha", request.alpha, "Multiplies the result; by default, 1");
  CLI::Option* previous =
      add_text(app, "--previous", request.previous, "An earlier result, to add to this one");
  add_number(app, "--beta", request.beta, "Multiplies --previous; by default, 1")->needs(previous);
}

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  using namespace halation::apps;
  return run_app("halation-reduce", argc, argv, declare, run);
}
