#include <algorithm>
#include <ranges>

#include "optimizer/substrait/decode.h"
#include "optimizer/substrait/reader.h"

namespace sextant::substrait {
namespace {

constexpr size_t kMaxFields = 100'000;

// Before this version, a fetch count of 0 could not be told from an absent one.
constexpr uint32_t kFirstVersionWithOptionalCount = 63;

// Whether the Project emits just its expressions, supposing that its input has `width` fields.
bool emits_expressions_after(const v1::ProjectRel& rel, size_t width) {
  const auto first = static_cast<int>(width);
  return std::ranges::equal(rel.common().emit().output_mapping(),
                            std::views::iota(first, first + rel.expressions_size()));
}

}  // namespace

const sql::Output& field_at(const std::vector<sql::Output>& fields, int64_t index) {
  if (index < 0 || std::cmp_greater_equal(index, fields.size())) {
    malformed("field ", index, " is out of range: there are ", fields.size());
  }
  return fields[index];
}

LogicalQuery Reader::read() {
  declare_functions();
  const auto& relations = plan_.relations();
  subtrees_.resize(relations.size());
  const auto roots = std::ranges::count_if(relations, &v1::PlanRel::has_root);
  if (roots != 1 && relations.size() != 1) malformed("a plan needs one root relation, not ", roots);
  const auto top =
      roots == 1 ? std::ranges::find_if(relations, &v1::PlanRel::has_root) : relations.begin();
  const auto index = static_cast<int>(top - relations.begin());
  subtrees_[index].started = true;
  path_.enter("relations", index);
  if (!top->has_root()) {
    Rows rows = relation(top->rel(), "rel");
    return rows_.finish(std::move(rows), std::move(ctes_));
  }

  path_.enter("root");
  Rows rows = relation(top->root().input(), "input");
  const auto& names = top->root().names();
  const size_t width = names.size();
  if (width + 1 == rows.outputs.size() && ends_in_set_index(rows.outputs)) rows.outputs.pop_back();
  if (width != rows.outputs.size())
    malformed("there are ", width, " names for ", rows.outputs.size(), " fields");
  for (int i = 0; i < names.size(); ++i) rows.outputs[i].name = names[i];
  return rows_.finish(std::move(rows), std::move(ctes_));
}

Rows Reader::relation(const v1::Rel& rel, std::string_view field, int index) {
  context_.check_cancelled();
  if (path_.depth() > kMaxMessageDepth) {
    throw Error(ErrorCode::ResourceExhausted, "relations are nested too deeply");
  }
  path_.enter(field, index);
  const auto read = [&](std::string_view kind, const auto& body) {
    path_.enter(kind);
    return emit(body.common(), direct(body));
  };
  Rows rows = [&] {
    switch (rel.rel_type_case()) {
      case v1::Rel::kRead: return read("read", rel.read());
      case v1::Rel::kFilter: return read("filter", rel.filter());
      case v1::Rel::kFetch: return read("fetch", rel.fetch());
      case v1::Rel::kAggregate: return read("aggregate", rel.aggregate());
      case v1::Rel::kSort: return read("sort", rel.sort());
      case v1::Rel::kJoin: return read("join", rel.join());
      case v1::Rel::kProject: return read("project", rel.project());
      case v1::Rel::kSet: return read("set", rel.set());
      case v1::Rel::kCross: return read("cross", rel.cross());
      case v1::Rel::kHashJoin: return read("hash_join", rel.hash_join());
      case v1::Rel::kMergeJoin: return read("merge_join", rel.merge_join());
      case v1::Rel::kNestedLoopJoin: return read("nested_loop_join", rel.nested_loop_join());
      case v1::Rel::kWindow: return read("window", rel.window());
      case v1::Rel::kLateralJoin:
        path_.enter("lateral_join");
        return emit(rel.lateral_join().common(), lateral(rel.lateral_join()));
      case v1::Rel::kReference: path_.enter("reference"); return shared(rel.reference());
      case v1::Rel::REL_TYPE_NOT_SET: break;
    }
    malformed("the relation is missing");
  }();
  path_.leave();
  path_.leave();
  return rows;
}

Reader::Input Reader::input_of(Rows rows) {
  return {sql::PlanDraft(builder_, rows.plan), std::move(rows.outputs), std::move(rows.order)};
}

Rows Reader::emit(const v1::RelCommon& common, Rows rows) {
  if (common.has_emit()) {
    std::vector<sql::Output> emitted;
    for (const int32_t index : common.emit().output_mapping())
      emitted.push_back(field_at(rows.outputs, index));
    rows.outputs = std::move(emitted);
  }
  if (rows.outputs.size() > kMaxFields) {
    throw Error(ErrorCode::ResourceExhausted,
                absl::StrCat("a relation may have at most ", kMaxFields, " fields"));
  }
  if (!std::ranges::all_of(rows.outputs, [&](const sql::Output& output) {
        return output.expr->is_column() && rows.plan->columns.contains(output.expr->column);
      })) {
    rows_.materialize(rows);
  }
  if (common.has_rel_anchor()) anchored_[common.rel_anchor()] = rows.outputs;
  return rows;
}

// Whether the last field is the index of an aggregate's grouping set. Older producers do not count
// that field.
bool Reader::ends_in_set_index(const std::vector<sql::Output>& fields) const {
  return !fields.empty() && set_indexes_.contains(fields.back().expr->column);
}

Rows Reader::shared(const v1::ReferenceRel& rel) {
  const int index = rel.subtree_ordinal();
  if (index < 0 || index >= plan_.relations_size()) malformed("there is no relation ", index);
  Subtree& subtree = subtrees_[index];
  if (!subtree.cte) {
    if (std::exchange(subtree.started, true)) malformed("relation ", index, " refers to itself");
    std::vector<Enclosing> enclosing = std::exchange(enclosing_, {});
    subtree.rows = relation(plan_.relations(index).rel(), "relations", index);
    enclosing_ = std::move(enclosing);
    subtree.cte = ctes_.size();
    ctes_.push_back(
        {builder_.arena().copy_text(absl::StrCat("relation_", index)), subtree.rows.plan});
  }
  return rows_.read_cte(*subtree.cte, subtree.rows);
}

Rows Reader::filtered(Rows rows, const v1::Expression& condition) {
  Input input = input_of(std::move(rows));
  input.draft.filter(std::array{coercion_.condition(expression(condition, input), "a filter")});
  return std::move(input).rows();
}

Rows Reader::direct(const v1::FilterRel& rel) {
  return filtered(relation(rel.input(), "input"), rel.condition());
}

Rows Reader::direct(const v1::SortRel& rel) {
  Input input = input_of(relation(rel.input(), "input"));
  input.order = input.draft.order(sort_exprs(rel.sorts(), input));
  return std::move(input).rows();
}

const Expr* Reader::row_count(const Expr* count) {
  count = coercion_.assign(count, kInt64, "a number of rows");
  if (!count->is_constant()) unsupported("a number of rows that is not a constant");
  if (count->is_null()) return nullptr;
  if (count->is_literal() && count->value->as_integer() < 0)
    malformed("a number of rows cannot be negative");
  return count;
}

const Expr* Reader::row_count(const v1::Expression& count) {
  Input nothing = input_of({builder_.single_row()});
  return row_count(expression(count, nothing));
}

const Expr* Reader::fetch_count(const v1::FetchRel& rel) {
  if (rel.has_count_expr()) return row_count(rel.count_expr());
  const v1::Version& version = plan_.version();
  const bool may_omit = rel.has_offset_expr() || version.major_number() > 0 ||
                        version.minor_number() >= kFirstVersionWithOptionalCount;
  if (rel.has_count() ? rel.count() == -1 : may_omit) return nullptr;
  if (!rel.has_count() && rel.offset() != 0) {
    malformed("an offset without a count may mean no rows or all; give the count, or -1 for all");
  }
  return row_count(exprs_.literal(Value::integer(kInt64, rel.count())));
}

Rows Reader::direct(const v1::FetchRel& rel) {
  Rows rows = relation(rel.input(), "input");
  Limit limit{.count = fetch_count(rel), .order = builder_.arena().copy(rows.order)};
  if (rel.has_offset_expr()) limit.offset = row_count(rel.offset_expr());
  if (rel.offset() != 0)
    limit.offset = row_count(exprs_.literal(Value::integer(kInt64, rel.offset())));
  if (limit.count != nullptr || limit.offset != nullptr)
    rows.plan = builder_.make(limit, {rows.plan});
  return rows;
}

Rows Reader::direct(const v1::ProjectRel& rel) {
  Input input = input_of(relation(rel.input(), "input"));
  std::vector<sql::WindowDraft> windows;
  input.windows = &windows;
  const ExprVector computed = expressions(rel.expressions(), input);
  input.draft.windows(windows);
  input.draft.supply(columns_of(computed));

  std::vector<sql::Output>& fields = input.fields;
  if (style_ == ProjectStyle::Replacing && !rel.common().has_emit()) fields.clear();
  if (rel.common().has_emit() && ends_in_set_index(fields) &&
      emits_expressions_after(rel, fields.size() - 1))
    fields.pop_back();
  for (const Expr* expr : computed)
    fields.push_back({expr->is_column() ? exprs_.info(expr->column).name : "", expr});
  return std::move(input).rows();
}

Rows Reader::direct(const v1::WindowRel& rel) {
  Input input = input_of(relation(rel.input(), "input"));
  std::vector<sql::WindowDraft> windows;
  input.windows = &windows;
  ExprVector results;
  for (const v1::WindowFunction& function : rel.window_functions()) {
    if (!function.partitions().empty() || !function.sorts().empty())
      malformed("the window is the relation's to give");
    results.push_back(window_function(function, rel.partition_expressions(), rel.sorts(), input));
  }
  input.draft.windows(windows);
  for (const Expr* result : results) input.fields.push_back({.expr = result});
  return std::move(input).rows();
}

Rows Reader::direct(const v1::SetRel& rel) {
  using enum sql::SetOperator;
  if (rel.inputs_size() < 2) malformed("a set operation needs two inputs or more");
  std::vector<Rows> inputs;
  inputs.reserve(rel.inputs_size());
  for (int i = 0; i < rel.inputs_size(); ++i)
    inputs.push_back(relation(rel.inputs(i), "inputs", i));
  switch (rel.op()) {
    case v1::SetRel::SET_OP_UNION_ALL: return rows_.combine(Union, true, std::move(inputs));
    case v1::SetRel::SET_OP_UNION_DISTINCT: return rows_.combine(Union, false, std::move(inputs));
    case v1::SetRel::SET_OP_MINUS_PRIMARY: return rows_.combine(Except, false, std::move(inputs));
    case v1::SetRel::SET_OP_MINUS_PRIMARY_ALL:
      return rows_.combine(Except, true, std::move(inputs));
    case v1::SetRel::SET_OP_INTERSECTION_MULTISET:
      return rows_.combine(Intersect, false, std::move(inputs));
    case v1::SetRel::SET_OP_INTERSECTION_MULTISET_ALL:
      return rows_.combine(Intersect, true, std::move(inputs));
    case v1::SetRel::SET_OP_INTERSECTION_PRIMARY: {
      Rows others = inputs.size() == 2
                        ? inputs.back()
                        : rows_.combine(Union, true, {inputs.begin() + 1, inputs.end()});
      return rows_.combine(Intersect, false, {std::move(inputs.front()), std::move(others)});
    }
    case v1::SetRel::SET_OP_MINUS_MULTISET: unsupported("SET_OP_MINUS_MULTISET");
    default: malformed("the set operation is not given");
  }
}

}  // namespace sextant::substrait
