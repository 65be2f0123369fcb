#include <algorithm>
#include <ranges>

#include <absl/strings/ascii.h>
#include "optimizer/build/relation_lookup.h"
#include "optimizer/sql/bind/binder.h"
#include "optimizer/sql/bind/hints.h"
#include "optimizer/types/overloaded.h"

namespace sextant::sql {

namespace {

// Makes repeated names distinct: a, a, a become a, a_1, a_2.
void number_repeats(std::span<NamedColumn> columns, Arena& arena) {
  absl::flat_hash_map<std::string, int> uses;
  for (NamedColumn& column : columns) {
    if (column.name == kEngineNamed) continue;
    const std::string_view stem = column.name;
    while (!uses.try_emplace(absl::AsciiStrToLower(column.name), 0).second)
      column.name = arena.copy_text(absl::StrCat(stem, "_", ++uses[absl::AsciiStrToLower(stem)]));
  }
}

bool is_system_table(ast::Path path) {
  const auto is_system_name = [](const ast::Name& part) {
    return part.text == "information_schema" || part.text.starts_with("pg_");
  };
  return std::ranges::any_of(path, is_system_name);
}

}  // namespace

void Binder::leave_to_engine(Offset at, std::string_view construct) {
  if (!is_native() || state_.goal != Goal::NativeSql) source_.unsupported(at, construct);
  state_.context.keep_original(absl::StrCat("it has ", construct));
}

std::vector<Identifier> identifiers(ast::Path path) { return {path.begin(), path.end()}; }

Block Binder::open_block(From from, Block* outer, Clause clause) {
  return {.outer = outer,
          .draft = PlanDraft(builder_, from.plan != nullptr ? from.plan : builder_.single_row()),
          .scope = std::move(from.scope),
          .clause = clause,
          .input_order = std::move(from.order)};
}

Binder::From Binder::from_list(From first, ast::FromItems items, Block* outer) {
  From from = std::move(first);
  for (const ast::FromItem* item : items) {
    if (from.plan == nullptr) {
      from = from_item(*item, outer, outer);
      continue;
    }
    const From next = item_beside(from, *item, outer, outer);
    source_.locating(item->at, [&] {
      from.scope.append(next.scope);
      from.plan = builder_.join(JoinKind::Inner, from.plan, next.plan);
    });
    from.order.clear();
  }
  return from;
}

// `outer` is the enclosing query's block. `lateral` is what a LATERAL item sees: the items to its
// left, and then `outer`.
Binder::From Binder::from_item(const ast::FromItem& item, Block* outer, Block* lateral) {
  const Descent descent(*this, item.at);
  return source_.locating(item.at, [&] {
    From from = std::visit(
        Overloaded{
            [&](const ast::NamedTable& table) { return named_table(table, item); },
            [&](const ast::DerivedTable& table) {
              const bool is_lateral = table.lateral || syntax_.has_implicit_lateral;
              return as_range(query(*table.query, is_lateral ? lateral : outer), {});
            },
            [&](const ast::TableFunction& function) {
              return is_native() ? table_function(function, item, lateral)
                                 : series(function, item, lateral);
            },
            [&](const ast::JoinChain& chain) { return join_chain(chain, outer, lateral); },
        },
        item.node);
    if (item.is_sampled) leave_to_engine(item.at, "TABLESAMPLE");
    if (!item.alias.empty() || !item.column_aliases.empty()) rename(from, item);
    for (const auto& [option, index] : item.options) {
      const auto* scan = from.plan->as<Scan>();
      add_table_option(state_.context, scan != nullptr ? scan->source : TableRef{}, option.text,
                       index.text);
    }
    return from;
  });
}

Relation Binder::relation(ast::Path path) {
  const std::vector<Identifier> name = identifiers(path);
  const PlanContext& context = state_.context;
  if (Relation found = context.catalog.find(name, search_path_, context.settings.database))
    return found;
  if (is_native() && is_system_table(path))
    source_.unsupported(path.front().at, absl::StrCat("the engine's own table ", dotted(name)));
  std::vector<std::string_view> cte_names;
  cte_names.reserve(visible_ctes_.size());
  for (const VisibleCte& cte : visible_ctes_) cte_names.push_back(cte.syntax->name.text);
  return source_.locating(path.front().at, [&]() -> Relation {
    fail_unknown_relation(state_.context.catalog, name, cte_names);
  });
}

// nullptr if the name is not a CTE's.
Binder::VisibleCte* Binder::cte_named(const Identifier& name) {
  VisibleCte* loose = nullptr;
  for (VisibleCte& cte : std::views::reverse(visible_ctes_)) {
    if (!matches(name, cte.syntax->name.text)) continue;
    if (!is_loose_match(name, cte.syntax->name.text)) return &cte;
    if (loose == nullptr) loose = &cte;
  }
  if (loose == nullptr) return nullptr;
  const PlanContext& context = state_.context;
  const Relation stored = context.catalog.find({&name, 1}, search_path_, context.settings.database);
  return stored && stored.name().name == name.text ? nullptr : loose;
}

Binder::From Binder::named_table(const ast::NamedTable& table, const ast::FromItem& item) {
  if (VisibleCte* cte = table.path.size() == 1 ? cte_named(table.path.front()) : nullptr)
    return as_range(read_cte(*cte, item.at), cte->syntax->name.text);
  const Relation found = relation(table.path);
  if (text_ == Text::Request) builder_.facts().note_name(found, identifiers(table.path));
  if (found.table && found.table->signature == "volatile view") {
    state_.context.keep_original("it reads a view that has a volatile call");
    builder_.facts().note_side_effects();
  }
  if (found.table) return scan(found.table, item.alias, table.only);
  From from = as_range(expand_view(*found.view, item.at), found.view->name.name);
  from.scope.ranges.front().relation = &found.view->name;
  return from;
}

Binder::From Binder::scan(std::shared_ptr<const Table> table, const ast::Name& alias, bool only) {
  const std::string_view name = alias.empty() ? table->name.name : alias.text;
  From from{builder_.scan(std::move(table), name, only)};
  const TableRef& source = from.plan->as<Scan>()->source;
  const std::vector<Column>& columns = source.table->columns;
  from.scope.columns.reserve(columns.size());
  for (Ordinal i = 0; i < columns.size(); ++i) {
    if (!columns[i].row_position) from.scope.columns.push_back({columns[i].name, source.column(i)});
  }
  from.scope.ranges = {{source.alias, alias.empty() ? &source.table->name : nullptr,
                        builder_.arena().copy(from.scope.columns), source}};
  return from;
}

Binder::From Binder::as_range(Rows rows, std::string_view name) {
  state_.rows.separate(rows);
  std::vector<NamedColumn> columns;
  columns.reserve(rows.outputs.size());
  for (const Output& output : rows.outputs) columns.push_back({output.name, output.expr->column});
  if (is_native() && engine_->forms().numbers_repeated_names)
    number_repeats(columns, builder_.arena());
  return {rows.plan, Scope::of({.name = name, .columns = builder_.arena().copy(columns)}),
          std::move(rows.order)};
}

void Binder::note_all_columns(std::span<const Range> ranges) {
  for (const Range& range : ranges) builder_.facts().note_all_columns(range.source);
}

// The alias hides every name that the item had.
void Binder::rename(From& from, const ast::FromItem& item) {
  Scope& scope = from.scope;
  const ast::Names aliases = item.column_aliases;
  if (aliases.size() > scope.columns.size()) {
    source_.fail(aliases[scope.columns.size()].at,
                 absl::StrCat("there are more names than \"", item.alias.text, "\" has columns"));
  }
  if (is_native() && engine_->forms().numbers_repeated_names && !aliases.empty() &&
      aliases.size() < scope.columns.size()) {
    state_.context.keep_original(
        "a list of aliases leaves out columns, which the engine may rename");
  }
  // Column aliases apply by position, so the plan relies on the tables' whole column lists. An
  // alias of a join hides which tables a later * would cover, so those lists are noted now too.
  if (!aliases.empty() || scope.ranges.size() > 1) note_all_columns(scope.ranges);
  for (size_t i = 0; i < aliases.size(); ++i) scope.columns[i].name = spelt(aliases[i]);
  Range range = scope.ranges.size() == 1 ? scope.ranges.front() : Range{};
  if (!item.alias.empty()) range.name = item.alias.text;
  range.relation = nullptr;
  range.columns = builder_.arena().copy(scope.columns);
  scope.ranges = {range};
}

}  // namespace sextant::sql
