#include "apps/common/job.h"

#include <iomanip>
#include <iostream>
#include <limits>

#include "apps/io/files.h"
#include "apps/io/nodata.h"
#include "apps/io/output_conversion.h"

namespace halation::apps {
namespace {

// Starting CUDA takes about 0.4 s, in which a core does about this many multiply-adds.
constexpr double work_worth_a_gpu = 2e10;

// Such as a full card, or a driver that lacks a feature.
bool may_be_the_gpus(const std::exception& error) {
  const auto* const own = dynamic_cast<const Error*>(&error);
  return own != nullptr && own->status() != HALATION_INVALID_ARGUMENT;
}

}  // namespace

void Times::add(const Times& other) {
  read += other.read;
  compile += other.compile;
  compute += other.compute;
  write += other.write;
  used_cuda |= other.used_cuda;
  if (library.empty()) library = other.library;
}

void Times::print() const {
  std::cerr << std::fixed << std::setprecision(2) << "read " << read;
  if (compile > 0) std::cerr << " ms, compile or load " << compile;
  std::cerr << " ms, compute " << compute << " ms on " << (used_cuda ? "cuda" : "cpu")
            << (library.empty() ? "" : " with " + library) << ", write " << write << " ms\n";
}

Execution execution_for(const Flags& flags, int threads, double multiply_adds) {
  Execution execution;
  execution.device = flags.device;
  execution.threads = threads;
  if (flags.device == HALATION_DEVICE_DEFAULT &&
      multiply_adds > work_worth_a_gpu * flags.all_threads() && cuda_available()) {
    execution.device = HALATION_CUDA;
  }
  return execution;
}

Job::Job(const Flags& flags, const OutputNames& names, MemoryQueue& queue, size_t index,
         std::string input)
    : flags_(&flags), names_(&names), queue_(&queue), index_(index), input_(std::move(input)) {}

// The inputs under way share the threads.
int Job::threads() const {
  const int running = queue_->running();
  return (flags_->all_threads() + running - 1) / running;
}

io::WriteOptions Job::writing() const {
  io::WriteOptions options = flags_->writing;
  options.threads = threads();
  return options;
}

Array Job::read(const std::string& path) {
  io::ReadOptions options = flags_->reading;
  options.reserve = [this](uint64_t bytes) {
    double waited = 0;
    timed(waited, [&] { queue_->wait_to_read(index_, bytes); });
  };
  Array array = io::read_array(path, options);
  if (path == input_) content_ = array.format;
  return array;
}

halation_type Job::result_type(halation_type natural) const {
  return flags_->normalize ? natural : flags_->type.value_or(natural);
}

// Other arrays have no alpha, and keep their numbers. These two types would be a PNG's.
double Job::opaque_in(halation_type type, const io::Picture& picture,
                      const io::Destination& to) const {
  const bool is_picture =
      is_image(to.format()) || (flags_->type && (type == HALATION_U8 || type == HALATION_U16));
  return is_picture ? io::full_scale(type) : picture.opaque;
}

void Job::require_fits(const io::Destination& to, halation_type type, const Shape& extents,
                       const io::SharedPicture& picture) const {
  // These change the shape, so only write() can tell.
  if (flags_->background || !flags_->channels.empty()) return;
  to.require_fits(flags_->normalize ? flags_->type.value_or(HALATION_U8) : type, extents, picture);
}

// The time between steps is that of reading.
void Job::timed(double& milliseconds, const std::function<void()>& work) {
  const auto lap = [this] {
    const auto start = std::exchange(lap_start_, std::chrono::steady_clock::now());
    return std::chrono::duration<double, std::milli>(lap_start_ - start).count();
  };
  times_.read += lap();
  work();
  step_line.erase();
  milliseconds += lap();
}

void Job::on_best_device(const std::function<void(const Execution&)>& work, double multiply_adds) {
  // Until now a result has no memory behind it.
  double waited = 0;
  timed(waited, [&] { queue_->wait_to_compute(index_); });
  Execution execution = execution_for(*flags_, threads(), multiply_adds);
  if (is_alone) step_line.listen_to(execution);
  if (execution.device == HALATION_CUDA) {
    try {
      work(execution);
      times_.used_cuda = true;
      return;
    } catch (const std::exception& error) {
      if (flags_->device == HALATION_CUDA || !may_be_the_gpus(error)) throw;
    }
    execution.device = HALATION_CPU;
  }
  work(execution);
}

void Job::compile(const std::function<void()>& work) {
  timed(times_.compile, work);
}

void Job::compute(const std::function<void(const Execution&)>& work, double multiply_adds) {
  on_best_device([&](const Execution& on) { launch([&] { work(on); }); }, multiply_adds);
}

void Job::launch(const std::function<void()>& work) {
  timed(times_.compute, work);
}

void Job::launch(const std::function<void()>& work, int64_t times,
                 const std::function<void()>& prepare) {
  double fastest = std::numeric_limits<double>::infinity();
  for (int64_t time = 0; time < times; ++time) {
    double untimed = 0, own = 0;
    if (time > 0) timed(untimed, prepare);
    timed(own, work);
    fastest = std::min(fastest, own);
  }
  times_.compute += fastest;
}

void Job::write_other(const std::function<void()>& work) {
  timed(times_.write, work);
}

void Job::write_meanwhile(const std::function<void()>& work) {
  const double read = times_.read;
  const auto lap_start = lap_start_, start = std::chrono::steady_clock::now();
  work();
  times_.read = read;
  lap_start_ = lap_start + (std::chrono::steady_clock::now() - start);
}

std::function<void()> Job::write_unpublished(const io::Destination& destination,
                                             const Array& array) {
  std::function<void()> publish;
  write_other([&] { publish = destination.write_unpublished(array, writing()); });
  return publish;
}

Array Job::finished(Array result, halation_type type, const io::Destination& to) const {
  if (!flags_->channels.empty()) result = io::with_channels(result, flags_->channels);
  const std::optional<Array> holes = io::nan_holes_of(result);
  if (flags_->normalize) {
    result = io::normalized(result, flags_->type.value_or(HALATION_U8));
  } else {
    result =
        io::with_opaque(result, type, result.picture ? opaque_in(type, *result.picture, to) : 1);
  }
  if (result.picture && result.picture->nodata) {
    const bool is_named = to.format() == Format::tiff && flags_->writing.has_metadata;
    result = io::about(input_, [&] {
      return io::with_nodata_restored(result, holes, *result.picture->nodata, is_named);
    });
  }
  return flags_->background ? io::on_background(result, *flags_->background) : result;
}

void Job::write(Array result, halation_type type, std::string_view csv_header) {
  write_other([&] {
    result = finished(std::move(result), type, destination());
    const io::WriteOptions options = writing();
    free_input();
    destination().write_unpublished(result, options, csv_header)();
  });
}

}  // namespace halation::apps
