// halation-stencil: filters over each element's neighbours.
#include "halation/stencil.hpp"

#include <algorithm>
#include <filesystem>

#include "apps/common/command_line.h"
#include "apps/io/csv.h"
#include "apps/io/number_text.h"
#include "apps/stencil_alpha.h"
#include "apps/stencil_filters.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-stencil photo.png --filter gaussian:2 -o soft.png
  halation-stencil photos/*.jpg --filter median:3 --out-dir clean/
  halation-stencil photo.png --filter sobel-x --type i16 -o slope.npy
  halation-stencil scan.tif --filter laplace --normalize -o detail.png
  halation-stencil photo.png --weights '0,-1,0;-1,5,-1;0,-1,0' -o sharp.png
  halation-stencil field.npy --filter laplace4 --border interior --fill 0 -o out.npy
  halation-stencil heat.npy --filter box:3 --volume --steps 100 -o later.npy)";

struct Request {
  std::vector<std::string> inputs;
  std::string weights, filter, anchor, margin;
  halation_border border = HALATION_BORDER_EDGE;
  Layout layout = Layout::unstated;
  double divisor = 1, fill = 0;
  int64_t steps = 1;
  bool convolve = false, volume = false;
};

bool names_a_file(const std::string& text) {
  if (io::parse_number<double>(text)) return false;
  std::error_code too_long;
  return text.find_first_of(",; ") == std::string::npos || std::filesystem::exists(text, too_long);
}

Array read_weights(std::string text, Batch& batch) {
  if (names_a_file(text)) return io::about("--weights", [&] { return batch.read(text); });
  std::ranges::replace(text, ';', '\n');
  try {
    return io::parse_table(text);
  } catch (const std::runtime_error& error) {
    fail<UsageError>("--weights: ", error.what());
  }
}

// A number for each of the image's axes. Y,X serves an image of one axis too.
void read_per_axis(const std::string& flag, const std::string& text, int axes, int64_t* values) {
  if (text.empty()) return;
  const std::vector<int> numbers = parse_integers(flag, text);
  const auto count = std::ssize(numbers);
  if (count < axes || count > std::max(axes, 2) || std::ranges::min(numbers) < 0) {
    fail<UsageError>(flag, ": ", io::excerpt(text), " is not ",
                     axes == 3 ? "Z,Y,X, three" : "Y,X, two", " numbers from 0 up");
  }
  std::copy(numbers.end() - axes, numbers.end(), values);
}

StencilOptions options_for(const Request& request, int axes) {
  StencilOptions options(request.border, request.fill);
  options.divisor = request.divisor;
  options.convolve = request.convolve ? 1 : 0;
  options.steps = request.steps;
  options.axes = axes;
  if (request.layout == Layout::chw || request.layout == Layout::nchw) {
    options.channels = HALATION_CHANNELS_FIRST;
  }
  read_per_axis("--anchor", request.anchor, axes, options.anchor);
  read_per_axis("--margin", request.margin, axes, options.margin);
  return options;
}

// A Window is an Array of weights or a Filter.
template <class Window>
void filter_array(Array input, const Window& window, const Array& output, StencilOptions options,
                  const Execution& execution) {
  // The kernels read no 64-bit integers, so each such step is narrowed for the next.
  for (; options.steps > 1 && !output.is_float() && halation_type_size(output.type) == 8;
       --options.steps) {
    StencilOptions once = options;
    once.steps = 1;
    stencil(input, window, output, once, execution);
    input =
        io::about("a step's result", [&] { return without_64_bit_integers(output, HALATION_I32); });
  }
  stencil(input, window, output, options, execution);
}

// --normalize needs the values that the input's type would clip.
halation_type natural_type(const Job& job, const Array& file) {
  if (!job.flags().normalize) return file.element_type();
  return halation_type_size(file.type) <= 2 || file.type == HALATION_F32 ? HALATION_F32
                                                                         : HALATION_F64;
}

Array in_kernel_type(const Array& file, const Array& result) {
  if (file.is_float() || halation_type_size(file.type) < 8) return file;
  if (result.is_float()) return file.as(HALATION_F64);
  if (const std::optional<Array> narrow = file.exactly_as(HALATION_I32)) return *narrow;
  if (const std::optional<Array> narrow = file.exactly_as(HALATION_U32)) return *narrow;
  fail("it holds 64-bit integers that do not fit 32 bits; --type f64 computes with floats");
}

// `fewest_axes` is what the window needs of the image.
template <class Window>
Array filtered_file(Job& job, const Request& request, const Window& window, double cost,
                    int fewest_axes) {
  Array input = job.read();
  check_layout(request.layout, input);
  const bool volume = request.volume || fewest_axes == 3;
  const bool is_stack = input.rank == 3 && (input.picture ? input.has_pages()
                                                          : (volume && input.shape[2] > 4) ||
                                                                request.layout == Layout::chw);
  const io::SharedPicture picture =
      is_stack && !input.picture ? std::make_shared<io::Picture>(io::Picture{.has_pages = true})
                                 : input.picture;
  Array result =
      job.make_result(job.result_type(natural_type(job, input)), input.extents(), picture);
  input = io::about(job.input(), [&] { return in_kernel_type(input, result); });
  Array output = result;
  if ((input.format == Format::csv || input.rank == 0) && fewest_axes == 1 && !volume) {
    input = input.as_vector().value_or(input);
    output = output.as_vector().value_or(output);
  }
  StencilOptions options = options_for(request, volume ? 3 : std::clamp(input.rank, 1, 2));
  if (is_stack) options.channels = HALATION_CHANNELS_FIRST;
  // A volume of rows, columns and channels has no alpha of its own.
  const bool has_alpha = input.has_alpha() && input.rank > options.axes;
  job.compute(
      [&](const Execution& execution) {
        const Filtering filter = [&](const Array& from, const Array& to,
                                     const StencilOptions& how) {
          filter_array(from, window, to, how, execution);
        };
        if (has_alpha) {
          filter_with_alpha(input, output, options, alpha_rule(window, options), filter,
                            execution.threads);
        } else {
          filter(input, output, options);
        }
      },
      cost * static_cast<double>(input.size()) * static_cast<double>(request.steps));
  return result;
}

void run(const Request& request, Batch& batch) {
  if (request.divisor == 0 || !std::isfinite(request.divisor)) {
    fail<UsageError>("--divisor must be a finite number other than 0");
  }
  if (!request.margin.empty() && request.border != HALATION_BORDER_INTERIOR) {
    fail<UsageError>("--margin needs --border interior");
  }
  const auto filter_files = [&](const auto& window, double cost, int fewest_axes) {
    batch.convert(request.inputs, [&](Job& job) {
      job.write(filtered_file(job, request, window, cost, fewest_axes));
    });
  };
  if (!request.weights.empty()) {
    const Array weights = read_weights(request.weights, batch).as(HALATION_F64);
    const auto zeros = std::ranges::count(weights.elements<double>(), 0);
    filter_files(weights, static_cast<double>(weights.size() - zeros),
                 weights.rank == 2 && weights.shape[0] == 1 ? 1 : weights.rank);
  } else if (!request.filter.empty()) {
    const NamedFilter named = parse_filter(request.filter);
    filter_files(named.filter, named.cost, named.fewest_axes);
  } else {
    fail<UsageError>("give --filter or --weights; see --help");
  }
}

std::string refuse_ambiguous_border(const std::string& word) {
  if (word != "reflect" && word != "mirror") return "";
  return word + " means two things; say symmetric (c b a | a b c) or reflect101 (d c b | a b c)";
}

void declare(CLI::App& app, Request& request) {
  app.description("Filters an image or array with weights, or with a named filter.")
      ->footer(examples);
  add_inputs(app, "input", request.inputs, any_inputs)->required();
  CLI::Option* weights = add_text(app, "--weights", request.weights,
                                  "Rows such as '1,2,1;2,4,2;1,2,1', or a file", "TEXT|FILE");
  add_text(app, "--filter", request.filter, filter_names(), "NAME")->excludes(weights);
  add_number(app, "--divisor", request.divisor, "Divides each sum");
  add_text(app, "--anchor", request.anchor, "The weight over the output; by default, size / 2",
           "[Z,]Y,X");
  app.add_flag("--convolve", request.convolve, "Flip the weights, as scipy.ndimage.convolve");
  add_choice(app, "--border", request.border,
             {{"edge", HALATION_BORDER_EDGE},
              {"constant", HALATION_BORDER_CONSTANT},
              {"symmetric", HALATION_BORDER_SYMMETRIC},
              {"reflect101", HALATION_BORDER_REFLECT101},
              {"wrap", HALATION_BORDER_WRAP},
              {"interior", HALATION_BORDER_INTERIOR}},
             "What lies outside the image; by default, edge")
      ->check(refuse_ambiguous_border);
  add_number(app, "--fill", request.fill, "For the constant and interior borders; by default, 0");
  add_text(app, "--margin", request.margin, "With interior, fill a frame at least this wide",
           "[Z,]Y,X");
  const auto read_steps = [&request](const std::string& text) {
    request.steps = io::parse_number<int64_t>(text).value_or(-1);
    if (request.steps >= 0) return;
    fail<UsageError>("--steps: ", io::excerpt(text), " is not a whole number from 0 up");
  };
  app.add_option_function<std::string>("--steps", read_steps,
                                       "Filter this many times; by default, once")
      ->type_name("N");
  app.add_flag("--volume", request.volume, "Filter along three axes, as weights of three axes do");
  add_layout(app, request.layout);
}

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  using namespace halation::apps;
  return run_app("halation-stencil", argc, argv, declare, run, Results::like_inputs);
}
