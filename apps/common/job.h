// The apps: a folder for each program, over the public API alone. common/ is what they share.
//
// A program declares its own flags, and gives a body that makes one input's result. For
// `halation-stencil photos/ --filter gaussian:2 --out-dir soft/`:
//
//   command_line   parses the flags, and turns a failure into a message and an exit status
//   output_names   names each result, and refuses to write two to one file
//   batch          runs the body for each photo, several at once within memory_queue's budget
//   job            is the body's three steps: it reads, then computes, then writes
//
// A bad input is reported, and the others go on. apps/io/ has the file formats.
#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "apps/common/memory_queue.h"
#include "apps/common/output_names.h"
#include "apps/common/step_line.h"

namespace halation::apps {

// For --time.
struct Times {
  double read = 0, compile = 0, compute = 0, write = 0;  // in milliseconds
  bool used_cuda = false;
  std::string library;  // where the kernels that ran were not Halation's

  void add(const Times& other);
  void print() const;
};

// `multiply_adds` is the work beyond a pass over memory, from which `auto` chooses the device.
Execution execution_for(const Flags& flags, int threads, double multiply_adds);

class Job {
 public:
  Job(const Flags& flags, const OutputNames& names, MemoryQueue& queue, size_t index,
      std::string input);

  [[nodiscard]] const Flags& flags() const { return *flags_; }
  [[nodiscard]] size_t index() const { return index_; }
  [[nodiscard]] const std::string& input() const { return input_; }
  [[nodiscard]] const Times& times() const { return times_; }

  // The input, or a file that goes with it.
  Array read(const std::string& path);
  Array read() { return read(input_); }

  // Once the input is read, since its format may decide.
  [[nodiscard]] io::Destination destination() const { return names_->for_input(input_, content_); }
  // --type, or else this. Under --normalize it is this, and --type applies afterwards.
  [[nodiscard]] halation_type result_type(halation_type natural) const;
  // The full value of alpha in such a result.
  [[nodiscard]] double opaque_in(halation_type type, const io::Picture& picture,
                                 const io::Destination& to) const;
  // Refuses a result that cannot be written, so that the work need not start.
  void require_fits(const io::Destination& to, halation_type type, const Shape& extents,
                    const io::SharedPicture& picture = nullptr) const;

  // Where `auto` took the GPU and that fails, the work starts again on the CPU. So it must leave
  // its inputs as they were.
  void on_best_device(const std::function<void(const Execution&)>& work, double multiply_adds);
  // Parts of such work, for --time.
  void compile(const std::function<void()>& work);
  void launch(const std::function<void()>& work);
  // Only the fastest of so many counts, and not what `prepare` takes before each but the first.
  void launch(const std::function<void()>& work, int64_t times,
              const std::function<void()>& prepare);
  // The same, for work that is all launches.
  void compute(const std::function<void(const Execution&)>& work, double multiply_adds = 0);
  void credit(std::string_view library) { times_.library = library; }

  // Another output, or a part of one, before the result. Steps may repeat, and their times add up.
  void write_other(const std::function<void()>& work);
  // The same from inside launch(), whose time then leaves it out.
  void write_meanwhile(const std::function<void()>& work);
  // The returned function makes the file appear.
  std::function<void()> write_unpublished(const io::Destination& destination, const Array& array);
  // Says that the input's array is gone, so that the next may be read. write() starts with this.
  void free_input() { queue_->free_input(index_); }
  // A result as the flags want it: in `type` unless under --normalize, and with its nodata back.
  [[nodiscard]] Array finished(Array result, halation_type type, const io::Destination& to) const;
  void write(Array result, halation_type type, std::string_view csv_header = "");

  // For standard output, once every earlier input's text is out.
  std::string printed;
  // A line for standard error, once the job has succeeded.
  std::string remark;
  // Among many, it leaves the terminal to the line that counts files.
  bool is_alone = false;
  StepLine step_line;

 private:
  [[nodiscard]] int threads() const;
  [[nodiscard]] io::WriteOptions writing() const;
  void timed(double& milliseconds, const std::function<void()>& work);

  const Flags* flags_;
  const OutputNames* names_;
  MemoryQueue* queue_;
  size_t index_;
  std::string input_;
  Format content_ = Format::csv;
  Times times_;
  std::chrono::steady_clock::time_point lap_start_ = std::chrono::steady_clock::now();
};

}  // namespace halation::apps
