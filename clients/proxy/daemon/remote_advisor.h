#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "clients/proxy/daemon/importer.h"
#include "clients/proxy/daemon/observer.h"
#include "clients/proxy/session/advisor.h"
#include "sextant/v1/history.grpc.pb.h"
#include "sextant/v1/planner.grpc.pb.h"

namespace sextant::proxy {

// An Advisor that calls a Sextant server over gRPC.
class RemoteAdvisor final : public Advisor {
 public:
  // Schedules a job on the thread that runs the sessions. Any thread may call it.
  using Post = std::function<void(std::function<void()>)>;

  RemoteAdvisor(const Options& options, const Channel& channel, Importer& importer,
                Counters& counters, Post post);
  // Waits for the calls that are under way.
  ~RemoteAdvisor() override;

  bool is_available() override;
  void plan(v1::PlanRequest request, double query_seconds,
            std::function<void(Answer)> done) override;
  void report(v1::ReportRunRequest request,
              std::function<void(const v1::ReportRunResponse&)> done) override;
  void observe(uint64_t shape, double seconds,
               const std::function<v1::PlanRequest()>& request) override;
  void doubt_catalog() override { importer_.hasten(); }
  uint64_t catalog_generation() const override { return importer_.generation(); }

 private:
  template <typename Request, typename Response>
  struct Call;

  template <typename Response, typename Request>
  void start(Request request, double seconds, auto send,
             std::function<void(const grpc::Status&, Response&)> done);
  void ask(v1::PlanRequest request, double seconds,
           std::function<void(const grpc::Status&, v1::PlanResponse&)> done);
  void add_settings(v1::PlanRequest& request) const;
  void check_in_background();

  const Options& options_;
  Importer& importer_;
  Counters& counters_;
  Post post_;
  v1::Planner::Stub planner_;
  v1::History::Stub history_;
  std::optional<Observer> observer_;
  // The number of calls under way.
  std::shared_ptr<std::atomic<int>> calls_ = std::make_shared<std::atomic<int>>();
  bool is_away_ = false;
  bool has_said_so_ = false;
  Clock::time_point next_check_;
};

}  // namespace sextant::proxy
