#include "clients/proxy/session/shape_book.h"

#include <algorithm>
#include <numeric>

namespace sextant::proxy {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration kLeaveTime = 1min;

}  // namespace

ShapeBook::Route ShapeBook::route(uint64_t shape) {
  const auto found = entries_.find(shape);
  if (always_asks_ || found == entries_.end()) return Route::Ask;
  Entry& known = found->second;
  if (known.generation == advisor_.catalog_generation() && Clock::now() < known.paused_until)
    return Route::Pass;
  if (!known.leave) return Route::Ask;
  if (holds(*known.leave)) return Route::PassAndTime;
  end(*std::exchange(known.leave, nullptr));
  return Route::Ask;
}

ShapeBook::LastRun ShapeBook::last_run(uint64_t shape) const {
  const auto found = entries_.find(shape);
  return found == entries_.end() ? LastRun{} : found->second.last_run;
}

void ShapeBook::pause(uint64_t shape, Clock::duration duration, uint64_t generation) {
  Entry& known = entry(shape);
  known.paused_until = Clock::now() + duration;
  known.generation = generation;
}

void ShapeBook::note_run(uint64_t shape, LastRun run, std::optional<v1::ReportRunRequest> report) {
  entry(shape).last_run = run;
  if (!report) return;
  advisor_.report(std::move(*report), [this, shape](const v1::ReportRunResponse& granted) {
    std::unique_ptr<Leave>& leave = entry(shape).leave;
    if (granted.unasked_runs() > 0 && !leave)
      leave = std::make_unique<Leave>(granted, Clock::now() + kLeaveTime);
  });
}

void ShapeBook::note_unasked(uint64_t shape, double seconds) {
  Leave* leave = entry(shape).leave.get();
  if (leave == nullptr) return;
  if (leave->seconds.size() < leave->granted.unasked_runs()) leave->seconds.push_back(seconds);
  if (seconds > leave->granted.unasked_seconds()) leave->ends_at = {};
}

ShapeBook::Entry& ShapeBook::entry(uint64_t shape) {
  constexpr size_t kMostShapes = 100'000;
  if (entries_.size() >= kMostShapes && !entries_.contains(shape)) entries_.clear();
  return entries_[shape];
}

// Whether the leave is still valid. One that has run out is renewed without asking if its runs were
// on average quicker than a call to Sextant.
bool ShapeBook::holds(Leave& leave) {
  const Clock::time_point now = Clock::now();
  const auto runs = static_cast<double>(leave.seconds.size());
  if (now < leave.ends_at && runs < leave.granted.unasked_runs()) return true;
  if (leave.ends_at == Clock::time_point() ||
      std::reduce(leave.seconds.begin(), leave.seconds.end()) >= kCallSeconds * runs)
    return false;
  leave.seconds.clear();
  leave.ends_at = now + kLeaveTime;
  return true;
}

void ShapeBook::end(const Leave& leave) {
  if (leave.seconds.empty()) return;
  v1::ReportRunRequest report;
  report.set_ticket(leave.granted.ticket());
  for (const double seconds : leave.seconds) add_run_as_written(report, seconds);
  advisor_.report(std::move(report), [](const v1::ReportRunResponse&) {});
}

}  // namespace sextant::proxy
