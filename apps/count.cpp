// halation-count: selects events or pixels by a threshold, and counts them by attribute.
#include "halation/count.hpp"

#include <algorithm>
#include <limits>

#include "apps/common/command_line.h"
#include "apps/io/events.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-count --events events.csv --area area.npy
  halation-count --image frame.png --threshold 200 --labels regions.png)";

struct Request {
  std::string events, image, area, labels;
  double threshold = std::numeric_limits<double>::quiet_NaN();
  halation_comparison comparison = HALATION_GT;
};

Array as_values(const std::string& path, const Array& array) {
  return io::about(path, [&] { return without_64_bit_integers(array, HALATION_F64); });
}

Array as_integers(const std::string& path, const char* what, const Array& array) {
  if (!array.is_float()) return array;
  const std::optional<Array> whole = array.exactly_as(HALATION_I64);
  // CSV is read as f64, which rounds longer numbers.
  const auto may_be_rounded = [](int64_t value) {
    return value >= int64_t{1} << 53 || value <= -(int64_t{1} << 53);
  };
  if (!whole || std::ranges::any_of(whole->elements<int64_t>(), may_be_rounded)) {
    fail(path, ": ", what, " must be integers, or floats that are whole and under 2^53");
  }
  return *whole;
}

// A map has the image's shape, or one value for all the channels of a pixel.
Array fit_to_image(const std::string& path, const Array& map, const Array& image) {
  View view = map;
  if (view.rank == 3 && view.shape[2] == 1) view.rank = 2;
  if (view.rank == 2 && image.rank == 3) {
    view.shape[view.rank] = image.shape[2];
    view.strides[view.rank++] = 0;
  }
  if (view.extents() != image.extents()) {
    fail(path, ": its shape is ", io::shape_text(map.extents()), ", and the image's is ",
         io::shape_text(image.extents()));
  }
  return map.seen_as(view);
}

// Rows of attribute and count.
template <class Source>
void count_and_write(Job& job, const Request& request, const Source& source,
                     const std::optional<Array>& area, int attribute_type) {
  const Threshold threshold = area ? Threshold(*area, request.comparison)
                                   : Threshold(request.threshold, request.comparison);
  std::vector<AttributeCount> counts;
  job.compute([&](const Execution& execution) { counts = count(source, threshold, execution); });

  const Array table(attribute_type == HALATION_U64 ? HALATION_U64 : HALATION_I64,
                    {std::ssize(counts), 2});
  std::ranges::copy(std::as_bytes(std::span(counts)), table.bytes().begin());
  const halation_type type = job.result_type(table.element_type());
  const std::optional<Array> result = table.exactly_as(type);
  if (!result) fail("--type: the attributes and counts do not fit ", halation_type_name(type));
  job.write(*result, "attribute,count\n");
}

void count_events(const Request& request, Job& job, const std::optional<Array>& area) {
  const std::string& path = request.events;
  const io::EventColumns file = io::read_events(path);
  if (area && area->rank != 2) {
    fail(request.area, ": its shape is ", io::shape_text(area->extents()),
         ", and an area has two axes");
  }
  const io::EventColumns columns{as_integers(path, "x", file.x), as_integers(path, "y", file.y),
                                 as_integers(path, "attribute", file.attribute),
                                 as_values(path, file.value)};
  const Events events{columns.x, columns.y, columns.attribute, columns.value};
  count_and_write(job, request, events, area, columns.attribute.type);
}

void count_image(const Request& request, Job& job, std::optional<Array> area) {
  const Array image = as_values(request.image, io::read_array(request.image).without_alpha());
  if (area) area = fit_to_image(request.area, area->without_alpha(), image);
  if (request.labels.empty()) {
    count_and_write(job, request, Pixels(image), area, HALATION_I64);
    return;
  }
  const Array file = io::read_array(request.labels).without_alpha();
  if (file.format == Format::png && file.rank == 3 && file.shape[2] > 1) {
    fail(request.labels, ": it has colours or a palette, and labels must be a grey image");
  }
  const Array labels =
      fit_to_image(request.labels, as_integers(request.labels, "labels", file), image);
  count_and_write(job, request, Pixels(image, labels), area, labels.type);
}

void run(const Request& request, Job& job) {
  if (request.events.empty() && request.image.empty()) {
    fail<UsageError>("give --events or --image; see --help");
  }
  if (request.area.empty() && std::isnan(request.threshold)) {
    fail<UsageError>("give --area, or a number as --threshold; see --help");
  }
  if (job.destination().format() == Format::png) {
    fail<UsageError>("-o: counts are written as .csv or .npy");
  }
  std::optional<Array> area;
  if (!request.area.empty()) area = as_values(request.area, io::read_array(request.area));
  if (request.image.empty()) {
    count_events(request, job, area);
  } else {
    count_image(request, job, area);
  }
}

void declare(CLI::App& app, Request& request) {
  app.description("Counts, by attribute, the events or pixels that pass a threshold.")
      ->footer(examples);
  CLI::Option* events = add_text(app, "--events", request.events,
                                 "CSV or a structured .npy, with x, y, attribute and value");
  CLI::Option* image =
      add_text(app, "--image", request.image, "Each sample is an event")->excludes(events);
  add_text(app, "--labels", request.labels, "Each pixel's attribute; by default, 0")->needs(image);
  CLI::Option* area = add_text(app, "--area", request.area, "A threshold for each pixel");
  add_number(app, "--threshold", request.threshold, "One threshold for all")->excludes(area);
  add_choice(app, "--compare", request.comparison,
             {{"gt", HALATION_GT},
              {"ge", HALATION_GE},
              {"lt", HALATION_LT},
              {"le", HALATION_LE},
              {"eq", HALATION_EQ},
              {"ne", HALATION_NE}},
             "How a value must compare with its threshold; by default, gt");
}

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  using namespace halation::apps;
  return run_app("halation-count", argc, argv, declare, run);
}
