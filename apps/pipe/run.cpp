// halation-pipe run: over one set of files or many, for one step or many.
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <mutex>

#include "apps/io/csv.h"
#include "apps/pipe/operands.h"
#include "apps/pipe/pictures.h"
#include "apps/pipe/runner.h"

namespace halation::apps {
namespace {

namespace fs = std::filesystem;

// NumPy has no bf16, and f32 holds each of its values.
halation_type file_type(int type) {
  return type == HALATION_BF16 ? HALATION_F32 : static_cast<halation_type>(type);
}

std::string number_text(const Array& scalar) {
  std::string text;
  io::append_element(text, scalar.as(file_type(scalar.type)), 0);
  return text;
}

// A spreadsheet would take a cell such as =1+1 for a formula.
std::string path_cell(const std::string& path) {
  std::string plain =
      std::string_view("=+-@\t\r").find(path[0]) == std::string_view::npos ? path : "./" + path;
  if (plain.find_first_of(",\"\r\n") == std::string::npos) return plain;
  return compiler::text_of(std::quoted(plain, '"', '"'));
}

class Session {
 public:
  Session(const PipeRequest& request, Batch& batch) : request_(request), batch_(batch) {
    std::vector<std::pair<std::string, std::string>> paths;
    for (const auto& [name, path] : request.outputs) {
      const size_t output = position_of(graph_, outputs_, name, "--out");
      if (!named_.emplace(output, destination_at(path)).second)
        fail<UsageError>("--out: ", name, " is given twice");
      paths.emplace_back("--out " + name, path);
    }
    for (const auto& [from, to] : request.feeds) {
      const size_t output = position_of(graph_, outputs_, from, "--feed");
      const size_t input = position_of(graph_, graph_.inputs(), to, "--feed");
      for (const auto& [other, fed] : feeds_) {
        if (other == output || fed == input)
          fail<UsageError>("--feed: ", from, " or ", to, " is given twice");
      }
      feeds_[output] = input;
    }
    if (request.steps > 1 && feeds_.empty())
      fail<UsageError>("--steps needs --feed OUTPUT=INPUT, or each step would be the same");
    if (count_ > 1 && !named_.empty())
      fail<UsageError>("--out names one file, and there are ", count_, " inputs; give --out-dir");
    for (size_t output = 0; output < outputs_.size(); ++output) {
      if (!named_.contains(output) && declared(output).axes.empty()) printed_.insert(output);
    }
    if (named_.empty() && printed_.empty() && out_dir_.empty()) {
      if (outputs_.size() > 1 || count_ > 1) {
        fail<UsageError>("no result would be kept; add --out ", declared(0).name,
                         "=FILE or --out-dir DIR");
      }
      named_.emplace(0, destination_at(std::string(io::standard_stream)));
    }
    if (!printed_.empty())
      paths.emplace_back(declared(*printed_.begin()).name, io::standard_stream);
    io::require_distinct(paths);
    if (out_dir_.empty()) return;
    require_distinct_stems();
    for (const std::vector<std::string>& own : files_) {
      for (const std::string& file : own) taken_.emplace(io::resolved(file), "the input " + file);
    }
  }

  void run() {
    for (size_t input = 0; input < files_.size(); ++input) {
      const std::string& path = files_[input][0];
      if (files_[input].size() == 1)
        constants_.emplace(input, as_input(input, path, batch_.read(path, Batch::Operand::input)));
    }
    std::vector<std::string> names(count_);
    for (size_t item = 0; item < count_; ++item) names[item] = leading_file(item);
    if (count_ > 1) std::cout << header();
    batch_.for_each(names, [this](Job& job) {
      const Results results = run_item(job);
      job.free_input();
      std::vector<std::function<void()>> publishers;
      publishers.reserve(results.size());
      for (const auto& [destination, array] : results)
        publishers.push_back(job.write_unpublished(destination, array));
      for (const auto& publish : publishers) publish();
    });
  }

 private:
  using Results = std::vector<std::pair<io::Destination, Array>>;

  [[nodiscard]] const compiler::Array& declared(size_t output) const {
    return graph_.arrays[outputs_[output]];
  }

