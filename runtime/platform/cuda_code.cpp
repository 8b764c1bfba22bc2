#include "runtime/platform/cuda_code.h"

#include <memory>
#include <mutex>

#include "contract/packed_text.h"

namespace halation::detail::cuda {

struct Module::Loaded {
  Loaded(const char* entry, int gpu_capability) : name(entry), capability(gpu_capability) {}
  ~Loaded() { unload(); }
  Loaded(const Loaded&) = delete;
  Loaded& operator=(const Loaded&) = delete;

  // It may be for other GPUs, or from a Toolkit that is newer than the driver.
  bool load_machine_code(const void* code) {
    void* function = nullptr;
    const bool suits = cuda.load_library.unchecked(&library, code, nullptr, nullptr, 0, nullptr,
                                                   nullptr, 0) == 0 &&
                       cuda.find_kernel.unchecked(&kernel, library, name) == 0 &&
                       cuda.load_kernel.unchecked(&function, kernel) == 0;
    if (!suits) unload();
    return suits;
  }

  void load_ptx(const std::string& ptx, const int64_t& max_registers) {
    static constexpr int max_registers_option = 0;  // CU_JIT_MAX_REGISTERS
    cuda.load_library(&library, ptx.c_str(), &max_registers_option, &max_registers,
                      max_registers > 0 ? 1 : 0, nullptr, nullptr, 0);
    cuda.find_kernel(&kernel, library, name);
  }

  void unload() noexcept {
    if (library != nullptr) static_cast<void>(cuda.unload_library.unchecked(library));
    library = nullptr;
  }

  const Driver& cuda = driver();
  const char* name;
  int capability;
  void* library = nullptr;
  void* kernel = nullptr;
  std::unique_ptr<Loaded> earlier;
};

Module::~Module() {
  delete latest_.load();
}

void* Module::find(const char* name, const Device& device) const {
  for (const Loaded* each = latest_; each != nullptr; each = each->earlier.get()) {
    if (each->name == name && each->capability == device.capability) return each->kernel;
  }
  return nullptr;
}

void* Module::entry_point(const Row& row, const char* name, const Device& device) {
  if (void* const known = find(name, device)) return known;
  static std::mutex loading;
  const std::scoped_lock lock(loading);
  if (void* const known = find(name, device)) return known;
  auto loaded = std::make_unique<Loaded>(name, device.capability);
  if (row.machine_code == nullptr || !loaded->load_machine_code(row.machine_code))
    loaded->load_ptx(with_entry_point_alone(contract::unpacked_text(ptx_), name),
                     row.max_registers);
  loaded->earlier.reset(latest_);
  latest_ = loaded.release();
  return latest_.load()->kernel;
}

std::string with_entry_point_alone(std::string_view ptx, std::string_view name) {
  // As LLVM writes them.
  constexpr std::string_view opening = "\n.visible .entry ", closing = "// -- End function\n}";
  std::string kept;
  while (true) {
    const size_t begin = ptx.find(opening);
    const size_t last = ptx.find(closing, begin);
    if (last == std::string_view::npos) return kept += ptx;
    const size_t end = last + closing.size();
    const std::string_view rest = ptx.substr(begin + opening.size());
    kept += ptx.substr(0, rest.substr(0, rest.find('(')) == name ? end : begin);
    ptx.remove_prefix(end);
  }
}

}  // namespace halation::detail::cuda
