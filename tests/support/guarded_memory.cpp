#include "tests/support/guarded_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <new>

#include "runtime/platform/cuda_driver.h"

namespace halation::test {
namespace {

using detail::cuda::Function;

// Multiples of the host's page size and of CUDA's granularity.
constexpr size_t host_page = size_t{1} << 16;
constexpr size_t gpu_page = size_t{1} << 21;

std::byte* map_host(size_t size) {
  void* range =
      mmap(nullptr, size + (2 * host_page), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (range == MAP_FAILED) throw std::bad_alloc();
  std::byte* middle = static_cast<std::byte*>(range) + host_page;
  if (mprotect(middle, size, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  return middle;
}

// Mapping GPU memory is slow, so ranges are kept for reuse, by size.
std::multimap<size_t, std::byte*>& spare_gpu_ranges() {
  static std::multimap<size_t, std::byte*> ranges;
  return ranges;
}

std::byte* map_gpu(size_t size) {
  if (auto spare = spare_gpu_ranges().extract(size)) return spare.mapped();
  // CUmemAllocationProp and CUmemAccessDesc: pinned memory on GPU 0, for reading and writing.
  const std::array<int32_t, 8> properties{1, 0, 1, 0};
  const std::array<int32_t, 3> access{1, 0, 3};
  std::byte* range = nullptr;
  uint64_t handle = 0;
  Function<std::byte**, size_t, size_t, void*, uint64_t>{"cuMemAddressReserve"}(
      &range, size + (2 * gpu_page), gpu_page, nullptr, 0);
  std::byte* middle = range + gpu_page;
  Function<uint64_t*, size_t, const void*, uint64_t>{"cuMemCreate"}(&handle, size,
                                                                    properties.data(), 0);
  Function<void*, size_t, size_t, uint64_t, uint64_t>{"cuMemMap"}(middle, size, 0, handle, 0);
  Function<void*, size_t, const void*, size_t>{"cuMemSetAccess"}(middle, size, access.data(), 1);
  return middle;
}

size_t whole_pages(size_t bytes, size_t page) {
  return std::max<size_t>(1, (bytes + page - 1) / page) * page;
}

}  // namespace

GuardedMemory::GuardedMemory(size_t bytes, halation_device device, Edge edge)
    : device_(device),
      size_(bytes),
      mapped_size_(whole_pages(bytes, device == HALATION_CUDA ? gpu_page : host_page)),
      mapped_(device == HALATION_CUDA ? map_gpu(mapped_size_) : map_host(mapped_size_)),
      data_(edge == Edge::start ? mapped_ : mapped_ + mapped_size_ - bytes) {}

GuardedMemory::~GuardedMemory() {
  if (device_ == HALATION_CUDA) {
    spare_gpu_ranges().emplace(mapped_size_, mapped_);
  } else {
    munmap(mapped_ - host_page, mapped_size_ + (2 * host_page));
  }
}

void GuardedMemory::write(std::span<const std::byte> bytes, size_t offset) const {
  if (bytes.empty()) return;
  if (device_ == HALATION_CUDA) {
    detail::cuda::driver().upload(data_ + offset, bytes.data(), bytes.size(), nullptr);
  } else {
    std::memcpy(data_ + offset, bytes.data(), bytes.size());
  }
}

void GuardedMemory::read(std::span<std::byte> bytes) const {
  if (bytes.empty()) return;
  if (device_ == HALATION_CUDA) {
    detail::cuda::driver().download(bytes.data(), data_, bytes.size(), nullptr);
    detail::cuda::driver().wait_for_stream(nullptr);
  } else {
    std::memcpy(bytes.data(), data_, bytes.size());
  }
}

}  // namespace halation::test
