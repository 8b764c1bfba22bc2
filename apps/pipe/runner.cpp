#include "apps/pipe/runner.h"

#include <algorithm>

namespace halation::apps {
namespace {

template <class Residents>
std::vector<halation_view*> pointers_to(Residents& residents) {
  std::vector<halation_view*> views;
  views.reserve(residents.size());
  for (auto& resident : residents) views.push_back(&resident.view);
  return views;
}

}  // namespace

std::vector<halation_view> views_of(const std::vector<Array>& arrays) {
  return {arrays.begin(), arrays.end()};
}

std::vector<const void*> addresses_of(const std::vector<uint64_t>& params) {
  std::vector<const void*> addresses;
  addresses.reserve(params.size());
  for (const uint64_t& param : params) addresses.push_back(&param);
  return addresses;
}

Runner::Runner(compiler::Code pipeline, const std::vector<Array>& inputs, size_t outputs,
               std::vector<uint64_t> params, const Execution& execution)
    : pipeline_(std::move(pipeline)),
      execution_(execution),
      params_(std::move(params)),
      outputs_(outputs),
      filled_(outputs) {
  inputs_.reserve(inputs.size());
  for (const Array& input : inputs) {
    inputs_.push_back(on_cuda() ? resident_like(input) : Resident{input, input, {}, true});
    if (std::optional<Memory>& memory = inputs_.back().on_gpu) memory->write(input.data);
  }
  check(halation_pipeline_shapes(pipeline_.get(), pointers_to(inputs_).data(),
                                 pointers_to(outputs_).data(), addresses_of(params_).data()));
}

Runner::Resident Runner::resident_like(const View& model) const {
  const auto type = static_cast<halation_type>(model.type);
  const Shape shape = model.extents();
  if (!on_cuda()) {
    const Array array(type, shape);
    return {array, array};
  }
  Memory memory(io::byte_count(halation_type_size(type), shape), execution_);
  return {View(memory.data(), type, shape, HALATION_CUDA), {}, std::move(memory)};
}

void Runner::run(const std::set<size_t>& wanted) {
  std::vector<const halation_view*> outputs(outputs_.size());
  for (const size_t position : wanted) {
    Resident& output = outputs_[position];
    if ((!output.on_host && !output.on_gpu) || output.is_shared)
      output = resident_like(output.view);
    outputs[position] = &output.view;
  }
  const std::vector<const void*> params = addresses_of(params_);
  const std::vector<halation_view*> inputs = pointers_to(inputs_);
  size_t bytes = 0;
  check(halation_pipeline_workspace(pipeline_.get(), inputs.data(), outputs.data(), params.data(),
                                    &execution_, &bytes));
  if (bytes > execution_.workspace_bytes) {
    workspace_ = resident_like(View(nullptr, HALATION_U8, {static_cast<int64_t>(bytes)}));
    execution_.workspace = workspace_.view.data;
    execution_.workspace_bytes = bytes;
  }
  check(halation_pipeline_run_lists(pipeline_.get(), inputs.data(), outputs.data(), params.data(),
                                    &execution_, filled_.data()));
}

void Runner::feed(size_t output, size_t input) {
  std::swap(outputs_[output], inputs_[input]);
}

Array Runner::fetch(size_t output) const {
  const Resident& resident = outputs_[output];
  const Array room = resident.on_host ? *resident.on_host
                                      : Array(static_cast<halation_type>(resident.view.type),
                                              resident.view.extents());
  if (resident.on_gpu) resident.on_gpu->read(room.data);
  View part = room;
  std::copy_n(filled_[output].shape, part.rank, part.shape);
  return room.seen_as(part);
}

}  // namespace halation::apps
