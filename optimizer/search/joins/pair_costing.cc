#include "optimizer/search/joins/pair_costing.h"

#include <algorithm>

#include "optimizer/ir/expr_tools.h"
#include "optimizer/search/joins/runners_up.h"
#include "optimizer/search/joins/runtime_filter_savings.h"

namespace sextant {
namespace {

// A join tests all its keys, but only the first 255 can be used to redistribute or to merge, since
// a JoinCandidate stores their indexes in bytes.
constexpr size_t kMaxPlacedKeys = 255;

// A runtime filter pays if it lets less than this fraction through.
constexpr double kWorthFiltering = 0.6;

bool can_build_left(JoinKind kind) { return kind != JoinKind::Mark && kind != JoinKind::Single; }

bool can_build_left(JoinKind kind, const EngineProfile& profile) {
  return can_build_left(kind) && (emits_right(kind) || profile.semi_join_builds_left);
}

bool arrives_ascending(const JoinInput& input, TermId term, const Expr* key) {
  const JoinCandidate& plan = *input.plan;
  if (input.move != Move::Stay || plan.order != term || !key->is_column()) return false;
  const SortKey& leading = plan.ordered_as->order[0];
  return leading.direction == Direction::Ascending && !leading.nulls_first;
}

}  // namespace

void PairCosting::join(const SetPlans& a, const SetPlans& b, SetPlans& joined) {
  if (a.cheapest() == nullptr || b.cheapest() == nullptr) return;
  joined_ = &joined;
  // The right input is the one that a nested loop or a merge holds in memory, so an inner join has
  // its smaller input there. Any other join keeps its sides, and a streamed relation goes left.
  const bool swapped =
      problem_.awaits_its_join(a.relations) || (b.relations & streamed_) != 0 ||
      (!problem_.awaits_its_join(b.relations) && (a.relations & streamed_) == 0 && a.rows < b.rows);
  const SetPlans& left = swapped ? b : a;
  const SetPlans& right = swapped ? a : b;
  shape_ = problem_.shape(left.relations, right.relations);
  join_in_order(left, right,
                searcher_.methods.hash_join && (!shape_.keys.empty() || shape_.null_aware_key));
  try_lookups(left, right);
  // An inner join may also look up its left input, if that is a single relation.
  if (shape_.join != nullptr || (left.relations & streamed_) != 0 ||
      !std::has_single_bit(left.relations))
    return;
  for (TermKey& key : shape_.keys) key = key.flipped();
  try_lookups(right, left);
}

void PairCosting::join_in_order(const SetPlans& left, const SetPlans& right, bool hash_joins) {
  const bool may_build_left = can_build_left(shape_.kind(), searcher_.context.profile) &&
                              (left.relations & streamed_) == 0 &&
                              (shape_.join == nullptr || shape_.join->test == nullptr);
  for (const JoinCandidate* l : left.candidates()) {
    for (const JoinCandidate* r : right.candidates()) {
      // Only the cheapest plan of a set is ever moved. So two hashed plans that are not the
      // cheapest can be joined only if they are co-located.
      if (l != left.cheapest() && r != right.cheapest() && l->locus.count > 0 &&
          r->locus.count > 0 && !are_colocated(l->locus, r->locus)) {
        continue;
      }
      for_each_placement({&left, l, &l->locus}, {&right, r, &r->locus}, [&](JoinCandidate& draft) {
        if (hash_joins) try_hash_join(draft, JoinSide::Right);
        if (hash_joins && may_build_left && is_worth_building_left(draft))
          try_hash_join(draft, JoinSide::Left);
        if (searcher_.methods.merge_join) try_merge_join(draft);
        if (!hash_joins || tries_all_) try_nested_loop(draft);
      });
    }
  }
}

// An inner join usually has its larger input on the left, so building that side is tried only if
// the two are close in size. Other joins cannot swap their inputs, and always try it.
bool PairCosting::is_worth_building_left(const JoinCandidate& draft) const {
  constexpr double kFarLarger = 4;
  return shape_.join != nullptr || tries_all_ ||
         draft.left.plan->rows < kFarLarger * draft.right.plan->rows;
}

void PairCosting::try_lookups(const SetPlans& left, const SetPlans& right) {
  if (!std::has_single_bit(right.relations)) return;
  for (const LookupPath& path : lookups_[first_relation(right.relations)]) {
    const size_t probed = path.probed_columns(shape_.keys);
    if (probed == 0) continue;
    for (const JoinCandidate* l : left.candidates()) {
      for_each_placement({&left, l, &l->locus}, {&right, nullptr, &path.locus},
                         [&](JoinCandidate& draft) { try_lookup(draft, path, probed); });
    }
  }
}

// Calls `method` with a draft candidate for each pair of motions that is legal and worth costing.
// For a lookup the right side has no plan, and so is never moved.
template <typename Method>
void PairCosting::for_each_placement(const Side& left, const Side& right, const Method& method) {
  JoinCandidate draft{.rows = joined_->rows, .width = joined_->width};
  JoinCandidate on_right;
  JoinPlacement placement{shape_.kind(), left.locus->kind, right.locus->kind, !shape_.keys.empty()};
  placement.left_on_keys = match_keys(*left.locus, &TermKey::left, draft);
  placement.right_on_keys = match_keys(*right.locus, &TermKey::right, on_right);
  placement.colocated =
      placement.left_on_keys && placement.right_on_keys && are_colocated(*left.locus, *right.locus);
  const auto keys_of_left = std::pair(draft.hash_keys, draft.hash_key_count);

  for (const JoinMotions& motions : legal_motions(placement)) {
    // A motion destroys a plan's locus and order, which are the only reasons to keep a costlier
    // plan. So only the cheapest is worth moving.
    const auto allows = [&](Move move, const Side& side) {
      return move == Move::Stay || (side.plan == side.set->cheapest() &&
                                    !problem_.reads_work_table(side.set->relations) &&
                                    (move != Move::Broadcast || fits_a_segment(side)));
    };
    if (!allows(motions.left, left) || !allows(motions.right, right)) continue;
    if (!tries_all_ && is_wasteful(motions, left, right)) continue;
    draft.left = {.plan = left.plan, .relations = left.set->relations, .move = motions.left};
    draft.right = {.plan = right.plan, .relations = right.set->relations, .move = motions.right};
    if (motions.left == Move::Redistribute && motions.right == Move::Redistribute) {
      choose_hash_keys(draft);
    } else {
      std::tie(draft.hash_keys, draft.hash_key_count) =
          motions.left == Move::Redistribute
              ? std::pair(on_right.hash_keys, on_right.hash_key_count)
              : keys_of_left;
    }
    draft.locus = result_locus(draft, motions.result, left, right);
    method(draft);
  }
}

// Broadcasting a far larger left input never pays if the right one could be broadcast instead.
bool PairCosting::is_wasteful(const JoinMotions& motions, const Side& left,
                              const Side& right) const {
  constexpr double kFarLarger = 4;
  return motions.left == Move::Broadcast && right.plan != nullptr &&
         !problem_.reads_work_table(right.set->relations) &&
         left.plan->rows * left.plan->width >
             kFarLarger * right.plan->rows * (right.plan->width + 1) &&
         left.plan->rows > kFarLarger * right.plan->rows;
}

// Whether the input may be broadcast. It has to fit in a segment's memory, unless a hint asks for
// the broadcast or the join has no keys, and so no other way to run in parallel.
bool PairCosting::fits_a_segment(const Side& side) const {
  return side.plan->rows * side.plan->width <= searcher_.context.profile.segment_memory ||
         shape_.keys.empty() || hints_.ask_to_broadcast(side.set->relations);
}

// Whether the locus is hashed on join keys alone. If so, `keys.hash_keys` gets their positions. A
// HashedOJ locus may have its NULLs on any segment, so it cannot serve a key on which NULLs match.
bool PairCosting::match_keys(const TermLocus& locus, TermId TermKey::* side,
                             JoinCandidate& keys) const {
  const auto usable = std::span(shape_.keys).first(std::min(shape_.keys.size(), kMaxPlacedKeys));
  for (size_t i = 0; i < locus.count; ++i) {
    const auto found = std::ranges::find_if(usable, [&](const TermKey& key) {
      return key.*side == locus.terms[i] &&
             !(key.key.nulls_match && locus.kind == LocusKind::HashedOJ);
    });
    if (found == usable.end()) return false;
    keys.hash_keys[i] = static_cast<uint8_t>(found - usable.begin());
  }
  keys.hash_key_count = locus.count;
  return locus.count > 0;
}

bool PairCosting::are_colocated(const TermLocus& left, const TermLocus& right) const {
  const bool nulls_are_placed = left.kind == LocusKind::Hashed && right.kind == LocusKind::Hashed;
  return std::ranges::equal(left.keys(), right.keys(), [&](TermId l, TermId r) {
    return std::ranges::any_of(shape_.keys, [&](const TermKey& key) {
      return key.left == l && key.right == r && (nulls_are_placed || !key.key.nulls_match);
    });
  });
}

// Chooses the keys on which both inputs are redistributed. One key is best if it has enough values
// to balance the segments and a later operator can reuse the hashing. Otherwise the first few keys
// are hashed together.
void PairCosting::choose_hash_keys(JoinCandidate& draft) const {
  const auto count = static_cast<uint8_t>(std::min(shape_.keys.size(), kMaxHashTerms));
  for (uint8_t i = 0; i < count; ++i) {
    const TermId term = shape_.keys[i].left;
    if (joined_->is_hash_useful(term) && problem_.max_parallelism(term, draft.left.relations) >=
                                             kMinKeysPerSegment * searcher_.nodes.segments()) {
      draft.hash_keys[0] = i;
      draft.hash_key_count = 1;
      return;
    }
    draft.hash_keys[i] = i;
  }
  draft.hash_key_count = count;
}

TermLocus PairCosting::result_locus(const JoinCandidate& draft, LocusKind kind, const Side& left,
                                    const Side& right) const {
  if (!is_partitioned(kind)) {
    // If every segment ran a join with a volatile condition, their copies of the result could
    // differ.
    const bool copies_differ =
        is_everywhere(kind) &&
        (any_volatile(shape_.residual) || (shape_.join != nullptr && shape_.join->test != nullptr &&
                                           shape_.join->test->is_volatile()));
    return {copies_differ ? run_once(kind) : kind};
  }
  TermLocus locus;
  if (draft.left.move == Move::Redistribute) {
    for (size_t i = 0; i < draft.hash_key_count; ++i)
      locus.terms[locus.count++] = shape_.keys[draft.hash_keys[i]].left;
  } else {
    locus =
        is_partitioned(locus_after(draft.left.move, left.locus->kind)) ? *left.locus : *right.locus;
  }
  locus.kind = kind;
  return locus;
}

// How many segments a redistributed input keeps busy. Few or skewed key values leave some idle.
double PairCosting::parallelism(const JoinCandidate& draft, const JoinInput& input) const {
  double values = 1;
  for (size_t i = 0; i < draft.hash_key_count; ++i) {
    const TermKey& key = shape_.keys[draft.hash_keys[i]];
    values *=
        problem_.max_parallelism(&input == &draft.left ? key.left : key.right, input.relations);
  }
  return std::min(values, searcher_.nodes.segments());
}

Flow PairCosting::arriving(const JoinCandidate& draft, const JoinInput& input) const {
  const bool partitioned = is_partitioned(locus_after(input.move, input.plan->locus.kind));
  return {input.rows, input.plan->width,
          !partitioned               ? 1
          : input.move == Move::Stay ? searcher_.nodes.segments()
                                     : parallelism(draft, input)};
}

Flow PairCosting::output(const JoinCandidate& draft) const {
  return {draft.rows, draft.width, searcher_.nodes.parallelism(draft.locus.kind)};
}

double PairCosting::motion_cost(const JoinCandidate& draft, const JoinInput& input) {
  if (input.move == Move::Stay) return 0;
  const Flow sent{input.rows, input.plan->width,
                  searcher_.nodes.parallelism(input.plan->locus.kind)};
  return costs_.total(
      costs_.motion(motion_kind(input.move), sent, arriving(draft, input).parallelism));
}

// The fraction of the probing rows that a runtime filter lets through; 1 if none may be dropped.
double PairCosting::passing_fraction(const JoinCandidate& draft, JoinSide build) const {
  const JoinKind kind = shape_.kind();
  const bool probes_left = build == JoinSide::Right;
  const PlanNode* leaf = (probes_left ? draft.left : draft.right).plan->leaf;
  if (!searcher_.methods.runtime_filters || kind == JoinKind::Full ||
      (probes_left && kind != JoinKind::Inner && kind != JoinKind::Semi) ||
      filtered_column(shape_, build, leaf) == kNoColumn ||
      // An engine that gets the plan as SQL places its own runtime filters, and seldom pushes them
      // through other operators.
      (searcher_.context.profile.sql && leaf != nullptr && leaf->as<TableScan>() == nullptr)) {
    return 1;
  }
  const bool may_cross_motion =
      leaf == nullptr || (probes_left ? draft.left : draft.right).move != Move::Stay;
  if (searcher_.context.settings.isolates_fragments && may_cross_motion) return 1;
  // Tests with random costs use a filter wherever one is legal.
  if (costs_.is_perturbed()) return kWorthFiltering / 2;
  constexpr double kFalsePositives = 0.02;
  const double probing = (probes_left ? draft.left : draft.right).plan->rows;
  const double matching = probes_left || kind == JoinKind::Inner
                              ? draft.rows / std::max(probing, 1.0)
                              : draft.left.plan->rows * problem_.sizes().pair_selectivity(
                                                            first_relation(draft.right.relations));
  if (shape_.keys.size() == 1 || matching >= kWorthFiltering)
    return std::min(matching + kFalsePositives, 1.0);
  // Each key gets a filter of its own, and those drop fewer rows than one on the whole key would.
  const double built_rows = (probes_left ? draft.right : draft.left).plan->rows;
  double key_by_key = 1;
  for (const TermKey& key : shape_.keys) {
    const JoinKey sides = probes_left ? key.key : key.flipped().key;
    if (!sides.left->is_column()) continue;
    key_by_key *= std::min(
        std::min(built_rows, problem_.distinct(sides.right)) / problem_.distinct(sides.left), 1.0);
  }
  return std::min(std::max(matching, key_by_key) + kFalsePositives, 1.0);
}

// The cost that a runtime filter would save if it dropped every row: the work above the scan in a
// single relation, such as a grouped subquery. No saving is counted for an input that is itself a
// join of this graph, since a good join order should not rely on runtime filters.
double PairCosting::work_filter_can_save(const JoinInput& probing, JoinSide build) const {
  const PlanNode* leaf = probing.plan->leaf;
  if (leaf == nullptr) return 0;
  const ColumnId column = filtered_column(shape_, build, leaf);
  // A filter on a partitioning column skips whole partitions, and so saves the scan's cost too.
  const auto* scan = leaf->as<TableScan>();
  return costs_.total(scan != nullptr && scan->source.is_partitioned_by(column)
                          ? leaf->cost
                          : cost_above_scan(leaf, column));
}

void PairCosting::try_hash_join(JoinCandidate& draft, JoinSide build) {
  JoinInput& built = build == JoinSide::Right ? draft.right : draft.left;
  JoinInput& probing = build == JoinSide::Right ? draft.left : draft.right;
  built.rows = built.plan->rows;
  probing.rows = probing.plan->rows;
  const Flow table = arriving(draft, built);

  Cost cost;
  double saved = 0;
  const double passing = passing_fraction(draft, build);
  draft.runtime_filter = passing < kWorthFiltering;
  if (draft.runtime_filter) {
    cost = costs_.runtime_filter(
        table, {probing.rows, 0, searcher_.nodes.parallelism(probing.plan->locus.kind)});
    probing.rows *= passing;
    saved = work_filter_can_save(probing, build) * (1 - passing);
  }
  const auto keys = static_cast<double>(std::max<size_t>(shape_.keys.size(), 1));
  cost = cost + costs_.hash_join(table, arriving(draft, probing), keys, output(draft),
                                 shape_.residual_work);
  draft.method = JoinMethod::Hash;
  draft.build = build;
  const bool keeps_probe_order = shape_.kind() == JoinKind::Inner ||
                                 (build == JoinSide::Right && shape_.kind() != JoinKind::Full);
  offer(draft, cost, -saved, keeps_probe_order ? &probing : nullptr);
  draft.runtime_filter = false;
  draft.build = JoinSide::Right;
}

void PairCosting::try_merge_join(JoinCandidate& draft) {
  const JoinKind kind = shape_.kind();
  // If the engine has hash joins, sorting an input for a merge join never pays.
  const bool may_sort = !searcher_.methods.hash_join || tries_all_;
  if ((!may_sort && (draft.left.plan->order == kNoTerm || draft.right.plan->order == kNoTerm)) ||
      kind == JoinKind::Full || !can_build_left(kind) ||
      (shape_.join != nullptr && shape_.join->test != nullptr)) {
    return;
  }
  draft.left.rows = draft.left.plan->rows;
  draft.right.rows = draft.right.plan->rows;
  for (size_t i = 0; i < std::min(shape_.keys.size(), kMaxPlacedKeys); ++i) {
    const TermKey& key = shape_.keys[i];
    if (key.key.nulls_match || !key.key.left->is_column() || !key.key.right->is_column()) continue;
    const bool sort_left = !arrives_ascending(draft.left, key.left, key.key.left);
    const bool sort_right = !arrives_ascending(draft.right, key.right, key.key.right);
    if ((sort_left || sort_right) &&
        (!may_sort || (sort_left && (draft.left.relations & streamed_) != 0)))
      continue;

    JoinCandidate merge = draft;
    merge.method = JoinMethod::Merge;
    merge.merge_key = static_cast<uint8_t>(i);
    merge.left.sorted_here = sort_left;
    merge.right.sorted_here = sort_right;
    const Flow left = arriving(merge, merge.left);
    const Flow right = arriving(merge, merge.right);
    const double sorting = (sort_left ? costs_.total(costs_.sort(left)) : 0) +
                           (sort_right ? costs_.total(costs_.sort(right)) : 0);
    const double work = shape_.residual_work + static_cast<double>(shape_.keys.size() - 1);
    // The merge uses only this key, so each pair of rows that agrees on it is tested on the others.
    const double values =
        std::min({problem_.distinct(key.key.left), problem_.distinct(key.key.right),
                  std::max(left.rows, right.rows)});
    const double pairs =
        shape_.keys.size() > 1 ? left.rows * right.rows / std::max(values, 1.0) : 0;
    const Flow result = output(merge);
    offer(merge,
          costs_.merge_join(left, right, result,
                            work * std::max(1.0, pairs / std::max(result.rows, 1.0))),
          sorting, sort_left ? nullptr : &merge.left);
  }
}

void PairCosting::try_nested_loop(JoinCandidate& draft) {
  draft.method = JoinMethod::NestedLoop;
  draft.left.rows = draft.left.plan->rows;
  draft.right.rows = draft.right.plan->rows;
  const double work = shape_.residual_work + static_cast<double>(shape_.keys.size());
  offer(draft,
        costs_.nested_loop(arriving(draft, draft.left), arriving(draft, draft.right), output(draft),
                           work),
        0, shape_.kind() != JoinKind::Full ? &draft.left : nullptr);
}

void PairCosting::try_lookup(JoinCandidate& draft, const LookupPath& path, size_t probed) {
  draft.lookup = &path;
  draft.left.rows = draft.left.plan->rows;
  const Flow probes = arriving(draft, draft.left);
  const Flow fetched{probes.rows * path.rows_per_probe[probed - 1], path.width,
                     searcher_.nodes.parallelism(draft.locus.kind)};
  const bool in_order = path.follows_storage && draft.left.move == Move::Stay &&
                        draft.left.plan->order == path.key_for(shape_.keys, 0)->left;
  const double work =
      path.work + shape_.residual_work + static_cast<double>(shape_.keys.size() - probed);
  offer(draft,
        costs_.lookups(probes, fetched, path.table_rows, path.follows_storage, in_order, work,
                       output(draft)),
        0, &draft.left);
}

// Completes the draft and keeps it unless a known plan is as good. `extra` is a cost beside the
// join's own: that of its sorts or, if negative, what its runtime filter saves. `keeps_order` is
// the input whose order the result has, if any.
void PairCosting::offer(JoinCandidate& draft, const Cost& cost, double extra,
                        const JoinInput* keeps_order) {
  draft.total =
      costs_.total(cost) + extra + draft.left.plan->total + motion_cost(draft, draft.left);
  if (draft.right.plan != nullptr)
    draft.total += draft.right.plan->total + motion_cost(draft, draft.right);
  if (hints_.steer()) {
    const HintSet below = draft.left.plan->broken_hints |
                          (draft.right.plan != nullptr ? draft.right.plan->broken_hints : 0);
    draft.broken_hints = below | hints_.broken_by(draft);
    draft.total += kBrokenHintCost * std::popcount(draft.broken_hints & ~below);
  }
  // A join that departs from the outline being followed is penalized like one that breaks a hint.
  if (!followed_.empty() && !followed_.has(draft)) draft.total += kBrokenHintCost;
  if (runners_up_ != nullptr) runners_up_->note(draft);
  const bool ordered = keeps_order != nullptr && keeps_order->move == Move::Stay;
  draft.order = ordered ? keeps_order->plan->order : kNoTerm;
  if (!joined_->improves(draft.total, draft.locus, draft.order)) return;
  draft.ordered_as = ordered ? keeps_order->plan->ordered_as : nullptr;
  draft.cost = cost;
  joined_->add(searcher_.builder.arena(), draft);
}

}  // namespace sextant
