// halation-pipe run: over one set of files or many, for one step or many.
#include <algorithm>
#include <iostream>
#include <mutex>
#include <utility>

#include "apps/pipe/operands.h"
#include "apps/pipe/outputs.h"
#include "apps/pipe/pictures.h"
#include "apps/pipe/scalars.h"
#include "apps/pipe/signals.h"
#include "apps/pipe/steps.h"

namespace halation::apps {
namespace {

using Files = std::vector<std::vector<std::string>>;

// A file for each run: those of the first input that has many, or else the first, or else the
// source.
std::vector<std::string> leading_files(const Files& files, const PipeRequest& request) {
  return std::ranges::all_of(files, &std::vector<std::string>::empty)
             ? std::vector{request.source}
             : std::ranges::max(files, {}, &std::vector<std::string>::size);
}

class Session {
 public:
  Session(const PipeRequest& request, Batch& batch) : request_(request), batch_(batch) {}

  void run() {
    for (size_t input = 0; input < files_.size(); ++input) {
      if (files_[input].size() != 1) continue;
      const std::string& path = files_[input][0];
      constants_.emplace(input, as_input(input, path, checked_.read_input(batch_, path)));
    }
    if (leaders_.size() > 1) std::cout << scalars_.header();
    batch_.for_each(leaders_, [this](Job& job) {
      const Results results = run_item(job);
      job.free_input();
      write(job, results);
    });
  }

 private:
  using Destinations = std::map<size_t, io::Destination>;
  using Results = std::vector<std::pair<io::Destination, Array>>;

  [[nodiscard]] Array as_input(size_t input, const std::string& path, const Array& file) const {
    return as_declared(signature_, input, path, file);
  }

  [[nodiscard]] std::vector<Array> read_inputs(Job& job) const {
    std::map<size_t, Array> read = constants_;
    for (size_t input = 0; input < files_.size(); ++input) {
      if (files_[input].size() < 2) continue;
      const std::string& path = files_[input][job.index()];
      read.emplace(input, as_input(input, path, job.read(path)));
    }
    return with_constant_fields(signature_, request_, read);
  }

  static void write(Job& job, const Results& results) {
    std::vector<std::function<void()>> publishers;
    publishers.reserve(results.size());
    for (const auto& [destination, array] : results)
      publishers.push_back(job.write_unpublished(destination, array));
    for (const auto& publish : publishers) publish();
  }

  Results run_item(Job& job) {
    const std::vector<Array> inputs = read_inputs(job);
    double elements = 0;
    for (const Array& input : inputs) elements += static_cast<double>(input.size());
    // Moving an element costs a core about as much as so many multiply-adds.
    constexpr double work_per_element = 16;
    Results results;
    int64_t steps_shown = 0;
    job.on_best_device(
        [&](const Execution& on) { results = run_steps(job, inputs, on, steps_shown); },
        elements * static_cast<double>(std::max<int64_t>(request_.steps - 1, 0)) *
            work_per_element);
    return results;
  }

  // A second try, on another device or for --repeat, shows no step again.
  Results run_steps(Job& job, const std::vector<Array>& inputs, const Execution& execution,
                    int64_t& steps_shown) {
    const Signature& compiled = steps_.pipeline().signature();
    std::vector<uint64_t> params = params_;
    params.resize(compiled.params.size());
    compiler::Code pipeline;
    job.compile([&] {
      const std::scoped_lock one_compiles_for_all(loading_);
      const DeferredSignals signals;
      pipeline = steps_.pipeline().load(views_of(inputs),
                                        {.device = static_cast<halation_device>(execution.device),
                                         .limits = signals.limits(),
                                         .params = addresses_of(params).data()});
    });
    const auto fresh = [&] {
      return Runner(pipeline, inputs, compiled.outputs.size(), params, execution);
    };
    Runner runner = fresh();
    steps_.require_fit(runner, inputs);

    const Destinations files = outputs_.destinations(job, runner, inputs);
    Steps::Watcher watcher{outputs_.printed(), {}, {}};
    for (const auto& file : files) watcher.written.insert(file.first);
    watcher.shown = [&](int64_t step, bool is_last) {
      if (steps_.most() > 1) job.step_line.advance(step, steps_.most());
      if (step <= steps_shown) return;
      scalars_.print(runner, job, step, std::exchange(steps_shown, step) == 0);
      if (!steps_.is_frame(step)) return;
      Destinations frames;
      for (const auto& [output, destination] : files) {
        if (!is_last || destination.path() != io::standard_stream)
          frames.emplace(output, steps_.frame_of(destination, step));
      }
      job.write_meanwhile([&] { write(job, results_of(job, runner, frames, inputs)); });
    };
    const auto start_again = [&] {
      if (steps_.most() > 1) runner = fresh();
    };
    if (steps_.most() > 1) job.step_line.advance(0, steps_.most());
    job.launch([&] { steps_.take(runner, watcher); }, request_.repeat, start_again);
    return results_of(job, runner, files, inputs);
  }

  Results results_of(Job& job, const Runner& runner, const Destinations& files,
                     const std::vector<Array>& inputs) const {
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
  const Checked checked_ = read_pipeline(request_, batch_);
  const compiler::Pipeline& pipeline_ = checked_.pipeline;
  const Signature& signature_ = pipeline_.signature();
  const std::vector<uint64_t> params_ = param_values(checked_);
  const Files files_ = input_files(signature_, request_);
  const std::vector<std::string> leaders_ = leading_files(files_, request_);
  const Steps steps_{checked_, request_};
  const Outputs outputs_{pipeline_, request_, batch_.flags(), files_, leaders_};
  const ScalarPrinter scalars_{signature_, outputs_.printed(), leaders_.size() > 1,
                               request_.steps > 0 || !request_.until.empty()};
  std::map<size_t, Array> constants_;  // the inputs that serve every run, by position
  std::mutex loading_;
};

}  // namespace

void run_pipeline(const PipeRequest& request, Batch& batch) {
  Session(request, batch).run();
}

}  // namespace halation::apps
