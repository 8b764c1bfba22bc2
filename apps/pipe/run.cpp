// halation-pipe run: over one set of files or many, for one step or many.
#include <algorithm>
#include <iomanip>
#include <iostream>

#include "apps/io/csv.h"
#include "apps/pipe/operands.h"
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
  return language::text_of(std::quoted(plain, '"', '"'));
}

class Session {
 public:
  Session(const PipeRequest& request, Job& job) : request_(request), job_(job) {
    for (const auto& [name, path] : request.outputs) {
      const size_t output = position_of(graph_, outputs_, name, "--out");
      const io::Destination destination(path);
      for (const auto& [other, taken] : named_) {
        if (other == output || taken.is_same_file(destination))
          fail<UsageError>("--out: ", name, " or its file is given twice");
      }
      named_.emplace(output, destination);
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
    if (named_.empty() && printed_.empty() && request.out_dir.empty()) {
      if (outputs_.size() > 1 || count_ > 1) {
        fail<UsageError>("no result would be kept; add --out ", declared(0).name,
                         "=FILE or --out-dir DIR");
      }
      named_.emplace(0, io::Destination(""));
    }
    if (!request.out_dir.empty()) require_distinct_stems();
  }

  void run() {
    std::vector<std::optional<Array>> constant(files_.size());
    for (size_t input = 0; input < files_.size(); ++input) {
      if (files_[input].size() == 1) constant[input] = read(input, 0);
    }
    size_t failures = 0;
    for (size_t item = 0; item < count_; ++item) {
      try {
        std::vector<Array> inputs;
        inputs.reserve(files_.size());
        for (const std::optional<Array>& known : constant)
          inputs.push_back(known ? *known : read(inputs.size(), item));
        run_item(item, inputs);
      } catch (const std::runtime_error& error) {
        if (count_ == 1) throw;
        const std::string& file = leading_file(item);
        const std::string_view message = error.what();
        std::cerr << "halation-pipe: " << (message.starts_with(file) ? "" : file + ": ") << message
                  << '\n';
        ++failures;
      }
    }
    if (!std::cout.flush()) fail("standard output cannot be written");
    job_.report();
    if (failures > 0) fail(failures, " of ", count_, " inputs failed");
  }

 private:
  [[nodiscard]] const language::Array& declared(size_t output) const {
    return graph_.arrays[outputs_[output]];
  }

  [[nodiscard]] Array read(size_t input, size_t item) const {
    return read_input(graph_.arrays[graph_.inputs()[input]], files_[input][item]);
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

  // In --out-dir, pictures stay pictures where they can, and lists are CSV.
  [[nodiscard]] std::map<size_t, io::Destination> destinations(size_t item, const Runner& runner,
                                                               bool of_pictures) const {
    std::map<size_t, io::Destination> all = named_;
    for (size_t output = 0; output < outputs_.size() && !request_.out_dir.empty(); ++output) {
      if (all.contains(output) || printed_.contains(output)) continue;
      const View& view = runner.output(output);
      const bool is_picture =
          of_pictures && (view.type == HALATION_U8 || view.type == HALATION_U16) &&
          (view.rank == 2 || (view.rank == 3 && view.shape[2] <= language::most_channels));
      const std::string name = language::text_of(fs::path(leading_file(item)).stem().string(), '.',
                                                 declared(output).name,
                                                 is_picture       ? ".png"
                                                 : view.rank == 1 ? ".csv"
                                                                  : ".npy");
      fs::create_directories(request_.out_dir);
      all.emplace(output, io::Destination(fs::path(request_.out_dir) / name));
    }
    for (const auto& [output, destination] : all) {
      destination.require_fits(file_type(runner.output(output).type),
                               runner.output(output).extents());
    }
    return all;
  }

  void print_scalars(const Runner& runner, size_t item, int64_t step) {
    if (printed_.empty()) return;
    if (count_ == 1 && request_.steps == 0) {
      for (const size_t output : printed_)
        std::cout << declared(output).name << " = " << number_text(runner.fetch(output)) << '\n';
      return;
    }
    const auto print_row = [&](const std::string& file, const std::string& step_text,
                               const auto& cell) {
      std::cout << (count_ > 1 ? file + ',' : "") << (request_.steps > 0 ? step_text + ',' : "")
                << language::joined(printed_, ",", cell) << '\n';
    };
    if (!std::exchange(has_header_, true))
      print_row("file", "step", [&](size_t output) { return declared(output).name; });
    print_row(path_cell(leading_file(item)), std::to_string(step),
              [&](size_t output) { return number_text(runner.fetch(output)); });
  }

  void run_item(size_t item, const std::vector<Array>& inputs) {
    const int64_t steps = std::max<int64_t>(request_.steps, 1);
    double elements = 0;
    for (const Array& input : inputs) elements += static_cast<double>(input.size());
    // Moving an element costs a core about as much as so many multiply-adds.
    constexpr double work_per_element = 16;
    const Execution execution =
        job_.execution(elements * static_cast<double>(steps - 1) * work_per_element);
    const halation_pipeline* pipeline = nullptr;
    job_.compile([&] { pipeline = load(program_, layout_of(graph_, inputs), isa_of(execution)); });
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
    const bool of_pictures =
        std::ranges::any_of(inputs, [](const Array& input) { return input.format == Format::png; });
    const std::map<size_t, io::Destination> files = destinations(item, runner, of_pictures);
    job_.compute([&](const Execution& /*the same*/) {
      for (int64_t step = 1; step <= steps; ++step) {
        if (step == steps) {
          for (const auto& file : files) wanted.insert(file.first);
        }
        runner.run(wanted);
        print_scalars(runner, item, step);
        if (step == steps) break;
        for (const auto& [output, input] : feeds_) runner.feed(output, input);
      }
      runner.finish();
    });
    job_.write_other([&] {
      std::vector<std::function<void()>> drafts;
      drafts.reserve(files.size());
      for (const auto& [output, destination] : files) {
        drafts.push_back(
            destination.draft(runner.fetch(output).as(file_type(runner.output(output).type))));
      }
      for (const auto& publish : drafts) publish();
    });
  }

  const PipeRequest& request_;
  Job& job_;
  const compiler::Program program_ = read_program(request_);
  const language::Graph& graph_ = program_.graph;
  const std::vector<int> outputs_ = graph_.outputs();
  const std::vector<uint64_t> params_ = param_values(graph_, request_);
  const std::vector<std::vector<std::string>> files_ = input_files(graph_, request_);
  const size_t count_ =
      files_.empty() ? 1 : std::ranges::max(files_, {}, &std::vector<std::string>::size).size();
  // Outputs and inputs are by position.
  std::map<size_t, io::Destination> named_;
  std::map<size_t, size_t> feeds_;
  std::set<size_t> printed_;
  bool has_header_ = false;
};

}  // namespace

void run_pipeline(const PipeRequest& request, Job& job) {
  Session(request, job).run();
}

}  // namespace halation::apps
