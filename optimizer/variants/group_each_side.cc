// Groups several inputs of the joins before they multiply one another. In
//
//   SELECT count(p.id), sum(t.hours) FROM purchase p JOIN ticket t ON t.member = p.member
//
// a member's 100 purchases and 10 tickets make 1,000 rows. Grouped by member, each side gives one
// row, with its own calls' results and its number of rows n. A row of one side has been repeated
// once for each row of the other, so the answers are sum(p.count * t.n) and sum(t.sum * p.n).
//
// A side is grouped by all its columns that are read later, so the rows of a group have the same
// join partners. A call that ignores duplicates, such as max, needs no factor. The products use the
// engine's own arithmetic, so the rule applies only to native queries.

#include "optimizer/build/native_builder.h"
#include "optimizer/dialects/dialect.h"
#include "optimizer/dialects/target.h"
#include "optimizer/estimate/expr_estimate.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/variants/grouped_joins.h"

namespace sextant {
namespace {

bool is_exact_number(const Expr* value) {
  return (value->type.is_integer() || value->type.id == TypeId::Decimal) &&
         sql::certainty_of(value) != Certainty::Guess;
}

bool is_count(const AggregateCall& call) { return call.function == &builtin::kCount; }

class SideGrouper {
 public:
  SideGrouper(const Site& site, GroupedJoins grouped)
      : site_(site),
        builder_(site.builder),
        exprs_(site.builder.exprs()),
        natives_(site.builder),
        target_(*dialect_of(site.context.settings.dialect).target()),
        aggregate_(*site.node->as<Aggregate>()),
        grouped_(std::move(grouped)),
        block_(grouped_.block) {}

  const LogicalNode* rewrite() {
    if (!split_averages()) return nullptr;
    is_moved_.resize(grouped_.calls.size());
    const std::vector<AggregateCall> as_written = grouped_.calls;
    for (const JoinBlock::Relation& relation : std::vector(block_.relations))
      group_relation(relation);
    for (JoinBlock::Attached& each : block_.attached) {
      if (each.join.kind == JoinKind::Left) group_padded(each);
    }
    if (counts_.empty()) return nullptr;
    for (size_t i = 0; i < grouped_.calls.size(); ++i) {
      if (!weigh(grouped_.calls[i], as_written[i], is_moved_[i])) return nullptr;
    }
    // eager_aggregation already covers one grouped side whose calls need no special treatment.
    if (counts_.size() == 1 && !is_beyond_eager_) return nullptr;
    Aggregate whole = aggregate_;
    whole.calls = builder_.arena().copy(grouped_.calls);
    const LogicalNode* joined = builder_.extend(block_.build(builder_), grouped_.computed_keys);
    return builder_.extend(builder_.make(std::move(whole), {joined}), averages_);
  }

 private:
  // One grouped side: the columns of its early results, and the number of rows in each of its
  // groups.
  struct Count {
    ColumnSet columns;
    const Expr* rows;
  };

  const Expr* native(const BinaryText& pieces, const Expr* left, const Expr* right,
                     const ColumnInfo& result) {
    sql::NativeText text;
    text.cohesion = Cohesion::Product;
    for (const std::string_view piece : std::span(pieces).first(2)) {
      text.append(piece);
      text.add_hole(Cohesion::Loose);
    }
    text.append(pieces[2]);
    const std::array args{left, right};
    return natives_.call(text,
                         {.type = result.type,
                          .engine_type = result.engine_type != nullptr
                                             ? result.engine_type
                                             : natives_.unnamed_type(text, args, result.type),
                          .volatility = Volatility::Immutable,
                          .strict = true,
                          .creates_null = false,
                          .can_fail = false},
                         args);
  }

