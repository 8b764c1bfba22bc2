#include "runtime/core/call.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "kernels/transfer_table.h"
#include "runtime/core/copy.h"
#include "runtime/core/error.h"
#include "runtime/core/options.h"
#include "runtime/platform/cpu.h"
#include "runtime/platform/cuda_device.h"
#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/runtime.h"

namespace halation::detail {
namespace {

constexpr size_t scratch_alignment = 256;

size_t byte_count(const View& view) {
  return element_count(view) * halation_type_size(view.type);
}

bool is_dense(const View& view) {
  return same_elements(view, dense_like(view, view.data, view.type));
}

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

Launcher choose_launcher(const halation_execution& execution, int views_device) {
  if (execution.device < HALATION_DEVICE_DEFAULT || execution.device > HALATION_CUDA) {
    refuse("execution.device is ", execution.device, ", which is no halation_device");
  }
  if (execution.threads < 0 || execution.threads > max_threads) {
    refuse("execution.threads is ", execution.threads, "; give 1 to ", max_threads,
           ", or 0 for the default");
  }
  if (execution.isa < HALATION_ISA_BEST || execution.isa > HALATION_ISA_AVX512) {
    refuse("execution.isa is ", execution.isa, ", which is no halation_isa");
  }
  if (views_device == HALATION_CUDA && execution.device == HALATION_CPU) {
    refuse("execution.device is the CPU, but the views are on the GPU");
  }
  if (views_device == HALATION_CUDA || execution.device == HALATION_CUDA) {
    return {.isa = Isa::cuda, .stream = execution.cuda_stream};
  }
  const Isa allowed = execution.isa == HALATION_ISA_BEST
                          ? best_isa()
                          : static_cast<Isa>(execution.isa - HALATION_ISA_BASELINE);
  return {.isa = std::min(allowed, best_isa()),
          .threads = execution.threads > 0 ? execution.threads : default_threads()};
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

OwnedMemory allocate(const Launcher& launcher, size_t bytes) {
  if (launcher.on_cuda()) return cuda::allocate(bytes, launcher.stream);
  return {::operator new(bytes), [](void* memory) { ::operator delete(memory); }};
}

// An empty view's pointer says nothing of where the others are.
const void* first_data(const std::vector<Operand>& operands) {
  const auto found = std::ranges::find_if(
      operands, [](const Operand& operand) { return element_count(operand.view) > 0; });
  return found == operands.end() ? nullptr : found->view.data;
}

}  // namespace

Call::Call(const Launcher& launcher, bool staged, bool allocates, void* workspace)
    : launcher_(launcher), staged_(staged), allocates_(allocates), workspace_(workspace) {}

void* Call::scratch(size_t bytes) {
  if (bytes == 0) return nullptr;
  if (rare_) {
    if (launcher_.dry_run) return nullptr;
    return rare_memory_.emplace_back(allocate(launcher_, bytes)).get();
  }
  // The same amount is taken wherever the workspace starts, so the dry run's total holds.
  const size_t start = reinterpret_cast<uintptr_t>(workspace_) + used_;
  const auto offset = static_cast<int64_t>(used_ + (-start % scratch_alignment));
  used_ += bytes + scratch_alignment;
  max_used_ = std::max(max_used_, used_);
  return element_at(dense_view(workspace_, HALATION_U8, {}), offset);
}

View Call::scratch(int type, std::initializer_list<int64_t> shape) {
  View view = dense_view(nullptr, type, shape);
  view.data = scratch(byte_count(view));
  return view;
}

View Call::scratch_like(const View& model, int type) {
  return dense_like(model, scratch(element_count(model) * halation_type_size(type)), type);
}

void Call::with_reusable_scratch(const std::function<void()>& body) {
  const size_t before = used_;
  body();
  used_ = before;
}

void Call::with_rare_scratch(const std::function<void()>& body) {
  rare_ = allocates_;
  with_reusable_scratch(body);
  rare_ = false;
  rare_memory_.clear();
}

void Call::with_one_thread(const std::function<void()>& body) {
  const int threads = launcher_.threads;
  launcher_.threads = 1;
  body();
  launcher_.threads = threads;
}

View Call::input(const View& view) {
  if (!staged_) {
    inputs_.push_back(view);
    return view;
  }
  const View on_device = scratch_like(view, view.type);
  if (launcher_.dry_run || element_count(view) == 0) return on_device;
  std::vector<std::byte> packed;
  if (!is_dense(view)) {
    packed.resize(byte_count(view));
    copy(host_launcher(), view, dense_like(view, packed.data(), view.type));
  }
  send(packed.empty() ? view.data : packed.data(), on_device);
  return on_device;
}

View Call::elementwise_input(const View& view, const View& output) {
  return !staged_ && same_elements(view, output) ? view : input(view);
}

View Call::output(const View& view) {
  const auto overlaps_output = [&](const View& input) { return overlaps(input, view); };
  return output(view, std::ranges::any_of(inputs_, overlaps_output));
}

View Call::output(const View& view, bool overlaps_input) {
  if (!staged_ && !overlaps_input) return view;
  deliveries_.push_back({scratch_like(view, view.type), view});
  return deliveries_.back().result;
}

View Call::updated_output(const View& view) {
  const View before = elementwise_input(view, view);
  const View result = output(view);
  if (result.data != before.data) copy(launcher_, before, result);
  return result;
}

void Call::finish() {
  if (launcher_.dry_run) return;
  for (const auto& [result, output] : deliveries_) {
    if (!staged_) {
      copy(launcher_, result, output);
    } else if (is_dense(output)) {
      fetch(result, output.data);
    } else {
      std::vector<std::byte> packed(byte_count(output));
      fetch(result, packed.data());
      copy(host_launcher(), dense_like(output, packed.data(), output.type), output);
    }
  }
}

View Call::constants(const View& values) {
  if (!launcher_.on_cuda()) return values;
  std::vector<uint64_t> words(ceil_div(static_cast<int64_t>(byte_count(values)), sizeof(uint64_t)));
  const int64_t count = std::ssize(words);
  const View stored = scratch(HALATION_U64, {count});
  words.resize(round_up(count, tuning::runtime::cuda::constant_words));
  std::memcpy(words.data(), values.data, byte_count(values));

  for (int64_t first = 0; first < count; first += tuning::runtime::cuda::constant_words) {
    const Buffer part(element_at(stored, first), HALATION_U64,
                      {{std::min<int64_t>(tuning::runtime::cuda::constant_words, count - first)}});
    kernels::Constants arguments{.words = {}, .output = part};
    std::copy_n(words.begin() + first, arguments.words.size(), arguments.words.begin());
    launcher_.run(kernels::Constants::find({}), arguments);
  }
  View result = values;
  result.data = stored.data;
  return result;
}

void Call::zero(const View& target) const {
  launcher_.zero(target.data, byte_count(target));
}

void Call::send(const void* host, const View& target) const {
  if (launcher_.dry_run) return;
  if (launcher_.on_cuda()) {
    // The driver has taken its own copy of pageable memory by the time this returns.
    cuda::driver().upload(target.data, host, byte_count(target), launcher_.stream);
  } else {
    std::memcpy(target.data, host, byte_count(target));
  }
}

void Call::fetch(const View& source, void* host) const {
  if (launcher_.dry_run || element_count(source) == 0) return;
  if (launcher_.on_cuda()) {
    cuda::driver().download(host, source.data, byte_count(source), launcher_.stream);
    cuda::driver().wait_for_stream(launcher_.stream);
  } else {
    std::memcpy(host, source.data, byte_count(source));
  }
}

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
    own_workspace = allocate(launcher, needed);
  } else if (needed > 0 && launcher.on_cuda() &&
             !cuda::is_device_pointer(settings.workspace, launcher.stream)) {
    refuse("execution.workspace is not memory on the GPU, where this call runs");
  }

  Call call(launcher, staged, allocates, own_workspace ? own_workspace.get() : settings.workspace);
  body(call);
  call.finish();
}

}  // namespace halation::detail
