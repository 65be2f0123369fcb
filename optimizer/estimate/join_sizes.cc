#include "optimizer/estimate/join_sizes.h"

#include <absl/strings/str_cat.h>

#include <cmath>

#include "optimizer/estimate/fan_out.h"
#include "optimizer/estimate/fingerprint.h"
#include "optimizer/estimate/join_keys.h"
#include "optimizer/estimate/joined_samples.h"
#include "optimizer/estimate/sampling.h"
#include "optimizer/estimate/selectivity.h"
#include "optimizer/estimate/table_estimate.h"

namespace sextant {
namespace {

// At least this fraction of a join's left rows is taken to have no match, whatever the statistics
// say. A query with NOT EXISTS or an outer join usually expects some.
constexpr double kLeastUnmatched = 0.02;
constexpr double kLeastSelectivity = 1e-30;

// Converts a set of relations to a set of FanOut members, by numbering the relations of `all`
// from 0. If `all` is {1, 4, 6}, the set {4, 6} becomes 0b110.
FanOut::Members renumber(RelationSet set, RelationSet all) {
  FanOut::Members members = 0;
  for (size_t number = 0; all != 0; all &= all - 1, ++number) {
    if ((set & relation_bit(first_relation(all))) != 0) members |= 1U << number;
  }
  return members;
}

size_t number_among(size_t relation, RelationSet all) {
  return std::popcount(all & (relation_bit(relation) - 1));
}

bool has_several(RelationSet set) { return (set & (set - 1)) != 0; }

const Estimate* with_nulls(const Estimate& input, double fraction, Arena& arena) {
  auto* padded = arena.make<Estimate>(input.rows, input.columns);
  for (ColumnEstimate& column : padded->columns) {
    column.null_fraction = std::lerp(column.null_fraction, 1, std::clamp(fraction, 0.0, 1.0));
  }
  return padded;
}

// The fraction of rows that an uncorrelated `x NOT IN (subquery)` does not lose to NULLs. A NULL x
// drops its own row, and one NULL in the subquery drops every row.
double chance_of_no_null(const Join& join, const Estimate& right, const Scope& scope,
                         PlanContext& context) {
  if (join.test == nullptr || !join.conditions.empty() || !join.test->is(Comparison::Equal))
    return 1;
  double chance = 1;
  for (const Expr* side : join.test->args) {
    if (side->columns.empty()) continue;
    const double present = 1 - estimate_expr(side, scope, right.rows, context).null_fraction;
    chance *=
        right.find(side->columns.front()) != nullptr ? std::pow(present, right.rows) : present;
  }
  return std::max(chance, kLeastSelectivity);
}

// A filter on a unique key's table may pick the few keys that most left rows refer to, as in
// orders.customer IN (SELECT id FROM customers WHERE tier = 'enterprise').
std::optional<Matching> match_uneven_key(const Expr* condition, const Estimate& left,
                                         const Estimate& right, Estimator& estimator) {
  if (!condition->is(Comparison::Equal) || right.filters.empty() || left.table == nullptr)
    return {};
  std::array<FanOut::Input, 2> sides{{{&left}, {&right}}};
  for (const Expr* arg : condition->args) {
    for (FanOut::Input& side : sides) {
      if (const ColumnEstimate* key = arg->is_column() ? side.relation->find(arg->column) : nullptr)
        side.key = *key;
    }
  }
  if (!FanOut::can_take(sides[0].key) || !FanOut::can_take(sides[1].key) ||
      sides[1].key.domain < 0.99 * sides[1].key.table->rows) {
    return {};
  }
  const std::unique_ptr<FanOut> fan_out = FanOut::make(sides, estimator);
  const double pair_selectivity = fan_out ? fan_out->equality_selectivity(0b11) : 0;
  if (pair_selectivity <= 0) return {};
  return Matching{pair_selectivity, std::min(1.0, pair_selectivity * right.rows)};
}

}  // namespace

JoinSizes::JoinSizes(Estimator& estimator, const JoinGraph& graph,
                     std::span<const Estimate* const> inputs)
    : estimator_(estimator),
      graph_(graph),
      inputs_(inputs),
      outputs_(inputs.begin(), inputs.end()) {
  for (size_t i = 0; i < inputs.size(); ++i) add_relation(i);

  size_t member_count = 0;
  for (const EquivalenceClass& equal : graph.classes) member_count += equal.members.size();
  members_.reserve(member_count);
  classes_.reserve(graph.classes.size());
  for (const EquivalenceClass& equal : graph.classes) add_class(equal);
  add_composites();
  add_bridges();
  for (const ClassFactor& equal : classes_) {
    for (const Member& member : equal.members) {
      if (member.in_range < 1 && outputs_[member.relation]->filters.empty())
        add_indirect_filters(equal, member);
    }
    add_filter_correlations(equal);
  }

  predicates_.reserve(graph.predicates.size());
  const Scope scope(outputs_);
  // Predicates on the same relations are estimated together, since two of them may form a band, as
  // in a.x BETWEEN b.low AND b.high. The first gets the selectivity of all, and the others get 1.
  absl::flat_hash_map<RelationSet, ExprVector> together;
  for (const auto& [expr, relations] : graph.predicates) together[relations].push_back(expr);
  for (const auto& [expr, relations] : graph.predicates) {
    const ExprVector conjuncts = std::exchange(together[relations], {});
    const double selectivity = Selectivity(scope, kMostRows, estimator.context()).of_all(conjuncts);
    predicates_.push_back(
        {relations, std::max(selectivity, kLeastSelectivity), fingerprint_of(expr, scope)});
  }
}

JoinSizes::JoinSizes(JoinSizes&&) noexcept = default;
JoinSizes::~JoinSizes() = default;

void JoinSizes::add_relation(size_t index) {
  const Estimate& right = *inputs_[index];
  const Join* join = graph_.relations[index].join;
  if (join == nullptr) {
    relations_.push_back({right.rows, 1, right.fingerprint});
    return;
  }
  double left_rows = 0;
  for (RelationSet rest = graph_.relations[index].needs; rest != 0; rest &= rest - 1) {
    left_rows = std::max(left_rows, inputs_[first_relation(rest)]->rows);
  }
  absl::InlinedVector<const Expr*, 4> conditions(join->conditions.begin(), join->conditions.end());
  if (join->test != nullptr) conditions.push_back(join->test);
  PlanContext& context = estimator_.context();
  Arena& arena = context.builder.arena();
  const Scope scope(outputs_);
  const RelationSet needs = graph_.relations[index].needs;
  std::optional<Matching> by_frequencies;
  if (std::has_single_bit(needs) && conditions.size() == 1) {
    by_frequencies =
        match_uneven_key(conditions[0], *outputs_[first_relation(needs)], right, estimator_);
  }
  const auto [pair_selectivity, matched] =
      by_frequencies ? *by_frequencies : match_rows(conditions, scope, left_rows, right, context);
  const double unmatched = std::max(1 - matched, kLeastUnmatched);
  const double left_joined = std::max(1.0, (pair_selectivity * right.rows) + 1 - matched);

  RelationFactor relation{1, std::max(pair_selectivity, kLeastSelectivity), right.fingerprint};
  uint64_t how = static_cast<uint64_t>(join->kind) + (join->test != nullptr ? 16 : 0);
  for (const Expr* condition : conditions)
    how = blend_unordered(how, fingerprint_of(condition, scope));
  relation.fingerprint = blend(relation.fingerprint, how);

  if (join->kind == JoinKind::Semi) {
    relation.factor = right.rows > 0 ? std::max(matched, kLeastSelectivity) : 0;
  } else if (join->kind == JoinKind::Anti) {
    relation.factor = unmatched * chance_of_no_null(*join, right, scope, context);
  } else if (join->kind == JoinKind::Mark) {
    const ColumnEstimate mark{
        .column = join->mark,
        .distinct = 2,
        .width = 1,
        .domain = 2,
        .true_fraction = static_cast<float>(std::min(matched, 1 - kLeastUnmatched)),
        .fingerprint = relation.fingerprint};
    outputs_[index] = arena.make<Estimate>(left_rows, std::vector{mark});
  } else if (join->kind == JoinKind::Full) {
    // A full join is a graph of just its two inputs, so one factor can hold its whole size.
    const Estimate& left = *inputs_[0];
    const double right_matched =
        match_rows(conditions, scope, right.rows, left, context).matched_fraction;
    const double right_alone = right.rows * (1 - right_matched);
    const double rows = std::max({(left.rows * left_joined) + right_alone, right.rows, 1.0});
    relations_[0].factor = 1;
    relation.factor = rows;
    outputs_[0] = with_nulls(left, right_alone / rows, arena);
    outputs_[index] = with_nulls(right, left.rows * unmatched / rows, arena);
  } else {
    if (join->kind == JoinKind::Left) relation.factor = left_joined;
    outputs_[index] = with_nulls(right, unmatched / relation.factor, arena);
  }
  relations_.push_back(relation);
}

void JoinSizes::add_class(const EquivalenceClass& equal) {
  const size_t first = members_.size();
  for (const auto& [relation, expr] : equal.members) {
    const Estimate& input = *outputs_[relation];
    const Scope scope(input.columns);
    Member member{.relation = relation,
                  .key = estimate_expr(expr, scope, input.rows, estimator_.context())};
    member.values = member.key.distinct;
    member.key.fingerprint = blend(input.fingerprint, fingerprint_of(expr, scope));
    members_.push_back(member);
  }
  ClassFactor& factor = classes_.emplace_back();
  factor.relations = equal.relations;
  factor.members = std::span(members_).subspan(first);
  std::ranges::sort(factor.members, {}, &Member::relation);

  // Each member is compared with the narrowest one, which has the smallest domain.
  const Member& narrowest = *std::ranges::min_element(
      factor.members, {}, [](const Member& each) { return each.key.domain; });
  factor.narrowest = relation_bit(narrowest.relation);
  absl::InlinedVector<FanOut::Input, FanOut::kMostMembers> uneven;
  for (Member& member : factor.members) {
    double concentration = 1;
    if (&member != &narrowest) {
      const Overlap overlap = overlap_of(member.key, narrowest.key);
      // A domain is taken to be spread evenly over its range, so this much of it lies in the
      // narrowest member's range. A filter on another column does not lower that number.
      member.values = std::max(member.values, member.key.domain * overlap.left);
      member.presence = overlap.presence();
      const std::optional<double> sketched = sketched_containment(narrowest.key, member.key);
      // If this key's range is far wider, its table's filter decides how many rows can join. With
      // 100 years in days and five in sales, days.year = 2024 may keep only days that have sales,
      // or none. The table's sample shows which.
      constexpr double kFarWider = 0.5;
      if (overlap.known && overlap.left < kFarWider && member.key.range == nullptr) {
        const Estimate& relation = *outputs_[member.relation];
        const double inside = fraction_with_key_in(relation, member.key, *bounds_of(narrowest.key),
                                                   estimator_.context().settings.now);
        const double values_inside =
            std::max(member.key.distinct * inside, member.key.domain * overlap.left);
        member.presence *= std::min(1.0, inside * member.values / values_inside);
        concentration = inside / overlap.left;
        member.in_range = overlap.left;
      }
      // So far this member is assumed to have all of the narrowest member's values in their common
      // range. The distinct sketches overrule that if they show clearly fewer.
      const double assumed = overlap.presence() * std::min(1.0, member.key.domain / member.values);
      if (sketched && *sketched < 0.8 * assumed) member.presence *= *sketched / assumed;
    }
    if (uneven.size() < FanOut::kMostMembers && FanOut::can_take(member.key)) {
      const double range_overlap =
          &member == &narrowest ? 1 : overlap_of(member.key, narrowest.key).left_or_all();
      uneven.push_back({outputs_[member.relation], member.key, range_overlap, concentration});
      factor.fan_out_relations |= relation_bit(member.relation);
    }
  }
  factor.fan_out = FanOut::make(uneven, estimator_);
}

// Finds the pairs of relations that several classes join, as with a key (part, supplier). The
// product of those classes' selectivities is usually too small, so each pair gets a correction.
void JoinSizes::add_composites() {
  for (size_t later = 1; later < inputs_.size(); ++later) {
    RelationSet once = 0;
    RelationSet repeatedly = 0;
    for (const ClassFactor& equal : classes_) {
      if ((equal.relations & relation_bit(later)) == 0) continue;
      repeatedly |= once & equal.relations;
      once |= equal.relations;
    }
    for (repeatedly &= relation_bit(later) - 1; repeatedly != 0; repeatedly &= repeatedly - 1) {
      const size_t earlier = first_relation(repeatedly);
      const RelationSet both = relation_bit(earlier) | relation_bit(later);
      std::vector<KeyPair> keys;
      double independent = 1;
      for (ClassFactor& equal : classes_) {
        if (!is_subset(both, equal.relations)) continue;
        keys.push_back({equal.members[number_among(earlier, equal.relations)].key,
                        equal.members[number_among(later, equal.relations)].key});
        independent *=
            static_cast<double>(uniform_selectivity(equal, both)) * fan_out_correction(equal, both);
      }
      const double correction = equality_selectivity(keys) / std::max(independent, 1e-300);
      composites_.push_back(
          {relation_bit(earlier), relation_bit(later), std::max(correction, 1.0)});
    }
  }
}

void JoinSizes::add_bridges() {
  for (size_t by_key = 0; by_key < classes_.size(); ++by_key) {
    const ClassFactor& here = classes_[by_key];
    for (size_t other = 0; here.fan_out && other < classes_.size(); ++other) {
      const ClassFactor& there = classes_[other];
      const RelationSet shared = here.fan_out_relations & there.fan_out_relations;
      if (!there.fan_out || !std::has_single_bit(shared)) continue;
      const size_t relation = first_relation(shared);
      if (here.fan_out->is_unique(number_among(relation, here.fan_out_relations)) &&
          !there.fan_out->is_unique(number_among(relation, there.fan_out_relations))) {
        bridges_.push_back({relation, by_key, other});
      }
    }
  }
}

// Corrects for correlated filters on the two sides of a key join. The parent is a filtered table
// whose key is nearly unique, and the other members of the class are taken to refer to it.
void JoinSizes::add_filter_correlations(const ClassFactor& equal) {
  const auto is_filtered_parent = [&](const Member& member) {
    const TableEstimate* table = member.key.table;
    return table != nullptr && !outputs_[member.relation]->filters.empty() &&
           member.key.domain >= 0.95 * table->rows;
  };
  const auto parent = std::ranges::find_if(equal.members, is_filtered_parent);
  if (parent == equal.members.end()) return;
  for (const Member& child : equal.members) {
    if (&child == &*parent) continue;
    const RelationSet both = relation_bit(parent->relation) | relation_bit(child.relation);
    const double correction =
        filter_correlation(*outputs_[parent->relation], parent->key, *outputs_[child.relation],
                           child.key, fan_out_correction(equal, both), estimator_);
    if (correction != 1) correlations_.push_back({both, correction});
  }
}

// `wide` is an unfiltered member of `equal` with a far wider range than the narrowest one, as days
// is beside sales. Looks for a filtered relation that joins it in another class, such as weeks, and
// corrects the size of the three by how many of the days that it selects are in the range of sales.
void JoinSizes::add_indirect_filters(const ClassFactor& equal, const Member& wide) {
  const RelationSet self = relation_bit(wide.relation);
  const Member& narrowest =
      equal.members[number_among(first_relation(equal.narrowest), equal.relations)];
  for (const ClassFactor& other : classes_) {
    if ((other.relations & equal.relations) != self) continue;
    const Member& via = other.members[number_among(wide.relation, other.relations)];
    for (const Member& partner : other.members) {
      const std::optional<double> inside =
          fraction_with_key_in(*outputs_[partner.relation], partner.key, via.key, wide.key,
                               *bounds_of(narrowest.key), estimator_.context().settings.now);
      if (!inside) continue;
      correlations_.push_back({self | equal.narrowest | relation_bit(partner.relation),
                               *inside / std::max(wide.in_range, kLeastSelectivity)});
      return;
    }
  }
}

// The textbook estimate, which assumes that each member's values are among those of any member that
// has more. It divides by every distinct count but the smallest: keys with 10, 100 and 1,000 values
// give 1 / (100 * 1,000). NULLs and values that a member lacks lower it further.
long double JoinSizes::uniform_selectivity(const ClassFactor& equal, RelationSet set) {
  double domain = kMostRows;
  for (const Member& member : equal.members) {
    if ((set & relation_bit(member.relation)) != 0) domain = std::min(domain, member.key.domain);
  }
  long double selectivity = 1;
  double fewest = 0;
  for (const Member& member : equal.members) {
    if ((set & relation_bit(member.relation)) == 0) continue;
    const double values = std::max(member.values, domain);
    selectivity *= 1 - member.key.null_fraction;
    if ((set & equal.narrowest) != 0) selectivity *= member.presence;
    if (fewest > 0) selectivity /= std::max(values, fewest);
    fewest = fewest > 0 ? std::min(values, fewest) : values;
  }
  return selectivity;
}

double JoinSizes::fan_out_correction(const ClassFactor& equal, RelationSet set) {
  set &= equal.fan_out_relations;
  if (!equal.fan_out || !has_several(set)) return 1;
  const auto [entry, is_new] = equal.corrections.try_emplace(set, 1);
  if (const double even = is_new ? static_cast<double>(uniform_selectivity(equal, set)) : 0;
      even > 0) {
    // The witnesses are a sample, and can miss the few values that do match.
    constexpr double kLeastCorrection = 1e-3;
    const double selectivity =
        equal.fan_out->equality_selectivity(renumber(set, equal.fan_out_relations));
    entry->second = std::max(selectivity / even, kLeastCorrection);
  }
  return entry->second;
}

double JoinSizes::bridge_correction(const Bridge& bridge, RelationSet set) const {
  const ClassFactor& here = classes_[bridge.by_key];
  const ClassFactor& there = classes_[bridge.other];
  const RelationSet self = relation_bit(bridge.relation);
  const RelationSet partners = set & here.fan_out_relations & ~self;
  const RelationSet partners_there = set & there.fan_out_relations & ~self;
  if ((set & self) == 0 || partners == 0 || partners_there == 0) return 1;
  const auto [entry, is_new] = bridge.corrections.try_emplace(partners | partners_there);
  if (is_new) {
    entry->second = here.fan_out->lift(number_among(bridge.relation, here.fan_out_relations),
                                       renumber(partners, here.fan_out_relations), *there.fan_out,
                                       number_among(bridge.relation, there.fan_out_relations),
                                       renumber(partners_there, there.fan_out_relations));
  }
  return entry->second;
}

double JoinSizes::estimated_rows(RelationSet set) const {
  long double rows = 1;  // the product of 64 tables overflows a double
  for (RelationSet rest = set; rest != 0; rest &= rest - 1) {
    rows *= relations_[first_relation(rest)].factor;
  }
  if (rows == 0) return 0;
  for (const ClassFactor& equal : classes_) {
    const RelationSet members = set & equal.relations;
    if (!has_several(members)) continue;
    rows *= uniform_selectivity(equal, members);
    if (equal.fan_out) rows *= fan_out_correction(equal, members);
  }
  for (const PredicateFactor& predicate : predicates_) {
    if (is_subset(predicate.relations, set)) rows *= predicate.selectivity;
  }
  // A relation gets only its largest composite-key correction, however many others have that key.
  for (auto composite = composites_.begin(); composite != composites_.end();) {
    const RelationSet later = composite->later;
    double correction = 1;
    for (; composite != composites_.end() && composite->later == later; ++composite) {
      if (is_subset(composite->earlier | later, set)) {
        correction = std::max(correction, composite->correction);
      }
    }
    rows *= correction;
  }
  for (const Bridge& bridge : bridges_) rows *= bridge_correction(bridge, set);
  for (const Correlation& correlation : correlations_) {
    if (is_subset(correlation.relations, set)) rows *= correlation.correction;
  }
  return rows >= 1 ? static_cast<double>(std::min<long double>(rows, kMostRows)) : 1;
}

double JoinSizes::rows(RelationSet set) const {
  if (!has_several(set)) return inputs_[first_relation(set)]->rows;
  if (const PlanContext& context = estimator_.context(); context.inputs.learned_rows) {
    if (const std::optional<double> learned = learned_rows(fingerprint(set), context)) {
      if (context.traces) trace_join(set, "feedback", *learned);
      return *learned;
    }
  }
  return estimated_rows(set);
}

uint64_t JoinSizes::fingerprint(RelationSet set) const {
  if (!has_several(set)) return inputs_[first_relation(set)]->fingerprint;
  uint64_t result = 1;
  for (RelationSet rest = set; rest != 0; rest &= rest - 1) {
    result = blend_unordered(result, relations_[first_relation(rest)].fingerprint);
  }
  for (const ClassFactor& equal : classes_) {
    if (!has_several(set & equal.relations)) continue;
    uint64_t members = 1;
    for (const Member& member : equal.members) {
      if ((set & relation_bit(member.relation)) != 0)
        members = blend_unordered(members, member.key.fingerprint);
    }
    result = blend_unordered(result, members);
  }
  for (const PredicateFactor& predicate : predicates_) {
    if (is_subset(predicate.relations, set))
      result = blend_unordered(result, predicate.fingerprint);
  }
  return result;
}

void JoinSizes::trace_join(RelationSet set, std::string_view method, double rows) const {
  std::string tables;
  for (RelationSet rest = set; rest != 0; rest &= rest - 1) {
    const TableEstimate* table = inputs_[first_relation(rest)]->table;
    absl::StrAppend(&tables, tables.empty() ? "" : ", ",
                    table != nullptr ? display_name(table->source.table->name) : "(subquery)");
  }
  ExprFactory& exprs = estimator_.context().builder.exprs();
  std::vector<const Expr*> conditions;
  for (const EquivalenceClass& equal : graph_.classes) {
    const Expr* first = nullptr;
    for (const auto& [relation, expr] : equal.members) {
      if ((set & relation_bit(relation)) == 0) continue;
      if (first != nullptr) conditions.push_back(exprs.compare(Comparison::Equal, first, expr));
      if (first == nullptr) first = expr;
    }
  }
  for (const auto& [expr, relations] : graph_.predicates) {
    if (is_subset(relations, set)) conditions.push_back(expr);
  }
  for (RelationSet rest = set; rest != 0; rest &= rest - 1) {
    if (const Join* join = graph_.relations[first_relation(rest)].join) {
      conditions.insert(conditions.end(), join->conditions.begin(), join->conditions.end());
    }
  }
  trace(estimator_.context(), {tables, {}, conditions, method, rows});
}

Estimate JoinSizes::result(const ColumnSet& columns) const {
  const RelationSet all = ~RelationSet{0} >> (kMaxGraphRelations - inputs_.size());
  Estimate result{.rows = rows(all), .fingerprint = fingerprint(all)};
  const PlanContext& context = estimator_.context();
  if (context.traces && has_several(all) && !learned_rows(result.fingerprint, context)) {
    const bool uneven =
        std::ranges::any_of(classes_, [](const auto& equal) { return !!equal.fan_out; });
    trace_join(all, uneven ? "key frequencies" : "distinct count", result.rows);
  }

  // A relation keeps only the rows whose keys the other members have too. That lowers the distinct
  // counts of its other columns.
  absl::InlinedVector<double, 8> kept(inputs_.size(), 1);
  absl::InlinedVector<std::pair<ColumnId, double>, 16> keys;
  for (const ClassFactor& equal : classes_) {
    double fewest = kMostRows;
    for (const Member& member : equal.members) fewest = std::min(fewest, member.key.distinct);
    for (const Member& member : equal.members) {
      kept[member.relation] *= fewest / member.key.distinct;
      if (columns.contains(member.key.column)) keys.emplace_back(member.key.column, fewest);
    }
  }
  result.columns.reserve(columns.size());
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const Estimate& input = *outputs_[i];
    const double fraction = std::min(kept[i], result.rows / std::max(input.rows, 1.0));
    for (ColumnEstimate column : input.columns) {
      if (!columns.contains(column.column)) continue;
      column.distinct =
          std::clamp(result.rows, 1.0, distinct_after(column.distinct, input.rows, fraction));
      column.fingerprint = blend(column.fingerprint, relations_[i].fingerprint);
      // The join repeats each row once for each partner, which distorts the frequencies of values.
      // They are still trusted if a value has over ten rows on average, since the repeats then even
      // out.
      column.keeps_frequencies = column.keeps_frequencies && column.domain < 0.1 * input.rows;
      result.columns.push_back(column);
    }
  }
  std::ranges::sort(result.columns, {}, &ColumnEstimate::column);
  for (const auto& [id, distinct] : keys) {
    const auto key = std::ranges::lower_bound(result.columns, id, {}, &ColumnEstimate::column);
    key->distinct = std::min(key->distinct, distinct);
    key->null_fraction = 0;
  }
  return result;
}

}  // namespace sextant
