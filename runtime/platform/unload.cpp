#include "runtime/platform/unload.h"

#include <atomic>
#include <cstdlib>
#include <memory>

namespace halation::detail {
namespace {

struct Release {
  std::function<void()> run;
  Release* earlier = nullptr;
};

std::atomic<Release*> latest;
std::atomic<bool> exiting;

// dlclose runs this before the library's atexit handlers, and exit runs it after them.
[[gnu::destructor]] void release_all() {
  while (!exiting && latest != nullptr) {
    const std::unique_ptr<Release> release(latest.load());
    latest = release->earlier;
    release->run();
  }
}

}  // namespace

void at_unload(std::function<void()> release) {
  auto* added = new Release{std::move(release)};
  while (!latest.compare_exchange_weak(added->earlier, added)) {
  }
  if (added->earlier == nullptr && std::atexit([] { exiting = true; }) != 0) exiting = true;
}

}  // namespace halation::detail
