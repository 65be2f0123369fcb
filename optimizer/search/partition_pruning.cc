#include "optimizer/search/partition_pruning.h"

#include <algorithm>

#include "optimizer/search/search.h"

namespace sextant {
namespace {

// For each partition, whether a predicate may be true on one of its rows.
using PartitionMask = std::vector<bool>;

bool sorts_before(const Value* a, const Value* b) { return compare(*a, *b) < 0; }

bool may_satisfy(const Partition& partition, Comparison op, const Value& constant) {
  const bool below = op == Comparison::Less || op == Comparison::LessOrEqual;
  const bool inclusive = op == Comparison::LessOrEqual || op == Comparison::GreaterOrEqual;
  const auto satisfies = [&](const Value& value) {
    if (value.is_null()) return false;
    const std::weak_ordering order = compare(value, constant);
    return order == 0 ? inclusive : (order < 0) == below;
  };
  if (!partition.values.empty()) return std::ranges::any_of(partition.values, satisfies);
  if (below) return !partition.from || satisfies(*partition.from);
  return !partition.to || compare(*partition.to, constant) > 0;
}

class PartitionPruner {
 public:
  PartitionPruner(const Partitioning& partitioning, ColumnId column)
      : partitions_(partitioning.partitions), column_(column) {}

  PartitionMask combine(ExprList terms, bool is_and) const {
    PartitionMask mask(partitions_.size(), is_and);
    for (const Expr* term : terms) {
      const PartitionMask next = possible(term);
      for (size_t i = 0; i < mask.size(); ++i)
        mask[i] = is_and ? mask[i] && next[i] : mask[i] || next[i];
    }
    return mask;
  }

 private:
  PartitionMask where(const auto& test) const {
    PartitionMask mask;
    for (const Partition& partition : partitions_)
      mask.push_back(partition.is_default || test(partition));
    return mask;
  }

  PartitionMask possible(const Expr* predicate) const {
    if (predicate->kind == ExprKind::And || predicate->kind == ExprKind::Or) {
      return combine(predicate->args, predicate->kind == ExprKind::And);
    }
    if (!predicate->args.empty() && predicate->args[0]->column == column_) {
      const ExprList constants = predicate->args.subspan(1);
      // MySQL puts NULLs into the lowest range.
      if (predicate->kind == ExprKind::IsNull) {
        return where([](const Partition& partition) {
          return partition.values.empty() ? !partition.from
                                          : std::ranges::any_of(partition.values, &Value::is_null);
        });
      }
      if (std::ranges::all_of(constants, &Expr::is_literal)) {
        if (predicate->kind == ExprKind::InList || predicate->is(Comparison::Equal))
          return holding_any(constants);
        if (predicate->kind == ExprKind::Compare && is_strict(predicate->comparison) &&
            predicate->comparison != Comparison::NotEqual && !constants[0]->is_null()) {
          return where([&](const Partition& partition) {
            return may_satisfy(partition, predicate->comparison, *constants[0]->value);
          });
        }
      }
    }
    return where([](const Partition&) { return true; });
  }

  // The default partition holds just the values that no other does.
  PartitionMask holding_any(ExprList literals) const {
    std::vector<const Value*> wanted;
    for (const Expr* literal : literals) {
      if (!literal->is_null()) wanted.push_back(literal->value);
    }
    std::ranges::sort(wanted, sorts_before);
    std::vector<bool> placed(wanted.size());
    const auto place = [&](auto first, auto last) {
      std::fill(placed.begin() + (first - wanted.begin()), placed.begin() + (last - wanted.begin()),
                true);
      return first != last;
    };
    const auto reaching = [&](const Value& bound) {
      return std::ranges::lower_bound(wanted, &bound, sorts_before);
    };
    PartitionMask mask = where([&](const Partition& partition) {
      if (partition.values.empty()) {
        return place(partition.from ? reaching(*partition.from) : wanted.begin(),
                     partition.to ? reaching(*partition.to) : wanted.end());
      }
      bool holds = false;
      for (const Value& value : partition.values) {
        if (!value.is_null())
          holds |= place(reaching(value), std::ranges::upper_bound(wanted, &value, sorts_before));
      }
      return holds;
    });
    for (size_t i = 0; i < mask.size(); ++i) {
      if (partitions_[i].is_default)
        mask[i] = std::find(placed.begin(), placed.end(), false) != placed.end();
    }
    return mask;
  }

  const std::vector<Partition>& partitions_;
  ColumnId column_;
};

}  // namespace

std::vector<uint32_t> partitions_to_read(const PlanContext& context, const TableRef& source,
                                         ExprList conjuncts) {
  const Partitioning& partitioning = *source.table->partitioning;
  const bool comparable = context.profile.compares_strings_by_bytes ||
                          source.table->columns[partitioning.column].type != kString;
  const PartitionMask mask =
      PartitionPruner(partitioning, source.column(partitioning.column))
          .combine(comparable && context.rule_enabled(kPrunePartitions) ? conjuncts : ExprList{},
                   true);
  std::vector<uint32_t> positions;
  for (uint32_t i = 0; i < mask.size(); ++i) {
    if (mask[i]) positions.push_back(i);
  }
  return positions;
}

}  // namespace sextant
