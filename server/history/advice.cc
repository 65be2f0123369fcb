#include "server/history/advice.h"

#include <algorithm>
#include <list>

#include <absl/strings/str_cat.h>
#include "optimizer/planner/expected_gain.h"
#include "server/access/policy.h"
#include "server/history/shape_of.h"
#include "server/planning/sql_rendering.h"
#include "statsstore/history/outline_record.h"
#include "statsstore/history/policy.h"

namespace sextant::server {
namespace {

using history::StoredCandidate;
using history::Ticket;

// Positions in a ticket's forms.
constexpr int kPlannedForm = 1;
constexpr int kOtherForm = 2;

// Whether the plan history applies. It does not override hints, which are their author's decision,
// and it skips a translated query, which has no original to fall back on.
bool has_history(const PlanContext& context, const v1::PlanRequest& request) {
  return context.settings.use_plan == PlanUse::Measured && context.statement.is_for_sql &&
         context.hints.empty() && request.what_if().empty() && context.settings.cost_seed == 0;
}

bool reports_runs(const Call& call, const v1::PlanRequest& request) {
  return request.has_measuring() && may(call.caller, kReportRun);
}

bool can_cap(const Call& call, const v1::PlanRequest& request) {
  return reports_runs(call, request) && request.measuring().caps();
}

// Works out the advice for one request, planning other candidates as the history needs them.
class Consultation {
 public:
  Consultation(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan,
               SqlMode mode, Ticket ticket)
      : context_(context),
        bound_(bound),
        plan_(plan),
        mode_(mode),
        run_{std::move(ticket)},
        candidates_(context, bound, plan, mode) {}

  void consult(const ShapeStore& shapes, bool caps) {
    shapes.read(ticket_.shape(), shape_);
    const auto next = [this](history::LiteralClass& literals) { return next_candidate(literals); };
    steps_ = history::advise(shape_, caps && !has_side_effects(context_), next, ticket_);
  }

  void observe() {
    ticket_.set_purpose(Ticket::PURPOSE_OBSERVED);
    ticket_.set_estimated_gain(static_cast<float>(estimated_gain(context_, bound_, plan_)));
    ticket_.add_forms();
    steps_ = {{}};
  }

  void enter_race(uint32_t number) {
    ticket_.set_purpose(Ticket::PURPOSE_RACE);
    ticket_.add_forms();
    const auto is_known = [&](const Outline& outline) {
      return std::ranges::contains(made_, outline, &Candidate::outline);
    };
    for (uint32_t recipe = 0; recipe < Candidates::recipes() && made_.size() < number; ++recipe) {
      if (std::optional<Candidate> made = candidates_.make(recipe, is_known))
        made_.push_back(std::move(*made));
      ticket_.set_recipes_used(recipe + 1);
    }
    if (made_.size() < number || has_side_effects(context_)) return;
    *ticket_.add_forms() = stored(made_.back());
    steps_.push_back({kPlannedForm});
  }

  // Writes the SQL of the advised forms. write_advice() sets `keep_original` and the steps later.
  void write_sql(v1::PlanResponse& response, SqlAdvice& advice) {
    advice.forms_key = run_.forms_key();
    std::optional<Candidate> planned = form(kPlannedForm);
    const std::optional<Candidate> other = form(kOtherForm);
    advice.is_repeatable = !has_made_candidates_;
    if (ticket_.forms_size() > 1 + (planned ? 1 : 0) + (other ? 1 : 0)) {
      planned.reset();
      ticket_.mutable_forms()->DeleteSubrange(1, ticket_.forms_size() - 1);
      steps_ = {{}};
      advice.is_repeatable = false;
    }
    v1::SqlBundle& sql = *response.mutable_sql();
    if (planned) {
      write_bundle(context_, planned->bundle, sql);
      if (other) write_bundle(context_, other->bundle, *response.mutable_advice()->mutable_other());
    } else {
      write_bundle(context_, render_sql(context_, plan_, mode_), sql);
      if (steps_.empty() && ticket_.purpose() != Ticket::PURPOSE_RACE) ask_cost(advice.verdict);
    }
    advice.candidate = std::move(planned);
  }

  RunPlan& run() { return run_; }

 private:
  static StoredCandidate stored(const Candidate& candidate) {
    StoredCandidate result;
    result.set_name(candidate.recipe);
    result.set_outline(encode_outline(candidate.outline));
    return result;
  }

  // Each recipe plans the query again, so one call tries only a few recipes.
  std::optional<StoredCandidate> next_candidate(history::LiteralClass& literals) {
    constexpr uint32_t kMostInOneCall = 4;
    has_made_candidates_ = true;
    const auto is_known = [&](const Outline& outline) {
      const std::string bytes = encode_outline(outline);
      return std::ranges::any_of(shape_.candidates(), [&](const StoredCandidate& known) {
        return known.outline() == bytes &&
               history::find_timing(literals, known.number()) != nullptr;
      });
    };
    std::optional<Candidate> made;
    uint32_t recipe = literals.recipes_used();
    const uint32_t end = std::min(recipe + kMostInOneCall, Candidates::recipes());
    while (!made && recipe < end) made = candidates_.make(recipe++, is_known);
    literals.set_recipes_used(recipe < Candidates::recipes() ? recipe : history::kAllRecipes);
    if (!made) return {};
    return stored(made_.emplace_back(std::move(*made)));
  }

