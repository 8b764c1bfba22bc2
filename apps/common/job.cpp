#include "apps/common/job.h"

#include <iomanip>
#include <iostream>

namespace halation::apps {
namespace {

// Starting CUDA takes about 0.4 s, in which a core does about this many multiply-adds.
constexpr double work_worth_a_gpu = 2e10;

}  // namespace

Job::Job(const Flags& flags) : flags_(flags), destination_(flags.output) {
  execution_.device = flags.device;
  execution_.threads = flags.threads;
  if (flags.device == HALATION_CUDA)
    io::about("--device cuda", [] { check(halation_check_cuda()); });
  lap_milliseconds();
}

halation_type Job::result_type(halation_type natural) const {
  return flags_.type.value_or(natural);
}

double Job::lap_milliseconds() {
  const auto start = std::exchange(lap_start_, std::chrono::steady_clock::now());
  return std::chrono::duration<double, std::milli>(lap_start_ - start).count();
}

const Execution& Job::execution(double multiply_adds) {
  const int threads = flags_.threads > 0 ? flags_.threads : halation_default_threads();
  if (flags_.device == HALATION_DEVICE_DEFAULT && multiply_adds > work_worth_a_gpu * threads &&
      cuda_available()) {
    execution_.device = HALATION_CUDA;
  }
  return execution_;
}

void Job::compile(const std::function<void()>& work) {
  read_milliseconds_ += lap_milliseconds();
  work();
  compile_milliseconds_ += lap_milliseconds();
}

void Job::compute(const std::function<void(const Execution&)>& work, double multiply_adds) {
  read_milliseconds_ += lap_milliseconds();
  work(execution(multiply_adds));
  compute_milliseconds_ += lap_milliseconds();
}

void Job::write_other(const std::function<void()>& work) {
  read_milliseconds_ += lap_milliseconds();
  work();
  write_milliseconds_ += lap_milliseconds();
}

void Job::write(const Array& result, std::string_view csv_header) {
  destination_.write(result, csv_header);
  report();
}

void Job::report() {
  if (!flags_.time) return;
  std::cerr << std::fixed << std::setprecision(2) << "read " << read_milliseconds_;
  if (compile_milliseconds_ > 0) std::cerr << " ms, compile or load " << compile_milliseconds_;
  std::cerr << " ms, compute " << compute_milliseconds_ << " ms on "
            << (execution_.device == HALATION_CUDA ? "cuda" : "cpu")
            << (library_.empty() ? "" : " with " + library_) << ", write "
            << write_milliseconds_ + lap_milliseconds() << " ms\n";
}

}  // namespace halation::apps
