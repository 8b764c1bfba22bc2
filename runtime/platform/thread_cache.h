// Keeps one object for each thread between its calls. A thread_local one would do that too, but its
// destructor would stop dlclose from unloading the library.
#pragma once

#include <array>
#include <atomic>
#include <memory>

namespace halation::detail {

template <class T>
class ThreadCache {
 public:
  // What this thread put last, or a thread that shares its slot, or nothing.
  static std::unique_ptr<T> take() { return std::unique_ptr<T>(own_slot().exchange(nullptr)); }

  static void put(std::unique_ptr<T> object) {
    static_cast<void>(&cleaner);
    delete own_slot().exchange(object.release());
  }

 private:
  // A cache line each.
  struct alignas(64) Slot {
    std::atomic<T*> object;
  };

  // The slots outlive this, since calls may still come while the process exits.
  struct Cleaner {
    ~Cleaner() {
      for (Slot& slot : slots) delete slot.object.exchange(nullptr);
    }
  };

  static std::atomic<T*>& own_slot() {
    static std::atomic<size_t> threads_seen;
    thread_local const size_t index = threads_seen++ % slots.size();
    return slots[index].object;
  }

  static inline std::array<Slot, 64> slots;
  static inline Cleaner cleaner;
};

}  // namespace halation::detail
