#include "server/planning/plan_reuse.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cmath>

#include "optimizer/planner/outline_of.h"
#include "server/planning/plan_call.h"
#include "server/planning/sql_rendering.h"

namespace sextant::server {
namespace {

// Each part is prefixed with its length, so that different lists of parts never give the same key.
void append_part(std::string& key, std::string_view part) {
  absl::StrAppend(&key, part.size(), ":", part);
}

// A dump is not cached because it records the time, nor a race because each entry must be planned
// anew. What-if statistics cannot be part of a key, since equal ones may serialize differently.
bool may_be_cached(const v1::PlanRequest& request) {
  constexpr size_t kLargestRequest = size_t{256} << 10U;
  return !asks_for_dump(request) && request.measuring().race() == 0 &&
         !request.measuring().observes() && request.what_if().empty() &&
         request.ByteSizeLong() <= kLargestRequest;
}

std::string circumstances_of(const Call& call, const v1::PlanRequest& request) {
  std::string key = absl::StrCat(+call.caller.roles, " ", request.has_measuring(),
                                 request.measuring().caps(), request.has_sql());
  for (const int rendering : request.renderings()) absl::StrAppend(&key, ",", rendering);
  absl::InlinedVector<std::pair<std::string_view, std::string_view>, 8> settings(
      request.settings().begin(), request.settings().end());
  std::ranges::sort(settings);
  absl::StrAppend(&key, " ", settings.size(), " ");
  for (const auto& [name, value] : settings) {
    append_part(key, name);
    append_part(key, value);
  }
  append_part(key, request.engine());
  return key;
}

}  // namespace

PlanReuse::PlanReuse(PlanningArea& area, const Call& call, const v1::PlanRequest& request,
                     const Settings& settings)
    : area_(area),
      call_(call),
      request_(request),
      uses_feedback_(settings.feedback != FeedbackMode::Off) {
  if (!area.cache.is_enabled() || !settings.plan_cache || !may_be_cached(request)) return;
  circumstances_ = circumstances_of(call, request);
  answer_key_ = absl::StrCat("answer ", circumstances_);
  append_part(answer_key_, request.has_sql() ? request.sql() : request.substrait());
  for (const v1::Value& value : request.parameters())
    append_part(answer_key_, value.SerializeAsString());
}

template <typename Content>
std::shared_ptr<const Content> PlanReuse::find(std::string_view key) const {
  const std::shared_ptr<const CacheEntry> entry = area_.cache.find(key);
  const Content* content = entry ? std::get_if<Content>(&entry->content) : nullptr;
  if (content == nullptr ||
      !entry->premises.still_hold(
          area_.planner.catalog_version(),
          uses_feedback_ ? area_.planner.learned_rows(call_.caller) : nullptr)) {
    return nullptr;
  }
  // An outline needs no expiry, since the plan that follows it is costed anew.
  if (!std::is_same_v<Content, CachedOutline> && entry->premises.has_expired()) return nullptr;
  return {entry, content};
}

bool PlanReuse::repeat_answer(v1::PlanResponse& response) const {
  if (answer_key_.empty()) return false;
  const auto situation = sql_mode_of(request_) ? find<CachedSituation>(answer_key_) : nullptr;
  std::optional<RunPlan> run;
  if (situation) {
    run = advise_without_planning(area_.history, call_, request_, situation->ticket,
                                  situation->has_side_effects);
    if (!run) return false;
  }
  const auto answer =
      find<CachedAnswer>(run ? absl::StrCat(answer_key_, " ", run->forms_key()) : answer_key_);
  if (!answer || !response.ParseFromString(answer->response)) return false;
  if (run) write_advice(area_.history, call_, request_, *run, answer->verdict, response);
  response.set_reuse(v1::PlanResponse::REUSE_ANSWER);
  return true;
}

void PlanReuse::keep_answer(const PlanContext& context, const SqlAdvice& advice,
                            const v1::PlanResponse& response) const {
  const std::optional<PlanPremises> premises =
      answer_key_.empty() ? std::nullopt : PlanPremises::of(context);
  if (!premises || !advice.is_repeatable) return;
  std::string key = answer_key_;
  if (advice.situation) {
    area_.cache.put(key,
                    {*premises, CachedSituation{*advice.situation, has_side_effects(context)}});
    absl::StrAppend(&key, " ", advice.forms_key);
  }
  area_.cache.put(std::move(key),
                  {*premises, CachedAnswer{response.SerializeAsString(), advice.verdict}});
}

const CachedOutline* PlanReuse::find_outline(const PlanContext& context, std::string_view shape) {
  // Only a plan that becomes SQL has an outline. A request for reasons or a trace needs the whole
  // search, which following an outline would skip.
  if (answer_key_.empty() || !context.statement.is_for_sql || context.settings.isolates_fragments ||
      !context.hints.empty() || context.notes || context.traces ||
      context.settings.cost_seed != 0) {
    return nullptr;
  }
  outline_key_ = absl::StrCat("outline ", circumstances_, shape);
  outline_ = find<CachedOutline>(outline_key_);
  return outline_.get();
}

bool PlanReuse::suits(const CachedOutline& cached, const PlanContext& context,
                      const PhysicalPlan& plan) {
  constexpr double kMostCostRatio = 1.2;
  const double cost = plan.cost.total(context.profile.weights);
  return std::abs(plan.log_selectivity - cached.log_selectivity) <= 1 &&
         cost <= kMostCostRatio * cached.cost && cached.cost <= kMostCostRatio * cost;
}

void PlanReuse::keep_outline(const PlanContext& context, const PhysicalPlan& plan,
                             std::optional<bool> expects_gain) const {
  const std::optional<PlanPremises> premises =
      outline_key_.empty() ? std::nullopt : PlanPremises::of(context);
  if (!premises || !context.reason_to_keep.empty()) return;
  area_.cache.put(outline_key_, {*premises, CachedOutline{outline_of(context, plan),
                                                          plan.cost.total(context.profile.weights),
                                                          plan.log_selectivity, expects_gain}});
}

}  // namespace sextant::server
