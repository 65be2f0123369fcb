#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "optimizer/emit/substrait/plan_writer.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/ctes.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/properties.h"

namespace sextant::substrait {
namespace {

constexpr uint32_t kSpecificationVersion = 101;
// The last version of the specification with the literal forms of LIMIT and VALUES that DataFusion
// reads.
constexpr uint32_t kVersionForDataFusion = 97;

bool starts_with(Order order, Order prefix) {
  return std::ranges::mismatch(prefix, order).in1 == prefix.end();
}

// Returns the CTEs' columns that some scan reads.
ColumnSet shared_columns(const LogicalQuery& query, std::span<const uint32_t> live) {
  ColumnSet shared;
  const auto note_reads = [&](const LogicalNode* node) {
    if (const auto* scan = node->as<CteScan>()) shared |= ColumnSet(scan->sources);
  };
  for_each_node(query.root, note_reads);
  for (const uint32_t number : live) for_each_node(query.ctes[number].root, note_reads);
  return shared;
}

// The limit that gives the result its rows and their order, if there is one.
const LogicalNode* last_limit(const LogicalQuery& query) {
  const LogicalNode* node = query.root;
  while (node->as<Project>() != nullptr) node = node->input();
  const auto* limit = node->as<Limit>();
  return limit != nullptr && starts_with(limit->order, query.order) ? node : nullptr;
}

// Whether the limit is above a one-key grouping with a min, max or any_value. DataFusion pushes a
// limit into such an aggregate, and then loses the groups whose result is NULL.
bool is_over_extremes(const LogicalNode* limit) {
  const LogicalNode* node = limit->input();
  while (node->as<Project>() != nullptr || node->as<Filter>() != nullptr) node = node->input();
  const auto* aggregate = node->as<Aggregate>();
  return aggregate != nullptr && aggregate->keys.size() == 1 &&
         std::ranges::any_of(aggregate->calls, [](const AggregateCall& call) {
           return call.function->trait == AggregateTrait::Pick;
         });
}

// The positions of a union's fields that are never NULL in its first input, but may be in another.
// `sources` has, for each input, the column that supplies each field.
std::vector<size_t> nullable_only_later(PlanBuilder& builder, const LogicalNode* node,
                                        std::span<const std::vector<ColumnId>> sources) {
  std::vector<ColumnSet> non_null;
  non_null.reserve(sources.size());
  for (size_t input = 0; input < sources.size(); ++input) {
    non_null.push_back(
        Properties(builder, node->inputs[input]).non_null_among(ColumnSet(sources[input])));
  }
  std::vector<size_t> positions;
  for (size_t field = 0; field < sources[0].size(); ++field) {
    const auto is_non_null = [&](size_t input) {
      return non_null[input].contains(sources[input][field]);
    };
    if (is_non_null(0) &&
        !std::ranges::all_of(std::views::iota(size_t{1}, sources.size()), is_non_null))
      positions.push_back(field);
  }
  return positions;
}

}  // namespace

PlanWriter::PlanWriter(PlanContext& context, const ChosenTree& tree, Consumer consumer)
    : context_(context),
      builder_(context.builder),
      exprs_(builder_.exprs()),
      tree_(tree),
      consumer_(consumer),
      writer_(for_datafusion() ? datafusion_writer(exprs_, plan_)
                               : standard_writer(exprs_, plan_)) {}

v1::Plan PlanWriter::write() && {
  plan_.mutable_version()->set_minor_number(for_datafusion() ? kVersionForDataFusion
                                                             : kSpecificationVersion);
  plan_.mutable_version()->set_producer("sextant");
  plan_.mutable_execution_behavior()->set_variable_eval_mode(
      v1::ExecutionBehavior::VARIABLE_EVALUATION_MODE_PER_PLAN);

  const LogicalQuery& query = tree_.query;
  const std::vector<uint32_t> live = live_ctes(query);
  if (for_datafusion() && !live.empty()) refuse("a subplan that is computed once and read twice");
  const ColumnSet shared = shared_columns(query, live);
  for (const uint32_t number : live) {
    Rel subtree = write(query.ctes[number].root, shared);
    subtrees_[number] = {plan_.relations_size(), std::move(subtree.fields)};
    *plan_.add_relations()->mutable_rel() = std::move(subtree.message);
  }

  Rel rel = sorted(write(query.root, result_columns(query) | columns_of(query.order)), query.order);
  v1::PlanRel::Root& root = *plan_.add_relations()->mutable_root();
  std::vector<ColumnId> fields;
  absl::flat_hash_set<std::string> names;
  for (const ResultColumn& result : query.result) {
    std::string name = result.name;
    while (for_datafusion() && !names.insert(name).second)
      absl::StrAppend(&name, ":", fields.size());
    root.add_names(name);
    fields.push_back(result.column);
  }
  emit(rel, std::move(fields));
  *root.mutable_input() = std::move(rel.message);
  return std::move(plan_);
}

// Writes a node so that it emits only the wanted columns. If none is wanted it keeps one field,
// since some consumers lose rows that have no fields.
PlanWriter::Rel PlanWriter::write(const LogicalNode* node, const ColumnSet& wanted) {
  context_.check_cancelled();
  const ColumnSet own = wanted & node->columns;
  Rel rel = std::visit([&](const auto& op) { return write(node, op, own); }, node->op);
  std::vector<ColumnId> fields = rel.fields;
  std::erase_if(fields, [&](ColumnId column) { return !own.contains(column); });
  if (fields.empty()) fields.push_back(rel.fields.front());
  emit(rel, std::move(fields));
  estimate(rel, tree_.rows.at(node));
  return rel;
}

PlanWriter::Rel PlanWriter::write_input(const LogicalNode* node, const ColumnSet& wanted,
                                        size_t index) {
  return write(node->inputs[index], wanted | columns_read(node->op));
}

PlanWriter::Rel PlanWriter::write(const LogicalNode* node, const Filter& op,
                                  const ColumnSet& wanted) {
  return filtered(write_input(node, wanted), op.conjuncts);
}

PlanWriter::Rel PlanWriter::write(const LogicalNode* node, const Project& op,
                                  const ColumnSet& wanted) {
  std::vector<Assignment> computed;
  ColumnSet read = wanted;
  for (const Assignment& assignment : op.computed) {
    if (!wanted.contains(assignment.column)) continue;
    computed.push_back(assignment);
    read |= assignment.expr->columns;
  }
  return extended(write(node->input(), read), computed);
}

PlanWriter::Rel PlanWriter::write(const LogicalNode* node, const Limit& op,
                                  const ColumnSet& wanted) {
  if (!for_datafusion()) {
    return over(sorted(write_input(node, wanted), op.order), &v1::Rel::mutable_fetch,
                [&](v1::FetchRel& fetch) {
                  if (op.count != nullptr)
                    *fetch.mutable_count_expr() = writer_->write(op.count).message;
                  if (op.offset != nullptr)
                    *fetch.mutable_offset_expr() = writer_->write(op.offset).message;
                });
  }
  const auto number = [](const Expr* count, int64_t absent) {
    if (count == nullptr || count->is_null()) return absent;
    if (!count->is_literal() || count->value->as_integer() < 0) refuse("this number of rows");
    return count->value->as_integer();
  };
  const int64_t count = number(op.count, -1);
  const int64_t offset = number(op.offset, 0);
  if (node != last_limit(tree_.query) || is_over_extremes(node))
    return numbered_rows(node, count, offset, wanted);
  // DataFusion reads only the integer count and offset, which the specification has since replaced
  // with expressions.
  return over(sorted(write_input(node, wanted), op.order), &v1::Rel::mutable_fetch,
              [&](v1::FetchRel& fetch) {
                fetch.set_count(count);
                fetch.set_offset(offset);
              });
}

// Writes a limit as a filter on row_number(). DataFusion may drop a FetchRel, or change its order,
// if there is a sort or another fetch above it.
PlanWriter::Rel PlanWriter::numbered_rows(const LogicalNode* limit, int64_t count, int64_t offset,
                                          const ColumnSet& wanted) {
  const WindowCall number = builder_.window_call(builtin::kRowNumber, {});
  const Window window{{}, limit->as<Limit>()->order, builder_.arena().list({number})};
  const auto bound = [&](Comparison op, int64_t rows) {
    return exprs_.compare(op, exprs_.column(number.column),
                          exprs_.literal(Value::integer(kInt64, rows)));
  };
  ExprVector conditions{bound(Comparison::Greater, offset)};
  if (count >= 0 && count <= INT64_MAX - offset) {
    conditions.push_back(bound(Comparison::LessOrEqual, offset + count));
  }
  const LogicalNode* numbered = builder_.make(window, {limit->input()});
  return filtered(write(numbered, window, wanted | ColumnSet{number.column}), conditions);
}

PlanWriter::Rel PlanWriter::write(const LogicalNode* node, const UnionAll& op,
                                  const ColumnSet& wanted) {
  std::vector<ColumnId> fields(wanted.begin(), wanted.end());
  if (fields.empty()) fields.push_back(fresh_column(kBool));
  std::vector<std::vector<ColumnId>> sources(node->inputs.size());
  for (size_t i = 0; i < sources.size(); ++i) {
    for (const ColumnId column : wanted) sources[i].push_back(source_of(op, column, i));
  }
  std::vector<Rel> inputs;
  for (size_t i = 0; i < sources.size(); ++i) {
    Rel input = write(node->inputs[i], ColumnSet(sources[i]));
    if (i == 0 && for_datafusion()) {
      std::vector<Assignment> copies;
      for (const size_t field : nullable_only_later(builder_, node, sources)) {
        ColumnId& source = sources[0][field];
        source = copies.emplace_back(builder_.assign(made_nullable(exprs_.column(source)))).column;
      }
      input = extended(std::move(input), copies);
    }
    if (wanted.empty()) {
      input = extended(std::move(input), std::array{Assignment{fields[0], exprs_.boolean(true)}});
      sources[i] = fields;
    }
    emit(input, std::move(sources[i]));
    inputs.push_back(std::move(input));
  }
  return united(std::move(inputs), std::move(fields));
}

PlanWriter::Rel PlanWriter::write(const LogicalNode* /*node*/, const Series& /*op*/,
                                  const ColumnSet& /*wanted*/) {
  refuse("generate_series");
}

PlanWriter::Rel PlanWriter::write(const LogicalNode* /*node*/, const TableFunction& op,
                                  const ColumnSet& /*wanted*/) {
  refuse("the table function ", op.calls.front()->function->name);
}

PlanWriter::Rel PlanWriter::write(const LogicalNode* /*node*/, const Recursion& /*op*/,
                                  const ColumnSet& /*wanted*/) {
  refuse("WITH RECURSIVE");
}

PlanWriter::Rel PlanWriter::write(const LogicalNode* /*node*/, const WorkScan& /*op*/,
                                  const ColumnSet& /*wanted*/) {
  refuse("WITH RECURSIVE");
}

PlanWriter::Rel PlanWriter::filtered(Rel input, ExprList conditions) {
  return over(std::move(input), &v1::Rel::mutable_filter, [&](v1::FilterRel& filter) {
    *filter.mutable_condition() = writer_->write(exprs_.conjunction(conditions)).message;
  });
}

PlanWriter::Rel PlanWriter::extended(Rel input, std::span<const Assignment> computed) {
  if (computed.empty()) return input;
  Rel rel = over(std::move(input), &v1::Rel::mutable_project, [&](v1::ProjectRel& project) {
    for (const auto& [column, expr] : computed) {
      const bool needs_name = for_datafusion() && expr->columns.empty();
      *project.add_expressions() = writer_->write(needs_name ? uniquely_named(expr) : expr).message;
    }
  });
  for (const Assignment& assignment : computed) rel.fields.push_back(assignment.column);
  return rel;
}

PlanWriter::Rel PlanWriter::sorted(Rel input, Order order) {
  if (starts_with(input.order, order)) return input;
  input.order = order;
  return over(std::move(input), &v1::Rel::mutable_sort, [&](v1::SortRel& sort) {
    for (const SortKey key : order) *sort.add_sorts() = writer_->sort_field(key);
  });
}

PlanWriter::Rel PlanWriter::united(std::vector<Rel> inputs, std::vector<ColumnId> fields) {
  if (inputs.size() == 1) {
    inputs[0].fields = std::move(fields);
    inputs[0].order = {};
    return std::move(inputs[0]);
  }
  Rel rel{.fields = std::move(fields)};
  v1::SetRel& set = *rel.message.mutable_set();
  rel.common = set.mutable_common();
  set.set_op(v1::SetRel::SET_OP_UNION_ALL);
  for (Rel& input : inputs) *set.add_inputs() = std::move(input.message);
  return rel;
}

// Sets the relation's emit mapping to `fields`, on top of any mapping that it already has.
void PlanWriter::emit(Rel& rel, std::vector<ColumnId> fields) {
  if (fields == rel.fields) return;
  absl::flat_hash_map<ColumnId, int> positions;
  for (int i = 0; const ColumnId column : rel.fields) {
    positions.emplace(column, rel.common->has_emit() ? rel.common->emit().output_mapping(i) : i);
    ++i;
  }
  auto& mapping = *rel.common->mutable_emit()->mutable_output_mapping();
  mapping.Clear();
  for (const ColumnId column : fields) mapping.Add(positions.at(column));
  rel.fields = std::move(fields);
}

void PlanWriter::estimate(Rel& rel, double rows) {
  rel.common->mutable_hint()->mutable_stats()->set_row_count(rows);
}

// Wraps a constant c as CASE WHEN n IS NULL THEN c ELSE c END, with a new number n. DataFusion
// folds that back to c, but keeps the unique name that it derived from the CASE.
const Expr* PlanWriter::uniquely_named(const Expr* constant) {
  const Expr* tag = exprs_.literal(Value::integer(kInt32, ++last_tag_));
  return exprs_.case_when(std::array{exprs_.is_null(tag), constant, constant});
}

// The same value, in an expression that DataFusion takes to be nullable. Its logical plan describes
// a union's column by the first input, but its physical plan by the first input in which the column
// is nullable, and it fails if the two differ. So such a column is made nullable in the first
// input.
const Expr* PlanWriter::made_nullable(const Expr* value) {
  return exprs_.case_when(std::array{volatile_false(exprs_), exprs_.null(value->type), value});
}

const Expr* PlanWriter::as_field(const Expr* expr, std::vector<Assignment>& computed) {
  if (expr->is_column()) return expr;
  const auto known = std::ranges::find(computed, expr, &Assignment::expr);
  return exprs_.column(known != computed.end()
                           ? known->column
                           : computed.emplace_back(builder_.assign(expr)).column);
}

}  // namespace sextant::substrait
