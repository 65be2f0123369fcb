#include "clients/proxy/daemon/remote_advisor.h"

#include <algorithm>

#include "server/log.h"

namespace sextant::proxy {
namespace {

constexpr double kLongestCallSeconds = 2;

// Whether the refusal is about an unknown table or function, which may be newer than the last
// import.
bool names_unknown(const grpc::Status& status) {
  return status.error_code() == grpc::NOT_FOUND || status.error_message().contains("is not known");
}

}  // namespace

template <typename Request, typename Response>
struct RemoteAdvisor::Call {
  grpc::ClientContext context;
  Request request;
  Response response;
};

RemoteAdvisor::RemoteAdvisor(const Options& options, const Channel& channel, Importer& importer,
                             Counters& counters, Post post)
    : options_(options),
      importer_(importer),
      counters_(counters),
      post_(std::move(post)),
      planner_(channel),
      history_(channel) {
  if (options.observes) observer_.emplace(channel);
}

RemoteAdvisor::~RemoteAdvisor() {
  for (int left = *calls_; left > 0; left = *calls_) calls_->wait(left);
}

template <typename Response, typename Request>
void RemoteAdvisor::start(Request request, double seconds, auto send,
                          std::function<void(const grpc::Status&, Response&)> done) {
  const auto call = std::make_shared<Call<Request, Response>>();
  call->request = std::move(request);
  call->context.set_deadline(deadline_in(seconds));
  ++*calls_;
  send(&call->context, &call->request, &call->response,
       [this, call, calls = calls_, done = std::move(done)](const grpc::Status& status) {
         post_([call, done, status] { done(status, call->response); });
         --*calls;
         calls->notify_all();
       });
}

void RemoteAdvisor::ask(v1::PlanRequest request, double seconds,
                        std::function<void(const grpc::Status&, v1::PlanResponse&)> done) {
  start<v1::PlanResponse>(
      std::move(request), seconds,
      [this](auto... arguments) { planner_.async()->Plan(std::move(arguments)...); },
      std::move(done));
}

void RemoteAdvisor::add_settings(v1::PlanRequest& request) const {
  auto& settings = *request.mutable_settings();
  settings["database"] = importer_.database();
  settings.insert(options_.settings.begin(), options_.settings.end());
}

bool RemoteAdvisor::is_available() {
  if (is_away_ && Clock::now() >= next_check_) check_in_background();
  return !is_away_;
}

void RemoteAdvisor::check_in_background() {
  next_check_ = Clock::now() + std::chrono::seconds(1);
  v1::PlanRequest trivial;
  trivial.set_sql("SELECT 1");
  ask(trivial, options_.plan_seconds, [this](const grpc::Status& status, v1::PlanResponse&) {
    is_away_ = !status.ok();
    if (std::exchange(has_said_so_, is_away_) == is_away_) return;
    if (is_away_) {
      server::log(server::LogLevel::Warning, "queries pass through as written",
                  {{"cause", CallError(status).what()}});
    } else {
      server::log(server::LogLevel::Info, "Sextant answers again");
      importer_.hasten();
    }
  });
}

void RemoteAdvisor::plan(v1::PlanRequest request, double query_seconds,
                         std::function<void(Answer)> done) {
  constexpr double kShareOfQuery = 0.05;
  const double seconds =
      std::max(options_.plan_seconds, std::min(kShareOfQuery * query_seconds, kLongestCallSeconds));
  add_settings(request);
  ask(std::move(request), seconds,
      [this, done = std::move(done)](const grpc::Status& status, v1::PlanResponse& response) {
        if (status.ok()) {
          ++counters_.plans;
          return done({Answer::Kind::Planned, std::move(response)});
        }
        if (is_refusal(status) && status.error_code() != grpc::PERMISSION_DENIED) {
          ++counters_.refused_plans;
          if (names_unknown(status)) importer_.hasten();
          return done({Answer::Kind::Refused});
        }
        ++counters_.unanswered_plans;
        // Treat the server as down until a trivial request shows whether only this query was
        // affected.
        if (!std::exchange(is_away_, true)) check_in_background();
        done({Answer::Kind::Unanswered});
      });
}

// A report is never retried, since losing one costs the history only a measurement.
void RemoteAdvisor::report(v1::ReportRunRequest request,
                           std::function<void(const v1::ReportRunResponse&)> done) {
  if (is_away_) return;
  start<v1::ReportRunResponse>(
      std::move(request), kLongestCallSeconds,
      [this](auto... arguments) { history_.async()->ReportRun(std::move(arguments)...); },
      [done = std::move(done)](const grpc::Status& status, v1::ReportRunResponse& response) {
        if (status.ok()) done(response);
      });
}

void RemoteAdvisor::observe(uint64_t shape, double seconds,
                            const std::function<v1::PlanRequest()>& request) {
  observer_->note(shape, seconds, [&] {
    v1::PlanRequest made = request();
    add_settings(made);
    return made;
  });
}

}  // namespace sextant::proxy
