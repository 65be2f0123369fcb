#include "server/catalog/table_change.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "exec/storage/tables/retyping.h"
#include "exec/storage/tables/row_order.h"
#include "optimizer/catalog/definition.h"
#include "server/catalog/redeclaration.h"
#include "statsstore/ledger/ledger.h"
#include "statsstore/sketch/merge.h"

namespace sextant::server {
namespace {

// Statistics are collected from the whole table again once this fraction of its rows has changed,
// so the amortized cost of each written row is constant.
constexpr double kRecollectAfterFraction = 0.2;

double summarised_rows(const TableStatistics* statistics) {
  return statistics != nullptr ? statistics->rows.value_or(0) : 0;
}

}  // namespace

TableChange::TableChange(OwnedTables& tables, const PlanContext& context, std::string_view source)
    : tables_(tables),
      now_(context.settings.now),
      source_(source),
      write_(tables.files, tables.executor.cache(), context.check_cancelled) {}

TableStatistics TableChange::collect_statistics(const Table& table) const {
  TableSketch sketch(table);
  for (const FilePtr& file : table.files) sketch.add(write_.read(*file, table).rows());
  return sketch.summary();
}

uint64_t TableChange::commit(const Table* before, const Table& after, uint64_t unseen_rows,
                             std::optional<TableStatistics> statistics) {
  if (before != nullptr && !statistics && before->files == after.files) {
    return tables_.store.snapshot().version();
  }
  const double seen = summarised_rows(statistics ? &*statistics : after.statistics.get());
  const double drift = std::abs(static_cast<double>(count_rows(after.files)) - seen);
  if (before != nullptr) unseen_rows += tables_.unseen_rows.get(before->id);
  if (std::max(drift, static_cast<double>(unseen_rows)) > seen * kRecollectAfterFraction) {
    statistics = collect_statistics(after);
    unseen_rows = 0;
  }
  if (statistics) {
    statistics->observed_at = now_;
    statistics->source = source_;
    statistics->bytes = 0;
    for (const FilePtr& file : after.files) *statistics->bytes += static_cast<double>(file->bytes);
  }

  const auto take_rows = [&](Table& table) {
    table.files = after.files;
    table.row_order = after.row_order;
    table.columns = after.columns;
  };
  uint64_t version = 0;
  write_.commit(before != nullptr ? FileSpan(before->files) : FileSpan(), after.files, [&] {
    version = tables_.store.write([&](Transaction& transaction) {
      if (before != nullptr && !have_same_ids(*before, after))
        redeclare(tables_.store, transaction, *before, after, now_);
      const auto table = before != nullptr ? transaction.update_table(*before, take_rows)
                                           : transaction.create_table(after);
      if (statistics) put_statistics(tables_.store, transaction, *table, std::move(*statistics));
    });
  });
  if (before != nullptr) tables_.unseen_rows.set(before->id, unseen_rows);
  return version;
}

uint64_t TableChange::analyze(const Table& known) {
  const WriteLocks::Lock lock(tables_.write_locks, {relation_target(known.name)},
                              write_.check_cancelled());
  const Snapshot catalog = tables_.store.snapshot();
  const std::shared_ptr<const Table> current = catalog.find(known.name).table;
  if (!current || current->id != known.id) return catalog.version();
  const Table& table = *current;
  Table after = table;
  after.row_order = find_row_order(write_, table);
  tables_.unseen_rows.set(table.id, 0);
  return commit(&table, after, 0, collect_statistics(table));
}

TableAppend::TableAppend(OwnedTables& tables, const PlanContext& context, const Table& table,
                         std::vector<Ordinal> generated, Origin origin)
    : table_(table),
      change_(tables, context, origin == Origin::Load ? "load" : "write"),
      appender_(change_.write(), table, std::move(generated)) {
  if (origin == Origin::Load || table.files.empty()) sketch_.emplace(table_);
  table_.files.clear();
}

void TableAppend::add(const Batch& rows) {
  const Batch& stored = appender_.add(rows);
  if (sketch_) sketch_->add(stored);
  rows_ += rows.size;
}

uint64_t TableAppend::commit(const Table* current) {
  if (current != nullptr && !have_same_types(current->columns, table_.columns)) {
    const Table after = appender_.finish(retype(change_.write(), *current, table_.columns));
    return change_.commit(current, after, 0, change_.collect_statistics(after));
  }
  Table after = appender_.finish(current != nullptr ? *current : table_);
  if (!sketch_) return change_.commit(current, after, rows_);
  TableStatistics statistics = sketch_->summary();
  if (current != nullptr && !current->files.empty() &&
      summarised_rows(current->statistics.get()) > 0) {
    statistics = merge(*current->statistics, statistics);
  }
  return change_.commit(current, after, 0, std::move(statistics));
}

uint64_t TableAppend::replace(const Table& before) {
  return change_.commit(&before, appender_.finish(table_), 0, sketch_->summary());
}

void prepare_owned(Table& table) {
  number_columns(table);
  validate(table);
  add_implied(table);
}

uint64_t drop_relations(OwnedTables& tables, const std::vector<Relation>& relations,
                        std::optional<uint64_t> expected_version) {
  const auto drop = [&](Transaction& transaction) {
    for (const Relation& relation : relations) transaction.drop(relation);
  };
  const uint64_t version = tables.store.write(drop, expected_version);
  for (const Relation& relation : relations) {
    if (!relation.table) continue;
    for (const FilePtr& file : relation.table->files) tables.files.retire(file);
    tables.unseen_rows.set(relation.table->id, 0);
  }
  return version;
}

}  // namespace sextant::server
