#include "server/planning/plan_call.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <set>

#include "optimizer/emit/substrait_export.h"
#include "optimizer/explain/html/plan_html.h"
#include "optimizer/explain/plan_dot.h"
#include "optimizer/explain/plan_text.h"
#include "optimizer/explain/reasons_text.h"
#include "optimizer/explain/trace_text.h"
#include "optimizer/planner/planner.h"
#include "optimizer/sql/parse/shape.h"
#include "optimizer/types/printable.h"
#include "optimizer/wire/plan_message.h"
#include "server/access/policy.h"
#include "server/history/advice.h"
#include "server/planning/dump.h"
#include "server/planning/fragment_rendering.h"
#include "server/planning/plan_reuse.h"
#include "server/planning/sql_rendering.h"
#include "server/planning/stages.h"
#include "server/planning/what_if.h"
#include "server/request.h"

namespace sextant::server {
namespace {

void take_notes_if_needed(PlanContext& context, const v1::PlanRequest& request) {
  const bool wants_page = asks_for(request, v1::RENDERING_HTML);
  context.traces |= wants_page;
  if (wants_page || asks_for(request, v1::RENDERING_REASONS) || asks_for_dump(request)) {
    context.notes = std::make_unique<PlanNotes>();
  }
}

// Writes the plan and each requested rendering, except for the SQL and the dump.
void write_response(PlanContext& context, const PhysicalPlan& plan, const v1::PlanRequest& request,
                    bool may_show_values, v1::PlanResponse& response) {
  write_plan(context, plan, response);
  if (asks_for_fragment_queries(request)) write_fragment_queries(context, plan, request, response);
  for (const int rendering : std::set(request.renderings().begin(), request.renderings().end())) {
    context.check_cancelled();
    switch (rendering) {
      case v1::RENDERING_TEXT:
        response.set_text(printable(render_text(context, plan) +
                                    (context.traces ? "\n" + render_trace(context) : "")));
        break;
      case v1::RENDERING_SUBSTRAIT: response.set_substrait(export_substrait(context, plan)); break;
      case v1::RENDERING_DOT: response.set_dot(render_dot(context, plan)); break;
      case v1::RENDERING_HTML:
        response.set_html(render_html(context, plan, may_show_values));
        break;
      case v1::RENDERING_REASONS:
        response.set_reasons(printable(render_reasons(context, plan)));
        break;
      case v1::RENDERING_SQL:
      case v1::RENDERING_SQL_REWRITE_ONLY:
      case v1::RENDERING_FRAGMENT_SQL:
      case v1::RENDERING_FRAGMENT_SUBSTRAIT:
      case v1::RENDERING_DUMP:
      case v1::RENDERING_DUMP_WITH_VALUES: break;
      default:
        throw Error(ErrorCode::Unimplemented, absl::StrCat("there is no rendering ", rendering));
    }
  }
}

PlanningInputs inputs_of(PlanningArea& area, const Call& call, const v1::PlanRequest& request) {
  PlanningInputs inputs =
      area.planner.inputs_for(call, read_settings(request.settings()), request.engine());
  inputs.settings.isolates_fragments = asks_for_fragment_queries(request);
  for (const v1::WhatIf& change : request.what_if()) {
    call.check();
    suppose(inputs, change);
  }
  return inputs;
}

}  // namespace

bool answer_from_cache(PlanningArea& area, const Call& call, const v1::PlanRequest& request,
                       v1::PlanResponse& response) {
  StageClock clock;
  if (!PlanReuse(area, call, request, read_settings(request.settings())).repeat_answer(response))
    return false;
  clock.done("cache");
  response.set_planning_micros(clock.micros());
  area.metrics.count_plan(Metrics::CacheUse::Answer);
  return true;
}

void answer(PlanningArea& area, const Call& call, const v1::PlanRequest& request,
            v1::PlanResponse& response) {
  StageClock clock;
  const bool dumps_values = asks_for(request, v1::RENDERING_DUMP_WITH_VALUES);
  if (dumps_values) authorize(call.caller, kReadValues);
  PlanContext first(inputs_of(area, call, request));
  PlanReuse reuse(area, call, request, first.settings);
  take_notes_if_needed(first, request);
  const LogicalQuery bound = read_query(first, request, clock);
  call.sql = request.sql();
  call.dialect = first.settings.dialect;
  const std::string shape =
      first.statement.is_for_sql ? sql::shape_text(request.sql(), first.settings.dialect) : "";

  PhysicalPlan plan;
  const CachedOutline* outline = reuse.find_outline(first, shape);
  std::optional<PlanContext> following;
  try {
    if (outline != nullptr) {
      following.emplace(first, first.settings, Steering{.outline = &outline->outline});
      following->warnings = first.warnings;
      plan = area.planner.plan(call.caller, *following, bound, clock);
      if (!PlanReuse::suits(*outline, *following, plan)) following.reset();
    }
    if (!following) plan = area.planner.plan(call.caller, first, bound, clock);
  } catch (const Error& error) {
    call.check();
    if (!asks_for_dump(request)) throw;
    response.add_warnings(absl::StrCat("planning failed: ", printable(error.what())));
    write_dump(first, request, error.what(), dumps_values, response);
    return;
  }
  PlanContext& context = following ? *following : first;
  response.set_planning_micros(clock.report(area.metrics));
  const SqlAdvice advice = advise_sql(area.history, call, request, {context, bound, plan, shape},
                                      following ? outline->expects_gain : std::nullopt, response);
  const std::optional<Candidate>& chosen = advice.candidate;
  write_response(chosen && chosen->attempt ? *chosen->attempt : context,
                 chosen ? chosen->plan : plan, request, may(call.caller, kReadValues), response);
  if (asks_for_dump(request)) {
    write_dump(context, request, render_text(context, plan), dumps_values, response);
  }

  reuse.keep_answer(context, advice, response);
  if (following) {
    response.set_reuse(v1::PlanResponse::REUSE_OUTLINE);
  } else {
    reuse.keep_outline(context, plan, advice.verdict.expects_gain);
  }
  area.metrics.count_plan(following ? Metrics::CacheUse::Outline : Metrics::CacheUse::None);
}

v1::PlanResponse replay(std::string_view dump, const v1::PlanRequest& wishes) {
  Problem problem = read_dump(dump);
  Settings dumped_settings = problem.inputs.settings;
  for (const auto& [name, value] : wishes.settings()) problem.inputs.settings.set(name, value);
  PlanContext context(std::move(problem.inputs));
  take_notes_if_needed(context, wishes);
  StageClock clock;
  const LogicalQuery bound = read_query(context, problem.request, clock);
  const PhysicalPlan plan = plan_query(context, bound);
  clock.done("plan");

  v1::PlanResponse response;
  response.set_planning_micros(clock.micros());
  if (const std::optional<SqlMode> mode = sql_mode_of(wishes))
    write_sql_by_cost(context, bound, plan, *mode, *response.mutable_sql());
  write_response(context, plan, wishes, /*may_show_values=*/true, response);
  const PlanContext as_dumped(context, std::move(dumped_settings));
  if (const std::string text = render_text(as_dumped, plan); text != problem.plan) {
    response.add_warnings(
        absl::StrCat(problem.plan_differs ? effect_of_values(problem.plan, text)
                                          : "a setting, the build or the dump has changed the plan",
                     "; the dump also holds the server's"));
  }
  return response;
}

}  // namespace sextant::server
