#include "server/history/advice.h"

#include <algorithm>
#include <list>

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

// The advice for one request.
class Consultation {
 public:
  Consultation(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan,
               SqlMode mode, Ticket ticket)
      : context_(context),
        bound_(bound),
        plan_(plan),
        mode_(mode),
        ticket_(std::move(ticket)),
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
    is_race_ = true;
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

  std::optional<Candidate> write_sql(v1::PlanResponse& response, bool reports) {
    std::optional<Candidate> planned = form(kPlannedForm);
    const std::optional<Candidate> other = form(kOtherForm);
    if (ticket_.forms_size() > 1 + (planned ? 1 : 0) + (other ? 1 : 0)) {
      planned.reset();
      ticket_.mutable_forms()->DeleteSubrange(1, ticket_.forms_size() - 1);
      steps_ = {{}};
    }
    v1::SqlBundle& sql = *response.mutable_sql();
    if (planned) {
      write_bundle(context_, planned->bundle, sql);
      if (other) write_bundle(context_, other->bundle, *response.mutable_advice()->mutable_other());
    } else {
      write_bundle(context_, render_sql(context_, plan_, mode_), sql);
      if (steps_.empty() && !is_race_) advise_by_cost(reports);
    }
    sql.set_keep_original(steps_.empty() || steps_.front().form == 0);
    return planned;
  }

  void write_advice(Tickets& tickets, v1::RunAdvice& advice) {
    for (const history::Step& step : steps_) {
      v1::RunAdvice::Step& out = *advice.add_steps();
      out.set_form(static_cast<v1::RunAdvice::Form>(step.form + 1));
      out.set_cap_seconds(step.cap_seconds);
      out.set_least_cap_seconds(step.least_cap_seconds);
    }
    advice.set_shape(shape_name(ticket_.shape()));
    if (ticket_.forms_size() > kPlannedForm)
      advice.set_candidate(ticket_.forms(kPlannedForm).name());
    advice.set_ticket(tickets.issue(ticket_));
  }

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

  void advise_by_cost(bool reports) {
    steps_ = {{}};
    if (!is_advised_by_cost(context_, bound_, plan_)) return;
    steps_.front().form = kPlannedForm;
    if (reports) *ticket_.add_forms() = stored(candidates_.cheapest());
  }

  PlanContext& context_;
  const LogicalQuery& bound_;
  const PhysicalPlan& plan_;
  SqlMode mode_;
  Ticket ticket_;
  Candidates candidates_;
  history::Shape shape_;
  std::list<Candidate> made_;
  std::vector<history::Step> steps_;
  bool is_race_ = false;
};

}  // namespace

std::optional<Candidate> advise_sql(HistoryArea& area, const Call& call,
                                    const v1::PlanRequest& request, PlanContext& context,
                                    const LogicalQuery& bound, const PhysicalPlan& plan,
                                    v1::PlanResponse& response) {
  const std::optional<SqlMode> mode = sql_mode_of(request);
  if (!mode) return {};
  const uint32_t race = request.measuring().race();
  if (race > 0) authorize(call.caller, kReportRun);
  if (!has_history(context, request)) {
    write_sql_by_cost(context, bound, plan, *mode, *response.mutable_sql());
    return {};
  }
  const bool reports = request.has_measuring() && may(call.caller, kReportRun);
  Consultation consultation(context, bound, plan, *mode,
                            ticket_for(context, request.sql(), plan, *mode));
  if (race > 0) {
    consultation.enter_race(race);
  } else if (request.measuring().observes()) {
    consultation.observe();
  } else {
    consultation.consult(area.shapes, reports && request.measuring().caps());
  }
  std::optional<Candidate> planned = consultation.write_sql(response, reports);
  if (reports) consultation.write_advice(area.tickets, *response.mutable_advice());
  return planned;
}

}  // namespace sextant::server
