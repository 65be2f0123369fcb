#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "exec/storage/tables/appender.h"
#include "optimizer/ir/plan_context.h"
#include "server/catalog/owned_tables.h"
#include "statsstore/sketch/table_sketch.h"

namespace sextant::server {

// One statement's change to one owned table. It ends with commit() or analyze(), which return the
// catalog's new version.
class TableChange {
 public:
  // `source` is recorded in the statistics to say who collected them. It must outlive this object.
  TableChange(OwnedTables& tables, const PlanContext& context, std::string_view source = "write");

  TableWrite& write() { return write_; }

  // The caller has held the table's write lock since it read `before`.
  // Stores the files, row order and identity numbers of `after`. If `before` is null or has other
  // columns, it stores the whole declaration. `unseen_rows` counts the changed rows that the
  // statistics do not reflect; once enough have accumulated, the statistics are collected again.
  uint64_t commit(const Table* before, const Table& after, uint64_t unseen_rows,
                  std::optional<TableStatistics> statistics = {});
  // Takes the table's write lock, collects its statistics, and detects whether its rows are sorted.
  // Does nothing if the table has been dropped.
  uint64_t analyze(const Table& known);

  TableStatistics collect_statistics(const Table& table) const;

 private:
  OwnedTables& tables_;
  int64_t now_;
  std::string_view source_;
  TableWrite write_;
};

// Adds rows to an owned table, which need not have been stored yet.
class TableAppend {
 public:
  // A load's rows are always summarised for statistics. A statement's are only if the table is
  // empty.
  enum class Origin : uint8_t { Load, Statement };

  TableAppend(OwnedTables& tables, const PlanContext& context, const Table& table,
              std::vector<Ordinal> generated, Origin origin = Origin::Statement);

  uint64_t rows() const { return rows_; }

  void add(const Batch& rows);
  // `current` is the table as the catalog has it now, or null if the table is to be created. Its
  // existing rows are rewritten if the new rows have wider types.
  uint64_t commit(const Table* current);
  // Replaces `before`, which has other columns, by the new table holding only the added rows.
  uint64_t replace(const Table& before);

 private:
  Table table_;
  TableChange change_;
  Appender appender_;
  std::optional<TableSketch> sketch_;
  uint64_t rows_ = 0;
};

// Completes a new owned table's declaration as the store will, so that its files can be written
// before it is stored.
void prepare_owned(Table& table);

// Drops tables and views together, and retires their files. The caller has held their write locks
// since it read them.
uint64_t drop_relations(OwnedTables& tables, const std::vector<Relation>& relations,
                        std::optional<uint64_t> expected_version = {});

}  // namespace sextant::server
