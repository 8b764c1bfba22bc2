// halation-stencil: filters over each element's neighbours.
#include "halation/stencil.hpp"

#include <algorithm>
#include <filesystem>

#include "apps/common/command_line.h"
#include "apps/io/csv.h"
#include "apps/stencil_filters.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-stencil photo.png --filter gaussian:2 -o soft.png
  halation-stencil photo.png --filter median:3 -o clean.png
  halation-stencil photo.png --filter sobel-x --type i16 -o slope.npy
  halation-stencil photo.png --weights '0,-1,0;-1,5,-1;0,-1,0' -o sharp.png
  halation-stencil field.npy --filter laplace4 --border interior --fill 0 -o out.npy
  halation-stencil heat.npy --filter box:3 --volume --steps 100 -o later.npy)";

struct Request {
  std::string input, weights, filter, anchor, margin;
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

Array read_weights(std::string text) {
  if (names_a_file(text)) return io::about("--weights", [&] { return io::read_array(text); });
  std::ranges::replace(text, ';', '\n');
  try {
    return io::read_csv(text, io::Domain::real);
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

// `fewest_axes` is what the window needs of the image.
template <class Window>
void filter_file(Job& job, const Request& request, const Window& window, double cost,
                 int fewest_axes) {
  const Array file = io::read_array(request.input);
  check_layout(request.layout, file);
  Array input =
      io::about(request.input, [&] { return without_64_bit_integers(file, HALATION_I32); });
  const Array result =
      job.destination().make_result(job.result_type(file.element_type()), file.extents());
  Array output = result;
  const bool volume = request.volume || fewest_axes == 3;
  if (file.format == Format::csv && fewest_axes == 1 && !volume) {
    input = input.as_vector().value_or(input);
    output = output.as_vector().value_or(output);
  }
  const StencilOptions options = options_for(request, volume ? 3 : std::clamp(input.rank, 1, 2));
  job.compute(
      [&](const Execution& execution) { filter_array(input, window, output, options, execution); },
      cost * static_cast<double>(input.size()) * static_cast<double>(request.steps));
  job.write(result);
}

void run(const Request& request, Job& job) {
  if (request.divisor == 0 || !std::isfinite(request.divisor)) {
    fail<UsageError>("--divisor must be a finite number other than 0");
  }
  if (!request.margin.empty() && request.border != HALATION_BORDER_INTERIOR) {
    fail<UsageError>("--margin needs --border interior");
  }
  if (!request.weights.empty()) {
    const Array weights = read_weights(request.weights).as(HALATION_F64);
    const auto zeros = std::ranges::count(weights.elements<double>(), 0);
    filter_file(job, request, weights, static_cast<double>(weights.size() - zeros),
                weights.rank == 2 && weights.shape[0] == 1 ? 1 : weights.rank);
  } else if (!request.filter.empty()) {
    const NamedFilter named = parse_filter(request.filter);
    filter_file(job, request, named.filter, named.cost, named.fewest_axes);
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
  add_text(app, "input", request.input, "A PNG, .npy or CSV file")->required();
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
  return run_app("halation-stencil", argc, argv, declare, run);
}
