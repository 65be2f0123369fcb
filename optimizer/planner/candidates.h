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
  std::string_view recipe;  // for people, such as "rewrite only"; empty if it follows an outline
  Outline outline;
  std::unique_ptr<PlanContext> attempt;  // that made the plan; null for the first attempt
  PhysicalPlan plan;
  SqlBundle bundle;
};

// Plans a native query again in ways that its costs did not favour. Each recipe stands for one way
// in which the cheapest plan may be wrong: the estimates are too low, a variant loses, or the
// engine orders joins better. They are numbered from 0, the likeliest winners first.
class Candidates {
 public:
  static uint32_t recipes();

  // `plan` is the cheapest, which `context` has made of `bound`.
  Candidates(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan,
             SqlMode mode);

  // Without its bundle.
  Candidate cheapest() const;
  // Nothing if the recipe does not apply, or gives what is known or what the engine would do
  // anyway.
  std::optional<Candidate> make(uint32_t recipe, absl::FunctionRef<bool(const Outline&)> is_known);
  // Nothing if, with these literals, only the query as written is sure to give the answer.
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
  Outline outline_;  // of `plan_`
};

}  // namespace sextant
