// halation-reduce: sums, extremes, norms and spreads over channels, or over any axes.
#include "halation/reduce.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "apps/common/command_line.h"
#include "apps/io/nodata.h"
#include "apps/io/output_conversion.h"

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
  std::optional<halation_nan_rule> nan_rule;
  double alpha = 1, beta = 1, ddof = 0;
  Layout layout = Layout::unstated;
  bool keep_dimensions = false, last_index = false;

  [[nodiscard]] bool is_arg_op() const {
    return op == HALATION_REDUCE_ARGMIN || op == HALATION_REDUCE_ARGMAX;
  }
  // Whether each result lies among the values that it is made of.
  [[nodiscard]] bool keeps_values() const {
    return (op == HALATION_REDUCE_MIN || op == HALATION_REDUCE_MAX || op == HALATION_REDUCE_MEAN) &&
           alpha == 1 && previous.empty();
  }
};

// The input with its channels as an axis, for a reduction that names no axes.
Array with_channel_axis(const Array& file, Layout layout) {
  if (file.format == Format::csv) return file.as_vector().value_or(file);
  if (!file.picture || file.picture->channel_axis() >= 0 || is_channels_first(layout)) return file;
  return file.with_axis(file.rank, 'S');
}

// Such as Z or Y,X, for an image file.
std::string with_letters_as_numbers(const std::string& list, const Array& input) {
  std::string numbers;
  for (const char letter : list) {
    const int axis =
        input.picture ? input.picture->axis(static_cast<char>(std::toupper(letter))) : -1;
    const bool is_alone = numbers.empty() || numbers.back() == ',';
    numbers += axis >= 0 && is_alone ? std::to_string(axis) : std::string(1, letter);
  }
  return numbers;
}

