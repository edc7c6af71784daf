#include "ir/support/pass_times.hpp"

#include <algorithm>

#include "ir/support/format.hpp"

namespace lightir {

void PassTimes::add(std::string_view stage, Clock::duration time) {
  std::lock_guard lock(mutex_);
  auto found = std::ranges::find_if(stages_, [&](const auto& entry) { return entry.first == stage; });
  if (found == stages_.end()) {
    stages_.emplace_back(stage, time);
  } else {
    found->second += time;
  }
}

std::string PassTimes::report() const {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  std::lock_guard lock(mutex_);
  auto stages = stages_;
  std::ranges::sort(stages, [](const auto& a, const auto& b) { return a.second > b.second; });
  Milliseconds total{};
  for (const auto& stage : stages) total += stage.second;
  std::string table;
  for (const auto& [name, time] : stages) {
    table += formatted("{:10.2f} ms {:5.1f}%  {}\n", Milliseconds(time).count(), 100 * (time / total), name);
  }
  return table + formatted("{:10.2f} ms         in all, over all threads\n", total.count());
}

}  // namespace lightir
