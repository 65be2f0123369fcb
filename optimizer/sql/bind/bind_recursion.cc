// WITH RECURSIVE: a seed, then UNION [ALL] and a step that reads the previous round's rows from the
// work table.

#include "optimizer/ir/operator_tools.h"
#include "optimizer/sql/bind/binder.h"

namespace sextant::sql {
namespace {

// Returns a type for a column of the work table that holds both `held` and `next`. Unlike
// PostgreSQL's numeric, a decimal has a fixed scale. So if the step increases the scale, as it
// might in every round, the column gets the scale of a quotient.
DataType widened(DataType held, DataType next) {
  constexpr int kRoomyScale = 10;
  const DataType common = common_type(held, next).value_or(held);
  if (common.id != TypeId::Decimal) return common;
  const int scale = std::max<int>(held.scale, next.scale > held.scale ? kRoomyScale : 0);
  return DataType::decimal(kMaxDecimalDigits, scale);
}

}  // namespace

Rows Binder::recursive_query(size_t slot, Block* outer) {
  const ast::Cte& cte = *visible_ctes_[slot].syntax;
  const ast::Query& whole = *cte.query;
  const auto* chain = std::get_if<ast::SetChain>(&whole.body);
  if (chain == nullptr || chain->steps.back().op != SetOperator::Union || whole.has_tail())
    return query(whole, outer);

  const Descent descent(*this, whole.at);
  const size_t enclosing_ctes = visible_ctes_.size();
  with(whole, outer);
  const ast::SetStep& last = chain->steps.back();
  Rows seed = set_chain({chain->first, chain->steps.first(chain->steps.size() - 1)}, outer);
  name_outputs(seed, cte);
  // The seed is kept as it is, in case the step turns out not to be recursive.
  std::vector<DataType> types;
  for (const Output& output : seed.outputs) {
    const DataType type = coercion_.settle(output.expr)->type;
    types.push_back(is_native() ? type : widened(type, type));
  }

  const ColumnId table =
      exprs_.add_column({.name = builder_.arena().copy_text(cte.name.text), .type = kBool});
  const auto bind_step = [&] {
    Rows work{.outputs = seed.outputs};
    std::vector<ColumnId> columns;
    for (Output& output : work.outputs) {
      // To an engine, the rows of every round have the types of the seed.
      const Expr* sample =
          is_native() ? coercion_.settle(output.expr) : exprs_.null(types[columns.size()]);
      columns.push_back(builder_.assign(sample, output.name).column);
      output.expr = exprs_.column(columns.back());
    }
    work.plan = builder_.make(WorkScan{table, builder_.arena().copy(columns)});
    visible_ctes_[slot] = {&cte, std::move(work)};
    return query(*last.right, outer);
  };
  Rows step = bind_step();
  if (!step.plan->outer_columns.contains(table) || step.outputs.size() != types.size()) {
    visible_ctes_.resize(enclosing_ctes);
    // The step is not recursive, so this is a plain union. An engine may still give it the types of
    // its first input.
    const auto have_one_type = [](const Output& a, const Output& b) {
      return a.expr->type == b.expr->type && a.expr->engine_type == b.expr->engine_type;
    };
    if (!std::ranges::equal(seed.outputs, step.outputs, have_one_type))
      state_.context.keep_original(
          "WITH RECURSIVE has a union of different types that is not recursive");
    return source_.locating(last.at,
                            [&] { return state_.rows.combine(last.op, last.all, {seed, step}); });
  }

  const std::vector<DataType> assumed = types;
  for (size_t i = 0; i < types.size() && !is_native(); ++i) {
    if (!step.outputs[i].expr->is_literal() || step.outputs[i].expr->type != kString) {
      types[i] = widened(types[i], step.outputs[i].expr->type);
    }
  }
  if (types != assumed) {
    charge_expansion(cte.text.size(), whole.at);
    step = bind_step();
  }
  visible_ctes_.resize(enclosing_ctes);

  Rows result = source_.locating(last.at, [&] {
    return state_.rows.recursion(table, types, !last.all, std::move(seed), std::move(step));
  });
  for (const Block* block = outer; block != nullptr; block = block->outer) {
    if (block->draft.owns_any(result.plan->outer_columns)) {
      source_.unsupported(cte.name.at, "a recursive CTE that reads columns of an outer query");
    }
  }
  return result;
}

}  // namespace sextant::sql
