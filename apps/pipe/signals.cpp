#include "apps/pipe/signals.h"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace halation::apps {
namespace {

constexpr std::array stopping_signals{SIGINT, SIGTERM, SIGHUP};

std::atomic<int> pending_signal = 0;

extern "C" void note_signal(int signal) {
  pending_signal = signal;
}

// `change` is 1 for each DeferredSignals that is made, and -1 for each that is gone.
void count_holders(int change) {
  static std::mutex mutex;
  static int holders = 0;
  static std::array<struct sigaction, stopping_signals.size()> usual{};
  const std::scoped_lock lock(mutex);
  holders += change;
  if (holders != (change > 0 ? 1 : 0)) return;
  struct sigaction noting{};
  noting.sa_handler = note_signal;
  noting.sa_flags = SA_RESTART;
  for (size_t index = 0; const int signal : stopping_signals) {
    struct sigaction& own = usual.at(index++);
    if (change > 0) sigaction(signal, nullptr, &own);
    if (own.sa_handler != SIG_IGN) sigaction(signal, change > 0 ? &noting : &own, nullptr);
  }
  if (const int signal = change < 0 ? pending_signal.exchange(0) : 0)
    static_cast<void>(std::raise(signal));
}

}  // namespace

DeferredSignals::DeferredSignals() {
  count_holders(1);
}

DeferredSignals::~DeferredSignals() {
  count_holders(-1);
}

compiler::Limits DeferredSignals::limits(compiler::Clock::time_point deadline) const {
  return {.deadline = deadline, .should_stop = [] { return pending_signal != 0; }};
}

}  // namespace halation::apps
