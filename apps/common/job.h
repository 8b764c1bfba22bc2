// The steps that every app takes, on the device and threads that its flags ask for.
#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "apps/io/error.h"
#include "apps/io/files.h"

namespace halation::apps {

using io::Array;
using io::fail;
using io::Format;
using io::UsageError;

// One run of an app, once its flags are parsed: it reads, then computes, then writes.
class Job {
 public:
  struct Flags {
    std::string output;
    halation_device device = HALATION_DEVICE_DEFAULT;
    int threads = 0;
    std::optional<halation_type> type;
    bool time = false;
  };

  explicit Job(const Flags& flags);

  [[nodiscard]] const io::Destination& destination() const { return destination_; }
  // --type, or else this.
  [[nodiscard]] halation_type result_type(halation_type natural) const;

  // `multiply_adds` is the work beyond a pass over memory, from which `auto` chooses the device.
  const Execution& execution(double multiply_adds);
  void compute(const std::function<void(const Execution&)>& work, double multiply_adds = 0);
  void compile(const std::function<void()>& work);
  // For --time, where the kernels that ran were not Halation's.
  void credit(std::string_view library) { library_ = library; }
  // Another output, or a part of one, before the result. Steps may repeat, and their times add up.
  void write_other(const std::function<void()>& work);
  void write(const Array& result, std::string_view csv_header = "");
  // Prints the times, where --time asks for them. write() ends with this.
  void report();

 private:
  double lap_milliseconds();

  Flags flags_;
  io::Destination destination_;
  Execution execution_;
  std::string library_;
  std::chrono::steady_clock::time_point lap_start_;
  double read_milliseconds_ = 0, compile_milliseconds_ = 0, compute_milliseconds_ = 0,
         write_milliseconds_ = 0;
};

}  // namespace halation::apps
