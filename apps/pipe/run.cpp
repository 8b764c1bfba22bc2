// halation-pipe run: over one set of files or many, for one step or many.
#include <algorithm>
#include <iostream>
#include <mutex>

#include "apps/pipe/operands.h"
#include "apps/pipe/outputs.h"
#include "apps/pipe/pictures.h"
#include "apps/pipe/scalars.h"
#include "apps/pipe/signals.h"

namespace halation::apps {
namespace {

using Files = std::vector<std::vector<std::string>>;

// A file for each run: those of the first input that has many, or else the first, or else the
// source.
std::vector<std::string> leading_files(const Files& files, const PipeRequest& request) {
  return files.empty() ? std::vector{request.source}
                       : std::ranges::max(files, {}, &std::vector<std::string>::size);
}

// From an output's position to that of the input that it becomes.
std::map<size_t, size_t> feeds_of(const Signature& signature, const PipeRequest& request) {
  std::map<size_t, size_t> feeds;
  for (const auto& [from, to] : request.feeds) {
    const size_t output = position_of(signature.outputs, from, "--feed");
    const size_t input = position_of(signature.inputs, to, "--feed");
    for (const auto& [other, fed] : feeds) {
      if (other == output || fed == input)
        fail<UsageError>("--feed: ", from, " or ", to, " is given twice");
    }
    if (signature.outputs[output].is_list)
      fail<UsageError>("--feed: ", from, " is a list, whose length may change");
    feeds[output] = input;
  }
  if (request.steps > 1 && feeds.empty())
    fail<UsageError>("--steps needs --feed OUTPUT=INPUT, or each step would be the same");
  return feeds;
}

class Session {
 public:
  Session(const PipeRequest& request, Batch& batch) : request_(request), batch_(batch) {}

  void run() {
    for (size_t input = 0; input < files_.size(); ++input) {
      const std::string& path = files_[input][0];
      if (files_[input].size() == 1)
        constants_.emplace(input, as_input(input, path, checked_.read_input(batch_, path)));
    }
    if (leaders_.size() > 1) std::cout << scalars_.header();
    batch_.for_each(leaders_, [this](Job& job) {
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

  [[nodiscard]] Array as_input(size_t input, const std::string& path, const Array& file) const {
    return as_declared(signature_, input, path, file);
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

  // A second try, on another device or for --repeat, prints no step again.
  Results run_steps(Job& job, const std::vector<Array>& inputs, const Execution& execution,
                    int64_t& steps_printed) {
    compiler::Code pipeline;
    job.compile([&] {
      const std::scoped_lock one_compiles_for_all(loading_);
      const DeferredSignals signals;
      pipeline = pipeline_.load(views_of(inputs),
                                {.device = static_cast<halation_device>(execution.device),
                                 .limits = signals.limits(),
                                 .params = addresses_of(params_).data()});
    });
    Runner runner(pipeline, inputs, signature_.outputs.size(), params_, execution);

    std::set<size_t> wanted = outputs_.printed();
    for (const auto& [output, input] : feeds_) {
      const View& from = runner.output(output);
      const Array& to = inputs[input];
      if (from.type != to.type || from.extents() != to.extents()) {
        fail("--feed: ", signature_.outputs[output].name, " is ", halation_type_name(from.type),
             " of shape ", io::shape_text(from.extents()), ", and its input is ",
             halation_type_name(to.type), " of shape ", io::shape_text(to.extents()));
      }
      wanted.insert(output);
    }
    const std::map<size_t, io::Destination> files = outputs_.destinations(job, runner, inputs);
    std::set<size_t> wanted_last = wanted;
    for (const auto& file : files) wanted_last.insert(file.first);
    const auto start_again = [&] {
      if (steps_ > 1)
        runner = Runner(pipeline, inputs, signature_.outputs.size(), params_, execution);
    };
    const auto take_steps = [&] {
      for (int64_t step = 1; step <= steps_; ++step) {
        runner.run(step == steps_ ? wanted_last : wanted);
        if (step > steps_printed) scalars_.print(runner, job, step);
        steps_printed = std::max(steps_printed, step);
        if (step == steps_) break;
        for (const auto& [output, input] : feeds_) runner.feed(output, input);
      }
      runner.finish();
    };
    job.launch(take_steps, request_.repeat, start_again);
    Results results;
    results.reserve(files.size());
    job.write_other([&] {
      for (const auto& [output, destination] : files) {
        Array array = runner.fetch(output).as(file_type(runner.output(output).type));
        array.picture = picture_of_output(pipeline_, signature_.outputs[output], array, inputs);
        results.emplace_back(destination,
                             job.finished(array, outputs_.written_type(array), destination));
      }
    });
    return results;
  }

  const PipeRequest& request_;
  Batch& batch_;
  const int64_t steps_ = std::max<int64_t>(request_.steps, 1);
  const Checked checked_ = read_pipeline(request_, batch_);
  const compiler::Pipeline& pipeline_ = checked_.pipeline;
  const Signature& signature_ = pipeline_.signature();
  const std::vector<uint64_t> params_ = param_values(checked_);
  const Files files_ = input_files(signature_, request_);
  const std::vector<std::string> leaders_ = leading_files(files_, request_);
  const std::map<size_t, size_t> feeds_ = feeds_of(signature_, request_);
  const Outputs outputs_{pipeline_, request_, batch_.flags(), files_, leaders_};
  const ScalarPrinter scalars_{signature_, outputs_.printed(), leaders_.size() > 1,
                               request_.steps > 0};
  std::map<size_t, Array> constants_;  // the inputs that serve every run, by position
  std::mutex loading_;
};

}  // namespace

void run_pipeline(const PipeRequest& request, Batch& batch) {
  Session(request, batch).run();
}

}  // namespace halation::apps
