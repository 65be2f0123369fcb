#include "tests/support/ddl/apply_ddl.h"

#include "optimizer/catalog/definition.h"
#include "optimizer/sql/parse/script.h"
#include "optimizer/types/overloaded.h"

namespace sextant::sql {

Snapshot apply_ddl(Snapshot catalog, std::string_view script) {
  for (const StatementText& text : split_script(script)) {
    PlanContext context({.catalog = catalog});
    const auto put = [&](Table& table) {
      catalog = catalog.with({.table = std::make_shared<const Table>(std::move(table))});
    };
    Statement statement = bind_statement(context, ParsedStatement(text.text, text.start));
    std::visit(
        Overloaded{
            [&](CreateTable& create) {
              create.table.id = catalog.version() + 1;
              number_columns(create.table);
              put(create.table);
            },
            [&](AlterTable& alter) { put(alter.after); },
            [&](CreateView& create) {
              catalog =
                  catalog.with({.view = std::make_shared<const View>(std::move(create.view))});
            },
            [&](Drop& drop) {
              for (const Relation& relation : drop.relations)
                catalog = catalog.without(relation.name());
            },
            [&](SetFunction& set) { catalog = catalog.with_function(std::move(set.function)); },
            [](Skipped& /*skipped*/) {},
            [&](auto& /*other*/) {
              throw Error(ErrorCode::InvalidArgument, "expected CREATE, ALTER or DROP", text.start);
            },
        },
        statement);
  }
  return catalog;
}

}  // namespace sextant::sql
