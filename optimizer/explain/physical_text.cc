#include "optimizer/explain/physical_text.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <array>

namespace sextant {
namespace {

// Returns terms such as "a = 1" and "b = x", for the leading columns of the index.
std::vector<std::string> index_equalities(const ExprText& text, const TableRef& source,
                                          const Index& index, ExprList values) {
  std::vector<std::string> terms;
  for (const Expr* value : values) {
    terms.push_back(
        absl::StrCat(text(source.column(index.columns[terms.size()])), " = ", text(value)));
  }
  return terms;
}

void add_bound_source(const ExprText& text, const std::optional<TopKBoundSource>& source,
                      OperatorText& result) {
  if (!source) return;
  result.add("sets", absl::StrCat("bound ", source->bound, " to value ", source->rows, " of ",
                                  text(source->key)));
}

OperatorText describe(const ExprText& text, const TableScan& op) {
  OperatorText result{"Scan " + table_text(op.source)};
  if (const auto& partitioning = op.source.table->partitioning) {
    constexpr size_t kMostNamed = 8;
    std::string read = absl::StrCat(op.partitions.size(), " of ", partitioning->partitions.size());
    for (size_t i = 0; op.partitions.size() <= kMostNamed && i < op.partitions.size(); ++i) {
      absl::StrAppend(&read, i == 0 ? ": " : ", ",
                      display_name(partitioning->partitions[op.partitions[i]].name));
    }
    result.add("partitions", read);
  }
  result.add("filter", text.conjunction(op.filters));
  std::vector<std::string> probes;
  for (const auto& [filter, column] : op.runtime_filters)
    probes.push_back(
        absl::StrCat("filter ", filter, " on ", text(column),
                     op.source.is_partitioned_by(column) ? " and its partitions" : ""));
  if (op.bound)
    probes.push_back(absl::StrCat("bound ", op.bound->bound, " on ", text(op.bound->key)));
  return result.add("applies", absl::StrJoin(probes, ", "));
}

OperatorText describe(const ExprText& text, const IndexScan& op) {
  const auto key = [&](size_t position) {
    return op.expressions.empty() ? text(op.source.column(op.index->columns[position]))
                                  : text(op.expressions[position]);
  };
  std::vector<std::string> terms;
  for (const Expr* value : op.equal)
    terms.push_back(absl::StrCat(key(terms.size()), " = ", text(value)));
  for (const auto& [bound, sign] : {std::pair(op.lower, " >"), std::pair(op.upper, " <")}) {
    if (bound.value == nullptr) continue;
    terms.push_back(
        absl::StrCat(key(op.equal.size()), sign, bound.inclusive ? "= " : " ", text(bound.value)));
  }
  return OperatorText{
      absl::StrCat("Index Scan ", table_text(op.source), " by ", display_name(op.index->name))}
      .add("key", absl::StrJoin(terms, " AND "))
      .add("filter", text.conjunction(op.filters));
}

OperatorText describe(const ExprText& text, const PhysicalJoin& op) {
  constexpr std::array kMethods{"Hash", "Merge", "Nested Loop"};
  OperatorText result{kMethods.at(std::to_underlying(op.method))};
  if (op.kind != JoinKind::Inner) absl::StrAppend(&result.heading, " ", join_kind_name(op.kind));
  absl::StrAppend(&result.heading, " Join", op.null_aware ? ", null-aware" : "");
  std::vector<std::string> keys;
  for (const JoinKey& key : op.keys) {
    keys.push_back(absl::StrCat(text(key.left), key.nulls_match ? " IS NOT DISTINCT FROM " : " = ",
                                text(key.right)));
  }
  result.add("on", absl::StrJoin(keys, " AND "))
      .add(keys.empty() ? "on" : "and", text.conjunction(op.residual));
  if (op.test != nullptr) result.add("test", text(op.test));
  if (op.kind == JoinKind::Mark) result.add("mark", text(op.mark));
  std::vector<std::string> filters;
  for (const auto& [filter, key] : op.runtime_filters) {
    filters.push_back(
        absl::StrCat("filter ", filter, " from ",
                     text(op.build == JoinSide::Right ? op.keys[key].right : op.keys[key].left)));
  }
  return result.add("makes", absl::StrJoin(filters, ", "));
}

OperatorText describe(const ExprText& text, const LookupJoin& op) {
  OperatorText result{absl::StrCat(
      "Lookup ", op.kind == JoinKind::Inner ? "" : absl::StrCat(join_kind_name(op.kind), " "),
      "Join ", table_text(op.source), " by ", display_name(op.index->name))};
  result.add("key", absl::StrJoin(index_equalities(text, op.source, *op.index, op.probe), " AND "));
  result.add("filter", text.conjunction(op.filters));
  if (op.aggregates) result.add("group", op.calls.empty() ? "one row" : text.list(op.calls));
  return result.add("and", text.conjunction(op.residual));
}

OperatorText describe(const ExprText& text, const PhysicalAggregate& op) {
  constexpr std::array kPhases{"", "Partial ", "Final "};
  OperatorText result = describe(text, op.aggregate);
  const bool groups = !op.aggregate.keys.empty();
  const char* method = op.method == AggregateMethod::Stream ? "Stream " : "Hash ";
  result.heading =
      absl::StrCat(kPhases.at(std::to_underlying(op.phase)), groups ? method : "", result.heading);
  add_bound_source(text, op.bound, result);
  return result;
}

OperatorText describe(const ExprText& text, const Sort& op) {
  return OperatorText{"Sort"}.add("order", text.list(op.order));
}

OperatorText describe(const ExprText& text, const TopK& op) {
  OperatorText result = describe(text, op.limit);
  add_bound_source(text, op.bound, result);
  return result;
}

OperatorText describe(const ExprText& text, const Motion& op) {
  constexpr std::array kKinds{"Gather", "Redistribute", "Broadcast"};
  OperatorText result{kKinds.at(std::to_underlying(op.kind))};
  if (op.kind == MotionKind::Redistribute) {
    absl::StrAppend(&result.heading,
                    op.keys.empty() ? " evenly" : absl::StrCat(" by ", text.list(op.keys)));
  }
  return result.add("merge", text.list(op.merge));
}

OperatorText describe(const ExprText& /*text*/, const Spool& op) {
  return {absl::StrCat("Spool ", op.cte,
                       op.name.empty() ? "" : absl::StrCat(" (", display_name(op.name), ")"))};
}

}  // namespace

OperatorText describe(const ExprText& text, const PlanNode& node) {
  return std::visit([&](const auto& op) { return describe(text, op); }, node.op);
}

std::string_view locus_name(LocusKind kind) {
  constexpr std::array kNames{"Entry",      "SingleQE", "General",  "SegmentGeneral",
                              "Replicated", "Hashed",   "HashedOJ", "Strewn"};
  return kNames.at(std::to_underlying(kind));
}

std::string locus_text(const ExprText& text, const Locus& locus) {
  if (locus.keys.empty()) return std::string(locus_name(locus.kind));
  return absl::StrCat(locus_name(locus.kind), "(",
                      text.list(locus.keys | std::views::transform(&ColumnSet::front)), ")");
}

}  // namespace sextant