  [[nodiscard]] Array as_input(size_t input, const std::string& path, const Array& file) const {
    return as_declared(graph_, graph_.inputs()[input], path, file);
  }

  [[nodiscard]] std::vector<Array> read_inputs(Job& job) const {
    std::vector<Array> inputs;
    inputs.reserve(files_.size());
    for (size_t input = 0; input < files_.size(); ++input) {
      if (constants_.contains(input)) {
        inputs.push_back(constants_.at(input));
        continue;
      }
      const std::string& path = files_[input][job.index()];
      inputs.push_back(as_input(input, path, job.read(path)));
    }
    return inputs;
  }

  [[nodiscard]] io::Destination destination_at(const std::string& path) const {
    if (path != io::standard_stream) return io::Destination(path);
    return {path, batch_.flags().format.value_or(Format::csv)};
  }

  // The first input that has many files, or else the first, or else the source.
  [[nodiscard]] const std::string& leading_file(size_t item) const {
    const auto many = std::ranges::find(files_, count_, &std::vector<std::string>::size);
    return many == files_.end() ? request_.source : (*many)[item];
  }

  void require_distinct_stems() const {
    std::map<fs::path, std::string> seen;
    for (size_t item = 0; item < count_; ++item) {
      const std::string& file = leading_file(item);
      const auto [first, is_new] = seen.emplace(fs::path(file).stem(), file);
      if (!is_new) fail(first->second, " and ", file, " would have the same outputs; rename one");
    }
  }

  [[nodiscard]] halation_type written_type(const View& output) const {
    const Flags& flags = batch_.flags();
    return flags.type.value_or(flags.normalize ? HALATION_U8 : file_type(output.type));
  }

  // In --out-dir, pictures stay pictures where they can, and lists are CSV.
  [[nodiscard]] Format format_for(const View& output, const io::SharedPicture& picture) const {
    if (const std::optional<Format> asked = batch_.flags().format) return *asked;
    if (!picture) return output.rank == 1 ? Format::csv : Format::npy;
    if (picture->has_pages() || !picture->metadata.georeferencing.empty() || picture->nodata)
      return Format::tiff;
    const halation_type type = written_type(output);
    if (picture->channels() > compiler::max_channels ||
        (type != HALATION_U8 && type != HALATION_U16))
      return Format::npy;
    return picture->alpha == io::Alpha::none && picture->channels() % 2 == 0 ? Format::tiff
                                                                             : Format::png;
  }

  [[nodiscard]] std::map<size_t, io::Destination> destinations(
      const Job& job, const Runner& runner, const std::vector<Array>& inputs) const {
    std::map<size_t, io::Destination> all = named_;
    const bool has_pictures =
        std::ranges::any_of(inputs, [](const Array& input) { return input.picture != nullptr; });
    for (size_t output = 0; output < outputs_.size(); ++output) {
      const View& view = runner.output(output);
      const io::SharedPicture picture = picture_of_output(graph_, declared(output), view, inputs);
      if (!out_dir_.empty() && !printed_.contains(output) && !named_.contains(output)) {
        const Format format = format_for(view, has_pictures ? picture : nullptr);
        const fs::path path = fs::path(out_dir_) /
                              compiler::text_of(fs::path(job.input()).stem().string(), '.',
                                                declared(output).name, '.', extension_of(format));
        if (const auto other = taken_.find(io::resolved(path)); other != taken_.end())
          fail<UsageError>("--out-dir: a result would replace ", other->second,
                           "; choose another folder");
        all.emplace(output, io::Destination(path, format));
      }
      if (all.contains(output))
        job.require_fits(all.at(output), written_type(view), view.extents(), picture);
    }
    return all;
  }

  template <class Cell>
  [[nodiscard]] std::string row(const std::string& file, const std::string& step,
                                const Cell& cell) const {
    if (printed_.empty()) return "";
    return (count_ > 1 ? file + ',' : "") + (request_.steps > 0 ? step + ',' : "") +
           compiler::joined(printed_, ",", cell) + '\n';
  }

  [[nodiscard]] std::string header() const {
    return row("file", "step", [&](size_t output) { return declared(output).name; });
  }

