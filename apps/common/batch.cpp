#include "apps/common/batch.h"

#include <algorithm>
#include <iostream>
#include <thread>

#include "apps/common/progress.h"
#include "apps/io/files.h"

namespace halation::apps {
namespace {

// Empty where it succeeds.
std::string failure_of(const std::function<void(Job&)>& work, Job& job) {
  std::string message;
  try {
    work(job);
    return "";
  } catch (const std::bad_alloc&) {
    message = io::out_of_memory;
  } catch (const std::exception& error) {
    message = error.what();
  }
  return message.starts_with(job.input()) ? message : job.input() + ": " + message;
}

}  // namespace

Batch::Batch(std::string program, const Flags& flags, std::optional<Format> usual)
    : program_(std::move(program)), flags_(&flags), names_(flags, usual) {
  if (flags.device == HALATION_CUDA)
    io::about("--device cuda", [] { check(halation_check_cuda()); });
}

Array Batch::read(const std::string& path, Operand kind) {
  const auto start = std::chrono::steady_clock::now();
  io::ReadOptions options = flags_->reading;
  if (kind != Operand::input) options.page = options.series = std::nullopt;
  options.palette_indices |= kind == Operand::map;
  Array array = io::read_array(path, options);
  operands_.push_back(path);
  times_.read +=
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  return array;
}

void Batch::check_other_outputs(std::vector<std::pair<std::string, std::string>> flags_and_paths) {
  other_outputs_ = flags_and_paths;
  for (const auto& [flag, path] : flags_and_paths) {
    if (path.empty() || flags_->out_dir.empty()) continue;
    fail<UsageError>(flag, " names one file, so it goes with one input and not with --out-dir");
  }
  if (!flags_->out_dir.empty()) return;
  const std::string& output = flags_->output;
  flags_and_paths.emplace_back("the result", output.empty() ? io::standard_stream : output);
  io::require_distinct(flags_and_paths);
}

void Batch::convert(const std::vector<std::string>& paths, const std::function<void(Job&)>& work) {
  const std::vector<std::string> inputs =
      flags_->out_dir.empty() ? paths : with_folders_opened(paths);
  names_.require_safe(inputs, operands_);
  for (const auto& [flag, output] : other_outputs_) {
    if (output.empty() || output == io::standard_stream) continue;
    const auto is_same = [place = io::resolved(output)](const std::string& read) {
      return io::resolved(read) == place;
    };
    if (std::ranges::any_of(inputs, is_same) || std::ranges::any_of(operands_, is_same))
      fail<UsageError>(flag, " would replace the input ", output, "; choose another name");
  }
  for_each(inputs, work);
}

size_t Batch::run_many(const std::vector<std::string>& inputs,
                       const std::function<void(Job&)>& work) {
  MemoryQueue queue(flags_->jobs == 0);
  Progress progress(program_, inputs.size());
  std::mutex adding_times;
  const auto take_inputs = [&] {
    for (size_t index = queue.enter();; index = queue.enter()) {
      if (index >= inputs.size()) {
        queue.leave(index);
        return;
      }
      Job job(*flags_, names_, queue, index, inputs[index]);
      const std::string failure = failure_of(work, job);
      queue.leave(index);
      progress.finish(index, std::move(job.printed), failure.empty() ? job.remark : failure,
                      !failure.empty());
      const std::scoped_lock lock(adding_times);
      times_.add(job.times());
    }
  };
  {
    const int wanted = flags_->jobs > 0 ? flags_->jobs : flags_->all_threads();
    std::vector<std::jthread> helpers(std::min<size_t>(wanted, inputs.size()) - 1);
    for (std::jthread& helper : helpers) helper = std::jthread(take_inputs);
    take_inputs();
  }
  return progress.failures();
}

void Batch::for_each(const std::vector<std::string>& inputs,
                     const std::function<void(Job&)>& work) {
  if (!flags_->out_dir.empty()) make_out_dir(flags_->out_dir);
  size_t failures = 0;
  if (inputs.size() > 1) {
    failures = run_many(inputs, work);
  } else {
    MemoryQueue queue(false);
    Job job(*flags_, names_, queue, queue.enter(), inputs[0]);
    job.is_alone = true;
    work(job);
    std::cout << job.printed;
    if (!job.remark.empty()) std::cerr << program_ + ": " + job.remark + '\n';
    times_.add(job.times());
  }
  if (!std::cout.flush()) fail("standard output cannot be written");
  if (flags_->time) times_.print();
  if (failures > 0) fail(failures, " of ", inputs.size(), " inputs failed");
}

}  // namespace halation::apps