// From 0 up.
std::vector<int> find_axes(const Request& request, const Array& input) {
  std::vector<int> axes(input.rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (request.axes == "all" || (request.axes.empty() && axes.empty())) return axes;
  if (request.axes.empty()) {
    if (is_channels_first(request.layout)) return {input.rank - 3};
    return {input.picture ? input.picture->channel_axis() : input.rank - 1};
  }
  axes.clear();
  for (const int named : parse_integers("--axes", with_letters_as_numbers(request.axes, input))) {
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
  if (!(request.ddof >= 0 && std::isfinite(request.ddof)))
    fail<UsageError>("--ddof must be 0 or more");
  if (request.ddof != 0 && request.op != HALATION_REDUCE_VAR && request.op != HALATION_REDUCE_STD) {
    fail<UsageError>("--ddof goes with --op var or std");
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
  if (input.is_bool && request.keeps_values() && is_image(job.destination().format()))
    return io::with_bool_as_white(input);
  const bool mixes_channels = input.has_alpha() && std::ranges::count(find_axes(request, input),
                                                                      input.picture->axis('S')) > 0;
  return mixes_channels ? input.without_alpha() : input;
}

// CSV has integers only where f64 would round them. They stay so where the result is as exact.
Array without_needless_integers(const Request& request, const Array& input) {
  if (input.format != Format::csv || !input.is_integer()) return input;
  const Array reals = input.as(HALATION_F64);
  double total = 0;
  for (const double value : reals.elements<double>()) total += std::abs(value);
  const bool adds = request.op == HALATION_REDUCE_SUM || request.op == HALATION_REDUCE_NORM1;
  const bool multiplies =
      request.op == HALATION_REDUCE_PROD || request.op == HALATION_REDUCE_PROD_NONZERO;
  const bool may_saturate = multiplies || (adds && total >= 0x1p63) || input.type == HALATION_U64;
  return may_saturate || request.alpha != 1 || !request.previous.empty() ? reals : input;
}

class FileReduction {
 public:
  FileReduction(const Request& request, Job& job)
      : request_(request),
        job_(job),
        input_(without_needless_integers(request, read_input(request, job))) {}

  // In the type that it was worked out in.
  Array run(const std::optional<Array>& previous) {
    const bool is_picture = is_image(job_.destination().format()) && !job_.flags().normalize;
    const halation_type usual = halation_reduce_type(request_.op, input_.element_type());
    type_ = job_.result_type(is_picture ? input_.element_type() : usual);
    const io::SharedPicture picture = result_picture();
    job_.require_fits(job_.destination(), type_, shape_, picture);

    const bool may_clip = !job_.flags().type && !job_.flags().normalize && type_ <= HALATION_I32 &&
                          !request_.keeps_values() && !request_.is_arg_op();
    const bool has_alpha = picture && picture->alpha != io::Alpha::none && job_.flags().type;
    const bool is_indirect =
        !request_.is_arg_op() && (may_clip || has_alpha || (holes_ && type_ <= HALATION_I64));
    Array result(is_indirect ? HALATION_F64 : type_, shape_);
    result.picture = picture;
    if (request_.is_arg_op()) require_room_for_indices(input_, result);
    compute(previous, result);

    if (const int64_t clipped = may_clip ? io::count_clipped(result, type_) : 0; clipped > 0) {
      fail(job_.input(), ": ", clipped, " of the ", result.size(), " results would be clipped to ",
           halation_type_name(type_), "; add --normalize to scale them, a wider --type, or --type ",
           halation_type_name(type_), " to clip them");
    }
    if (holes_ && !request_.is_arg_op()) mark_holes(result, *holes_);
    return result;
  }

  [[nodiscard]] halation_type type() const { return type_; }

  std::function<void()> publish_indices = [] {};

 private:
  [[nodiscard]] io::SharedPicture result_picture() const {
    if (!input_.picture) return nullptr;
    std::string letters;
    for (int axis = 0; axis < input_.rank; ++axis) {
      if (request_.keep_dimensions || std::ranges::count(axes_, axis) == 0)
        letters += input_.picture->axes[axis];
    }
    const io::SharedPicture picture =
        derived_picture(input_.picture, input_.extents(), letters, shape_);
    if (request_.is_arg_op()) return io::picture_of_places(picture);
    return request_.keeps_values() ? picture : with_other_values(picture);
  }

  void compute(const std::optional<Array>& previous, const Array& result) {
    ReduceOptions options(request_.op, axes_);
    options.nan_rule =
        request_.nan_rule.value_or(holes_ ? HALATION_NAN_SKIP : HALATION_NAN_PROPAGATE);
    options.last_index = request_.last_index ? 1 : 0;
    options.alpha = request_.alpha;
    options.ddof = request_.ddof;
    if (previous) {
      start_from_previous(request_.previous, io::with_nodata_as_nan(*previous), result);
      options.beta = request_.beta;
    }
    std::optional<Array> indices;
    if (!request_.indices.empty()) {
      const auto file = io::Destination::second(request_.indices);
      indices = file.make_result(is_image(file.format()) ? input_.element_type() : HALATION_I64,
                                 shape_, picture_of_places(result.picture));
      require_room_for_indices(input_, *indices);
      options.indices = &*indices;
    }
    io::about(job_.input(), [&] {
      const Array source = holes_ ? io::with_nan_in(input_, *holes_) : input_;
      job_.compute([&](const Execution& on) { reduce(source, result, options, on); });
    });
    if (indices)
      publish_indices = job_.write_unpublished(io::Destination::second(request_.indices), *indices);
  }

  // A result of nothing but holes is one. Where it is no picture, NaN stands for it.
  void mark_holes(const Array& result, const Array& holes) {
    const Array is_empty(HALATION_U8, shape_);
    reduce(holes, is_empty, ReduceOptions(HALATION_REDUCE_MIN, axes_));
    io::put_nan_in(result, is_empty);
    if (result.picture || job_.flags().type || result.type != HALATION_F64) return;
    if (std::ranges::any_of(result.elements<double>(),
                            [](double value) { return std::isnan(value); }))
      type_ = HALATION_F64;
  }

  const Request& request_;
  Job& job_;
  Array input_;
  std::vector<int> axes_ = find_axes(request_, input_);
  Shape shape_ = result_shape(input_, axes_, request_.keep_dimensions);
  std::optional<Array> holes_ = io::holes_of(input_);
  halation_type type_ = HALATION_U8;
};

void run(const Request& request, Batch& batch) {
  check_flags(request);
  batch.check_other_outputs({{"--indices", request.indices}});
  const auto previous =
      request.previous.empty() ? std::nullopt : std::optional(batch.read(request.previous));
  batch.convert(request.inputs, [&](Job& job) {
    // The input is freed before the result is written.
    auto [result, type, publish_indices] = [&] {
      FileReduction reduction(request, job);
      Array reduced = reduction.run(previous);
      return std::tuple(std::move(reduced), reduction.type(), reduction.publish_indices);
    }();
    job.write(std::move(result), type);
    publish_indices();
  });
}

void declare(CLI::App& app, Request& request) {
  describe(app, "Reduces an image or array over its channels, or over any axes.", examples);
  add_inputs(app, "input", request.inputs, any_inputs).required();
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
              {"var", HALATION_REDUCE_VAR},
              {"std", HALATION_REDUCE_STD},
              {"argmin", HALATION_REDUCE_ARGMIN},
              {"argmax", HALATION_REDUCE_ARGMAX}},
             "By default, sum");
  add_text(app, "--axes", request.axes,
           "Such as 0,1 or -1, or an image file's Z; by default, the channels", "LIST|all");
  add_switch(app, "--keepdims", request.keep_dimensions, "Keep the reduced axes, with extent 1");
  add_layout(app, request.layout);
  add_nan_rule(app, request.nan_rule);
  add_switch(app, "--last-index", request.last_index,
             "A tie gives the last index, and not the first");
  add_text(app, "--indices", request.indices, "Also write where each min, max or absmax lies");
  add_number(app, "--ddof", request.ddof,
             "var and std divide by the count less this; by default, 0");
  add_number(app, "--alpha", request.alpha, "Multiplies the result; by default, 1");
  const Flag previous =
      add_text(app, "--previous", request.previous, "An earlier result, to add to this one");
  add_number(app, "--beta", request.beta, "Multiplies --previous; by default, 1").needs(previous);
}

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  using namespace halation::apps;
  return run_app("halation-reduce", argc, argv, declare, run, Results::like_inputs);
}
