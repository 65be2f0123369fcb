#include "server/statements/write_statement.h"

#include <absl/functional/overload.h>

#include <variant>

#include "server/catalog/redeclaration.h"
#include "server/catalog/table_change.h"
#include "server/statements/table_statements.h"

namespace sextant::server {
namespace {

class Writer {
 public:
  Writer(StatementsArea& area, const Caller& caller, const std::shared_ptr<PlanContext>& context)
      : area_(area), context_(context), tables_(area, caller, context) {}

  Summary operator()(sql::CreateTable& create) const {
    if (create.table.kind == TableKind::Owned) return tables_.run(create);
    return commit("CREATE TABLE", [&](Transaction& transaction) {
      if (create.if_not_exists && transaction.catalog().find(create.table.name)) return;
      transaction.create_table(std::move(create.table));
    });
  }

  Summary operator()(sql::CreateView& create) const {
    return commit("CREATE VIEW", [&](Transaction& transaction) {
      transaction.put_view(std::move(create.view), create.or_replace);
    });
  }

  Summary operator()(sql::AlterTable& alter) const {
    if (alter.rows) return tables_.rewrite(alter);
    if (alter.before->kind == TableKind::Owned) tables_.check(alter);
    return commit("ALTER TABLE", [&](Transaction& transaction) {
      redeclare(area_.store, transaction, *alter.before, std::move(alter.after),
                context_->settings.now);
    });
  }

  Summary operator()(sql::Drop& drop) const {
    const bool views = !drop.relations.empty() && drop.relations.front().view;
    return summarize(*context_, views ? "DROP VIEW" : "DROP TABLE",
                     drop_relations(area_.tables, drop.relations));
  }

  Summary operator()(sql::SetFunction& set) const {
    return commit(set.command, [&](Transaction& transaction) {
      transaction.set_function(std::move(set.function));
    });
  }

  Summary operator()(sql::Insert& insert) const { return tables_.run(insert); }
  Summary operator()(sql::Delete& remove) const { return tables_.run(remove); }
  Summary operator()(sql::Update& update) const { return tables_.run(update); }
  Summary operator()(sql::Truncate& truncate) const { return tables_.run(truncate); }
  Summary operator()(sql::Analyze& analyze) const { return tables_.run(analyze); }

  Summary operator()(sql::Skipped& skipped) const {
    context_->warn(std::move(skipped.notice));
    return summarize(*context_, "SKIP", context_->catalog.version());
  }

  Summary operator()(auto& /*other*/) const {
    throw Error(ErrorCode::Unimplemented, "this statement is not supported");
  }

 private:
  Summary commit(std::string_view command, const std::function<void(Transaction&)>& change) const {
    return summarize(*context_, command, area_.store.write(change));
  }

  StatementsArea& area_;
  const std::shared_ptr<PlanContext>& context_;
  TableStatements tables_;
};

}  // namespace

WriteTargets write_targets(const sql::Statement& statement) {
  WriteTargets targets;
  const auto add = [&](const QualifiedName& name) { targets.push_back(relation_target(name)); };
  std::visit(absl::Overload{
                 [&](const sql::CreateTable& create) { add(create.table.name); },
                 [&](const sql::CreateView& create) { add(create.view.name); },
                 [&](const sql::AlterTable& alter) { add(alter.before->name); },
                 [&](const sql::Insert& insert) { add(insert.table->name); },
                 [&](const sql::Delete& remove) { add(remove.table->name); },
                 [&](const sql::Update& update) { add(update.table->name); },
                 [&](const sql::Truncate& truncate) {
                   for (const auto& table : truncate.tables) add(table->name);
                 },
                 [&](const sql::Drop& drop) {
                   for (const Relation& relation : drop.relations) add(relation.name());
                 },
                 [&](const sql::SetFunction& set) {
                   targets.push_back(function_target(set.function.name));
                 },
                 [](const auto& /*other*/) {},
             },
             statement);
  return targets;
}

Summary run_write(StatementsArea& area, const Caller& caller,
                  const std::shared_ptr<PlanContext>& context, sql::Statement statement) {
  return std::visit(Writer(area, caller, context), statement);
}

}  // namespace sextant::server
