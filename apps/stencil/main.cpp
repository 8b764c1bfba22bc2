// halation-stencil: filters over each element's neighbours.
#include "halation/stencil.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "apps/common/command_line.h"
#include "apps/io/csv.h"
#include "apps/io/number_text.h"
#include "apps/stencil/file.h"
#include "apps/stencil/filters.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-stencil photo.png --filter gaussian:2 -o soft.png
  halation-stencil photos/*.jpg --filter median:3 --out-dir clean/
  halation-stencil scan.png --filter tophat --footprint disk:20 -o flat.png
  halation-stencil stack.tif --volume --filter gaussian:0.5,2,2 -o soft.tif
  halation-stencil sky.npy --filter median:1,31 --nan skip --border edge,wrap -o clean.npy
  halation-stencil photo.png --filter sobel-x -o slope.npy
  halation-stencil scan.tif --filter laplace --normalize -o detail.png
  halation-stencil photo.png --weights '0,-1,0;-1,5,-1;0,-1,0' -o sharp.png
  halation-stencil field.npy --filter laplace4 --border interior --fill 0 -o out.npy
  halation-stencil heat.npy --filter box:3 --volume --steps 100 -o later.npy)";

constexpr const char* border_names = "edge|constant|symmetric|reflect101|wrap|interior";

struct Request {
  std::vector<std::string> inputs;
  std::string weights, anchor, margin;
  FilterWords named;
  std::vector<halation_border> borders{HALATION_BORDER_EDGE};
  Layout layout = Layout::unstated;
  std::optional<halation_nan_rule> nan_rule;
  double divisor = 1, fill = 0;
  int64_t steps = 1;
  bool convolve = false, volume = false;
};

bool names_a_file(const std::string& text) {
  if (io::parse_number<double>(text)) return false;
  std::error_code too_long;
  return text.find_first_of(",; ") == std::string::npos || std::filesystem::exists(text, too_long);
}

Array read_rows(const char* flag, std::string text, Batch& batch) {
  if (names_a_file(text)) return io::about(flag, [&] { return batch.read(text); });
  std::ranges::replace(text, ';', '\n');
  try {
    return io::parse_table(text);
  } catch (const std::runtime_error& error) {
    fail<UsageError>(flag, ": ", error.what());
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
  StencilOptions options(request.borders[0], request.fill);
  if (const auto count = std::ssize(request.borders); count > 1) {
    if (count < axes || count > std::max(axes, 2)) {
      fail<UsageError>("--border has ", count, " words; give one, or one for each of ",
                       axes == 3 ? "Z,Y,X" : "Y,X");
    }
    options.set_borders({request.borders.end() - axes, request.borders.end()});
  }
  options.divisor = request.divisor;
  options.convolve = request.convolve ? 1 : 0;
  options.steps = request.steps;
  options.axes = axes;
  read_per_axis("--anchor", request.anchor, axes, options.anchor);
  read_per_axis("--margin", request.margin, axes, options.margin);
  return options;
}

void run(const Request& request, Batch& batch) {
  if (request.divisor == 0 || !std::isfinite(request.divisor)) {
    fail<UsageError>("--divisor must be a finite number other than 0");
  }
  if (!request.margin.empty() &&
      std::ranges::count(request.borders, HALATION_BORDER_INTERIOR) == 0) {
    fail<UsageError>("--margin needs --border interior");
  }
  if (request.weights.empty() && request.named.filter.empty())
    fail<UsageError>("give --filter or --weights; see --help");
  const auto read_mask = [&] { return read_rows("--footprint", request.named.footprint, batch); };
  const Filtering filtering{request.weights.empty()
                                ? parse_filter(request.named, read_mask)
                                : window_of(read_rows("--weights", request.weights, batch)),
                            request.layout, request.volume, request.nan_rule,
                            [&](int axes) { return options_for(request, axes); }};
  batch.convert(request.inputs, [&](Job& job) { filter_file(filtering, job); });
}

std::vector<halation_border> parse_borders(const std::string& list) {
  // In the order of halation_border.
  constexpr std::array names{"edge", "constant", "symmetric", "reflect101", "wrap", "interior"};
  std::vector<halation_border> borders;
  std::istringstream items(list + ',');
  for (std::string item; std::getline(items, item, ',');) {
    const std::string_view word = io::trimmed(item);
    if (word == "reflect" || word == "mirror") {
      fail<UsageError>("--border: ", word, " means two things; say symmetric (c b a | a b c) or ",
                       "reflect101 (d c b | a b c)");
    }
    const auto* found = std::ranges::find(names, word);
    if (found == names.end()) {
      fail<UsageError>("--border: ", io::excerpt(word), " is not one of ", border_names);
    }
    borders.push_back(static_cast<halation_border>(found - names.begin()));
  }
  return borders;
}

void declare(CLI::App& app, Request& request) {
  describe(app, "Filters an image or array with weights, or with a named filter.", examples);
  add_inputs(app, "input", request.inputs, any_inputs).required();
  const Flag weights = add_text(app, "--weights", request.weights,
                                "Rows such as '1,2,1;2,4,2;1,2,1', or a file", "TEXT|FILE");
  const Flag filter = add_text(app, "--filter", request.named.filter,
                               filter_names() + ". A size or sigma may be [Z,]Y,X", "NAME");
  filter.excludes(weights);
  add_text(app, "--footprint", request.named.footprint,
           "In place of a size: box:SIZES, disk:R, cross, rows of 0 and 1, or a file", "SHAPE")
      .needs(filter);
  add_text(app, "--order", request.named.order, "Of the Gaussian's derivative", "[Z,]Y,X")
      .needs(filter);
  add_text(app, "--truncate", request.named.truncate,
           "The Gaussian's radius in sigmas; by default, 4", "NUMBER")
      .needs(filter);
  add_number(app, "--divisor", request.divisor, "Divides each sum");
  add_text(app, "--anchor", request.anchor, "The weight over the output; by default, size / 2",
           "[Z,]Y,X");
  add_switch(app, "--convolve", request.convolve, "Flip the weights, as scipy.ndimage.convolve");
  add_value(
      app, "--border",
      [&request](const std::string& list) { request.borders = parse_borders(list); },
      "What lies outside the image, or a list of that for each axis; by default, edge",
      border_names);
  add_number(app, "--fill", request.fill, "For the constant and interior borders; by default, 0");
  add_text(app, "--margin", request.margin, "With interior, fill a frame at least this wide",
           "[Z,]Y,X");
  const auto read_steps = [&request](const std::string& text) {
    request.steps = io::parse_number<int64_t>(text).value_or(-1);
    if (request.steps >= 0) return;
    fail<UsageError>("--steps: ", io::excerpt(text), " is not a whole number from 0 up");
  };
  add_value(app, "--steps", read_steps, "Filter this many times; by default, once", "N");
  add_switch(app, "--volume", request.volume, "Filter along Z too, as weights of three axes do");
  add_layout(app, request.layout);
  add_nan_rule(app, request.nan_rule);
}

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  using namespace halation::apps;
  return run_app("halation-stencil", argc, argv, declare, run, Results::like_inputs);
}
