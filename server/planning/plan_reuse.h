#pragma once

#include <memory>
#include <string>

#include "server/planning/plan_cache.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

struct PlanningArea;

// One request's use of the plan cache. An exact repeat of a request gets the cached response. A
// query that differs only in its literals, as `WHERE id = 2` does from `WHERE id = 1`, is planned
// by following the cached outline. If the request may not be cached, the methods do nothing.
class PlanReuse {
 public:
  PlanReuse(PlanningArea& area, const Call& call, const v1::PlanRequest& request,
            const Settings& settings);

  // Fills in the response and returns true if the same request has been answered before, and the
  // premises of that answer still hold.
  bool repeat_answer(v1::PlanResponse& response) const;
  void keep_answer(const PlanContext& context, const SqlAdvice& advice,
                   const v1::PlanResponse& response) const;

  // The outline of the last query that differed from this one only in its literals, or null. The
  // query must already be bound in `context`.
  const CachedOutline* find_outline(const PlanContext& context, std::string_view shape);
  // Whether `plan`, which follows the cached outline, has about the same selectivity and cost as
  // the plan that the outline came from. If not, the new literals may well call for a different
  // plan.
  static bool suits(const CachedOutline& cached, const PlanContext& context,
                    const PhysicalPlan& plan);
  void keep_outline(const PlanContext& context, const PhysicalPlan& plan,
                    std::optional<bool> expects_gain) const;

 private:
  template <typename Content>
  std::shared_ptr<const Content> find(std::string_view key) const;

  PlanningArea& area_;
  const Call& call_;
  const v1::PlanRequest& request_;
  bool uses_feedback_;
  // A part of every key: the caller's roles, and the request apart from its query and parameters.
  std::string circumstances_;
  std::string answer_key_;  // empty if the request may not be cached
  std::string outline_key_;
  std::shared_ptr<const CachedOutline> outline_;
};

}  // namespace sextant::server
