// halation-count: selects events or pixels by a threshold, and counts them by attribute.
#include "halation/count.hpp"

#include <algorithm>
#include <limits>

#include "apps/common/command_line.h"
#include "apps/count/maps.h"
#include "apps/io/csv_dialect.h"
#include "apps/io/event_writer.h"
#include "apps/io/number_text.h"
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
  io::EventNames columns;
  double threshold = std::numeric_limits<double>::quiet_NaN();
  halation_comparison comparison = HALATION_GT;
};

// Of the pixels that one batch of --selected is chosen from.
constexpr int64_t batch_samples = 1 << 18;

// As NumPy 2 compares an array with a Python float.
double as_typed_for(double threshold, const View& values) {
  if (values.type <= HALATION_I64) return threshold;
  const Array number(static_cast<halation_type>(values.type), {});
  io::fill(number, threshold);
  return number.as(HALATION_F64).elements<double>()[0];
}

// The x and y of these indices into rows of [rows, columns, channels], from `top` on.
io::EventColumns places_of(const Array& indices, const View& rows, int64_t top) {
  const Array x(HALATION_I64, {indices.size()});
  const Array y(HALATION_I64, {indices.size()});
  const int64_t width = rows.shape[1], channels = rows.shape[2];
  std::ranges::transform(indices.elements<int64_t>(), x.elements<int64_t>().begin(),
                         [&](int64_t index) { return index / channels % width; });
  std::ranges::transform(indices.elements<int64_t>(), y.elements<int64_t>().begin(),
                         [&](int64_t index) { return top + (index / channels / width); });
  return {x, y};
}

class Counter {
 public:
  Counter(const Request& request, const Maps& maps, Job& job)
      : request_(&request), job_(&job), maps_(maps) {
    if (is_image(job.destination().format()))
      fail<UsageError>("counts are written as .csv or .npy");
    if (request.selected.empty()) return;
    const Format format = io::Destination(request.selected).format();
    if (is_image(format)) fail<UsageError>("--selected: events are written as .csv or .npy");
    selected_.emplace(request.selected, format);
  }

  void count_events() {
    if (maps_.area && maps_.area->rank != 2) {
      fail(request_->area, ": its shape is ", io::shape_text(maps_.area->extents()),
           ", and an area has two axes");
    }
    const std::string& path = job_->input();
    io::EventNames names = request_->columns;
    names.needs_places = maps_.area.has_value();
    io::read_events(path, names, job_->flags().reading, [&](io::EventColumns batch) {
      const std::span own = std::span(names.in_file).last(batch.size());
      for (size_t index = 0; index + 1 < batch.size(); ++index)
        batch[index] = as_integers(path, own[index], batch[index]);
      batch.back() = as_values(path, batch.back());
      add_events(batch);
    });
  }

  void count_image() {
    const Array file = job_->read().without_alpha();
    if (selected_ && (file.rank < 1 || file.rank > 3 || file.has_pages())) {
      fail(job_->input(), ": its shape is ", io::shape_text(file.extents()),
           ", and --selected needs rows, columns and at most channels; use --mask");
    }
    maps_ = maps_.fitted_to(file);
    const Array image = maps_.with_absent_as_nan(as_values(job_->input(), file));
    const Pixels pixels(image, maps_.labels);
    add_counts(pixels, threshold(maps_.area, image),
               maps_.labels ? maps_.labels->type : HALATION_I64);
    if (selected_)
      write_selected_pixels(*selected_, image,
                            file.is_integer() && file.type < HALATION_U64 ? file.element_type()
                                                                          : image.element_type());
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
    if (!request_->plot.empty()) job_->write_other([&] { write_plot(table); });
    job_->write(*result, type, "attribute,count\n");
    if (plot_) io::about(io::output_name(request_->plot), [&] { plot_->publish(); });
    if (selected_) selected_->publish();
    if (publish_mask_) publish_mask_();
  }

 private:
  [[nodiscard]] Threshold threshold(const std::optional<View>& area, const View& values) const {
    return area ? Threshold(*area, request_->comparison)
                : Threshold(as_typed_for(request_->threshold, values), request_->comparison);
  }

  template <class Source>
  void add_counts(const Source& source, const Threshold& test, int attribute_type) {
    has_unsigned_attributes_ = attribute_type == HALATION_U64;
    job_->compute([&](const Execution& on) { count_into(source, test, tally_, on); });
  }

  template <class Source>
  int64_t select_into(const Source& source, const Threshold& test, const Selected& outputs) {
    size_t found = 0;
    job_->compute([&](const Execution& on) { found = select(source, test, outputs, on); });
    return static_cast<int64_t>(found);
  }

  static Events events_in(const io::EventColumns& columns) {
    Events events{};
    if (columns.size() > 2) events = {columns[0], columns[1], {}, {}};
    events.attribute = columns[columns.size() - 2];
    events.value = columns.back();
    return events;
  }