  std::optional<Candidate> form(int position) {
    if (position >= ticket_.forms_size()) return {};
    const Outline outline = decode_outline(ticket_.forms(position).outline());
    const auto made = std::ranges::find(made_, outline, &Candidate::outline);
    if (made != made_.end()) return std::move(*made);
    return candidates_.follow(outline);
  }

  void ask_cost(CostVerdict& verdict) {
    if (!verdict.expects_gain || !context_.reason_to_keep.empty())
      verdict.expects_gain = is_advised_by_cost(context_, bound_, plan_);
    if (*verdict.expects_gain) verdict.cheapest = stored(candidates_.cheapest());
  }

  PlanContext& context_;
  const LogicalQuery& bound_;
  const PhysicalPlan& plan_;
  SqlMode mode_;
  RunPlan run_;
  Ticket& ticket_ = run_.ticket;
  std::vector<history::Step>& steps_ = run_.steps;
  Candidates candidates_;
  history::Shape shape_;
  std::list<Candidate> made_;
  bool has_made_candidates_ = false;
};

}  // namespace

std::string RunPlan::forms_key() const {
  std::string key = steps.empty() ? "by cost" : "measured";
  for (const StoredCandidate& form : ticket.forms())
    absl::StrAppend(&key, " ", form.outline().size(), ":", form.outline());
  return key;
}

SqlAdvice advise_sql(HistoryArea& area, const Call& call, const v1::PlanRequest& request,
                     const PlannedQuery& query, std::optional<bool> expects_gain,
                     v1::PlanResponse& response) {
  const auto& [context, bound, plan, shape] = query;
  const std::optional<SqlMode> mode = sql_mode_of(request);
  if (!mode) return {};
  const uint32_t race = request.measuring().race();
  if (race > 0) authorize(call.caller, kReportRun);
  if (!has_history(context, request)) {
    write_sql_by_cost(context, bound, plan, *mode, *response.mutable_sql());
    return {};
  }
  SqlAdvice advice{.verdict = {expects_gain}, .situation = ticket_for(context, shape, plan, *mode)};
  Consultation consultation(context, bound, plan, *mode, *advice.situation);
  if (race > 0) {
    consultation.enter_race(race);
  } else if (request.measuring().observes()) {
    consultation.observe();
  } else {
    consultation.consult(area.shapes, can_cap(call, request));
  }
  consultation.write_sql(response, advice);
  write_advice(area, call, request, consultation.run(), advice.verdict, response);
  return advice;
}

std::optional<RunPlan> advise_without_planning(HistoryArea& area, const Call& call,
                                               const v1::PlanRequest& request,
                                               const Ticket& situation, bool has_side_effects) {
  RunPlan run{situation};
  history::Shape shape;
  area.shapes.read(situation.shape(), shape);
  bool wants_candidate = false;
  const auto next = [&](history::LiteralClass& literals) -> std::optional<StoredCandidate> {
    wants_candidate = true;
    literals.set_recipes_used(history::kAllRecipes);
    return {};
  };
  run.steps = history::advise(shape, can_cap(call, request) && !has_side_effects, next, run.ticket);
  return wants_candidate ? std::nullopt : std::optional(std::move(run));
}

void write_advice(HistoryArea& area, const Call& call, const v1::PlanRequest& request, RunPlan& run,
                  const CostVerdict& verdict, v1::PlanResponse& response) {
  if (run.steps.empty() && run.ticket.purpose() != Ticket::PURPOSE_RACE) {
    const bool runs_plan = verdict.expects_gain.value_or(false);
    run.steps.push_back({runs_plan ? size_t{kPlannedForm} : 0});
    if (runs_plan) *run.ticket.add_forms() = verdict.cheapest;
  }
  response.mutable_sql()->set_keep_original(run.steps.empty() || run.steps.front().form == 0);
  if (!reports_runs(call, request)) return;
  v1::RunAdvice& advice = *response.mutable_advice();
  advice.clear_steps();
  for (const history::Step& step : run.steps) {
    v1::RunAdvice::Step& out = *advice.add_steps();
    out.set_form(static_cast<v1::RunAdvice::Form>(step.form + 1));
    out.set_cap_seconds(step.cap_seconds);
    out.set_least_cap_seconds(step.least_cap_seconds);
  }
  advice.set_shape(shape_name(run.ticket.shape()));
  advice.set_candidate(
      run.ticket.forms_size() > kPlannedForm ? run.ticket.forms(kPlannedForm).name() : "");
  advice.set_ticket(area.tickets.issue(run.ticket));
}

}  // namespace sextant::server
