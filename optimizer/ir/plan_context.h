#pragma once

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
  // Why only the text as written is sure to give the engine's own answer; or empty.
  std::string reason_to_keep;
};

// All that the stages of planning one query share. Plans point into it.
struct PlanContext {
  Snapshot catalog;
  EngineProfile profile;
  Settings settings;
  std::shared_ptr<const LearnedRows> learned_rows;  // may be null
  // Called now and then; throws to stop the planning.
  std::function<void()> check_cancelled = [] {};

  PlanBuilder builder;
  NativeStatement statement;
  std::vector<Hint> hints;  // at most kMaxHints
  std::vector<std::string> warnings;
  std::vector<std::string_view> fired_rules;  // those that changed the plan, in order
  std::vector<TracedEstimate> trace;          // if the settings ask for it
  std::unique_ptr<PlanNotes> notes;           // null unless they are wanted

  uint32_t segments() const { return settings.segments.value_or(profile.segments); }
  // Whether `disabled_rules` leaves the optional rule on.
  bool rule_enabled(std::string_view rule) const;
  // Both ignore a repeat.
  void note_fired(std::string_view rule);
  void warn(std::string message);
  // The query is planned, but SQL for its own engine is its text as written. The first reason
  // stands.
  void keep_original(std::string_view reason) {
    if (statement.reason_to_keep.empty()) statement.reason_to_keep = reason;
  }
};

}  // namespace sextant
