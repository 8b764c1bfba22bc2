// Memory between two unmapped pages, on the host or the GPU. It touches one of them, so a kernel
// that strays past that end faults.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "halation/core.h"

namespace halation::test {

enum class Edge : uint8_t { start, end };

class GuardedMemory {
 public:
  GuardedMemory(size_t bytes, halation_device device, Edge edge);
  ~GuardedMemory();
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }

  void write(std::span<const std::byte> bytes, size_t offset = 0) const;
  // Waits for the GPU.
  void read(std::span<std::byte> bytes) const;

 private:
  halation_device device_;
  size_t size_, mapped_size_;
  std::byte* mapped_;
  std::byte* data_;
};

}  // namespace halation::test
