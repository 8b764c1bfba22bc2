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
  halation-reduce photos/ --op mean --out-dir grey/
  halation-reduce batch.npy --op sum --layout nchw -o out.npy
  halation-reduce batch.npy --op argmax --axes 1,2 --keepdims -o out.npy
  halation-reduce field.npy --op max --axes all --nan skip --indices where.npy)";

struct Request {
  std::vector<std::string> inputs;
  std::string axes, indices, previous;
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
Array with_channel_axis(const Array& file, Layout layout) {
  if (file.format == Format::csv) return file.as_vector().value_or(file);
  if (!file.picture || file.picture->channels() > 1 || layout == Layout::chw) return file;
  Shape extents = file.extents();
  extents.push_back(1);
  return file.seen_as(View(file.data, file.element_type(), extents));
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

void start_from_previous(const std::string& path, const Array& file, const Array& result) {
  // A CSV file has two axes, whatever was written to it.
  const bool is_vector = file.format == Format::csv && result.rank < 2 && file.as_vector();
  if (is_vector ? file.size() != result.size() : file.extents() != result.extents()) {
    fail(path, ": its shape is ", io::shape_text(file.extents()), ", and the result's is ",
         io::shape_text(result.extents()));
  }
  const Array dense = file.as(file.element_type());
  copy(View(dense.data, dense.element_type(), result.extents()), result);
}

// Alpha is left out of a reduction over the channels.
Array read_input(const Request& request, Job& job) {
  Array input = job.read();
  check_layout(request.layout, input);
  if (request.axes.empty()) input = with_channel_axis(input, request.layout);
  const bool mixes_channels = std::ranges::count(find_axes(request, input), input.rank - 1) > 0;
  return mixes_channels ? input.without_alpha() : input;
}

// The library takes no u64.
Array in_kernel_type(const std::string& path, const Array& input) {
  if (input.type != HALATION_U64) return input;
  return io::about(path, [&] { return io::without_64_bit_integers(input, HALATION_I64); });
}

// `publish_indices` is for once the result is written too.
Array reduced_file(const Request& request, const std::optional<Array>& previous, Job& job,
                   std::function<void()>& publish_indices) {
  const Array input = read_input(request, job);
  const std::vector<int> axes = find_axes(request, input);
  const Shape shape = result_shape(input, axes, request.keep_dimensions);
  const bool has_pages =
      input.has_pages() && (request.keep_dimensions || std::ranges::count(axes, 0) == 0);
  const io::SharedPicture picture = derived_picture(input.picture, shape, has_pages);

  const bool is_picture = is_image(job.destination().format()) && !job.flags().normalize;
  const halation_type natural =
      is_picture ? input.element_type() : halation_reduce_type(request.op, input.element_type());
  Array result = job.make_result(job.result_type(natural), shape, picture);
  if (request.is_arg_op()) require_room_for_indices(input, result);

  ReduceOptions options(request.op, axes);
  options.nan_rule = request.nan_rule;
  options.last_index = request.last_index ? 1 : 0;
  options.alpha = request.alpha;
  if (previous) {
    start_from_previous(request.previous, *previous, result);
    options.beta = request.beta;
  }
  std::optional<Array> indices;
  if (!request.indices.empty()) {
    const io::Destination file(request.indices);
    indices = file.make_result(is_image(file.format()) ? input.element_type() : HALATION_I64, shape,
                               picture);
    require_room_for_indices(input, *indices);
    options.indices = &*indices;
  }

  const Array source = in_kernel_type(job.input(), input);
  job.compute([&](const Execution& execution) {
    io::about(job.input(), [&] { reduce(source, result, options, execution); });
  });
  if (indices) publish_indices = job.draft(io::Destination(request.indices), *indices);
  return result;
}

void run(const Request& request, Batch& batch) {
  check_flags(request);
  batch.check_other_outputs({{"--indices", request.indices}});
  const auto previous =
      request.previous.empty() ? std::nullopt : std::optional(batch.read(request.previous));
  batch.convert(request.inputs, [&](Job& job) {
    std::function<void()> publish_indices = [] {};
    job.write(reduced_file(request, previous, job, publish_indices));
    publish_indices();
  });
}

void declare(CLI::App& app, Request& request) {
  app.description("Reduces an image or array over its channels, or over any axes.")
      ->footer(examples);
  add_inputs(app, "input", request.inputs, any_inputs)->required();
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
  return run_app("halation-reduce", argc, argv, declare, run, Results::like_inputs);
}
