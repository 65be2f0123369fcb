#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cmath>

#include "optimizer/ir/physical_tools.h"
#include "optimizer/ir/verifier.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

// Whether the instances of a fragment with the locus `fragment` can run a node with the locus
// `node`.
bool can_run_in(LocusKind fragment, LocusKind node) {
  if (node == fragment || node == LocusKind::General) return true;
  if (node == LocusKind::SegmentGeneral)
    return fragment == LocusKind::SingleQE || is_partitioned(fragment);
  return is_partitioned(fragment) && (is_partitioned(node) || node == LocusKind::Replicated);
}

void verify_node(const Fragment& fragment, const PlanNode* node) {
  const auto require = [&](bool holds, std::string_view fault) {
    if (!holds)
      throw Error(ErrorCode::Internal, absl::StrCat("malformed plan: node ", node->id, " ", fault));
  };
  ColumnSet available = columns_introduced(node->op);
  for (const PlanNode* input : node->inputs) available |= input->columns;
  require(available.contains(columns_named(node->op)), "reads a column that it is not given");
  require(available.contains(node->columns), "emits a column that it does not have");
  require(can_run_in(fragment.root->locus.kind, node->locus.kind),
          "cannot run where its fragment does");
  if (const auto* scan = node->as<WorkScan>()) {
    bool enclosed = false;
    for_each_node(fragment, [&](const PlanNode* other) {
      enclosed |= other->as<Recursion>() != nullptr && other->as<Recursion>()->table == scan->table;
    });
    require(enclosed, "reads the work table of another fragment");
  }
  require(std::isfinite(node->rows) && node->rows >= 0 && std::isfinite(node->cost.cpu),
          "has no sound estimate");
}

}  // namespace

void verify(const PhysicalPlan& plan) {
  for (const Fragment& fragment : plan.fragments) {
    for_each_node(fragment, [&](const PlanNode* node) { verify_node(fragment, node); });
  }
  const PlanNode* root = plan.root();
  const auto is_emitted = [&](const ResultColumn& result) {
    return root->columns.contains(result.column);
  };
  if (plan.fragments.back().instances != 1 || !std::ranges::all_of(plan.result, is_emitted)) {
    throw Error(ErrorCode::Internal, "malformed plan: the coordinator does not get the result");
  }
}

}  // namespace sextant