  void print_scalars(const Runner& runner, Job& job, int64_t step) const {
    if (count_ == 1 && request_.steps == 0) {
      for (const size_t output : printed_)
        std::cout << declared(output).name << " = " << number_text(runner.fetch(output)) << '\n';
      return;
    }
    const std::string text = row(path_cell(job.input()), std::to_string(step),
                                 [&](size_t output) { return number_text(runner.fetch(output)); });
    if (count_ > 1) {
      job.printed += text;
    } else {
      std::cout << (step == 1 ? header() : "") << text;
    }
  }

  Results run_item(Job& job) {
    const std::vector<Array> inputs = read_inputs(job);
    double elements = 0;
    for (const Array& input : inputs) elements += static_cast<double>(input.size());
    // Moving an element costs a core about as much as so many multiply-adds.
    constexpr double work_per_element = 16;
    Results results;
    int64_t steps_printed = 0;
    job.on_best_device(
        [&](const Execution& on) { results = run_steps(job, inputs, on, steps_printed); },
        elements * static_cast<double>(steps_ - 1) * work_per_element);
    return results;
  }

  // A second try, on another device, prints no step again.
  Results run_steps(Job& job, const std::vector<Array>& inputs, const Execution& execution,
                    int64_t& steps_printed) {
    const halation_pipeline* pipeline = nullptr;
    job.compile([&] {
      const std::scoped_lock one_compiles_for_all(loading_);
      pipeline = load(program_, layout_of(graph_, inputs), isa_of(execution));
    });
    Runner runner(pipeline, inputs, outputs_.size(), params_, execution);

    std::set<size_t> wanted = printed_;
    for (const auto& [output, input] : feeds_) {
      const View& from = runner.output(output);
      const Array& to = inputs[input];
      if (from.type != to.type || from.extents() != to.extents()) {
        fail("--feed: ", declared(output).name, " is ", halation_type_name(from.type), " of shape ",
             io::shape_text(from.extents()), ", and its input is ", halation_type_name(to.type),
             " of shape ", io::shape_text(to.extents()));
      }
      wanted.insert(output);
    }
    const std::map<size_t, io::Destination> files = destinations(job, runner, inputs);
    job.launch([&] {
      for (int64_t step = 1; step <= steps_; ++step) {
        if (step == steps_) {
          for (const auto& file : files) wanted.insert(file.first);
        }
        runner.run(wanted);
        if (step > steps_printed) print_scalars(runner, job, step);
        steps_printed = std::max(steps_printed, step);
        if (step == steps_) break;
        for (const auto& [output, input] : feeds_) runner.feed(output, input);
      }
      runner.finish();
    });
    Results results;
    results.reserve(files.size());
    job.write_other([&] {
      for (const auto& [output, destination] : files) {
        Array array = runner.fetch(output).as(file_type(runner.output(output).type));
        array.picture = picture_of_output(graph_, declared(output), array, inputs);
        results.emplace_back(destination, job.finished(array, written_type(array), destination));
      }
    });
    return results;
  }

  const PipeRequest& request_;
  Batch& batch_;
  const int64_t steps_ = std::max<int64_t>(request_.steps, 1);
  const std::string& out_dir_ = batch_.flags().out_dir;
  const compiler::Program program_ = read_program(request_);
  const compiler::Graph& graph_ = program_.graph;
  const std::vector<int> outputs_ = graph_.outputs();
  const std::vector<uint64_t> params_ = param_values(graph_, request_);
  const std::vector<std::vector<std::string>> files_ = input_files(graph_, request_);
  const size_t count_ =
      files_.empty() ? 1 : std::ranges::max(files_, {}, &std::vector<std::string>::size).size();
  // Outputs and inputs are by position.
  std::map<size_t, io::Destination> named_;
  std::map<size_t, size_t> feeds_;
  std::set<size_t> printed_;
  std::map<size_t, Array> constants_;
  std::map<fs::path, std::string> taken_;  // what --out-dir must not replace
  std::mutex loading_;
};

}  // namespace

void run_pipeline(const PipeRequest& request, Batch& batch) {
  Session(request, batch).run();
}

}  // namespace halation::apps
