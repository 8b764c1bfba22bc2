// halation-pipe tune: changes one choice at a time, and keeps each change that is right and faster.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <iostream>

#include "apps/io/stream.h"
#include "apps/pipe/operands.h"
#include "apps/pipe/runner.h"
#include "apps/pipe/signals.h"

namespace halation::apps {
namespace {

using compiler::Clock;
using compiler::Pipeline;
using Milliseconds = std::chrono::duration<double, std::milli>;

// A smaller gain may be noise.
constexpr double min_gain = 1.03;
// Of a float output's largest magnitude. Plans add in different orders.
constexpr double float_tolerance = 1e-5;

bool agree(const Array& result, const Array& expected) {
  if (is_integer(result.element_type()))
    return std::ranges::equal(result.bytes(), expected.bytes());
  const Array first = result.as(HALATION_F64);
  const Array second = expected.as(HALATION_F64);
  double largest = 0;
  for (const double value : second.elements<double>()) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return std::ranges::equal(first.elements<double>(), second.elements<double>(),
                            [&](double a, double b) {
                              return a == b || (std::isnan(a) && std::isnan(b)) ||
                                     std::abs(a - b) <= float_tolerance * largest;
                            });
}

class Tuner {
 public:
  Tuner(const PipeRequest& request, Batch& batch)
      : request_(request),
        execution_(execution_for(batch.flags(), batch.flags().all_threads(), 0)),
        checked_(read_pipeline(request, batch)) {
    const Signature& signature = pipeline_.signature();
    std::map<size_t, Array> read;
    for (size_t input = 0;
         const std::vector<std::string>& files : input_files(signature, request)) {
      if (!files.empty())
        read.emplace(input,
                     as_declared(signature, input, files[0], checked_.read_input(batch, files[0])));
      ++input;
    }
    inputs_ = with_constant_fields(signature, request, read);
    for (size_t output = 0; output < signature.outputs.size(); ++output) outputs_.insert(output);
  }

  void tune() {
    std::cerr << std::setprecision(3);
    const std::vector<std::string> choices = pipeline_.choices(device());
    std::unique_ptr<Runner> best, first;
    try {
      first = runner_for(pipeline_);
      seen_.insert(plan_text(pipeline_));
      std::cerr << "the present plan: " << median_time(*first, *first).first << " ms\n";
      for (size_t number = 1; const std::string& choice : choices) {
        const Pipeline trial = pipeline_.with_choice(choice);
        const std::string progress = '[' + std::to_string(number++) + '/' +
                                     std::to_string(choices.size()) + "] " + choice + ": ";
        if (!seen_.insert(plan_text(trial)).second) continue;
        if (std::unique_ptr<Runner> better =
                if_better(trial, best ? *best : *first, *first, progress)) {
          best = std::move(better);
          pipeline_ = trial;
        }
      }
    } catch (const compiler::Stopped&) {
      if (!first) fail("--seconds is too short to compile even one plan");
      std::cerr << "the time is up; --seconds gives more\n";
    }
    const std::filesystem::path path = schedule_path(request_);
    io::about(path.string(), [&] {
      std::error_code absent;
      const bool has_text =
          std::filesystem::exists(path, absent) && !std::filesystem::is_empty(path);
      const std::string earlier =
          has_text ? io::Input(path).read_text(compiler::max_source_bytes) : "";
      io::TemporaryFile file(path);
      file.output().print(pipeline_.schedule_text(earlier));
      file.close();
      file.publish();
    });
    std::cout << "Wrote " << path.string()
              << (best ? "" : "; no plan was faster than the present one") << '\n';
  }

 private:
  [[nodiscard]] halation_device device() const {
    return static_cast<halation_device>(execution_.device);
  }

  [[nodiscard]] std::string plan_text(const Pipeline& pipeline) const {
    return pipeline.describe_plan(views_of(inputs_),
                                  {.device = device(), .params = addresses_.data()});
  }

  std::unique_ptr<Runner> runner_for(const Pipeline& pipeline) {
    const DeferredSignals signals;
    auto runner = std::make_unique<Runner>(
        pipeline.load(views_of(inputs_), {.device = device(),
                                          .cache = compiler::Cache{},
                                          .limits = signals.limits(deadline_),
                                          .params = addresses_.data()}),
        inputs_, outputs_.size(), params_, execution_);
    runner->run(outputs_);
    return runner;
  }

  // The two take turns, so that a busy machine slows both. Slow plans have fewer rounds.
  std::pair<double, double> median_time(Runner& first, Runner& second) const {
    constexpr size_t min_rounds = 5;
    const Clock::time_point enough = Clock::now() + std::chrono::milliseconds(400);
    const Clock::time_point too_long = enough + std::chrono::seconds(1);
    std::array<std::vector<double>, 2> times;
    while (times[0].empty() || Clock::now() < (times[0].size() < min_rounds ? too_long : enough)) {
      for (size_t turn = 0; Runner* runner : {&first, &second}) {
        const Clock::time_point start = Clock::now();
        if (start > deadline_) throw compiler::Stopped();
        runner->run(outputs_);
        runner->finish();
        times[turn++].push_back(Milliseconds(Clock::now() - start).count());
      }
    }
    for (std::vector<double>& own : times) std::ranges::sort(own);
    return {times[0][times[0].size() / 2], times[1][times[1].size() / 2]};
  }

  std::unique_ptr<Runner> if_better(const Pipeline& trial, Runner& best, const Runner& first,
                                    const std::string& progress) {
    std::unique_ptr<Runner> runner;
    try {
      runner = runner_for(trial);
    } catch (const std::runtime_error&) {
      std::cerr << progress << "dropped, as it cannot run\n";
      return nullptr;
    }
    if (!std::ranges::all_of(outputs_, [&](size_t output) {
          return agree(runner->fetch(output), first.fetch(output));
        })) {
      std::cerr << progress << "dropped, as its results differ\n";
      return nullptr;
    }
    const auto [own, to_beat] = median_time(*runner, best);
    const bool is_better = own * min_gain < to_beat;
    std::cerr << progress << own << " ms against " << to_beat << (is_better ? ", kept\n" : "\n");
    return is_better ? std::move(runner) : nullptr;
  }

  const PipeRequest& request_;
  Execution execution_;
  Clock::time_point deadline_ =
      Clock::now() + std::chrono::milliseconds(std::llround(request_.seconds * 1e3));
  Checked checked_;
  Pipeline pipeline_ = checked_.pipeline;
  std::vector<uint64_t> params_ = param_values(checked_);
  std::vector<const void*> addresses_ = addresses_of(params_);

  std::vector<Array> inputs_;
  std::set<size_t> outputs_;

  std::set<std::string> seen_;
};

}  // namespace

void tune_pipeline(const PipeRequest& request, Batch& batch) {
  if (schedule_path(request).empty())
    fail<UsageError>("the library's files are not changed; name one to write, with --schedule");
  Tuner(request, batch).tune();
}

}  // namespace halation::apps
