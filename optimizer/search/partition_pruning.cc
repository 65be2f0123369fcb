#include "optimizer/search/partition_pruning.h"

#include <algorithm>

#include "optimizer/search/search.h"

// To prune on several partitioning columns, each partition is first cut into boxes. A box restricts
// each column independently of the others. The range from (2024, 12) to (2025, 2) of (year, month)
// is three boxes: year = 2024 with month >= 12, 2024 < year < 2025 with any month, and year = 2025
// with month < 2. A partition is read if the filters may hold in one of its boxes.

namespace sextant {
namespace {

// The values that a box allows in one column: those listed, or else those between the bounds.
struct Extent {
  std::span<const Value> values;
  const Value* from = nullptr;
  const Value* to = nullptr;
  bool includes_from = true;
  bool includes_to = false;
};

struct Box {
  uint32_t partition = 0;
  absl::InlinedVector<Extent, 1> extents;  // one for each partitioning column
};

// Cuts a range into boxes, and adds them. `box` has already fixed the columns before `column`, and
// the bounds apply to the remaining columns. A null bound leaves that end open.
void add_range(Box box, size_t column, const PartitionBound* from, const PartitionBound* to,
               std::vector<Box>& boxes) {
  Extent between;
  const bool from_goes_on = from != nullptr && column + 1 < from->values.size();
  const bool to_goes_on = to != nullptr && column + 1 < to->values.size();
  if (from != nullptr) {
    between.from = &from->values[column];
    between.includes_from = !from_goes_on && !from->past;
  }
  if (to != nullptr) {
    between.to = &to->values[column];
    between.includes_to = !to_goes_on && to->past;
  }
  const auto add_at = [&](const Value* value, const PartitionBound* low,
                          const PartitionBound* high) {
    box.extents[column] = {.values = {value, 1}};
    add_range(box, column + 1, low, high, boxes);
  };
  if (from != nullptr && to != nullptr && compare(*between.from, *between.to) == 0 &&
      (from_goes_on || to_goes_on)) {
    add_at(between.from, from_goes_on ? from : nullptr, to_goes_on ? to : nullptr);
    return;
  }
  if (from_goes_on) add_at(between.from, from, nullptr);
  if (to_goes_on) add_at(between.to, nullptr, to);
  box.extents[column] = between;
  boxes.push_back(std::move(box));
}

// The default partition is one box without any restriction.
std::vector<Box> boxes_of(const Partitioning& partitioning) {
  const size_t width = partitioning.columns.size();
  std::vector<Box> boxes;
  for (uint32_t position = 0; const Partition& partition : partitioning.partitions) {
    Box box{position++};
    box.extents.resize(width);
    if (partition.values.empty()) {
      add_range(box, 0, partition.from ? &*partition.from : nullptr,
                partition.to ? &*partition.to : nullptr, boxes);
    } else if (width == 1) {
      box.extents[0].values = partition.values;
      boxes.push_back(box);
    } else {
      for (size_t i = 0; i < partition.values.size(); ++i) {
        box.extents[i % width].values = {&partition.values[i], 1};
        if ((i + 1) % width == 0) boxes.push_back(box);
      }
    }
  }
  return boxes;
}

// For each box, whether a predicate may be true on one of its rows.
using BoxMask = std::vector<bool>;

bool sorts_before(const Value* a, const Value* b) { return compare(*a, *b) < 0; }

bool may_satisfy(const Extent& extent, Comparison op, const Value& constant) {
  const bool below = op == Comparison::Less || op == Comparison::LessOrEqual;
  const bool inclusive = op == Comparison::LessOrEqual || op == Comparison::GreaterOrEqual;
  const auto satisfies = [&](const Value& value, bool is_included = true) {
    if (value.is_null()) return false;
    const std::weak_ordering order = compare(value, constant);
    return order == 0 ? inclusive && is_included : (order < 0) == below;
  };
  if (!extent.values.empty()) return std::ranges::any_of(extent.values, satisfies);
  if (below) return extent.from == nullptr || satisfies(*extent.from, extent.includes_from);
  return extent.to == nullptr || satisfies(*extent.to, extent.includes_to);
}

class PartitionPruner {
 public:
  PartitionPruner(const TableRef& source, bool can_compare_strings)
      : partitioning_(*source.table->partitioning), boxes_(boxes_of(partitioning_)) {
    for (const Ordinal column : partitioning_.columns) {
      const bool comparable = can_compare_strings || source.table->columns[column].type != kString;
      columns_.push_back(comparable ? source.column(column) : kNoColumn);
    }
  }

