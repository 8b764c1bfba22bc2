// The types of the kernel table, which generators/common/table.cpp writes for each family.
#pragma once

#include <array>
#include <span>

#include "contract/isa.h"
#include "runtime/core/buffer.h"

namespace halation::detail {

using contract::Isa;
using contract::isa_names;

class ArgumentList;

// A kernel's code for one instruction set.
struct Row {
  Isa isa;
  int (*entry_point)(void**);
  // Lists the members of an argument struct as that code takes them.
  void (*bind)(const void* arguments, ArgumentList& list);
  int capability = 0;                  // that a GPU needs, as 90 for 9.0, or 0 for any
  int64_t max_registers = 0;           // of a CUDA thread, or 0 for as many as the driver likes
  const char* machine_code = nullptr;  // the PTX as a fatbin, where the build made one
};

struct Kernel {
  const char* name;
  std::span<const Row> rows;        // each device's in rising order
  std::array<int, 4> outputs = {};  // their types, and then zeros

  // The best that such a device runs, or null. On the CPU, a lower level serves.
  [[nodiscard]] const Row* row_for(Isa isa, int capability) const {
    const Row* best = nullptr;
    for (const Row& row : rows) {
      const bool is_alike = (row.isa == Isa::cuda) == (isa == Isa::cuda);
      if (is_alike && row.isa <= isa && row.capability <= capability) best = &row;
    }
    return best;
  }
};

// What a look-up gives: a kernel that takes this struct, or null where none was declared.
template <class Arguments>
struct TypedKernel {
  const Kernel* kernel = nullptr;

  explicit operator bool() const { return kernel != nullptr; }
  // Whether this build has it for that kind of device.
  [[nodiscard]] bool runs_on(Isa isa) const {
    return kernel != nullptr && kernel->row_for(isa == Isa::cuda ? isa : Isa::avx512, 0) != nullptr;
  }
};

template <class Key>
constexpr int packed_key(const Key& key) {
  return (static_cast<int>(key.operation) << 16) | (static_cast<int>(key.layout) << 8) | key.type;
}

}  // namespace halation::detail
