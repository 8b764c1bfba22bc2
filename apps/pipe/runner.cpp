#include "apps/pipe/runner.h"

#include "runtime/core/error.h"
#include "runtime/core/view.h"
#include "runtime/platform/cpu.h"
#include "runtime/platform/cuda_memory.h"

namespace halation::apps {
namespace {

using detail::cuda::driver;

size_t bytes_of(const View& view) {
  return detail::element_count(view) * halation_type_size(view.type);
}

// The driver's failures become Errors, as those of the public API are.
template <class Body>
void on_driver(const Body& body) {
  check(detail::guarded(body));
}

template <class Residents>
std::vector<halation_view*> views_of(Residents& residents) {
  std::vector<halation_view*> views;
  views.reserve(residents.size());
  for (auto& resident : residents) views.push_back(&resident.view);
  return views;
}

}  // namespace

compiler::Isa isa_of(const Execution& execution) {
  return execution.device == HALATION_CUDA ? compiler::Isa::cuda : detail::best_isa();
}

Runner::Runner(const halation_pipeline* pipeline, const std::vector<Array>& inputs, size_t outputs,
               std::vector<uint64_t> params, const Execution& execution)
    : pipeline_(pipeline), execution_(execution), params_(std::move(params)), outputs_(outputs) {
  if (on_cuda()) on_driver([&] { context_.emplace(); });
  inputs_.reserve(inputs.size());
  for (const Array& input : inputs) {
    inputs_.push_back(on_cuda() ? allocate(input)
                                : Resident{input, std::make_shared<Array>(input), true});
    if (on_cuda() && input.size() > 0)
      on_driver(
          [&] { driver().upload(inputs_.back().view.data, input.data, bytes_of(input), nullptr); });
  }
  check(halation_pipeline_shapes(pipeline, views_of(inputs_).data(), views_of(outputs_).data()));
}

Runner::Resident Runner::allocate(const View& model) const {
  if (!on_cuda()) {
    const auto array =
        std::make_shared<Array>(static_cast<halation_type>(model.type), model.extents());
    return {*array, array};
  }
  std::shared_ptr<void> memory;
  on_driver(
      [&] { memory = detail::cuda::allocate(std::max<size_t>(bytes_of(model), 1), nullptr); });
  return {
      View(memory.get(), static_cast<halation_type>(model.type), model.extents(), HALATION_CUDA),
      memory};
}

void Runner::run(const std::set<size_t>& wanted) {
  std::vector<const halation_view*> outputs(outputs_.size());
  for (const size_t position : wanted) {
    Resident& output = outputs_[position];
    if (!output.memory || output.is_shared) output = allocate(output.view);
    outputs[position] = &output.view;
  }
  std::vector<const void*> params;
  params.reserve(params_.size());
  for (const uint64_t& param : params_) params.push_back(&param);
  const std::vector<halation_view*> inputs = views_of(inputs_);
  size_t bytes = 0;
  check(halation_pipeline_workspace(pipeline_, inputs.data(), outputs.data(), &execution_, &bytes));
  if (bytes > execution_.workspace_bytes) {
    workspace_ = allocate(View(nullptr, HALATION_U8, {static_cast<int64_t>(bytes)}));
    execution_.workspace = workspace_.view.data;
    execution_.workspace_bytes = bytes;
  }
  check(
      halation_pipeline_run(pipeline_, inputs.data(), outputs.data(), params.data(), &execution_));
}

void Runner::finish() const {
  if (on_cuda()) on_driver([] { driver().wait_for_stream(nullptr); });
}

void Runner::feed(size_t output, size_t input) {
  std::swap(outputs_[output], inputs_[input]);
}

Array Runner::fetch(size_t output) const {
  const View& view = outputs_[output].view;
  if (!on_cuda()) return *std::static_pointer_cast<Array>(outputs_[output].memory);
  Array array(static_cast<halation_type>(view.type), view.extents());
  if (array.size() > 0) driver().download(array.data, view.data, bytes_of(view), nullptr);
  finish();
  return array;
}

}  // namespace halation::apps
