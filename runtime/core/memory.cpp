// The functions of halation/memory.h.
#include "halation/memory.h"

#include <algorithm>
#include <optional>

#include "runtime/core/error.h"
#include "runtime/core/launcher.h"
#include "runtime/core/options.h"
#include "runtime/platform/cuda_device.h"

namespace halation::detail {

// An execution's device, with the context that it chose at first.
class Place {
 public:
  explicit Place(const halation_execution* given) {
    const auto execution = read_options(given, halation_execution_defaults(), "execution");
    launcher_ = choose_launcher(execution, HALATION_CPU);
    context_ = execution.cuda_context;
    if (launcher_.on_cuda())
      enter([&](const Launcher& /*launcher*/) { cuda::driver().current_context(&context_); });
  }

  template <class Body>
  void enter(const Body& body) const {
    std::optional<cuda::ContextScope> scope;
    if (launcher_.on_cuda()) scope.emplace(context_, launcher_.stream);
    body(launcher_);
  }

 private:
  Launcher launcher_;
  void* context_ = nullptr;
};

}  // namespace halation::detail

using namespace halation::detail;

struct halation_memory {
  Place place;
  size_t bytes;
  OwnedMemory memory = nullptr;

  void require_room(const void* host, size_t wanted) const {
    if (wanted > bytes) refuse("bytes is ", wanted, ", and the memory has ", bytes);
    if (wanted > 0) required(static_cast<const char*>(host), "host");
  }
};

halation_status halation_memory_create(size_t bytes, const halation_execution* execution,
                                       halation_memory** memory) {
  return guarded([&] {
    halation_memory*& result = required(memory, "memory");
    auto made = std::make_unique<halation_memory>(halation_memory{Place(execution), bytes});
    made->place.enter([&](const Launcher& launcher) {
      made->memory = launcher.allocate(std::max<size_t>(bytes, 1));
    });
    result = made.release();
  });
}

void halation_memory_destroy(halation_memory* memory) {
  if (memory == nullptr) return;
  guarded(
      [&] { memory->place.enter([&](const Launcher& /*launcher*/) { memory->memory.reset(); }); });
  delete memory;
}

void* halation_memory_data(const halation_memory* memory) {
  return memory != nullptr ? memory->memory.get() : nullptr;
}

halation_status halation_memory_write(halation_memory* memory, const void* host, size_t bytes) {
  return guarded([&] {
    required(memory, "memory").require_room(host, bytes);
    memory->place.enter(
        [&](const Launcher& launcher) { launcher.send(host, memory->memory.get(), bytes); });
  });
}

halation_status halation_memory_read(const halation_memory* memory, void* host, size_t bytes) {
  return guarded([&] {
    required(memory, "memory").require_room(host, bytes);
    memory->place.enter(
        [&](const Launcher& launcher) { launcher.fetch(memory->memory.get(), host, bytes); });
  });
}

halation_status halation_wait(const halation_execution* execution) {
  return guarded([&] {
    Place(execution).enter([](const Launcher& launcher) {
      if (launcher.on_cuda()) cuda::driver().wait_for_stream(launcher.stream);
    });
  });
}
