// An allocator for host arrays that may be large.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace halation::detail {

// Asks for huge pages. Counting millions of distinct attributes otherwise spends half of its time
// in page faults.
template <class T>
struct LargePages {
  using value_type = T;

  LargePages() = default;
  template <class Other>
  LargePages(const LargePages<Other>& /*other*/) {}

  static T* allocate(size_t count) {
    // The library rounds the size up to the alignment, which would wrap.
    if (count > PTRDIFF_MAX / sizeof(T)) throw std::bad_alloc();
    const size_t bytes = count * sizeof(T);
    void* memory = ::operator new(bytes, alignment_of(bytes));
    if (bytes >= page_bytes) madvise(memory, bytes, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }

  static void deallocate(T* memory, size_t count) {
    ::operator delete(memory, alignment_of(count * sizeof(T)));
  }

  // Growing an array leaves its new elements unwritten.
  template <class Element>
  static void construct(Element* element) {
    ::new (element) Element;
  }

  bool operator==(const LargePages&) const = default;

 private:
  static constexpr size_t page_bytes = 2 << 20;

  static std::align_val_t alignment_of(size_t bytes) {
    return std::align_val_t{bytes >= page_bytes ? page_bytes : alignof(std::max_align_t)};
  }
};

}  // namespace halation::detail
