#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <string>
#include <string_view>
#include <vector>

#include "optimizer/catalog/declared_function.h"
#include "optimizer/ir/logical.h"

namespace sextant {

// Actual rows, by the fingerprint of what produced them.
using LearnedRows = absl::flat_hash_map<uint64_t, double>;

struct RewriteStep {
  std::string_view rule;
  LogicalQuery before;
  LogicalQuery after;
};

// A record of the planning, from which a plan can be explained or reproduced.
struct PlanNotes {
  std::vector<RewriteStep> steps;
  // What the planning read from the catalog and from feedback, besides tables.
  absl::flat_hash_set<const View*> views;
  absl::flat_hash_set<const DeclaredFunction*> functions;
  absl::flat_hash_set<std::string> engine_functions;
  LearnedRows learned_rows;
};

}  // namespace sextant
