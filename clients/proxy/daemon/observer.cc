#include "clients/proxy/daemon/observer.h"

#include <algorithm>
#include <ranges>

#include "clients/proxy/session/advisor.h"
#include "sextant/v1/history.grpc.pb.h"
#include "sextant/v1/planner.grpc.pb.h"

namespace sextant::proxy {

Observer::Observer(Channel channel)
    : channel_(std::move(channel)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Observer::note(uint64_t shape, double seconds,
                    const std::function<v1::PlanRequest()>& request) {
  constexpr size_t kMostBytes = size_t{16} << 20U;
  const std::scoped_lock lock(mutex_);
  if (bytes_ > kMostBytes) return;
  Runs& runs = unreported_[shape];
  if (runs.seconds.empty()) {
    runs.request = request();
    bytes_ += runs.request.SpaceUsedLong();
  }
  runs.seconds.push_back(seconds);
  bytes_ += sizeof seconds;
}

void Observer::run(const std::stop_token& stop) {
  std::condition_variable_any never;
  for (bool is_last = false; !is_last;) {
    std::unique_lock lock(mutex_);
    never.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
    is_last = stop.stop_requested();
    auto taken = std::exchange(unreported_, {});
    bytes_ = 0;
    lock.unlock();
    for (Runs& runs : taken | std::views::values) {
      try {
        report(runs);
      } catch (const CallError& error) {
        if (!is_refusal(error.status)) break;
      }
    }
  }
}

void Observer::report(Runs& runs) const {
  constexpr size_t kMostInReport = 1000;
  runs.request.mutable_measuring()->set_observes(true);
  for (const auto some : runs.seconds | std::views::chunk(kMostInReport)) {
    v1::ReportRunRequest report;
    report.set_ticket(call(channel_, &v1::Planner::Stub::Plan, runs.request).advice().ticket());
    for (const double seconds : some) add_run_as_written(report, seconds);
    call(channel_, &v1::History::Stub::ReportRun, report);
  }
}

}  // namespace sextant::proxy