  std::vector<uint32_t> partitions_for(ExprList conjuncts) const {
    const BoxMask mask = combine(conjuncts, true);
    std::vector<uint32_t> positions;
    for (size_t i = 0; i < mask.size(); ++i) {
      if (mask[i] && (positions.empty() || positions.back() != boxes_[i].partition))
        positions.push_back(boxes_[i].partition);
    }
    return positions;
  }

 private:
  bool is_default(const Box& box) const {
    return partitioning_.partitions[box.partition].is_default;
  }

  BoxMask combine(ExprList terms, bool is_and) const {
    BoxMask mask(boxes_.size(), is_and);
    for (const Expr* term : terms) {
      const BoxMask next = possible(term);
      for (size_t i = 0; i < mask.size(); ++i)
        mask[i] = is_and ? mask[i] && next[i] : mask[i] || next[i];
    }
    return mask;
  }

  BoxMask where(size_t column, const auto& test) const {
    BoxMask mask;
    for (const Box& box : boxes_) mask.push_back(is_default(box) || test(box.extents[column]));
    return mask;
  }

  BoxMask possible(const Expr* predicate) const {
    if (predicate->kind == ExprKind::And || predicate->kind == ExprKind::Or) {
      return combine(predicate->args, predicate->kind == ExprKind::And);
    }
    const bool tests_column = !predicate->args.empty() && predicate->args[0]->is_column();
    const auto found =
        tests_column ? std::ranges::find(columns_, predicate->args[0]->column) : columns_.end();
    if (found != columns_.end()) {
      const auto column = static_cast<size_t>(found - columns_.begin());
      const ExprList constants = predicate->args.subspan(1);
      // A range without a lower bound may hold NULLs, since MySQL puts them into the lowest range.
      if (predicate->kind == ExprKind::IsNull) {
        return where(column, [](const Extent& extent) {
          return extent.values.empty() ? extent.from == nullptr
                                       : std::ranges::any_of(extent.values, &Value::is_null);
        });
      }
      if (std::ranges::all_of(constants, &Expr::is_literal)) {
        if (predicate->kind == ExprKind::InList || predicate->is(Comparison::Equal))
          return holding_any(column, constants);
        if (predicate->kind == ExprKind::Compare && is_strict(predicate->comparison) &&
            predicate->comparison != Comparison::NotEqual && !constants[0]->is_null()) {
          return where(column, [&](const Extent& extent) {
            return may_satisfy(extent, predicate->comparison, *constants[0]->value);
          });
        }
      }
    }
    return where(0, [](const Extent&) { return true; });
  }

  BoxMask holding_any(size_t column, ExprList literals) const {
    std::vector<const Value*> wanted;
    for (const Expr* literal : literals) {
      if (!literal->is_null()) wanted.push_back(literal->value);
    }
    std::ranges::sort(wanted, sorts_before);
    std::vector<bool> placed(wanted.size());
    const auto place = [&](auto first, auto last) {
      if (first >= last) return false;
      std::fill(placed.begin() + (first - wanted.begin()), placed.begin() + (last - wanted.begin()),
                true);
      return true;
    };
    const auto cut_at = [&](const Value* bound, bool past) {
      return past ? std::ranges::upper_bound(wanted, bound, sorts_before)
                  : std::ranges::lower_bound(wanted, bound, sorts_before);
    };
    BoxMask mask = where(column, [&](const Extent& extent) {
      if (extent.values.empty()) {
        return place(
            extent.from != nullptr ? cut_at(extent.from, !extent.includes_from) : wanted.begin(),
            extent.to != nullptr ? cut_at(extent.to, extent.includes_to) : wanted.end());
      }
      bool holds = false;
      for (const Value& value : extent.values) {
        if (!value.is_null()) holds |= place(cut_at(&value, false), cut_at(&value, true));
      }
      return holds;
    });
    // With one column, the default partition holds just the values that no other does.
    for (size_t i = 0; columns_.size() == 1 && i < mask.size(); ++i) {
      if (is_default(boxes_[i]))
        mask[i] = std::find(placed.begin(), placed.end(), false) != placed.end();
    }
    return mask;
  }

  const Partitioning& partitioning_;
  std::vector<Box> boxes_;
  std::vector<ColumnId> columns_;
};

}  // namespace

std::vector<uint32_t> partitions_to_read(const PlanContext& context, const TableRef& source,
                                         ExprList conjuncts) {
  return PartitionPruner(source, context.profile.compares_strings_by_bytes)
      .partitions_for(context.rule_enabled(kPrunePartitions) ? conjuncts : ExprList{});
}

}  // namespace sextant
