#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lightir {

/// The time spent in each stage, summed over threads, for `--time-passes`.
class PassTimes {
 public:
  using Clock = std::chrono::steady_clock;
  /// `stage` is a literal.
  void add(std::string_view stage, Clock::duration time);
  /// A table, the slowest stage first.
  std::string report() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::pair<std::string_view, Clock::duration>> stages_;
};

/// Charges its own lifetime to a stage, unless `times` is null.
class StageTimer {
 public:
  StageTimer(PassTimes* times, std::string_view stage) : times_(times), stage_(stage) {
    if (times_) start_ = PassTimes::Clock::now();
  }
  StageTimer(const StageTimer&) = delete;
  ~StageTimer() {
    if (times_) times_->add(stage_, PassTimes::Clock::now() - start_);
  }

 private:
  PassTimes* times_;
  std::string_view stage_;
  PassTimes::Clock::time_point start_;
};

}  // namespace lightir
