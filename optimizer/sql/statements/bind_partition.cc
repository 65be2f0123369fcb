#include "optimizer/build/repeated_operands.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/sql/statements/statement_binder.h"

namespace sextant::sql {

void StatementBinder::partition(Table& table, const ast::CreateTable& create) {
  if (create.partition_columns.empty()) return;
  const std::vector<Ordinal> columns = ordinals(table, create.partition_columns);
  if (table.kind == TableKind::Owned) {
    context_.warn(
        "an owned table has no partitions; it is sorted by their column, and scans skip blocks by "
        "that");
    if (!table.sort_order.empty()) return;
    for (const Ordinal column : columns) table.sort_order.push_back({column});
    return;
  }
  table.partitioning = {columns};
  for (const ast::Partition& written : create.partitions) apply(table, written);
}

void StatementBinder::apply(Table& table, const ast::Partition& written) {
  if (!table.partitioning) {
    source_.fail(written.name.at,
                 "only a foreign table with PARTITION BY RANGE or LIST has partitions",
                 ErrorCode::FailedPrecondition);
  }
  const std::vector<Ordinal>& columns = table.partitioning->columns;
  const auto constant = [&](const ast::Expr* expr, DataType type) {
    Block block = binder_.open_block({}, nullptr, {"a partition's bound"});
    std::optional<Value> value = source_.locating(expr->at, [&] {
      const Expr* bound = state_.coercion.assign(binder_.bind(*expr, block), type, "the bound");
      check_tree_size(bound);
      return try_evaluate(bound);
    });
    if (!value) source_.fail(expr->at, "a partition's bound must be a constant");
    return std::move(*value);
  };
  const auto constants = [&](ast::Exprs exprs, bool may_be_fewer) {
    if (exprs.size() > columns.size() || (exprs.size() < columns.size() && !may_be_fewer)) {
      source_.fail(exprs.front()->at,
                   absl::StrCat("the table is partitioned by ", columns.size(),
                                " columns, and this has ", exprs.size(), " values"));
    }
    std::vector<Value> values;
    for (const ast::Expr* expr : exprs)
      values.push_back(constant(expr, table.columns[columns[values.size()]].type));
    return values;
  };
  const auto bound = [&](const ast::PartitionBound& limit) -> std::optional<PartitionBound> {
    if (limit.values.empty()) return {};
    return PartitionBound{constants(limit.values, true), limit.ends_with_maxvalue};
  };
  std::vector<Partition>& partitions = table.partitioning->partitions;
  Partition added{.name = std::string(written.name.text),
                  .from = bound(written.from),
                  .to = bound(written.to),
                  .is_default = written.is_default};
  if (written.follows_previous && !partitions.empty()) added.from = partitions.back().to;
  for (const ast::Exprs tuple : written.values)
    std::ranges::move(constants(tuple, false), std::back_inserter(added.values));
  partitions.push_back(std::move(added));
}

void StatementBinder::apply(Table& table, const ast::DropPartition& drop) {
  const auto is_named = [&](const Partition& partition) {
    return matches(drop.name, partition.name);
  };
  if (!table.partitioning || std::ranges::none_of(table.partitioning->partitions, is_named)) {
    source_.fail(drop.name.at, absl::StrCat("there is no partition \"", drop.name.text, "\""),
                 ErrorCode::NotFound);
  }
  // In MySQL the next range takes over the dropped one's values, and a wider range is always safe.
  std::vector<Partition>& partitions = table.partitioning->partitions;
  const auto dropped = std::ranges::find_if(partitions, is_named);
  const auto next = dropped + 1;
  const bool has_default = std::ranges::any_of(partitions, &Partition::is_default);
  if (!has_default && next != partitions.end() && dropped->to && next->from == dropped->to)
    next->from = dropped->from;
  partitions.erase(dropped);
}

}  // namespace sextant::sql
