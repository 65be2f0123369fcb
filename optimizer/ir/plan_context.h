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

// The statement that holds a native query, which goes back to the engine whose dialect it came in.
struct NativeStatement {
  // The whole statement. It is empty if the engine could not run the text as it stands.
  std::string_view text;
  // The text before and after the query, as in INSERT INTO t ... RETURNING id.
  std::string_view before;
  std::string_view after;
  // Whether the request asks for SQL. The original text can then be returned in place of a plan
  // that the engine cannot run.
  bool is_for_sql = false;
};

struct Outline;

// Makes a planning attempt choose another plan than the cheapest, such as one for the history to
// try.
struct Steering {
  enum class Variants : uint8_t { ByCost, None, Eager };

  // The outline to follow, if any. It is read only while the attempt is planning.
  const Outline* outline = nullptr;
  // Each filter's selectivity is raised to this power: with 0.5, one row in 10,000 becomes one in
  // 100.
  double selectivity_power = 1;
  Variants variants = Variants::ByCost;  // also governs the rules that compete by cost
  bool takes_second_form = false;        // take the query's second cheapest form
};

// The inputs from which a request is planned. None of them changes during planning.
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
struct SampleCount {
  double passed = 0;
  double tried = 0;
};
using SampleCounts = absl::flat_hash_map<ExprVector, std::optional<SampleCount>>;

// One attempt to plan a query. Plans point into it.
//
// A query is bound once, and may then be planned several times under different settings, for
// example to learn what plan an engine would choose unaided. The attempts share the inputs and the
// bound query. Each has its own record of what it did, so none can disturb another.
class PlanContext {
  struct Shared {
    const PlanningInputs inputs;
    PlanBuilder builder;
    NativeStatement statement;
    std::vector<Hint> hints;
    std::vector<std::shared_ptr<const Table>> sampled_tables;
    SampleCounts sample_counts;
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
  // Copies of the query's tables that had no statistics, with statistics that the server has since
  // sampled.
  std::vector<std::shared_ptr<const Table>>& sampled_tables = shared_->sampled_tables;
  SampleCounts& sample_counts =
      shared_->sample_counts;  // shared, since every attempt would get the same counts

  // What this attempt has done.
  std::vector<std::string> warnings;
  std::vector<std::string_view> fired_rules;  // the rules that changed the plan, in order
  bool traces = settings.cost_trace;
  std::vector<TracedEstimate> trace;  // filled only if `traces` is set
  std::unique_ptr<PlanNotes> notes;   // null unless they are wanted
  // Why only the original text is sure to give the engine's own answer. Empty if there is no
  // reason.
  std::string reason_to_keep;

  // The table's copy with sampled statistics if there is one, and otherwise the table itself.
  const Table& described(const Table& table) const;
  uint32_t segments() const { return settings.segments.value_or(profile.segments); }
  // Whether `disabled_rules` leaves the optional rule on.
  bool rule_enabled(std::string_view rule) const;
  // Both ignore a rule or a message that is already recorded.
  void note_fired(std::string_view rule);
  void warn(std::string message);
  // Makes the original text the SQL that goes back to the query's own engine. The query is still
  // planned. Only the first reason is kept.
  void keep_original(std::string_view reason) {
    if (reason_to_keep.empty()) reason_to_keep = reason;
  }
};

}  // namespace sextant
