// Stands in for libcuda.so.1, so that the CUDA paths are tested with no GPU, and with GPUs that are
// not at hand.
//
// HALATION_TEST_GPUS lists the cards that it plays, such as "gtx1080,h100". It refuses what each
// would: a block's threads and shared memory, the grid's sizes, code that is too new, memory pools
// on a vGPU, and another card's memory or stream. The memory is the host's, and every call is
// complete on return. code.h has what runs the kernels.
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <sstream>
#include <vector>

#include "tests/driver/code.h"

namespace {

namespace stand_in = halation::test::stand_in;

// From cuda.h.
constexpr int invalid_value = 1, out_of_memory = 2, no_device = 100, invalid_context = 201,
              no_binary = 209, invalid_ptx = 218, invalid_handle = 400, not_found = 500,
              launch_failed = 719, not_supported = 801;
constexpr int default_shared_bytes = 48 << 10;

struct Model {
  const char* name;
  int capability, multiprocessors, shared_kib;
  bool has_pools = true, is_full = false;
};

constexpr std::array models{Model{"h100", 90, 132, 227},
                            Model{"rtx3060", 86, 28, 99},
                            Model{"t4", 75, 40, 64},
                            Model{"least", 70, 6, 48},
                            Model{"gtx1080", 61, 20, 48},
                            Model{"vgpu", 86, 28, 99, false},
                            Model{"full", 90, 132, 227, true, true}};

// A card is its own context, pool and stream too.
struct Card {
  Card(const Model& kind, int place) : model(kind), ordinal(place) {}

  Model model;
  int ordinal;
  std::atomic<int> launches = 0;
};

struct Kernel {
  stand_in::EntryPoint run;
  std::map<int, int> shared_bytes = {};  // by card, where it has asked for more than the default
};

using Library = std::map<std::string, Kernel>;

struct Block {
  size_t bytes;
  const Card* card;
};

struct State {
  State() {
    const char* const listed = std::getenv("HALATION_TEST_GPUS");
    std::istringstream names(listed != nullptr ? listed : "h100");
    for (std::string name; std::getline(names, name, ',');) {
      const auto* const model = std::ranges::find(models, name, &Model::name);
      if (model == models.end()) std::abort();
      cards.emplace_back(*model, static_cast<int>(cards.size()));
    }
  }

