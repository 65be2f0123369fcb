#include "optimizer/sql/bind/grouping.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

namespace sextant::sql {

Grouping::Grouping(PlanBuilder& builder, const Source& source, Block& block,
                   std::vector<ColumnSet> sets)
    : builder_(builder),
      exprs_(builder.exprs()),
      source_(source),
      block_(block),
      sets_(std::move(sets)),
      in_every_set_(sets_.front()) {
  for (const ColumnSet& set : sets_) {
    keys_ |= set;
    in_every_set_ &= set;
  }
  block.draft.supply(keys_);
  calls_ = block.draft.calls(block.aggregates);
  if (sets_.size() > 1) set_index_ = exprs_.add_column({.name = "grouping_set", .type = kInt32});
  for (const GroupingCall& call : block.grouping_calls)
    outputs_[call.column] = grouping_value(call);
}

void Grouping::regroup(const Expr*& expr, Offset at) {
  if (expr != nullptr) expr = source_.locating(at, [&] { return regrouped(expr); });
}

const Expr* Grouping::regrouped(const Expr* expr) {
  if (expr->columns.empty()) return expr;
  if (const ColumnId key = block_.draft.find_column(expr);
      key != kNoColumn && keys_.contains(key)) {
    return key_output(key);
  }
  if (!expr->is_column()) {
    return regrouped_.get(expr, [&] {
      return map_args(exprs_, expr, [this](const Expr* arg) { return regrouped(arg); });
    });
  }

  const ColumnId column = expr->column;
  if (const auto found = outputs_.find(column); found != outputs_.end()) return found->second;
  if (!block_.draft.plan()->columns.contains(column)) return expr;
  if (!is_determined_by_keys(column)) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("column \"", exprs_.info(column).name,
                             "\" must appear in GROUP BY or be used in an aggregate"));
  }
  keys_.insert(column);
  for (ColumnSet& set : sets_) set.insert(column);
  return key_output(column);
}

const Expr* Grouping::key_output(ColumnId key) {
  if (set_index_ == kNoColumn) return exprs_.column(key);
  const Expr*& output = outputs_[key];
  if (output == nullptr) output = exprs_.column(builder_.twin(key));
  return output;
}

bool Grouping::is_determined_by_keys(ColumnId column) const {
  return std::ranges::any_of(block_.scope.ranges, [&](const Range& range) {
    const TableRef& source = range.source;
    return source.table != nullptr && source.all_columns().contains(column) &&
           builder_.facts().has_primary_key_among(source, in_every_set_);
  });
}

// Computes GROUPING(...) from the index of the row's grouping set. Each argument has a bit, the
// last one the lowest, which is 1 if the set lacks it. So GROUPING(a, b) is 1 for the set (a).
const Expr* Grouping::grouping_value(const GroupingCall& call) {
  const auto integer = [&](size_t value) {
    return exprs_.literal(Value::integer(kInt32, static_cast<int64_t>(value)));
  };
  ExprVector branches;
  for (size_t i = 0; i < sets_.size(); ++i) {
    size_t bits = 0;
    for (const Expr* arg : call.args) {
      const ColumnId key = block_.draft.find_column(arg);
      if (key == kNoColumn || !keys_.contains(key)) {
        source_.fail(call.at, "the arguments of GROUPING must appear in GROUP BY");
      }
      bits = (bits << 1U) | (sets_[i].contains(key) ? 0U : 1U);
    }
    if (i + 1 < sets_.size()) {
      branches.push_back(exprs_.compare(Comparison::Equal, exprs_.column(set_index_), integer(i)));
    }
    branches.push_back(integer(bits));
  }
  return branches.size() == 1 ? branches.front() : exprs_.case_when(branches);
}

void Grouping::finish(Offset at) {
  Arena& arena = builder_.arena();
  for (size_t i = 0; i < block_.outputs.size(); ++i)
    regroup(block_.outputs[i].expr, block_.output_offsets[i]);
  for (size_t i = 0; i < block_.windows.size(); ++i) {
    auto& [call, partition, order] = block_.windows[i];
    const Offset call_at = block_.window_offsets[i];
    ExprVector args(call.args.begin(), call.args.end());
    for (const Expr*& arg : args) regroup(arg, call_at);
    call.args = arena.copy(args);
    for (const Expr** part : {&call.filter, &call.frame.start.offset, &call.frame.end.offset})
      regroup(*part, call_at);
    for (const Expr*& key : partition) regroup(key, call_at);
    for (SortExpr& key : order) regroup(key.expr, call_at);
  }
  for (SetCall& set : block_.set_calls) regroup(set.call, set.at);
  block_.draft.rewrite_deferred(block_.draft.plan()->columns | block_.aggregate_columns,
                                [&](const Expr* expr) {
                                  regroup(expr, at);
                                  return expr;
                                });

  Aggregate aggregate{.keys = keys_, .calls = arena.copy(calls_), .set_index = set_index_};
  if (set_index_ != kNoColumn) {
    std::vector<ColumnId> key_outputs;
    for (const ColumnId key : keys_) key_outputs.push_back(key_output(key)->column);
    aggregate.key_outputs = arena.copy(key_outputs);
    aggregate.grouping_sets = arena.copy(sets_);
  }
  block_.draft.add(std::move(aggregate));
}

}  // namespace sextant::sql
