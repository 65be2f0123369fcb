#include "server/planning.h"

#include <absl/strings/str_cat.h>

#include <set>

#include "optimizer/planner/planner.h"
#include "optimizer/render/plan_text.h"
#include "optimizer/sql/bind.h"
#include "optimizer/wire/plan_message.h"
#include "optimizer/wire/substrait_export.h"
#include "optimizer/wire/substrait_import.h"
#include "server/request.h"
#include "server/sql_rendering.h"

namespace sextant::server {
namespace {

LogicalQuery read_query(PlanContext& context, const v1::PlanRequest& request, StageClock& clock) {
  const std::vector<Value> parameters = read_parameters(request.parameters());
  if (request.has_substrait()) return import_timed(context, request.substrait(), parameters, clock);
  if (!request.has_sql()) throw Error(ErrorCode::InvalidArgument, "give either sql or substrait");
  LogicalQuery query = sql::bind_query(context, request.sql(), parameters);
  clock.done("sql");
  return query;
}

}  // namespace

double StageClock::report(Metrics& metrics) const {
  using Seconds = std::chrono::duration<double>;
  Call::Clock::time_point previous = start_;
  for (const auto& [stage, end] : ends_) {
    metrics.time_planning(stage, Seconds(end - std::exchange(previous, end)).count());
  }
  return std::chrono::duration<double, std::micro>(previous - start_).count();
}

std::unique_ptr<PlanContext> make_context(const Backend& backend, const Call& call,
                                          Settings settings, std::string_view engine) {
  auto context = std::make_unique<PlanContext>();
  context->catalog = backend.store.snapshot();
  context->profile = context->catalog.profile(engine);
  if (settings.feedback != FeedbackMode::Off) context->learned_rows = backend.feedback.learned();
  context->settings = std::move(settings);
  context->check_cancelled = [&call] { call.check(); };
  return context;
}

LogicalQuery import_timed(PlanContext& context, std::string_view substrait,
                          std::span<const Value> parameters, StageClock& clock) {
  LogicalQuery query = import_substrait(context, substrait, parameters);
  clock.done("substrait");
  return query;
}

PhysicalPlan plan_timed(Backend& backend, PlanContext& context, LogicalQuery query,
                        StageClock& clock) {
  backend.sampling.prepare(context, backend.store, backend.options);
  return plan_query(context, std::move(query), [&](std::string_view stage) { clock.done(stage); });
}

void answer(Backend& backend, const Call& call, const v1::PlanRequest& request,
            v1::PlanResponse& response) {
  StageClock clock;
  const std::unique_ptr<PlanContext> context =
      make_context(backend, call, read_settings(request.settings()), request.engine());
  const LogicalQuery bound = read_query(*context, request, clock);
  const PhysicalPlan plan = plan_timed(backend, *context, bound, clock);
  response.set_planning_micros(clock.report(backend.metrics));

  write_plan(*context, plan, response);
  for (const int rendering : std::set(request.renderings().begin(), request.renderings().end())) {
    switch (rendering) {
      case v1::RENDERING_TEXT: response.set_text(render_text(*context, plan)); break;
      case v1::RENDERING_SQL:
        write_sql_bundle(*context, bound, plan, SqlMode::Pinned, *response.mutable_sql());
        break;
      case v1::RENDERING_SQL_REWRITE_ONLY:
        if (response.has_sql()) throw Error(ErrorCode::InvalidArgument, "ask for one form of SQL");
        write_sql_bundle(*context, bound, plan, SqlMode::RewriteOnly, *response.mutable_sql());
        break;
      case v1::RENDERING_SUBSTRAIT: response.set_substrait(export_substrait(*context, plan)); break;
      default:
        throw Error(ErrorCode::Unimplemented, absl::StrCat("there is no rendering ", rendering));
    }
  }
}

}  // namespace sextant::server
