#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/catalog/engine_profile.h"
#include "optimizer/catalog/settings.h"
#include "optimizer/catalog/snapshot.h"
#include "optimizer/ir/estimate_trace.h"
#include "optimizer/ir/hint.h"
#include "optimizer/ir/plan_builder.h"
#include "optimizer/ir/plan_notes.h"

namespace sextant {

// What surrounds a query that goes back to the engine whose dialect it came in.
struct NativeStatement {
  std::string_view text;  // all of it; empty if the engine could not run it as it stands
  // Around the query, as in INSERT INTO t ... RETURNING id.
  std::string_view before;
  std::string_view after;
  bool is_for_sql = false;  // so its text can stand in for a plan that the engine cannot take
};

struct Outline;

// Leads an attempt to another plan than the cheapest.
struct Steering {
  enum class Variants : uint8_t { ByCost, None, Eager };

  const Outline* outline = nullptr;  // to follow; read only while the attempt plans
  // Each filter's selectivity is raised to it: with 0.5, one row in 10,000 becomes one in 100.
  double selectivity_power = 1;
  Variants variants = Variants::ByCost;  // and the rewrites that compete by cost
  bool takes_second_form = false;        // of the query, by cost
};

// What a request is planned from. None of it changes while that goes on.
struct PlanningInputs {
  Snapshot catalog;
  EngineProfile profile;
  Settings settings;
  Limits limits;
  std::shared_ptr<const LearnedRows> learned_rows;  // may be null
  // Called now and then; throws to stop the planning.
  std::function<void()> check_cancelled = [] {};
};

// How many rows of a table's sample some conjuncts were tried on, and how many passed.
struct Trial {
  double passed = 0;
  double tried = 0;
};
using Trials = absl::flat_hash_map<ExprVector, std::optional<Trial>>;

// One attempt to plan a query. Plans point into it.
//
// A query is bound once, and may then be planned several times under other settings, as it is to
// learn what an engine would make of it unaided. The attempts share the inputs and the bound query.
// Each has its own record of what it did, so none can disturb another.
class PlanContext {
  struct Shared {
    const PlanningInputs inputs;
    PlanBuilder builder;
    NativeStatement statement;
    std::vector<Hint> hints;
    std::vector<std::shared_ptr<const Table>> sampled_tables;
    Trials trials;
  };
  std::shared_ptr<Shared> shared_;

 public:
  explicit PlanContext(PlanningInputs given = {});
  // Another attempt at the query that `first` has bound.
  PlanContext(const PlanContext& first, Settings other_settings, Steering other_steering = {});
  PlanContext(const PlanContext&) = delete;
  PlanContext& operator=(const PlanContext&) = delete;

  const PlanningInputs& inputs = shared_->inputs;
  const Snapshot& catalog = inputs.catalog;
  const EngineProfile& profile = inputs.profile;
  const Settings settings = inputs.settings;
  const Steering steering;
  const std::function<void()>& check_cancelled = inputs.check_cancelled;

  // The bound query.
  PlanBuilder& builder = shared_->builder;
  NativeStatement& statement = shared_->statement;
  std::vector<Hint>& hints = shared_->hints;  // at most kMaxHints
  // Those of its tables that had no statistics, with the ones that the server has drawn since.
  std::vector<std::shared_ptr<const Table>>& sampled_tables = shared_->sampled_tables;
  Trials& trials = shared_->trials;  // these come out the same in every attempt

  // What this attempt has done.
  std::vector<std::string> warnings;
  std::vector<std::string_view> fired_rules;  // those that changed the plan, in order
  bool traces = settings.cost_trace;
  std::vector<TracedEstimate> trace;  // if it traces
  std::unique_ptr<PlanNotes> notes;   // null unless they are wanted
  // Why only the text as written is sure to give the engine's own answer; or empty.
  std::string reason_to_keep;

  // The table with the best statistics that are known of it.
  const Table& described(const Table& table) const;
  uint32_t segments() const { return settings.segments.value_or(profile.segments); }
  // Whether `disabled_rules` leaves the optional rule on.
  bool rule_enabled(std::string_view rule) const;
  // Both ignore a repeat.
  void note_fired(std::string_view rule);
  void warn(std::string message);
  // The query is planned, but SQL for its own engine is its text as written. The first reason
  // stands.
  void keep_original(std::string_view reason) {
    if (reason_to_keep.empty()) reason_to_keep = reason;
  }
};

}  // namespace sextant
