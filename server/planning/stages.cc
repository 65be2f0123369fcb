#include "server/planning/stages.h"

#include "optimizer/sql/statements/bind.h"
#include "optimizer/substrait/substrait_import.h"
#include "server/request.h"

namespace sextant::server {

double StageClock::report(Metrics& metrics) const {
  using Seconds = std::chrono::duration<double>;
  Call::Clock::time_point previous = start_;
  for (const auto& [stage, end] : ends_) {
    metrics.time_planning(stage, Seconds(end - std::exchange(previous, end)).count());
  }
  return micros();
}

bool asks_for(const v1::PlanRequest& request, v1::Rendering rendering) {
  return std::ranges::contains(request.renderings(), rendering);
}

bool asks_for_dump(const v1::PlanRequest& request) {
  return asks_for(request, v1::RENDERING_DUMP) || asks_for(request, v1::RENDERING_DUMP_WITH_VALUES);
}

LogicalQuery import_timed(PlanContext& context, std::string_view substrait,
                          std::span<const Value> parameters, StageClock& clock) {
  LogicalQuery query = import_substrait(context, substrait, parameters);
  clock.done("substrait");
  return query;
}

LogicalQuery read_query(PlanContext& context, const v1::PlanRequest& request, StageClock& clock) {
  const std::vector<Value> parameters = read_parameters(request.parameters());
  if (request.has_substrait()) return import_timed(context, request.substrait(), parameters, clock);
  if (!request.has_sql()) throw Error(ErrorCode::InvalidArgument, "give either sql or substrait");
  const bool wants_sql = asks_for(request, v1::RENDERING_FRAGMENT_SQL) ||
                         asks_for(request, v1::RENDERING_SQL) ||
                         asks_for(request, v1::RENDERING_SQL_REWRITE_ONLY);
  // Substrait's functions have the meanings that its standard gives them, not an engine's. So a
  // query that is to become Substrait is always bound as a translation.
  LogicalQuery query = asks_for(request, v1::RENDERING_SUBSTRAIT) ||
                               asks_for(request, v1::RENDERING_FRAGMENT_SUBSTRAIT)
                           ? sql::bind_query(context, request.sql(), parameters)
                           : sql::bind_for_engine(context, request.sql(), parameters, wants_sql);
  clock.done("sql");
  return query;
}

}  // namespace sextant::server
