#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace lightir {

/// Runs numbered jobs on several threads. A job is given its number, and that of its worker for scratch space.
/// Where jobs throw, the caller gets the exception of the lowest-numbered one, so errors do not depend on timing.
class Scheduler {
 public:
  using Job = std::function<void(size_t job, unsigned worker)>;

  /// 0 threads means one for each core.
  explicit Scheduler(unsigned threads = 0);
  unsigned workers() const { return workers_; }

  /// Runs jobs 0 to count - 1, starting them in that order.
  void run(size_t count, const Job& job) const;
  /// Runs each job once all of `prerequisites[job]`, which have lower numbers, have ended.
  void run_after(const std::vector<std::vector<uint32_t>>& prerequisites, const Job& job) const;

 private:
  unsigned workers_;
};

}  // namespace lightir