  std::deque<Card> cards;
  std::mutex mutex;
  std::map<const char*, Block, std::greater<>> blocks;
};

State& state() {
  static State only;
  return only;
}

std::vector<Card*>& contexts() {
  thread_local std::vector<Card*> stack;
  return stack;
}

Card* current() {
  return contexts().empty() ? nullptr : contexts().back();
}

template <class T>
int answer(T* result, T value) {
  *result = value;
  return 0;
}

int remember(const void* first, size_t bytes, const Card* card) {
  const std::scoped_lock lock(state().mutex);
  state().blocks[static_cast<const char*>(first)] = {bytes, card};
  return 0;
}

int allocate(void** first, size_t bytes, const Card* card) {
  if (card == nullptr) return invalid_context;
  if (card->model.is_full || posix_memalign(first, 256, bytes) != 0) return out_of_memory;
  return remember(*first, bytes, card);
}

bool is_launchable(const stand_in::Extents& blocks, const stand_in::Extents& threads) {
  return threads[0] * threads[1] * threads[2] <= 1024 && threads[2] <= 64 &&
         blocks[0] <= INT32_MAX && blocks[1] <= 65535 && blocks[2] <= 65535;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
#pragma GCC visibility push(default)
extern "C" {

// For the tests alone.
int standInLaunches(int* count, int ordinal) {
  return answer(count, state().cards[ordinal].launches.load());
}

int cuInit(unsigned /*flags*/) {
  return stand_in::can_run_code() ? 0 : no_device;
}

#define DOES_NOTHING(name) \
  int name() {             \
    return 0;              \
  }
DOES_NOTHING(cuDevicePrimaryCtxRelease_v2)
DOES_NOTHING(cuKernelGetFunction)
DOES_NOTHING(cuMemCreate)
DOES_NOTHING(cuMemMap)
DOES_NOTHING(cuMemPoolDestroy)
DOES_NOTHING(cuMemPoolSetAttribute)
DOES_NOTHING(cuStreamDestroy_v2)
DOES_NOTHING(cuStreamSynchronize)
DOES_NOTHING(cuThreadExchangeStreamCaptureMode)

int cuDeviceGetCount(int* count) {
  return answer(count, static_cast<int>(state().cards.size()));
}

int cuDeviceGet(int* device, int ordinal) {
  return answer(device, ordinal);
}

int cuDeviceTotalMem_v2(size_t* bytes, int /*device*/) {
  return answer(bytes, size_t{8} << 30);
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const Model& model = state().cards[device].model;
  switch (attribute) {
    case 16: return answer(value, model.multiprocessors);
    case 75: return answer(value, model.capability / 10);
    case 76: return answer(value, model.capability % 10);
    case 97: return answer(value, model.shared_kib << 10);
    case 115: return answer(value, model.has_pools ? 1 : 0);
    default: return invalid_value;
  }
}

int cuDevicePrimaryCtxRetain(Card** context, int device) {
  return answer(context, &state().cards[device]);
}

int cuCtxGetCurrent(Card** context) {
  return answer(context, current());
}

int cuCtxGetDevice(int* device) {
  return current() != nullptr ? answer(device, current()->ordinal) : invalid_context;
}

int cuCtxGetId(void* /*context*/, uint64_t* id) {
  return current() != nullptr ? answer<uint64_t>(id, current()->ordinal) : invalid_context;
}

int cuCtxPushCurrent_v2(Card* context) {
  contexts().push_back(context);
  return 0;
}

int cuCtxPopCurrent_v2(Card** context) {
  if (current() == nullptr) return invalid_context;
  *context = current();
  contexts().pop_back();
  return 0;
}

int cuStreamCreate(Card** stream, unsigned /*flags*/) {
  return answer(stream, current());
}

int cuStreamGetCtx(Card* stream, Card** context) {
  return answer(context, stream);
}

int cuStreamIsCapturing(void* /*stream*/, int* status) {
  return answer(status, 0);
}

int cuPointerGetAttribute(int* value, int attribute, const char* pointer) {
  const std::scoped_lock lock(state().mutex);
  const auto found = state().blocks.lower_bound(pointer);
  if (found == state().blocks.end() || pointer >= found->first + found->second.bytes)
    return invalid_value;
  const Card* const card = found->second.card;
  constexpr int on_a_device = 2;
  switch (attribute) {
    case 2: return answer(value, on_a_device);
    case 3: return card == current() ? 0 : invalid_value;  // no card has access to another
    case 8: return answer(value, 0);
    case 9: return answer(value, card->ordinal);
    default: return invalid_value;
  }
}

int cuMemPoolCreate(Card** pool, const int* properties) {
  Card& card = state().cards[properties[3]];
  return card.model.has_pools ? answer(pool, &card) : not_supported;
}

int cuMemAllocFromPoolAsync(void** first, size_t bytes, const Card* pool, void* /*stream*/) {
  return pool == current() ? allocate(first, bytes, pool) : invalid_value;
}

int cuMemAlloc_v2(void** first, size_t bytes) {
  return allocate(first, bytes, current());
}

int cuMemFree_v2(char* first) {
  const std::scoped_lock lock(state().mutex);
  if (state().blocks.erase(first) == 0) return invalid_value;
  std::free(first);
  return 0;
}

int cuMemFreeAsync(char* first, void* /*stream*/) {
  return current()->model.has_pools ? cuMemFree_v2(first) : not_supported;
}

// These two put the tests' arrays between guard pages.
int cuMemAddressReserve(void** first, size_t bytes) {
  *first = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return *first != MAP_FAILED ? 0 : out_of_memory;
}

int cuMemSetAccess(void* first, size_t bytes) {
  return mprotect(first, bytes, PROT_READ | PROT_WRITE) == 0 ? remember(first, bytes, current())
                                                             : out_of_memory;
}

int cuMemcpyHtoDAsync_v2(void* target, const void* source, size_t bytes) {
  std::memcpy(target, source, bytes);
  return 0;
}

int cuMemcpyDtoHAsync_v2(void* target, const void* source, size_t bytes) {
  return cuMemcpyHtoDAsync_v2(target, source, bytes);
}

int cuMemsetD8Async(void* target, unsigned char value, size_t bytes) {
  std::memset(target, value, bytes);
  return 0;
}

int cuMemsetD32Async(unsigned* target, unsigned value, size_t words) {
  std::fill_n(target, words, value);
  return 0;
}

// It records nothing, so the runtime must launch each kernel.
int cuStreamBeginCapture_v2() {
  return invalid_value;
}

int cuStreamEndCapture() {
  return invalid_value;
}

int cuGraphInstantiateWithFlags() {
  return invalid_value;
}

int cuGraphLaunch() {
  return invalid_handle;
}

int cuGraphDestroy() {
  return invalid_handle;
}

int cuGraphExecDestroy() {
  return invalid_handle;
}

// No card has the machine code of a fatbin, so the runtime must turn to the PTX.
int cuLibraryLoadData(Library** library, const char* source) {
  if (std::strncmp(source, "\x50\xed\x55\xba", 4) == 0) return no_binary;
  const std::optional<stand_in::Code> code = stand_in::compile(source);
  if (!code) return invalid_ptx;
  *library = new Library;
  for (const auto& [name, run] : *code) (*library)->emplace(name, Kernel{run});
  return 0;
}

int cuLibraryUnload(const Library* library) {
  delete library;
  return 0;
}

int cuLibraryGetKernel(Kernel** kernel, Library* library, const char* name) {
  const auto found = library->find(name);
  return found != library->end() ? answer(kernel, &found->second) : not_found;
}

int cuKernelSetAttribute(int /*attribute*/, int bytes, Kernel* kernel, int device) {
  if (bytes > state().cards[device].model.shared_kib << 10) return invalid_value;
  const std::scoped_lock lock(state().mutex);
  kernel->shared_bytes[device] = bytes;
  return 0;
}

int cuLaunchKernel(Kernel* kernel, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads_x, unsigned threads_y, unsigned threads_z, int shared_bytes,
                   const Card* stream, void* const* arguments) {
  Card* const card = current();
  if (card == nullptr) return invalid_context;
  if (stream != nullptr && stream != card) return invalid_handle;
  if (card->model.capability < 70) return invalid_ptx;
  const stand_in::Extents blocks{blocks_x, blocks_y, blocks_z};
  const stand_in::Extents threads{threads_x, threads_y, threads_z};
  {
    const std::scoped_lock lock(state().mutex);
    const int allowed = std::max(default_shared_bytes, kernel->shared_bytes[card->ordinal]);
    if (!is_launchable(blocks, threads) || shared_bytes > allowed) return invalid_value;
  }
  ++card->launches;
  return kernel->run(blocks, threads, shared_bytes, arguments) ? 0 : launch_failed;
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
