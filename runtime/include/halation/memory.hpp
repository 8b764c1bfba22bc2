// C++ over memory.h.
#pragma once

#include <memory>

#include "halation/core.hpp"
#include "halation/memory.h"

namespace halation {

class Memory {
 public:
  explicit Memory(size_t bytes, const Execution& execution = {})
      : memory_(nullptr, halation_memory_destroy), bytes_(bytes) {
    halation_memory* made = nullptr;
    check(halation_memory_create(bytes, &execution, &made));
    memory_.reset(made);
  }

  [[nodiscard]] void* data() const { return halation_memory_data(memory_.get()); }
  [[nodiscard]] size_t size() const { return bytes_; }

  // All of it.
  void write(const void* host) { check(halation_memory_write(memory_.get(), host, bytes_)); }
  void read(void* host) const { check(halation_memory_read(memory_.get(), host, bytes_)); }

 private:
  std::unique_ptr<halation_memory, void (*)(halation_memory*)> memory_;
  size_t bytes_;
};

inline void wait(const Execution& execution) {
  check(halation_wait(&execution));
}

}  // namespace halation
