#include "exec/operators/aggregate_calls.h"

#include <algorithm>
#include <format>

#include "optimizer/types/error.h"

namespace sextant::exec {
namespace {

std::vector<const Expr*> unfiltered_arguments(const CallSet& calls) {
  std::vector<const Expr*> arguments;
  for (const CallSet::Call& call : calls.calls()) {
    if (call.plan.filter != nullptr) continue;
    arguments.insert(arguments.end(), call.plan.args.begin(), call.plan.args.end());
  }
  return arguments;
}

}  // namespace

ColumnSet columns_read(std::span<const AggregateCall> calls) {
  ColumnSet columns;
  for (const AggregateCall& call : calls) {
    columns |= columns_of(call.args) | columns_of(call.order);
    if (call.filter != nullptr) columns |= call.filter->columns;
  }
  return columns;
}

CallSet::CallSet(const QueryContext& context, std::span<const AggregateCall> calls) {
  for (AggregateCall call : calls) {
    const AggregateFunction& function = *call.function;
    if (function.ignores_duplicates) call.distinct = false;
    if (!function.depends_on_order) call.order = {};
    Types types;
    for (const Expr* argument : call.args) types.push_back(argument->type);
    const std::optional<Signature> signature = function.resolve(types);
    if (!signature) {
      throw Error(
          ErrorCode::Internal,
          std::format("the plan calls {} with arguments that it cannot take", function.name));
    }
    for (const SortKey& key : call.order) types.push_back(context.type_of(key.column));
    calls_.push_back(
        {call, function.make_kernel(*signature), signature->result, state_size_, std::move(types)});
    state_size_ += calls_.back().kernel->state_size();
  }
}

CallInputs::CallInputs(const CallSet& calls, const Layout& layout, int64_t now)
    : arguments_(unfiltered_arguments(calls), layout, now) {
  for (const CallSet::Call& call : calls.calls()) {
    Positions order;
    for (const SortKey& key : call.plan.order) order.push_back(position_in(layout, key.column));
    PerCall& added = calls_.emplace_back(call.plan.args.size(), Selector(std::move(order)));
    added.input.columns.resize(call.input_types.size());
    if (call.plan.filter == nullptr) continue;
    added.filter.emplace(ExprList(&call.plan.filter, 1), layout, now);
    added.filtered_arguments.emplace(call.plan.args, layout, now);
  }
}

void CallInputs::evaluate(const Batch& batch) {
  Columns shared = arguments_.evaluate(batch);
  for (PerCall& call : calls_) {
    auto& [rows, columns] = call.input;
    rows = call.filter ? call.filter->select(batch) : Selection::all(batch.size);
    if (!call.filtered_arguments) {
      std::ranges::copy(shared.first(call.argument_count), columns.begin());
      shared = shared.subspan(call.argument_count);
    } else if (!rows.empty()) {
      std::ranges::copy(call.filtered_arguments->evaluate(batch, rows), columns.begin());
    }
    call.order.select(batch.columns, rows, columns.data() + call.argument_count);
  }
}

}  // namespace sextant::exec
