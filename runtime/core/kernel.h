// A row of the kernel table, and how to run one.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>

#include "runtime/core/view.h"

namespace halation::detail {

enum class Isa { baseline, avx2, avx512, cuda };

inline constexpr std::array isa_names{"baseline", "avx2", "avx512", "cuda"};

// The blocks that a CUDA grid has along y, and along z.
inline constexpr int64_t max_grid_side = 65535;

struct Kernel {
  const char* name;
  // Indexed by Isa, and null where the kernel is not compiled for one.
  std::array<int (*)(void**), isa_names.size()> entry_points;
  int64_t max_registers = 0;           // of a CUDA thread, or 0 for as many as the driver likes
  const char* machine_code = nullptr;  // the CUDA row's PTX as a fatbin, where the build made one
};

// Memory as a kernel sees it: in Halide's order, with the fastest axis first.
struct Buffer {
  struct Dimension {
    int64_t extent = 1;
    int64_t stride = 1;
  };

  // Refuses memory that 32-bit offsets cannot reach.
  Buffer(const void* first, int element, std::initializer_list<Dimension> axes);

  void* data;
  int type;
  int rank;
  std::array<Dimension, 4> dimensions;
};

// A view's three axes, reversed.
Buffer buffer_of(const View& view);

// Whether the rows are dense, start at multiples of so many elements, and hold a whole number.
bool has_aligned_rows(const Buffer& buffer, int elements);

// Points at a Buffer, or at a scalar whose low bytes are of the type that the Generator declares.
struct Argument {
  Argument() = default;
  Argument(const Buffer& value) : buffer(&value) {}
  template <class T>
    requires std::is_arithmetic_v<T>
  Argument(const T& value) : scalar(&value) {}

  const Buffer* buffer = nullptr;
  const void* scalar = nullptr;
};

// Where kernels run.
struct Launcher {
  Isa isa = Isa::baseline;  // on the CPU, the highest level allowed
  int threads = 1;
  void* stream = nullptr;
  bool dry_run = false;  // a dry run: nothing is launched

  [[nodiscard]] bool on_cuda() const { return isa == Isa::cuda; }

  // With no more threads than so many element operations pay for.
  [[nodiscard]] Launcher for_work(int64_t operations) const;

  void zero(void* memory, size_t bytes) const;

  // Arguments are in the Generator's order: declared inputs, added inputs, then the output.
  void run(const Kernel& kernel, std::span<const Argument> arguments) const;
  void run(const Kernel& kernel, std::initializer_list<Argument> arguments) const {
    run(kernel, std::span(arguments.begin(), arguments.size()));
  }
};

// For the little host work that any call may need.
Launcher host_launcher();

// Called before every launch where it is set. The tests use it to prove that each row has run.
extern std::atomic<void (*)(const Kernel&, Isa)> launch_observer;

}  // namespace halation::detail
