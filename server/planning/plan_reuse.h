#pragma once

#include <memory>
#include <string>

#include "server/planning/plan_cache.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

struct PlanningArea;

// One request's use of the plan cache. It does nothing if the request may not be cached.
class PlanReuse {
 public:
  PlanReuse(PlanningArea& area, const Call& call, const v1::PlanRequest& request,
            const Settings& settings);

  // Fills in the response if this very request has been answered, on premises that still hold.
  bool repeat_answer(v1::PlanResponse& response) const;
  void keep_answer(const PlanContext& context, const SqlAdvice& advice,
                   const v1::PlanResponse& response) const;

  // Of the last query that differed from this bound one only in its literals; or null.
  const CachedOutline* find_outline(const PlanContext& context, std::string_view shape);
  // Whether a plan that follows that outline is about as selective and as costly as the first was.
  // Otherwise the new literals may well call for another.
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
  std::string circumstances_;  // all of the request but its query, and the caller's roles
  std::string answer_key_;     // empty if nothing is cached
  std::string outline_key_;
  std::shared_ptr<const CachedOutline> outline_;
};

}  // namespace sextant::server