  bool split_averages() {
    std::vector<AggregateCall> counts;
    for (AggregateCall& call : grouped_.calls) {
      if (call.function->trait != AggregateTrait::Average || call.distinct) continue;
      const std::optional<BinaryText> quotient = target_.sum_over_count();
      if (!quotient || !is_exact_number(call.args[0])) return false;
      sql::NativeText text;
      text.append("sum(", "sum of an average (");
      text.add_hole(Cohesion::Loose);
      text.append(")");
      const ColumnInfo result = exprs_.info(call.column);
      const ColumnId average = std::exchange(call.column, builder_.twin(call.column));
      call.function = natives_.aggregate(text, builtin::kSum, result.engine_type, call.args, &text);
      counts.push_back({exprs_.add_column({.name = "count", .type = kInt64}), &builtin::kCount,
                        call.args, false, call.filter});
      averages_.push_back({average, native(*quotient, exprs_.column(call.column),
                                           exprs_.column(counts.back().column), result)});
      is_beyond_eager_ = true;
    }
    grouped_.calls.insert(grouped_.calls.end(), counts.begin(), counts.end());
    return true;
  }

  void group_relation(const JoinBlock::Relation& relation) {
    JoinBlock rest = block_;
    const JoinBlock own = rest.split_off(relation.node->columns);
    if (own.relations.size() != 1) return;
    const LogicalNode* side = group(relation.filtered, rest, {}, false);
    if (side == nullptr) return;
    const LogicalNode* input = own.build(builder_);
    rest.relations.push_back({builder_.with_inputs(side, {&input, 1})});
    block_ = std::move(rest);
  }

  void group_padded(JoinBlock::Attached& attached) {
    if (const LogicalNode* side = group(attached.right, block_, attached.join.conditions, true))
      attached.right = side;
  }

  // Groups one side, or returns null if grouping would not leave far fewer rows. If the side is the
  // right input of a left join, `conditions` are that join's.
  const LogicalNode* group(const LogicalNode* side, const JoinBlock& rest, ExprList conditions,
                           bool is_padded) {
    ColumnSet keys = rest.columns_read() | aggregate_.keys;
    for (const Assignment& key : grouped_.computed_keys) keys |= key.expr->columns;
    std::vector<size_t> moved;
    std::vector<size_t> distinct_counts;
    for (size_t i = 0; i < grouped_.calls.size(); ++i) {
      const AggregateCall& call = grouped_.calls[i];
      const bool may_move = !is_moved_[i] && !call.args.empty() && !columns_read(call).empty() &&
                            side->columns.contains(columns_read(call)) && !can_fail_early(call) &&
                            (!is_padded || is_null_with(call.args[0], side->columns));
      if (may_move && call.distinct && is_count(call)) {
        distinct_counts.push_back(i);
      } else if (may_move && !call.distinct && call.function->combiner != nullptr) {
        moved.push_back(i);
      } else {
        keys |= columns_read(call);
      }
    }
    const bool is_complete = fixed_in_each_group(rest, conditions).contains(keys & side->columns);
    for (const size_t i : distinct_counts) {
      if (is_complete) {
        moved.push_back(i);
      } else {
        keys |= columns_read(grouped_.calls[i]);
      }
    }
    keys &= side->columns;
    if (!shrinks(side, keys)) return nullptr;

    std::vector calls{builder_.aggregate_call(builtin::kCount, {})};
    ColumnSet results;
    for (const size_t i : moved) {
      calls.push_back(move_early(grouped_.calls[i]));
      results.insert(calls.back().column);
      is_moved_[i] = true;
    }
    const Expr* rows = exprs_.column(calls.front().column);
    counts_.push_back(
        {std::move(results), is_padded ? exprs_.coalesce(std::array{rows, number(1)}) : rows});
    return builder_.aggregate(side, std::move(keys), calls);
  }

  // The columns that have one value in each final group. If a side's keys are among them, a final
  // group meets just one of that side's groups, so a count(DISTINCT) can be computed early.
  ColumnSet fixed_in_each_group(const JoinBlock& rest, ExprList conditions) const {
    // An early count(DISTINCT) is combined by max, which over no rows gives NULL and not 0. So
    // every final group has to have rows.
    if (!aggregate_.grouping_sets.empty() || aggregate_.keys.empty()) return {};
    ColumnSet keys;
    for (const ColumnId key : aggregate_.keys) {
      if (are_equals_alike(exprs_.column(key))) keys.insert(key);
    }
    return closed_under_equalities(closed_under_equalities(keys, rest.conjuncts), conditions);
  }

