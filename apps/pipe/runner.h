// A compiled pipeline with its arrays, which stay on the device from one call to the next.
#pragma once

#include <set>

#include "apps/pipe/request.h"
#include "halation/memory.hpp"

namespace halation::apps {

std::vector<halation_view> views_of(const std::vector<Array>& arrays);
std::vector<const void*> addresses_of(const std::vector<uint64_t>& params);

class Runner {
 public:
  // Outputs are by position.
  Runner(compiler::Code pipeline, const std::vector<Array>& inputs, size_t outputs,
         std::vector<uint64_t> params, const Execution& execution);

  // With no data until it has been computed. A list has the room of its limit.
  [[nodiscard]] const View& output(size_t position) const { return outputs_[position].view; }

  void set_last_param(uint64_t bits) { params_.back() = bits; }
  void run(const std::set<size_t>& wanted);
  // Waits for the device.
  void finish() const { wait(execution_); }
  // The output becomes the input, and the input's memory takes the next result.
  void feed(size_t output, size_t input);
  [[nodiscard]] Array fetch(size_t output) const;

 private:
  // One of the two holds it, once it has data.
  struct Resident {
    View view;
    std::optional<Array> on_host = {};
    std::optional<Memory> on_gpu = {};
    bool is_shared = false;  // with the caller, and so never written
  };

  [[nodiscard]] Resident resident_like(const View& model) const;
  [[nodiscard]] bool on_cuda() const { return execution_.device == HALATION_CUDA; }

  compiler::Code pipeline_;
  Execution execution_;
  std::vector<uint64_t> params_;
  std::vector<Resident> inputs_, outputs_;
  std::vector<halation_view> filled_;  // of each output, by the last run
  Resident workspace_;
};

}  // namespace halation::apps
