// halation-pipe tune: changes one choice at a time, and keeps each change that is right and faster.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <iostream>

#include "apps/io/stream.h"
#include "apps/pipe/operands.h"
#include "apps/pipe/runner.h"
#include "compiler/planner/explain.h"
#include "compiler/syntax/limits.h"

namespace halation::apps {
namespace {

using compiler::Clock;
using compiler::Schedule;
using compiler::TileSize;
using Milliseconds = std::chrono::duration<double, std::milli>;

// A smaller gain may be noise.
constexpr double min_gain = 1.03;
// Of a float output's largest magnitude. Plans add in different orders.
constexpr double float_tolerance = 1e-5;

struct Change {
  std::string line;
  std::function<void(Schedule&)> apply;
};

std::vector<Change> changes_for(const compiler::Graph& graph, bool on_cuda) {
  std::vector<Change> changes;
  const auto add_sizes = [&](const char* words, TileSize Schedule::* member,
                             const std::vector<TileSize>& sizes) {
    for (const TileSize size : sizes) {
      changes.push_back(
          {compiler::text_of(words, ' ', size.columns, " by ", size.rows), [=](Schedule& schedule) {
             if (member == &Schedule::shared) schedule.registers = {};
             schedule.*member = size;
           }});
    }
  };
  if (on_cuda) {
    add_sizes("cuda registers", &Schedule::registers,
              {{4, 2}, {4, 4}, {4, 8}, {8, 4}, {8, 8}, {4, 16}});
    add_sizes("cuda shared", &Schedule::shared, {{32, 32}, {64, 16}, {128, 8}});
  } else {
    add_sizes("cpu", &Schedule::cpu, {{512, 128}, {1024, 256}, {4096, 32}, {8192, 128}});
  }
  const std::vector<int> used = graph.order();
  for (int id = 0; id < std::ssize(graph.arrays); ++id) {
    const compiler::Array& array = graph.arrays[id];
    if (array.role != compiler::Array::Role::stage || array.is_part || !graph.is_among(used, id))
      continue;
    for (int choice = 0; choice < std::ssize(compiler::placement_names); ++choice) {
      changes.push_back({"stage " + array.name + ' ' + compiler::placement_names[choice],
                         [choice, name = array.name](Schedule& schedule) {
                           schedule.stages[name] = static_cast<compiler::Placement>(choice);
                         }});
    }
  }
  return changes;
}

bool agree(const Array& result, const Array& expected) {
  if (compiler::is_integer(result.element_type()))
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
        execution_(execution_for(batch.flags(), batch.flags().all_threads(), 0)) {
    const std::vector<std::vector<std::string>> files = input_files(program_.graph, request);
    for (const int input : program_.graph.inputs()) {
      const std::string& path = files[inputs_.size()].front();
      inputs_.push_back(
          as_declared(program_.graph, input, path, batch.read(path, Batch::Operand::input)));
    }
    for (size_t output = 0; output < program_.graph.outputs().size(); ++output)
      outputs_.insert(output);
    layout_ = layout_of(program_.graph, inputs_);
  }

  void tune() {
    std::cerr << std::setprecision(3);
    const std::vector<Change> changes =
        changes_for(program_.graph, execution_.device == HALATION_CUDA);
    std::unique_ptr<Runner> best, first;
    try {
      first = runner_for(program_);
      seen_.insert(describe_plan(program_.plan(layout_)));
      std::cerr << "the present plan: " << median_time(*first, *first).first << " ms\n";
      for (size_t number = 1; const Change& change : changes) {
        compiler::Program trial = program_;
        change.apply(trial.schedule);
        const std::string progress =
            compiler::text_of('[', number++, '/', changes.size(), "] ", change.line, ": ");
        if (!seen_.insert(describe_plan(trial.plan(layout_))).second) continue;
        if (std::unique_ptr<Runner> better =
                if_better(trial, best ? *best : *first, *first, progress)) {
          best = std::move(better);
          program_.schedule = trial.schedule;
        }
      }
    } catch (const compiler::OutOfTime&) {
      if (!first) fail("--seconds is too short to compile even one plan");
      std::cerr << "the time is up; --seconds gives more\n";
    }
    const std::filesystem::path path = schedule_path(request_);
    io::about(path.string(), [&] {
      std::error_code absent;
      const bool has_text =
          std::filesystem::exists(path, absent) && !std::filesystem::is_empty(path);
      const std::string earlier =
          has_text ? io::Input(path).read_text(compiler::limits::source_bytes) : "";
      io::TemporaryFile write_unpublished(path);
      write_unpublished.output().print(schedule_text(program_.schedule, earlier));
      write_unpublished.close();
      write_unpublished.publish();
    });
    std::cout << "Wrote " << path.string()
              << (best ? "" : "; no plan was faster than the present one") << '\n';
  }

 private:
  std::unique_ptr<Runner> runner_for(const compiler::Program& program) {
    auto runner = std::make_unique<Runner>(
        load(program, layout_, isa_of(execution_), cache_.path(), deadline_), inputs_,
        outputs_.size(), params_, execution_);
    runner->run(outputs_);
    return runner;
  }

  // The two take turns, so that a busy machine slows both.
  std::pair<double, double> median_time(Runner& first, Runner& second) const {
    constexpr size_t min_rounds = 5;
    const Clock::time_point enough = Clock::now() + std::chrono::milliseconds(400);
    std::array<std::vector<double>, 2> times;
    while (times[0].size() < min_rounds || Clock::now() < enough) {
      for (size_t turn = 0; Runner* runner : {&first, &second}) {
        const Clock::time_point start = Clock::now();
        if (start > deadline_) throw compiler::OutOfTime();
        runner->run(outputs_);
        runner->finish();
        times[turn++].push_back(Milliseconds(Clock::now() - start).count());
      }
    }
    for (std::vector<double>& own : times) std::ranges::sort(own);
    return {times[0][times[0].size() / 2], times[1][times[1].size() / 2]};
  }

  std::unique_ptr<Runner> if_better(const compiler::Program& trial, Runner& best,
                                    const Runner& first, const std::string& progress) {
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
  compiler::Program program_ = read_program(request_);
  std::vector<uint64_t> params_ = param_values(program_.graph, request_);
  compiler::TemporaryFolder cache_;
  std::vector<Array> inputs_;
  std::set<size_t> outputs_;
  compiler::Layout layout_;
  std::set<std::string> seen_;
};

}  // namespace

void tune_pipeline(const PipeRequest& request, Batch& batch) {
  Tuner(request, batch).tune();
}

}  // namespace halation::apps