  void add_events(const io::EventColumns& columns) {
    const Events events = events_in(columns);
    const Threshold test = threshold(maps_.area, columns.back());
    add_counts(events, test, events.attribute.type);
    if (!selected_) return;
    io::EventColumns kept = columns;
    for (Array& column : kept) column = Array(column.element_type(), column.extents());
    Selected outputs;
    outputs.events = events_in(kept);
    const int64_t found = select_into(events, test, outputs);
    for (Array& column : kept) column = column.seen_as(column.slice(0, 0, found));
    job_->write_other([&] { selected_->add(kept); });
  }

  void write_selected_pixels(io::EventWriter& writer, const Array& image,
                             halation_type value_type) {
    const auto as_pixels = [&](Array array) {
      array.picture = nullptr;
      if (image.picture && image.picture->axes == "SYX") return array.moved(0, 2);
      if (array.rank == 1) array = array.with_axis(0, 'Y');
      return array.rank == 2 ? array.with_axis(2, 'S') : array;
    };
    const Array all = as_pixels(image);
    const int64_t rows = 1 + (batch_samples / std::max<int64_t>(all.shape[1] * all.shape[2], 1));
    for (int64_t top = 0; top == 0 || top < all.shape[0]; top += rows) {
      const auto band = [&](const std::optional<Array>& array) -> std::optional<View> {
        if (!array) return std::nullopt;
        return as_pixels(*array).slice(0, top, std::min(rows, all.shape[0] - top));
      };
      const Pixels pixels(all.slice(0, top, std::min(rows, all.shape[0] - top)),
                          band(maps_.labels));
      const Threshold test = threshold(band(maps_.area), image);
      const Shape size{select_into(pixels, test, {})};
      const Array indices(HALATION_I64, size), values(image.element_type(), size);
      const Array labels(maps_.labels ? maps_.labels->element_type() : HALATION_I64, size);
      std::ranges::fill(labels.bytes(), std::byte{0});
      Selected outputs;
      outputs.indices = indices;
      outputs.events.value = values;
      if (maps_.labels) outputs.events.attribute = labels;
      select_into(pixels, test, outputs);
      job_->write_other([&] {
        io::EventColumns columns = places_of(indices, pixels.image, top);
        columns.insert(columns.end(), {labels, values.as(value_type)});
        writer.add(columns);
      });
    }
  }

  void write_mask(const Array& image, const Pixels& pixels) {
    const auto destination = io::Destination::second(request_->mask);
    // Each channel is a mask, and none is alpha.
    io::SharedPicture picture = image.picture;
    if (!picture && image.rank == 3 && image.shape[2] <= 4)
      picture = io::shared(io::plain_picture("YXS", image.extents()));
    Array mask = destination.make_result(HALATION_U8, image.extents(), picture_of_places(picture));
    Selected outputs;
    outputs.mask = mask;
    select_into(pixels, threshold(maps_.area, image), outputs);
    mask.is_bool = true;
    publish_mask_ = job_->write_unpublished(destination, mask);
  }

  void write_plot(const Array& table) {
    const std::string source = std::filesystem::path(io::input_name(job_->input())).filename();
    io::about(io::output_name(request_->plot), [&] {
      io::TemporaryFile& file = plot_.emplace(request_->plot);
      file.output().print(io::plot_counts(table, "Selected in " + source));
      file.close();
    });
  }

  const Request* request_;
  Job* job_;
  Maps maps_;
  Tally tally_;
  bool has_unsigned_attributes_ = false;
  std::optional<io::EventWriter> selected_;
  std::function<void()> publish_mask_;
  std::optional<io::TemporaryFile> plot_;
};

void name_columns(const std::string& list, io::EventNames& names) {
  std::istringstream items(list + ',');
  for (std::string item; std::getline(items, item, ',');) {
    const size_t sign = item.find('=');
    const auto* const column = std::ranges::find(
        io::event_column_names, io::trimmed(std::string_view(item).substr(0, sign)));
    if (column == io::event_column_names.end() || sign == std::string::npos ||
        sign + 1 == item.size())
      fail<UsageError>("--columns: ", io::excerpt(item),
                       " is not x, y, attribute or value, then =NAME");
    names.in_file.at(column - io::event_column_names.begin()) =
        io::trimmed(std::string_view(item).substr(sign + 1));
  }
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
  const Maps maps = read_maps(request.area, request.labels, batch);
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
  describe(app, "Counts, by attribute, the events or pixels that pass a threshold.", examples);
  const Flag events = add_inputs(app, "--events", request.events,
                                 "CSV or a structured .npy, with x, y, attribute and value");
  add_value(
      app, "--columns",
      [&request](const std::string& list) { name_columns(list, request.columns); },
      "What the file calls them, such as value=energy,attribute=channel", "LIST")
      .needs(events);
  const Flag image =
      add_inputs(app, "--image", request.images, "Each sample is an event. With --out-dir, many");
  image.excludes(events);
  add_text(app, "--labels", request.labels, "Each pixel's attribute; by default, 0").needs(image);
  const Flag area = add_text(app, "--area", request.area, "A threshold for each pixel");
  add_number(app, "--threshold", request.threshold, "One threshold for all").excludes(area);
  add_text(app, "--selected", request.selected, "Also write the selected events, as .csv or .npy");
  add_text(app, "--mask", request.mask, "Also write which samples are selected").needs(image);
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
