#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>
#include <string_view>

#include "optimizer/emit/sql_bundle.h"
#include "optimizer/ir/outline.h"

namespace sextant {

// One way for an engine to run a query, whose time is worth measuring.
struct Candidate {
  // A name for display, such as "rewrite only". Empty if the candidate follows a given outline.
  std::string_view recipe;
  Outline outline;
  std::unique_ptr<PlanContext> attempt;  // the context that made the plan; null for the first
  PhysicalPlan plan;
  SqlBundle bundle;
};

// Plans a native query again in ways that its costs did not favour. Each recipe stands for one way
// in which the cheapest plan may be wrong: the estimates are off, a variant loses, or the engine
// orders joins better. Recipes are numbered from 0, with the likeliest winners first.
class Candidates {
 public:
  static uint32_t recipes();

  // `plan` is the cheapest plan for the query `bound`, and was made with `context`.
  Candidates(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan,
             SqlMode mode);

  // The cheapest plan as a candidate, with its bundle not yet rendered.
  Candidate cheapest() const;
  // Makes the candidate for a recipe. Returns nothing if the recipe does not apply, gives an
  // outline that is already known, or gives what the engine would do anyway.
  std::optional<Candidate> make(uint32_t recipe, absl::FunctionRef<bool(const Outline&)> is_known);
  // Makes the candidate that follows an outline. Returns nothing if, with this query's literals,
  // only the query as written is sure to give the right answer.
  std::optional<Candidate> follow(const Outline& outline);

 private:
  Candidate planned(Settings settings, const Steering& steering);
  PlanContext& attempt_of(const Candidate& candidate) {
    return candidate.attempt ? *candidate.attempt : context_;
  }
  bool adds_to_engine(const Candidate& candidate);
  bool render(Candidate& candidate);

  PlanContext& context_;
  const LogicalQuery& bound_;
  const PhysicalPlan& plan_;
  SqlMode mode_;
  Outline outline_;  // the outline of `plan_`
};

}  // namespace sextant
