#include "optimizer/emit/sql/table_name.h"

#include <algorithm>
#include "optimizer/emit/chosen_tree.h"

namespace sextant::sql_out {

NameParts table_name(const PlanContext& context, const Target& target, const Table& table) {
  if (is_fragments_own(table)) return {table.name.name};
  const QueryForms& forms = target.forms();
  const PlanFacts& facts = context.builder.facts().recorded();
  // On some engines the guard cannot ask which table a name resolves to. There the name is kept as
  // the user wrote it. It then resolves just as in the original query, and the guard checks
  // whichever table it leads to.
  if (!forms.resolves_names && context.builder.exprs().is_native() && facts.views.empty()) {
    const std::vector<NameParts>& names =
        std::ranges::find(facts.tables, &table, &TableFacts::table)->written_names;
    if (names.size() == 1) return names.front();
    if (!context.statement.text.empty()) target.spelling().refuse("two names for one table");
  }

  const QualifiedName& name = table.name;
  if (name.catalog != kDefaultCatalog && name.catalog != table.database)
    return {name.catalog, name.schema, name.name};
  // Sextant's default schema is left out, so that the engine uses its own default. It is named only
  // if the engine has that schema too and the request sets a search path.
  const bool has_schema = name.schema != kDefaultSchema ||
                          (forms.has_public_schema && !context.settings.search_path.empty());
  return has_schema ? NameParts{name.schema, name.name} : NameParts{name.name};
}

}  // namespace sextant::sql_out
