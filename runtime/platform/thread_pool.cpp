#include "runtime/platform/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <mutex>
#include <new>
#include <system_error>
#include <thread>
#include <vector>

#include "runtime/platform/processors.h"
#include "schedules/tuning/runtime.h"

namespace halation::detail {
namespace {

namespace tuned = tuning::runtime::cpu;

template <class Condition>
void spin_until(const Condition& condition) {
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::microseconds(tuned::spin_microseconds);
  while (!condition() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

struct Job {
  const std::function<void(int64_t, int)>* task = nullptr;
  int64_t count = 0;
  int threads = 1;
  int next_worker = 1;  // under the pool's mutex; the caller is worker 0
  std::atomic<int> helpers = 0;
  std::atomic<int64_t> next_index = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure = nullptr;
  // The caller's rounding and flushing, which each helper takes on: its own are those of whichever
  // thread started it.
  std::fenv_t float_mode{};

  void work(int worker) noexcept {
    const int64_t share = std::max<int64_t>(1, count / (threads * tuned::shares_per_thread));
    try {
      for (int64_t first = next_index.fetch_add(share); first < count && !failed;
           first = next_index.fetch_add(share)) {
        for (int64_t index = first; index < std::min(first + share, count); ++index) {
          (*task)(index, worker);
        }
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
};

class Pool {
 public:
  [[nodiscard]] int cpus() {
    if (cpus_ == 0) cpus_ = std::min(usable_cpus(), max_threads);
    return cpus_;
  }

  void run(Job& job) {
    std::fegetenv(&job.float_mode);
    std::unique_lock lock(mutex_);
    grow_to(job.threads - 1);
    open_jobs_.push_back(&job);
    ++posted_;
    lock.unlock();
    for (int helper = 1; helper < job.threads; ++helper) job_posted_.notify_one();

    job.work(0);

    lock.lock();
    std::erase(open_jobs_, &job);
    lock.unlock();
    const auto finished = [&] { return job.helpers == 0; };
    spin_until(finished);
    lock.lock();
    helper_left_.wait(lock, finished);
  }

  // Later jobs run on their callers alone.
  void stop() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    std::vector<std::thread> leaving = std::move(workers_);
    open_jobs_.shrink_to_fit();
    lock.unlock();
    job_posted_.notify_all();
    for (std::thread& worker : leaving) worker.join();
  }

 private:
  void grow_to(size_t size) {
    if (stopping_ || workers_.size() >= size) return;
    workers_.reserve(size);
    // A thread would otherwise share the CPU of a caller that is pinned.
    const CpuSet cpus = CpuSet::of_process();
    // Workers inherit this mask, so the application's signals go to its own threads.
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    try {
      while (workers_.size() < size) {
        workers_.emplace_back([this, cpus] {
          cpus.adopt();
          serve();
        });
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads do the work
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      if (open_jobs_.empty()) {
        const uint64_t seen = posted_;
        lock.unlock();
        spin_until([&] { return posted_ != seen; });
        lock.lock();
        job_posted_.wait(lock, [&] { return stopping_ || !open_jobs_.empty(); });
        continue;
      }
      Job& job = *open_jobs_.front();
      const int worker = job.next_worker++;
      if (job.next_worker == job.threads) open_jobs_.erase(open_jobs_.begin());
      ++job.helpers;
      lock.unlock();
      std::fesetenv(&job.float_mode);
      job.work(worker);
      lock.lock();
      --job.helpers;
      helper_left_.notify_all();
    }
  }

  std::atomic<int> cpus_ = 0;
  std::mutex mutex_;
  std::condition_variable job_posted_, helper_left_;
  std::vector<Job*> open_jobs_;  // those that take another helper
  std::vector<std::thread> workers_;
  std::atomic<uint64_t> posted_ = 0;
  bool stopping_ = false;
};

// The pool is never destroyed, since at exit another thread may be inside it.
alignas(Pool) std::array<std::byte, sizeof(Pool)> pool_memory;

Pool& pool() {
  return *std::launder(reinterpret_cast<Pool*>(pool_memory.data()));
}

struct PoolLifetime {
  PoolLifetime() noexcept {
    const auto make_pool = [] { new (pool_memory.data()) Pool; };
    make_pool();
    // After a fork its threads are gone and its mutex may be held, so the child starts afresh.
    pthread_atfork(nullptr, nullptr, make_pool);
  }
  // Joins the workers before their code can be unloaded.
  ~PoolLifetime() { pool().stop(); }
  PoolLifetime(const PoolLifetime&) = delete;
  PoolLifetime& operator=(const PoolLifetime&) = delete;
};

// Before the application's own static objects, which may call.
[[gnu::init_priority(101)]] const PoolLifetime lifetime;

}  // namespace

int default_threads() {
  return pool().cpus();
}

void parallel_for(int64_t count, int threads, const std::function<void(int64_t, int)>& task) {
  Job job{.task = &task,
          .count = count,
          .threads = static_cast<int>(std::clamp<int64_t>(count, 1, threads))};
  if (job.threads == 1) {
    job.work(0);
  } else {
    pool().run(job);
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace halation::detail
