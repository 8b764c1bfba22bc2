// A kernel's arguments as generated code takes them: an array of pointers, to scalars and to
// Halide's descriptions of buffers.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>

#include "runtime/core/buffer.h"

namespace halation::detail {

class ArgumentList {
 public:
  ArgumentList(void* user_context, bool on_cuda) : on_cuda_(on_cuda) { add_scalar(user_context); }
  ArgumentList(const ArgumentList&) = delete;
  ArgumentList& operator=(const ArgumentList&) = delete;

  template <class T>
  void add_scalar(T value) {
    uint64_t& kept = scalars_.at(size_);
    std::memcpy(&kept, static_cast<const void*>(&value), sizeof(T));
    add_pointer(&kept);
  }
  // To a scalar that outlives the launch.
  void add_pointer(const void* value) { pointers_.at(size_++) = const_cast<void*>(value); }
  void add_buffer(const Buffer& buffer) { add_buffer(buffer, buffer.type); }
  // The same memory, as elements of another type.
  void add_buffer(const Buffer& buffer, int type);

  [[nodiscard]] void** data() { return pointers_.data(); }

 private:
  static constexpr size_t max_arguments = 224, max_buffers = 40;

  // Room for Halide's structs, whose header this spares every table.
  struct alignas(uint64_t) Description {
    std::array<std::byte, 160> bytes;
  };

  bool on_cuda_;
  size_t size_ = 0, buffer_count_ = 0;
  // Each is set as it is needed: clearing them all shows in a small call.
  std::array<void*, max_arguments> pointers_;
  std::array<uint64_t, max_arguments> scalars_;
  std::array<Description, max_buffers> buffers_;
};

}  // namespace halation::detail
