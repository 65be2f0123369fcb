#include <algorithm>

#include <absl/strings/match.h>
#include "optimizer/functions/registry.h"
#include "optimizer/sql/bind/binder.h"
#include "optimizer/sql/parse/parser.h"
#include "optimizer/types/overloaded.h"

namespace sextant::sql {
namespace {

// Applies a limit as a filter on row_number() or rank(). This serves where the Limit operator
// cannot: for WITH TIES, and for counts that are not constants.
void limit_by_ranking(PlanDraft& draft, ExprFactory& exprs, const Limit& limit, bool with_ties) {
  const Expr* zero = exprs.literal(Value::integer(kInt64, 0));
  const Expr* skipped =
      limit.offset != nullptr ? exprs.coalesce(std::array{limit.offset, zero}) : zero;
  ExprVector conditions;
  if (limit.offset != nullptr) {
    const Expr* number = draft.ranking(builtin::kRowNumber, {}, limit.order);
    conditions.push_back(exprs.compare(Comparison::Greater, number, skipped));
  }
  if (limit.count != nullptr) {
    const Expr* place =
        !with_ties && !conditions.empty()
            ? conditions.front()->args[0]
            : draft.ranking(with_ties ? *find_window_function("rank") : builtin::kRowNumber, {},
                            limit.order);
    if (limit.offset != nullptr) place = exprs.call(builtin::kSubtract, {place, skipped});
    const Expr* within =
        exprs.conjunction(std::array{exprs.compare(Comparison::LessOrEqual, place, limit.count),
                                     exprs.compare(Comparison::Greater, limit.count, zero)});
    conditions.push_back(exprs.disjunction(std::array{within, exprs.is_null(limit.count)}));
  }
  draft.filter(conditions);
}

}  // namespace

void check_list_length(size_t length, std::string_view items) {
  if (length <= kMaxListLength) return;
  throw Error(ErrorCode::ResourceExhausted,
              absl::StrCat("a query may have at most ", kMaxListLength, " ", items));
}

Binder::Descent::Descent(Binder& binder, Offset at) : depth_(binder.state_.depth) {
  if (++depth_ <= kMaxExprDepth) return;
  binder.source_.fail(
      at, absl::StrCat("operators and queries are stacked more than ", kMaxExprDepth, " deep"),
      ErrorCode::ResourceExhausted);
}

Rows Binder::query(const ast::Query& query, Block* outer) {
  const Descent descent(*this, query.at);
  state_.context.check_cancelled();
  return source_.locating(query.at, [&] {
    if (!query.engine_clause.empty()) {
      leave_to_engine(query.at, query.engine_clause);
      builder_.facts().note_side_effects();  // FOR UPDATE takes locks
    }
    const size_t enclosing_ctes = visible_ctes_.size();
    with(query, outer);
    const auto cell = [&](const ast::Expr& expr, size_t /*column*/, Block& block) {
      return bind(expr, block);
    };
    Rows rows =
        std::visit(Overloaded{
                       [&](const ast::Select* body) { return select(*body, query.order, outer); },
                       [&](const ast::Values& body) {
                         return sorted(values(body, outer, cell), query.order, outer);
                       },
                       [&](const ast::SetChain& body) {
                         return sorted(set_chain(body, outer), query.order, outer);
                       },
                       [&](const ast::Query* body) {
                         return sorted(this->query(*body, outer), query.order, outer);
                       },
                   },
                   query.body);
    rows = limited(std::move(rows), query, outer);
    visible_ctes_.resize(enclosing_ctes);
    return rows;
  });
}

void Binder::with(const ast::Query& query, Block* outer) {
  const size_t first = visible_ctes_.size();
  check_list_length(first + query.with.size(), "CTEs");
  if (query.recursive) {
    for (const ast::Cte& cte : query.with) visible_ctes_.push_back({&cte});
  }
  for (size_t i = 0; i < query.with.size(); ++i) {
    const ast::Cte& cte = query.with[i];
    const auto same_name = [&](const ast::Cte& other) { return other.name.text == cte.name.text; };
    if (std::ranges::any_of(query.with.first(i), same_name)) {
      source_.fail(cte.name.at, absl::StrCat("WITH defines \"", cte.name.text, "\" twice"));
    }
    const size_t expanded_before = state_.expanded_bytes;
    Rows body =
        query.recursive ? recursive_query(first + i, outer) : this->query(*cte.query, outer);
    name_outputs(body, cte);
    state_.rows.materialize(body);
    if (!query.recursive) visible_ctes_.emplace_back();
    visible_ctes_[first + i] = {&cte, std::move(body),
                                cte.text.size() + state_.expanded_bytes - expanded_before};
  }
}

void Binder::name_outputs(Rows& body, const ast::Cte& cte) const {
  if (cte.columns.size() > body.outputs.size()) {
    source_.fail(cte.columns[body.outputs.size()].at,
                 "there are more names than the query has columns");
  }
  for (size_t i = 0; i < cte.columns.size(); ++i) body.outputs[i].name = spelt(cte.columns[i]);
}

Rows Binder::read_cte(VisibleCte& cte, Offset at) {
  const LogicalNode* plan = cte.body.plan;
  if (plan == nullptr) {
    source_.unsupported(
        at, "reading a CTE before its definition, or in its own other than after the last UNION,");
  }
  if (plan->outer_columns.empty()) {
    if (!cte.number) {
      cte.number = state_.ctes.size();
      state_.ctes.push_back(
          {builder_.arena().copy_text(cte.syntax->name.text), plan, cte.syntax->materialized});
    }
    return state_.rows.read_cte(*cte.number, cte.body);
  }
  if (std::exchange(cte.used, true) && plan->has_volatile) {
    source_.unsupported(at, "reading a correlated CTE with a volatile function twice");
  }
  charge_expansion(cte.bytes, at);
  return state_.rows.copy(cte.body);
}

Rows Binder::expand_view(const View& view, Offset at) {
  if (std::ranges::contains(state_.open_views, &view)) {
    source_.fail(at,
                 absl::StrCat("view \"", display_name(view.name), "\" is defined through itself"));
  }
  charge_expansion(view.sql.size(), at);
  if (state_.context.notes) state_.context.notes->views.insert(&view);
  if (view.is_engines) {
    state_.context.keep_original("it reads a view, which has its owner's rights");
  } else {
    state_.context.statement.text = {};  // the original is no fallback: the engine lacks this view
  }
  state_.open_views.push_back(&view);
  Rows rows;
  try {
    const Source source = Source::stored(view.sql);
    if (is_native() && source.dialect != source_.dialect) throw NeedsTranslation();
    const ast::Query* syntax = Parser(source, builder_.arena()).whole_query();
    Binder binder(state_, source, view.search_path, Text::Stored);
    binder.note_operators();
    rows = binder.query(*syntax);
    if (view.column_names.size() > rows.outputs.size())
      reject("it has lost columns since it was made");
  } catch (const Error& error) {
    const bool names_view = std::string_view(error.what()).starts_with("in view ");
    source_.fail(at,
                 names_view
                     ? error.what()
                     : absl::StrCat("in view \"", display_name(view.name), "\": ", error.what()),
                 error.code());
  }
  state_.open_views.pop_back();
  for (size_t i = 0; i < view.column_names.size(); ++i) rows.outputs[i].name = view.column_names[i];
  return rows;
}

void Binder::charge_expansion(size_t bytes, Offset at) {
  state_.expanded_bytes += bytes;
  const size_t limit = builder_.limits().expansion_bytes;
  if (state_.expanded_bytes <= limit) return;
  source_.fail(
      at, absl::StrCat("views and correlated CTEs expand to more than ", limit, " bytes of SQL"),
      ErrorCode::ResourceExhausted);
}

Rows Binder::values(const ast::Values& values, Block* outer, CellBinder bind_cell) {
  const size_t width = values.rows.front().cells.size();
  check_list_length(width, "columns");
  std::vector<std::string_view> names;
  const std::string_view first_name = is_native() ? syntax_.first_values_column : "column1";
  for (size_t i = 0; i < width; ++i) {
    names.push_back(builder_.arena().copy_text(
        absl::StrCat(first_name.substr(0, first_name.size() - 1), i + (first_name.back() - '0'))));
  }

  Block block = open_block({}, outer, {"VALUES"});
  ExprVector cells;
  for (const ast::ValuesRow& row : values.rows) {
    if (row.cells.size() != width) {
      source_.fail(row.at, absl::StrCat("this row has ", row.cells.size(),
                                        " values, but the first has ", width));
    }
    for (size_t i = 0; i < width; ++i) cells.push_back(bind_cell(*row.cells[i], i, block));
  }
  if (!block.draft.has_deferred())
    return state_.rows.values(names, std::move(cells), values.rows.size());

  // Some cells hold subqueries, so each row becomes a SELECT without FROM.
  std::vector<Rows> rows;
  for (size_t first = 0; first < cells.size(); first += width) {
    const ExprList row = ExprList(cells).subspan(first, width);
    block.draft.restart(builder_.single_row());
    block.draft.supply(columns_of(row));
    rows.push_back({block.draft.plan()});
    for (size_t i = 0; i < width; ++i) rows.back().outputs.push_back({names[i], row[i]});
  }
  if (rows.size() == 1) return std::move(rows.front());
  return state_.rows.combine(SetOperator::Union, true, std::move(rows));
}

Rows Binder::set_chain(const ast::SetChain& chain, Block* outer) {
  std::vector<Rows> run;
  run.push_back(query(*chain.first, outer));
  for (size_t i = 0; i < chain.steps.size(); ++i) {
    const ast::SetStep& step = chain.steps[i];
    run.push_back(query(*step.right, outer));
    if (is_native() && engine_->forms().mistakes_subqueries && step.all &&
        step.op != SetOperator::Union)
      state_.context.keep_original("the engine has its own way with EXCEPT ALL and INTERSECT ALL");
    if (step.by_name) align_by_name(run.front(), run.back());
    const ast::SetStep* next = i + 1 < chain.steps.size() ? &chain.steps[i + 1] : nullptr;
    const bool same_width = run.back().outputs.size() == run.front().outputs.size();
    if (next != nullptr && next->op == step.op && next->all == step.all && same_width &&
        !step.by_name && !next->by_name)
      continue;
    Rows combined = source_.locating(
        step.at, [&] { return state_.rows.combine(step.op, step.all, std::move(run)); });
    run.clear();
    run.push_back(std::move(combined));
  }
  return std::move(run.front());
}

// Gives both sides every column of either, in one order, with NULL where a side lacks one.
void Binder::align_by_name(Rows& left, Rows& right) {
  std::vector<Output> aligned;
  for (const Output& output : left.outputs) aligned.push_back({output.name, exprs_.null({})});
  for (const Output& output : right.outputs) {
    if (output.name == kEngineNamed)
      throw Error(ErrorCode::Unimplemented,
                  "BY NAME over a column without an alias is not supported");
    const auto same = std::ranges::find_if(aligned, [&](const Output& other) {
      return absl::EqualsIgnoreCase(other.name, output.name);
    });
    if (same != aligned.end()) {
      same->expr = output.expr;
    } else {
      aligned.push_back(output);
      left.outputs.push_back({output.name, exprs_.null({})});
    }
  }
  right.outputs = std::move(aligned);
}

Rows Binder::sorted(Rows rows, ast::SortItems order, Block* outer) {
  if (order.empty()) return rows;
  state_.rows.materialize(rows);
  Block block = open_block(as_range(rows, {}), outer, {"ORDER BY"});
  block.outputs = rows.outputs;
  rows.order = block.draft.order(order_by(order, block));
  rows.plan = block.draft.plan();
  return rows;
}

const Expr* Binder::row_count(const ast::Expr* expr, Block& block, std::string_view clause) {
  if (expr == nullptr) return nullptr;
  block.clause = {clause};
  return source_.locating(expr->at, [&]() -> const Expr* {
    const Expr* count = coercion_.assign(bind(*expr, block), kInt64, clause);
    if (count->is_null()) return nullptr;
    if (count->is_literal() && count->value->as_integer() < 0)
      reject(clause, " cannot be negative");
    if (count->is_volatile()) source_.unsupported(expr->at, absl::StrCat("a volatile ", clause));
    return count;
  });
}

Rows Binder::limited(Rows rows, const ast::Query& query, Block* outer) {
  if (query.limit == nullptr && query.offset == nullptr) return rows;
  Block block = open_block({rows.plan}, outer, {});
  const Limit limit{row_count(query.limit, block, "LIMIT"),
                    row_count(query.offset, block, "OFFSET"), builder_.arena().copy(rows.order)};
  if (limit.count == nullptr && limit.offset == nullptr) return rows;
  const auto is_constant = [](const Expr* count) {
    return count == nullptr || count->is_constant();
  };
  if (!query.with_ties && is_constant(limit.count) && is_constant(limit.offset)) {
    block.draft.add(limit);
  } else {
    // An engine converts a LIMIT of any type to an integer, but the comparison that replaces the
    // LIMIT here would not.
    const auto is_converted = [](const Expr* count) {
      return count != nullptr && !without_conversion(count)->type.is_integer();
    };
    if (is_converted(limit.count) || is_converted(limit.offset))
      state_.context.keep_original("its LIMIT is computed, and is no integer");
    limit_by_ranking(block.draft, exprs_, limit, query.with_ties);
  }
  rows.plan = block.draft.plan();
  return rows;
}

}  // namespace sextant::sql
