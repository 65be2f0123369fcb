#include "server/statements/table_statements.h"

#include <absl/strings/str_cat.h>

#include "exec/storage/tables/constraints.h"
#include "exec/storage/tables/rewriter.h"
#include "optimizer/catalog/definition.h"
#include "optimizer/planner/planner.h"
#include "server/catalog/table_change.h"
#include "server/statistics/refresher.h"

namespace sextant::server {

uint64_t TableStatements::execute(LogicalQuery query,
                                  const std::function<void(const Batch&)>& consume) const {
  auto plan = std::make_shared<const PhysicalPlan>(plan_query(*context_, std::move(query)));
  uint64_t rows = 0;
  const auto count_and_consume = [&](const Batch& batch) {
    rows += batch.size;
    consume(batch);
  };
  area_.executor.run({context_, std::move(plan)}, count_and_consume, context_->check_cancelled);
  return rows;
}

Summary TableStatements::run(sql::CreateTable& create) const {
  if (create.rows) {
    for (Column& column : create.table.columns) column.inferred = true;
  }
  prepare_owned(create.table);
  TableAppend append(area_.tables, *context_, create.table, {});
  std::optional<uint64_t> rows;
  if (create.rows) {
    rows = execute(std::move(*create.rows), [&](const Batch& batch) { append.add(batch); });
  }
  return summarize(*context_, "CREATE TABLE", append.commit(nullptr), rows);
}

Summary TableStatements::run(sql::Insert& insert) const {
  TableAppend append(area_.tables, *context_, *insert.table, insert.generated);
  execute(std::move(insert.rows), [&](const Batch& batch) { append.add(batch); });
  return summarize(*context_, "INSERT", append.commit(insert.table.get()), append.rows());
}

Summary TableStatements::run(sql::Delete& remove) const {
  TableChange change(area_.tables, *context_);
  Deleter deleter(change.write(), *remove.table);
  const uint64_t rows =
      execute(std::move(remove.rows), [&](const Batch& batch) { deleter.add(batch.columns[0]); });
  const uint64_t version = change.commit(remove.table.get(), deleter.finish(), rows);
  return summarize(*context_, "DELETE", version, rows);
}

Summary TableStatements::run(sql::Update& update) const {
  TableChange change(area_.tables, *context_);
  Updater updater(change.write(), *update.table);
  const uint64_t rows =
      execute(std::move(update.rows), [&](const Batch& batch) { updater.add(batch); });
  const uint64_t version = change.commit(update.table.get(), updater.finish(), rows);
  return summarize(*context_, "UPDATE", version, rows);
}

// The statistics are kept, as the best guess at the table's future rows. The first write of new
// rows replaces them.
Summary TableStatements::run(sql::Truncate& truncate) const {
  std::vector<FilePtr> files;
  for (const auto& table : truncate.tables) {
    files.insert(files.end(), table->files.begin(), table->files.end());
  }
  uint64_t version = 0;
  TableChange(area_.tables, *context_).write().commit(files, {}, [&] {
    version = area_.store.write([&](Transaction& transaction) {
      for (const auto& table : truncate.tables) {
        transaction.update_table(*table, [](Table& emptied) { emptied.files.clear(); });
      }
    });
  });
  return summarize(*context_, "TRUNCATE", version);
}

Summary TableStatements::run(sql::Analyze& analyze) const {
  if (analyze.tables.empty()) {
    context_->catalog.for_each([&](const Relation& relation) {
      if (relation.table && is_readable(*relation.table, area_.options))
        analyze.tables.push_back(relation.table);
    });
  }
  for (const auto& table : analyze.tables) {
    for (std::string& warning :
         collect_for(caller_, area_.statistics, *context_, *table, "ANALYZE").warnings)
      context_->warn(std::move(warning));
  }
  return summarize(*context_, "ANALYZE", area_.store.snapshot().version());
}

Summary TableStatements::rewrite(sql::AlterTable& alter) const {
  Table& table = alter.after;
  table.files.clear();
  table.row_order.clear();
  std::vector<Ordinal> generated;
  for (Ordinal i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    if (column.identity && column.id > alter.before->last_column_id) generated.push_back(i);
  }
  TableAppend append(area_.tables, *context_, table, generated);
  execute(std::move(*alter.rows), [&](const Batch& batch) { append.add(batch); });
  return summarize(*context_, "ALTER TABLE", append.replace(*alter.before));
}

void TableStatements::check(sql::AlterTable& alter) const {
  validate(alter.after);
  add_implied(alter.after);
  TableChange change(area_.tables, *context_);
  check_new_constraints(change.write(), *alter.before, alter.after);
}

}  // namespace sextant::server
