#include "optimizer/sql/bind/bind_index.h"

#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {
namespace {

IndexTerms bind_index(BindState& state, const TableRef& table, const Index& index) {
  PlanContext& context = state.context;
  Arena& arena = context.builder.arena();
  const LogicalNode* scan = context.builder.scan(table);
  IndexTerms terms{&index, scan->as<Scan>()->source};
  Scope scope;
  for (Ordinal i = 0; i < table.table->columns.size(); ++i)
    scope.columns.push_back({table.table->columns[i].name, terms.source.column(i)});

  const auto bind_text = [&](std::string_view text) {
    const Source source{
        .text = text,
        .dialect = context.profile.sql ? context.profile.sql->dialect : kDefaultDialect,
        .is_for_own_engine = state.goal != Goal::Translation};
    Binder binder(state, source, {}, Binder::Text::Stored);
    Block block = binder.open_block({scan, scope}, nullptr, {"an index"});
    const Expr* expr = binder.bind(*Parser(source, arena).whole_expression(), block);
    if (!scan->columns.contains(expr->columns)) reject("an index cannot hold a subquery");
    return expr;
  };
  ExprVector keys;
  for (const std::string& text : index.expressions) keys.push_back(bind_text(text));
  terms.keys = arena.copy(keys);
  if (!index.predicate.empty()) {
    const Expr* predicate = bind_text(index.predicate);
    terms.predicate = arena.copy(conjuncts_of(predicate));
  }
  return terms;
}

}  // namespace

void bind_indexes(BindState& state) {
  PlanContext& context = state.context;
  PlanBuilder& builder = context.builder;
  if (!context.profile.index_scan && !context.profile.lookup_join) return;
  absl::flat_hash_set<const Index*> seen;
  for (const TableRef& table : builder.mentions()) {
    for (const Index& index : table.table->indexes) {
      if (index.is_plain() || !seen.insert(&index).second) continue;
      // An index affects only costs, so the facts noted while binding its text are discarded.
      const FactRecorder facts = builder.facts();
      const NativeStatement statement = context.statement;
      try {
        const IndexTerms terms = speculate([&] { return bind_index(state, table, index); });
        if (terms.index != nullptr) builder.index_terms().push_back(terms);
      } catch (const NeedsTranslation&) {  // NOLINT(bugprone-empty-catch): it is left unused
      }
      builder.facts() = facts;
      context.statement = statement;
    }
  }
}

}  // namespace sextant::sql
