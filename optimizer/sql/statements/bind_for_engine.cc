#include <algorithm>

#include <absl/strings/match.h>
#include "optimizer/ir/planning_meter.h"
#include "optimizer/sql/bind/bind_index.h"
#include "optimizer/sql/bind/binder.h"
#include "optimizer/sql/bind/hints.h"
#include "optimizer/sql/parse/parser.h"
#include "optimizer/sql/statements/bind.h"

namespace sextant::sql {
namespace {

void settle_names(PlanContext& context, Rows& rows) {
  const std::string_view before = context.statement.before;
  const bool do_names_count = before.empty() ? context.settings.exact_names
                                             : !absl::StartsWithIgnoreCase(before, "insert") ||
                                                   absl::StrContainsIgnoreCase(before, "name");
  if (do_names_count &&
      dialect_of(context.settings.dialect).target()->forms().needs_distinct_result_names) {
    absl::flat_hash_set<std::string_view> names;
    const auto is_new = [&](const Output& output) { return names.insert(output.name).second; };
    if (!std::ranges::all_of(rows.outputs, is_new))
      context.keep_original("two columns of its result have one name");
  }
  for (Output& output : rows.outputs) {
    if (output.name != kEngineNamed) continue;
    output.name = "?column?";
    if (do_names_count)
      context.keep_original("only the engine can name a column that has no alias");
  }
}

LogicalQuery bind_natively(PlanContext& context, std::string_view text,
                           std::span<const Value> parameters, Goal goal) {
  const PlanningMeter meter(context);
  PlanBuilder& builder = context.builder;
  const Source source{builder.arena().copy_text(text),
                      {},
                      context.settings.dialect,
                      builder.limits().nesting,
                      /*is_for_own_engine=*/true};
  const ast::EmbeddedQuery parsed = Parser(source, builder.arena()).embedded_query();
  const bool pastes_values = !parameters.empty() && !context.settings.keep_parameters;
  context.statement = {pastes_values ? "" : source.text, parsed.before, parsed.after,
                       goal == Goal::NativeSql};
  builder.exprs().set_native(true);

  return source.locating(parsed.query->at, [&] {
    BindState state(context, parameters, goal);
    Binder binder(state, source, context.settings.search_path, Binder::Text::Request);
    Rows rows = binder.query(*parsed.query);
    binder.note_operators();
    if (source.syntax().substitutes_settings && text.contains("${"))
      context.keep_original("the engine will put a setting in place of ${...}");
    settle_names(context, rows);
    // An untyped literal takes the type of the column that it is inserted into.
    for (Output& output : rows.outputs) {
      if (is_untyped(output.expr)) output.expr = state.native_coercion.left_untyped(output.expr);
    }
    const size_t warnings = context.warnings.size();
    read_hint_comments(context, source);
    if (context.warnings.size() > warnings)
      context.keep_original("it has a hint that may be the engine's");
    LogicalQuery query = state.rows.finish(std::move(rows), std::move(state.ctes));
    bind_indexes(state);
    return query;
  });
}

LogicalQuery bind_again_to_translate(PlanContext& context, std::string_view text,
                                     std::span<const Value> parameters) {
  context.builder.exprs().set_native(false);
  context.builder.forget_mentions();
  context.statement = {};
  context.reason_to_keep.clear();
  context.hints.clear();
  return bind_query(context, text, parameters);
}

}  // namespace

LogicalQuery bind_for_engine(PlanContext& context, std::string_view text,
                             std::span<const Value> parameters, bool wants_sql) {
  if (!context.profile.sql || context.profile.sql->dialect != context.settings.dialect)
    return bind_query(context, text, parameters);
  try {
    return bind_natively(context, text, parameters, wants_sql ? Goal::NativeSql : Goal::NativePlan);
  } catch (const NeedsTranslation&) {
    return bind_again_to_translate(context, text, parameters);
  } catch (const Error& error) {
    // An engine without SEMI JOIN reads `a SEMI JOIN b ON a.k = b.k` as giving `a` the alias SEMI,
    // so a.k is not found. The query may mean Sextant's own semi join, so it is bound again that
    // way.
    const bool may_be_join = !dialect_of(context.settings.dialect).syntax().has_filtering_joins &&
                             (absl::StrContainsIgnoreCase(text, "semi join") ||
                              absl::StrContainsIgnoreCase(text, "anti join"));
    if (error.code() != ErrorCode::NotFound || !may_be_join) throw;
    return bind_again_to_translate(context, text, parameters);
  }
}

}  // namespace sextant::sql
