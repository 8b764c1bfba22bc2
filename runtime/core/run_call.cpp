// Where a call runs, and its two runs.
#include <algorithm>
#include <optional>

#include "runtime/core/call.h"
#include "runtime/core/error.h"
#include "runtime/core/options.h"
#include "runtime/platform/cuda_device.h"

namespace halation::detail {
namespace {

const char* device_name(int device) {
  return device == HALATION_CUDA ? "the GPU" : "the host";
}

int common_device(const std::vector<Operand>& operands) {
  const Operand& first = operands.front();
  for (const Operand& operand : operands) {
    if (operand.view.device != first.view.device) {
      refuse(first.name, " is on ", device_name(first.view.device), " and ", operand.name,
             " is on ", device_name(operand.view.device), "; they must be in one place");
    }
  }
  return first.view.device;
}

void check_pointer(const Operand& operand, void* stream) {
  if (element_count(operand.view) == 0) return;
  if (operand.view.data == nullptr)
    refuse(operand.name, ".data is NULL, but the view is not empty");
  if (operand.view.device == HALATION_CUDA && !cuda::is_device_pointer(operand.view.data, stream)) {
    refuse(operand.name, " is marked as on the GPU, but ", operand.view.data,
           " is not memory that this CUDA context can reach");
  }
}

// An empty view's pointer says nothing of where the others are.
const void* first_data(const std::vector<Operand>& operands) {
  const auto found = std::ranges::find_if(
      operands, [](const Operand& operand) { return element_count(operand.view) > 0; });
  return found == operands.end() ? nullptr : found->view.data;
}

}  // namespace

void run_call(const halation_execution* execution, const std::vector<Operand>& operands,
              size_t* workspace_query, const std::function<void(Call&)>& body) {
  const auto settings = read_options(execution, halation_execution_defaults(), "execution");
  const int views_device = common_device(operands);
  const Launcher launcher = choose_launcher(settings, views_device);
  const bool staged = launcher.on_cuda() && views_device == HALATION_CPU;

  Launcher dry = launcher;
  dry.dry_run = true;
  const bool allocates = workspace_query == nullptr && settings.workspace == nullptr;
  Call rehearsal(dry, staged, allocates, nullptr);
  body(rehearsal);
  const size_t needed = rehearsal.workspace_used();
  if (workspace_query != nullptr) {
    *workspace_query = needed;
    return;
  }
  if (settings.workspace != nullptr && settings.workspace_bytes < needed) {
    fail(HALATION_BUFFER_TOO_SMALL, "execution.workspace has ", settings.workspace_bytes,
         " bytes; this call needs ", needed);
  }

  std::optional<cuda::ContextScope> context;
  if (launcher.on_cuda()) {
    context.emplace(settings.cuda_context, launcher.stream,
                    staged ? settings.workspace : first_data(operands));
  }
  for (const Operand& operand : operands) check_pointer(operand, launcher.stream);
  OwnedMemory own_workspace;
  if (settings.workspace == nullptr && needed > 0) {
    own_workspace = launcher.allocate(needed);
  } else if (needed > 0 && launcher.on_cuda() &&
             !cuda::is_device_pointer(settings.workspace, launcher.stream)) {
    refuse("execution.workspace is not memory on the GPU, where this call runs");
  }

  Call call(launcher, staged, allocates, own_workspace ? own_workspace.get() : settings.workspace,
            Progress(settings));
  body(call);
  call.finish();
}

}  // namespace halation::detail
