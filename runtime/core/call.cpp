#include "runtime/core/call.h"

#include <algorithm>
#include <cstring>

#include "kernels/transfer_table.h"
#include "runtime/core/copy.h"
#include "runtime/platform/cuda_device.h"
#include "schedules/tuning/runtime.h"

namespace halation::detail {
namespace {

constexpr size_t scratch_alignment = 256;

bool is_dense(const View& view) {
  return same_elements(view, dense_like(view, view.data, view.type));
}

}  // namespace

Call::Call(const Launcher& launcher, bool staged, bool allocates, void* workspace,
           const Progress& progress)
    : launcher_(launcher),
      progress_(progress),
      staged_(staged),
      allocates_(allocates),
      workspace_(workspace) {}

void* Call::scratch(size_t bytes) {
  if (bytes == 0) return nullptr;
  if (rare_) {
    if (launcher_.dry_run) return nullptr;
    return rare_memory_.emplace_back(launcher_.allocate(bytes)).get();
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
  allocates_ ? with_own_scratch(body) : with_reusable_scratch(body);
}

void Call::with_own_scratch(const std::function<void()>& body) {
  rare_ = true;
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

cuda::Recording Call::record(const std::function<void()>& body) {
  void* const stream = launcher_.stream;
  if (cuda::is_captured(stream)) return nullptr;
  cuda::Recording recording = cuda::record([&](void* own) {
    launcher_.stream = own;
    body();
  });
  launcher_.stream = stream;
  return recording;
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
  launcher_.send(host, target.data, byte_count(target));
}

void Call::fetch(const View& source, void* host) const {
  launcher_.fetch(source.data, host, byte_count(source));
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

}  // namespace halation::detail
