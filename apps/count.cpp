// halation-count: selects events or pixels by a threshold, and counts them by attribute.
#include "halation/count.hpp"

#include <algorithm>
#include <limits>

#include "apps/common/command_line.h"
#include "apps/io/csv_dialect.h"
#include "apps/io/event_writer.h"
#include "apps/io/plot.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-count --events events.csv --area area.npy --selected kept.csv
  halation-count --image frame.png --threshold 200 --labels regions.png --mask hot.png
  halation-count --events events.csv --threshold 0.5 --plot counts.svg
  halation-count --image frames/*.tif --threshold 200 --out-dir counts/)";

struct Request {
  std::vector<std::string> events, images;
  std::string area, labels, selected, mask, plot;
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

// A map has the image's shape, or one value for all the channels of a pixel, or for all pages.
Array fit_to_image(const std::string& path, const Array& map, const Array& image) {
  View view = map;
  if (view.rank == map.row_axis() + 3 && view.shape[view.rank - 1] == 1) --view.rank;
  if (image.has_pages() && !map.has_pages() && (view.rank == 2 || map.picture)) {
    ++view.rank;
    std::shift_right(view.shape, view.shape + view.rank, 1);
    std::shift_right(view.strides, view.strides + view.rank, 1);
    view.shape[0] = image.shape[0];
    view.strides[0] = 0;
  }
  if (view.rank == image.row_axis() + 2 && image.rank == view.rank + 1) {
    view.shape[view.rank] = image.shape[view.rank];
    view.strides[view.rank++] = 0;
  }
  if (view.extents() != image.extents()) {
    fail(path, ": its shape is ", io::shape_text(map.extents()), ", and the image's is ",
         io::shape_text(image.extents()));
  }
  return map.seen_as(view);
}

// The events at these indices of an image, whose axes are the rows, the columns and any channels.
io::EventColumns pixels_as_events(const Array& image, const Array& indices, const Array& labels,
                                  const Array& values) {
  const int64_t width = image.rank == 1 ? image.shape[0] : image.shape[1];
  const int64_t channels = image.rank == 3 ? image.shape[2] : 1;
  const Array x(HALATION_I64, {indices.size()});
  const Array y(HALATION_I64, {indices.size()});
  std::ranges::transform(indices.elements<int64_t>(), x.elements<int64_t>().begin(),
                         [&](int64_t index) { return index / channels % width; });
  std::ranges::transform(indices.elements<int64_t>(), y.elements<int64_t>().begin(),
                         [&](int64_t index) { return index / channels / width; });
  return {x, y, labels, values};
}

// What every input is measured against.
struct Maps {
  std::optional<Array> area, labels;
};

class Counter {
 public:
  Counter(const Request& request, const Maps& maps, Job& job)
      : request_(&request), job_(&job), area_(maps.area), labels_(maps.labels) {
    if (is_image(job.destination().format()))
      fail<UsageError>("counts are written as .csv or .npy");
    if (request.selected.empty()) return;
    const Format format = io::Destination(request.selected).format();
    if (is_image(format)) fail<UsageError>("--selected: events are written as .csv or .npy");
    selected_.emplace(request.selected, format);
  }

  void count_events() {
    if (area_ && area_->rank != 2) {
      fail(request_->area, ": its shape is ", io::shape_text(area_->extents()),
           ", and an area has two axes");
    }
    const std::string& path = job_->input();
    io::read_events(path, job_->flags().reading, [&](const io::EventColumns& batch) {
      add_events({as_integers(path, "x", batch[0]), as_integers(path, "y", batch[1]),
                  as_integers(path, "attribute", batch[2]), as_values(path, batch[3])});
    });
  }

  void count_image() {
    const Array image = as_values(job_->input(), job_->read().without_alpha());
    if (selected_ && (image.rank < 1 || image.rank > 3 || image.has_pages())) {
      fail(job_->input(), ": its shape is ", io::shape_text(image.extents()),
           ", and --selected needs rows, columns and at most channels; use --mask");
    }
    if (area_) area_ = fit_to_image(request_->area, area_->without_alpha(), image);
    if (labels_) labels_ = fit_to_image(request_->labels, *labels_, image);
    const Pixels pixels(image, labels_);
    add_counts(pixels, labels_ ? labels_->type : HALATION_I64);
    if (selected_) write_selected_pixels(*selected_, image, pixels);
    if (!request_->mask.empty()) write_mask(image, pixels);
  }

  // Rows of attribute and count. No file appears until each has been written.
  void finish() {
    const std::vector<AttributeCount> counts = tally_.counts();
    const Array table(has_unsigned_attributes_ ? HALATION_U64 : HALATION_I64,
                      {std::ssize(counts), 2});
    std::ranges::copy(std::as_bytes(std::span(counts)), table.bytes().begin());
    const halation_type type = job_->result_type(table.element_type());
    const std::optional<Array> result = table.exactly_as(type);
    if (!result) fail("--type: the attributes and counts do not fit ", halation_type_name(type));
    if (selected_) job_->write_other([&] { selected_->close(); });
    if (!request_->plot.empty()) job_->write_other([&] { draft_plot(table); });
    job_->write(*result, "attribute,count\n");
    if (plot_) io::about(io::output_name(request_->plot), [&] { plot_->publish(); });
    if (selected_) selected_->publish();
    if (publish_mask_) publish_mask_();
  }

 private:
  [[nodiscard]] Threshold threshold() const {
    return area_ ? Threshold(*area_, request_->comparison)
                 : Threshold(request_->threshold, request_->comparison);
  }

  template <class Source>
  void add_counts(const Source& source, int attribute_type) {
    has_unsigned_attributes_ = attribute_type == HALATION_U64;
    job_->compute([&](const Execution& on) { count_into(source, threshold(), tally_, on); });
  }

  template <class Source>
  int64_t select_into(const Source& source, const Selected& outputs) {
    size_t found = 0;
    job_->compute([&](const Execution& on) { found = select(source, threshold(), outputs, on); });
    return static_cast<int64_t>(found);
  }

  void add_events(const io::EventColumns& columns) {
    const Events events{columns[0], columns[1], columns[2], columns[3]};
    add_counts(events, events.attribute.type);
    if (!selected_) return;
    io::EventColumns kept = columns;
    for (Array& column : kept) column = Array(column.element_type(), column.extents());
    Selected outputs;
    outputs.events = {kept[0], kept[1], kept[2], kept[3]};
    const int64_t found = select_into(events, outputs);
    for (Array& column : kept) column = column.seen_as(column.slice(0, 0, found));
    job_->write_other([&] { selected_->add(kept); });
  }

  void write_selected_pixels(io::EventWriter& writer, const Array& image, const Pixels& pixels) {
    const Shape size{select_into(pixels, {})};
    const Array indices(HALATION_I64, size);
    const Array values(image.element_type(), size);
    const Array labels(
        pixels.labels ? static_cast<halation_type>(pixels.labels->type) : HALATION_I64, size);
    std::ranges::fill(labels.bytes(), std::byte{0});
    Selected outputs;
    outputs.indices = indices;
    outputs.events.value = values;
    if (pixels.labels) outputs.events.attribute = labels;
    select_into(pixels, outputs);
    job_->write_other([&] { writer.add(pixels_as_events(image, indices, labels, values)); });
  }

  void write_mask(const Array& image, const Pixels& pixels) {
    const io::Destination destination(request_->mask);
    // Each channel is a mask, and none is alpha.
    io::SharedPicture picture;
    if (image.picture) {
      picture = std::make_shared<io::Picture>(
          io::Picture{.has_pages = image.has_pages(), .colours = image.picture->channels()});
    }
    const Array mask = destination.make_result(HALATION_U8, image.extents(), picture);
    Selected outputs;
    outputs.mask = mask;
    select_into(pixels, outputs);
    if (is_image(destination.format())) {
      for (uint8_t& sample : mask.elements<uint8_t>()) sample = sample != 0 ? 255 : 0;
    }
    publish_mask_ = job_->draft(destination, mask);
  }

  void draft_plot(const Array& table) {
    const std::string source = std::filesystem::path(io::input_name(job_->input())).filename();
    io::about(io::output_name(request_->plot), [&] {
      io::Draft& file = plot_.emplace(request_->plot);
      file.output().print(io::plot_counts(table, "Selected in " + source));
      file.close();
    });
  }

  const Request* request_;
  Job* job_;
  std::optional<Array> area_, labels_;
  Tally tally_;
  bool has_unsigned_attributes_ = false;
  std::optional<io::EventWriter> selected_;
  std::function<void()> publish_mask_;
  std::optional<io::Draft> plot_;
};

Maps read_maps(const Request& request, Batch& batch) {
  Maps maps;
  if (!request.area.empty()) maps.area = as_values(request.area, batch.read(request.area));
  if (request.labels.empty()) return maps;
  const Array file = batch.read(request.labels).without_alpha();
  if (file.picture && file.picture->channels() > 1) {
    fail(request.labels, ": it has colours or a palette, and labels must be a grey image");
  }
  maps.labels = as_integers(request.labels, "labels", file);
  return maps;
}

void run(const Request& request, Batch& batch) {
  if (request.events.empty() && request.images.empty()) {
    fail<UsageError>("give --events or --image; see --help");
  }
  if (request.area.empty() && std::isnan(request.threshold)) {
    fail<UsageError>("give --area, or a number as --threshold; see --help");
  }
  const std::string plot_extension = std::filesystem::path(request.plot).extension();
  if (!request.plot.empty() && request.plot != io::standard_stream &&
      !io::equal_in_any_case(plot_extension, ".svg")) {
    fail<UsageError>("--plot: the file's name must end in .svg");
  }
  batch.check_other_outputs(
      {{"--selected", request.selected}, {"--mask", request.mask}, {"--plot", request.plot}});
  const Maps maps = read_maps(request, batch);
  batch.convert(request.images.empty() ? request.events : request.images, [&](Job& job) {
    Counter counter(request, maps, job);
    if (request.images.empty()) {
      counter.count_events();
    } else {
      counter.count_image();
    }
    counter.finish();
  });
}

void declare(CLI::App& app, Request& request) {
  app.description("Counts, by attribute, the events or pixels that pass a threshold.")
      ->footer(examples);
  CLI::Option* events = add_inputs(app, "--events", request.events,
                                   "CSV or a structured .npy, with x, y, attribute and value");
  CLI::Option* image =
      add_inputs(app, "--image", request.images, "Each sample is an event. With --out-dir, many")
          ->excludes(events);
  add_text(app, "--labels", request.labels, "Each pixel's attribute; by default, 0")->needs(image);
  CLI::Option* area = add_text(app, "--area", request.area, "A threshold for each pixel");
  add_number(app, "--threshold", request.threshold, "One threshold for all")->excludes(area);
  add_text(app, "--selected", request.selected, "Also write the selected events, as .csv or .npy");
  add_text(app, "--mask", request.mask, "Also write which samples are selected")->needs(image);
  add_text(app, "--plot", request.plot, "Also draw the counts, as .svg");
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
  return run_app("halation-count", argc, argv, declare, run, Results::counts);
}
