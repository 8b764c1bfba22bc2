// halation-stencil: weighted sums of each element's neighbours.
#include "halation/stencil.hpp"

#include <algorithm>
#include <filesystem>

#include "apps/common/command_line.h"
#include "apps/io/csv.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-stencil photo.png --filter binomial:5 -o soft.png
  halation-stencil photo.png --weights '0,-1,0;-1,5,-1;0,-1,0' -o sharp.png
  halation-stencil field.npy --filter laplace4 --border interior --fill 0 -o out.npy)";

struct Request {
  std::string input, weights, filter, anchor, margin;
  halation_border border = HALATION_BORDER_EDGE;
  Layout layout = Layout::unstated;
  double divisor = 1, fill = 0;
  bool convolve = false;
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
    return io::read_csv(text);
  } catch (const std::runtime_error& error) {
    fail<UsageError>("--weights: ", error.what());
  }
}

Filter parse_filter(std::string_view text) {
  constexpr std::string_view sized = "binomial:";
  if (text == "laplace4") return laplace4();
  if (!text.starts_with(sized)) {
    fail<UsageError>("--filter: ", io::excerpt(text), " is not binomial:SIZE or laplace4");
  }
  const int size = io::parse_number<int>(text.substr(sized.size())).value_or(0);
  if (size < 1 || size > HALATION_MAX_WINDOW) {
    fail<UsageError>("--filter: the size in ", io::excerpt(text), " must be 1 to ",
                     HALATION_MAX_WINDOW);
  }
  return binomial(size);
}

// Y,X, or X alone for an input of one axis.
void read_pair(const std::string& flag, const std::string& text, int rank, int64_t* pair) {
  if (text.empty()) return;
  const std::vector<int> numbers = parse_integers(flag, text);
  if (numbers.size() > 2 || (numbers.size() == 1 && rank > 1) || std::ranges::min(numbers) < 0) {
    fail<UsageError>(flag, ": ", io::excerpt(text), " is not Y,X, two numbers from 0 up");
  }
  std::copy(numbers.end() - (rank > 1 ? 2 : 1), numbers.end(), pair);
}

StencilOptions options_for(const Request& request, int rank) {
  StencilOptions options(request.border, request.fill);
  options.divisor = request.divisor;
  options.convolve = request.convolve ? 1 : 0;
  if (request.layout == Layout::chw || request.layout == Layout::nchw) {
    options.channels = HALATION_CHANNELS_FIRST;
  }
  read_pair("--anchor", request.anchor, rank, options.anchor);
  read_pair("--margin", request.margin, rank, options.margin);
  return options;
}

// A Window is an Array of weights or a Filter.
template <class Window>
void filter_file(Job& job, const Request& request, const Window& window, double taps,
                 bool suits_vector) {
  const Array file = io::read_array(request.input);
  check_layout(request.layout, file);
  Array input =
      io::about(request.input, [&] { return without_64_bit_integers(file, HALATION_I32); });
  const Array result =
      job.destination().make_result(job.result_type(file.element_type()), file.extents());
  Array output = result;
  if (file.format == Format::csv && suits_vector) {
    input = input.as_vector().value_or(input);
    output = output.as_vector().value_or(output);
  }
  const StencilOptions options = options_for(request, input.rank);
  job.compute(
      [&](const Execution& execution) { stencil(input, window, output, options, execution); },
      taps * static_cast<double>(input.size()));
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
                weights.rank == 1 || weights.shape[0] == 1);
  } else if (!request.filter.empty()) {
    const Filter filter = parse_filter(request.filter);
    filter_file(job, request, filter, filter.parameter * filter.parameter, true);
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
  add_text(app, "--filter", request.filter, "binomial:SIZE or laplace4", "NAME")->excludes(weights);
  add_number(app, "--divisor", request.divisor, "Divides each sum");
  add_text(app, "--anchor", request.anchor, "The weight over the output; by default, size / 2",
           "Y,X");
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
           "Y,X");
  add_layout(app, request.layout);
}

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  using namespace halation::apps;
  return run_app("halation-stencil", argc, argv, declare, run);
}
