#include "ir/support/scheduler.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <queue>
#include <thread>

namespace lightir {

namespace {

/// The exception of the lowest-numbered job that threw.
class FirstFailure {
 public:
  /// Skips a job that comes after a failure, as its result would be dropped.
  void attempt(const Scheduler::Job& job, size_t number, unsigned worker) {
    if (number > number_.load(std::memory_order_relaxed)) return;
    try {
      job(number, worker);
    } catch (...) {
      std::lock_guard lock(mutex_);
      if (number > number_) return;
      number_ = number;
      exception_ = std::current_exception();
    }
  }
  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::mutex mutex_;
  std::atomic<size_t> number_ = SIZE_MAX;
  std::exception_ptr exception_;
};

void on_threads(size_t count, const std::function<void(unsigned)>& work) {
  std::vector<std::jthread> threads;
  for (unsigned worker = 1; worker < count; ++worker) threads.emplace_back(work, worker);
  work(0);
}

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

Scheduler::Scheduler(unsigned threads) : workers_(threads ? threads : usable_cores()) {}

void Scheduler::run(size_t count, const Job& job) const {
  FirstFailure failure;
  std::atomic<size_t> next = 0;
  on_threads(std::min<size_t>(workers_, count), [&](unsigned worker) {
    for (size_t number = next++; number < count; number = next++) failure.attempt(job, number, worker);
  });
  failure.rethrow();
}

void Scheduler::run_after(const std::vector<std::vector<uint32_t>>& prerequisites, const Job& job) const {
  const size_t count = prerequisites.size();
  if (workers_ == 1) return run(count, job);

  std::vector<std::vector<uint32_t>> dependents(count);
  std::vector<size_t> waiting(count);
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> ready;
  for (uint32_t number = 0; number < count; ++number) {
    for (uint32_t earlier : prerequisites[number]) dependents[earlier].push_back(number);
    waiting[number] = prerequisites[number].size();
    if (waiting[number] == 0) ready.push(number);
  }

  FirstFailure failure;
  std::mutex mutex;
  std::condition_variable changed;
  size_t unfinished = count;
  on_threads(std::min<size_t>(workers_, count), [&](unsigned worker) {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return !ready.empty() || unfinished == 0; });
      if (unfinished == 0) return;
      const uint32_t number = ready.top();
      ready.pop();
      lock.unlock();
      failure.attempt(job, number, worker);
      lock.lock();
      for (uint32_t later : dependents[number]) {
        if (--waiting[later] == 0) ready.push(later);
      }
      if (--unfinished == 0 || ready.size() > 1) changed.notify_all();
    }
  });
  failure.rethrow();
}

}  // namespace lightir