  bool shrinks(const LogicalNode* side, const ColumnSet& keys) const {
    constexpr double kLeastShrinkage = 2.5;
    const auto can_group = [&](ColumnId key) { return are_equals_alike(exprs_.column(key)); };
    if (keys.empty() || !std::ranges::all_of(keys, can_group)) return false;
    if (site_.context.settings.cost_seed != 0) return true;
    const Estimate& estimate = site_.estimate(side);
    absl::InlinedVector<const ColumnEstimate*, 8> known;
    for (const ColumnEstimate& column : estimate.columns) {
      if (keys.contains(column.column)) known.push_back(&column);
    }
    return count_groups(known, std::max(estimate.rows, 1.0)) < estimate.rows / kLeastShrinkage;
  }

  // Returns the early call, and changes `call` into the one that combines the early results.
  AggregateCall move_early(AggregateCall& call) {
    auto [early, combined] = split_in_two(builder_, call);
    if (call.distinct) {
      combined.function = &builtin::kMax;
      combined.args =
          builder_.arena().list({exprs_.coalesce(std::array{combined.args[0], number(0)})});
      is_beyond_eager_ = true;
    }
    call = combined;
    return early;
  }

  // Multiplies the call's argument by the row count of every grouped side except the one that
  // computed it. Returns false if the call cannot be weighted exactly.
  bool weigh(AggregateCall& call, const AggregateCall& as_written, bool is_moved) {
    if (ignores_repeats(call)) return true;
    const bool counts = is_count(as_written);
    if ((!counts && as_written.function->trait != AggregateTrait::Sum) ||
        call.function->combiner == nullptr || call.filter != nullptr)
      return false;
    const Expr* value = call.args.empty() ? nullptr : call.args[0];
    if (is_count(call) && value != nullptr) {
      // An opaque value may be a row such as ROW(NULL, NULL), which count() counts although IS NULL
      // is true of it.
      if (value->type == kOpaque) return false;
      value = exprs_.case_when(std::array{exprs_.is_null(value), number(0), number(1)});
    }
    const std::optional<BinaryText> product =
        counts ? BinaryText{"(", ") * (", ")"} : target_.times_count(as_written.args[0]->type);
    const bool is_exact = counts || is_exact_number(as_written.args[0]);
    const ColumnInfo result{.type = exprs_.info(call.column).type};
    for (const Count& count : counts_) {
      if (is_moved && count.columns.intersects(call.args[0]->columns)) continue;
      if (!product || !is_exact) return false;
      is_beyond_eager_ |= value != nullptr;
      value = value == nullptr ? count.rows : native(*product, value, count.rows, result);
    }
    call = {call.column, call.function->combiner, builder_.arena().list({value})};
    return true;
  }

  const Expr* number(int64_t value) { return exprs_.literal(Value::integer(kInt64, value)); }

  const Site& site_;
  PlanBuilder& builder_;
  ExprFactory& exprs_;
  sql::NativeBuilder natives_;
  const Target& target_;
  const Aggregate& aggregate_;
  GroupedJoins grouped_;
  JoinBlock& block_;
  std::vector<bool> is_moved_;  // a flag for each call
  std::vector<Count> counts_;
  std::vector<Assignment> averages_;
  bool is_beyond_eager_ = false;
};

}  // namespace

const LogicalNode* group_each_side(const Site& site) {
  if (!site.builder.exprs().is_native()) return nullptr;
  std::optional<GroupedJoins> grouped = GroupedJoins::of(site.builder, site.node);
  return grouped ? SideGrouper(site, std::move(*grouped)).rewrite() : nullptr;
}

}  // namespace sextant
