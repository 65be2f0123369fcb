#include "optimizer/search/joins/runners_up.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "optimizer/search/joins/join_hints.h"

namespace sextant {
namespace {

constexpr size_t kRunnersUpShown = 3;

auto way_of(const JoinCandidate& join) {
  const bool looks_up = join.lookup != nullptr;
  return std::tuple(join.left.relations, join.left.move, join.right.move, looks_up,
                    looks_up ? JoinMethod::Hash : join.method, join.build);
}

std::string name_of_relation(const LogicalNode* node) {
  bool is_table = true;
  for (; !node->inputs.empty(); node = node->input()) {
    is_table &= node->as<Filter>() != nullptr || node->as<Project>() != nullptr;
  }
  const auto* scan = node->as<Scan>();
  if (const auto* spool = node->as<CteScan>()) return absl::StrCat("spool ", spool->cte);
  if (scan == nullptr) return "constant rows";
  return absl::StrCat(is_table ? "" : "a subquery over ", scan->source.alias);
}

double without_penalties(const JoinCandidate& join) {
  return join.total - (kBrokenHintCost * std::popcount(join.broken_hints));
}

}  // namespace

void RunnersUp::note(const JoinCandidate& candidate) {
  std::vector<JoinCandidate>& best = by_set_[candidate.left.relations | candidate.right.relations];
  if (const auto twin = std::ranges::find(best, way_of(candidate), way_of); twin != best.end()) {
    if (twin->total <= candidate.total) return;
    best.erase(twin);
  }
  best.insert(std::ranges::upper_bound(best, candidate.total, {}, &JoinCandidate::total),
              candidate);
  if (best.size() > kRunnersUpShown + 1) best.pop_back();
}

std::span<const JoinOption> RunnersUp::options(const JoinCandidate& chosen, Arena& arena) const {
  std::vector<JoinOption> options{{arena.copy_text(describe(chosen)), without_penalties(chosen)}};
  for (const JoinCandidate& other : by_set_.at(chosen.left.relations | chosen.right.relations)) {
    // A candidate that breaks different hints is left out, since adding the huge penalty has
    // rounded its real cost away.
    if (way_of(other) != way_of(chosen) && other.broken_hints == chosen.broken_hints &&
        options.size() <= kRunnersUpShown) {
      options.push_back({arena.copy_text(describe(other)), without_penalties(other)});
    }
  }
  return arena.copy(options);
}

std::string RunnersUp::names_of(RelationSet set) const {
  std::vector<std::string> names;
  for (RelationSet rest = set; rest != 0; rest &= rest - 1) {
    names.push_back(name_of_relation(graph_.relations[first_relation(rest)].node));
  }
  return names.size() == 1 ? names[0] : absl::StrCat("(", absl::StrJoin(names, ", "), ")");
}

std::string RunnersUp::describe(const JoinCandidate& candidate) const {
  const auto input = [&](const JoinInput& side) {
    const char* how = side.move == Move::Stay           ? ""
                      : side.move == Move::Broadcast    ? " [broadcast]"
                      : side.move == Move::Redistribute ? " [redistributed]"
                                                        : " [gathered]";
    return names_of(side.relations) + how;
  };
  const std::string left = input(candidate.left);
  const std::string right = input(candidate.right);
  if (candidate.lookup != nullptr) return absl::StrCat(left, " looks up ", right);
  if (candidate.method == JoinMethod::Merge) return absl::StrCat(left, " merges with ", right);
  if (candidate.method == JoinMethod::NestedLoop) return absl::StrCat(left, " loops over ", right);
  const bool builds_right = candidate.build == JoinSide::Right;
  return absl::StrCat(builds_right ? left : right, " probes ", builds_right ? right : left);
}

}  // namespace sextant
