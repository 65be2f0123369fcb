#include "optimizer/search/hint_ledger.h"

#include <absl/strings/str_cat.h>

#include "optimizer/search/search.h"

namespace sextant {
namespace {

std::string_view why_impossible(const Hint& hint, const PlanContext& context) {
  const EngineProfile& profile = context.profile;
  const bool looks_up = profile.lookup_join && context.rule_enabled(kLookupJoin);
  switch (hint.kind) {
    case HintKind::HashJoin:
    case HintKind::Build:
      if (!profile.hash_join) return "the engine has no hash join";
      return hint.kind == HintKind::HashJoin
                 ? "the join has no equality"
                 : "the join has no equality, or is of a kind that must build its other input";
    case HintKind::MergeJoin:
      return profile.merge_join && context.rule_enabled(kMergeJoin)
                 ? "a merge takes an inner, left, semi or anti join on equal columns"
                 : "the engine has no merge join";
    case HintKind::LookupJoin:
      return looks_up
                 ? "no index starts with the join's keys, or the join keeps all of the table's rows"
                 : "the engine has no lookup join";
    case HintKind::Index:
      return looks_up || profile.index_scan ? "no filter or join gives its first column a value"
                                            : "the engine reads no index";
    case HintKind::Broadcast:
    case HintKind::Redistribute:
      if (context.segments() == 1) return "the plan is for one segment";
      return hint.kind == HintKind::Broadcast
                 ? "the rows meet without a motion, or the join keeps this input's unmatched rows"
                 : "the rows meet without a motion, or the join has no equality";
    default: return "an outer, semi or anti join cannot move there";
  }
}

}  // namespace

void HintLedger::warn(PlanContext& context) const {
  for (size_t i = 0; i < context.hints.size(); ++i) {
    if ((placed & ~broken & hint_bit(i)) != 0) continue;
    const Hint& hint = context.hints[i];
    std::string_view reason = "it contradicts another hint";
    if ((placed & hint_bit(i)) == 0) {
      reason = hint.kind == HintKind::Index ? why_impossible(hint, context)
                                            : "its tables take no part in one tree of joins";
    } else if ((possible & hint_bit(i)) == 0) {
      reason = why_impossible(hint, context);
    }
    context.warn(absl::StrCat("the hint ", hint.text, " is not obeyed: ", reason));
  }
}

std::optional<size_t> find_hint(const PlanContext& context, HintKind kind, const TableRef& table) {
  for (size_t i = 0; i < context.hints.size(); ++i) {
    const Hint& hint = context.hints[i];
    if (hint.kind == kind && hint.mentions == ColumnSet{table.mention}) return i;
  }
  return {};
}

bool may_use_index(const PlanContext& context, const TableRef& table, const Index& index) {
  const std::optional<size_t> named = find_hint(context, HintKind::Index, table);
  return !find_hint(context, HintKind::NoIndex, table) &&
         (!named || context.hints[*named].index == index.name);
}

}  // namespace sextant
