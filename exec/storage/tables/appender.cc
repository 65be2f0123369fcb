#include "exec/storage/tables/appender.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "exec/data/batch_views.h"
#include "exec/data/sorter.h"
#include "exec/storage/formats/row_bytes.h"
#include "exec/storage/tables/constraints.h"
#include "exec/storage/tables/row_order.h"
#include "optimizer/types/decimal.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

constexpr size_t kSortedRunBytes = size_t{512} << 20U;

// Rewriting a file this small costs less than syncing it.
bool is_tiny(const DataFile& file) { return file.rows <= 1024 && file.bytes <= 64 << 10; }

bool takes_rows_alike(const Column& a, const Column& b) {
  return a.not_null == b.not_null && a.next_identity == b.next_identity;
}

// Advances an identity column's counter past the explicit values in `given`, so that it never
// generates one of them.
void count_past(Column& column, const Vector& given) {
  for (size_t row = 0; row < given.size(); ++row) {
    const int64_t number = given.is_null(row) ? INT64_MIN : given.value(row).as_integer();
    if (number >= column.next_identity) column.next_identity = std::min(number, INT64_MAX - 1) + 1;
  }
}

Vector number_rows(Column& column, const Vector& given, VectorBuffer& numbers) {
  numbers.clear();
  for (size_t row = 0; row < given.size(); ++row) {
    if (!given.is_null(row)) {
      numbers.append(given.value(row));
    } else if (column.next_identity < exact_range(column.type).max) {
      numbers.append(Value::integer(column.type, column.next_identity++));
    } else {
      throw Error(ErrorCode::OutOfRange,
                  absl::StrCat("identity column \"", column.name, "\" has run out of numbers"));
    }
  }
  return numbers.vector();
}

}  // namespace

Appender::Appender(TableWrite& write, Table table, std::vector<Ordinal> generated)
    : write_(write),
      table_(std::move(table)),
      first_columns_(table_.columns),
      generated_(std::move(generated)),
      held_(column_types(table_), write.budget()),
      writer_(write, table_) {
  for (const Ordinal column : generated_) numbers_.emplace_back(table_.columns[column].type);
  // A long load must not keep alive the files that other writes replace.
  table_.files.clear();
}

const Batch& Appender::add(const Batch& rows) {
  completed_ = rows;
  for (Ordinal i = 0; i < table_.columns.size(); ++i) {
    if (table_.columns[i].identity) count_past(table_.columns[i], rows.columns[i]);
  }
  for (size_t i = 0; i < generated_.size(); ++i) {
    Vector& values = completed_.columns[generated_[i]];
    values = number_rows(table_.columns[generated_[i]], values, numbers_[i]);
  }
  check_not_null(table_, completed_);

  const bool sorts = !table_.sort_order.empty();
  if (is_large_ && !sorts) {
    writer_.add(completed_);
    return completed_;
  }
  held_.append(completed_);
  held_bytes_ += row_bytes(completed_);
  if (sorts ? held_bytes_ >= kSortedRunBytes
            : held_bytes_ >= kMaxDataFileBytes / 2 || held_.size() >= kMaxDataFileRows / 2) {
    is_large_ = true;
    release_held_rows();
  }
  return completed_;
}

void Appender::release_held_rows() {
  if (table_.sort_order.empty()) {
    writer_.add(held_.rows());
  } else {
    std::vector<exec::SortColumn> keys;
    for (const OrderedColumn order : table_.sort_order) {
      keys.push_back({held_.column(order.column),
                      {.direction = order.direction, .nulls_first = order.nulls_first}});
    }
    std::vector<uint32_t> rows(held_.size());
    std::ranges::iota(rows, 0);
    exec::sort_rows(keys, rows, write_.budget(), write_.check_cancelled());
    exec::Selector selector(exec::first_positions(table_.columns.size()));
    writer_.add(selector.select(held_.rows().columns, Selection(rows)));
  }
  held_.clear();
  held_bytes_ = 0;
}

// Merges the table's last files into the new rows, so that small inserts do not pile up small
// files. Unless it is tiny, a file is absorbed only if that makes it at least half as large again.
// So each row is rewritten O(log n) times, and a table ends with O(log n) small files.
void Appender::absorb_small_files() {
  std::vector<FileRows> absorbed;
  size_t rows = held_.size();
  while (!table_.files.empty()) {
    const DataFile& last = *table_.files.back();
    if ((last.rows > 2 * rows && !is_tiny(last)) || rows + last.rows > kMaxDataFileRows) break;
    FileRows file = write_.read(last, table_);
    held_bytes_ += row_bytes(file.rows());
    if (held_bytes_ > kMaxDataFileBytes) break;
    rows += last.rows;
    absorbed.push_back(std::move(file));
    table_.files.pop_back();
  }
  if (absorbed.empty()) return;
  exec::RowBuffer merged(column_types(table_), write_.budget());
  for (const FileRows& file : std::views::reverse(absorbed)) merged.append(file.rows());
  merged.append(held_.rows());
  held_ = std::move(merged);
}

// Appends the rows again, because a concurrent write has changed an identity counter or a NOT NULL
// constraint. That can happen only to a load. A load gives no explicit values for its generated
// columns, so they can all be reset to NULL and numbered again.
Table Appender::start_over(const Table& current) {
  release_held_rows();
  Appender again(write_, current, generated_);
  for (const FilePtr& file : writer_.finish()) {
    const FileRows stored = write_.read(*file, table_);
    Batch rows = stored.rows();
    for (size_t i = 0; i < generated_.size(); ++i) {
      numbers_[i].clear();
      numbers_[i].append_nulls(rows.size);
      rows.columns[generated_[i]] = numbers_[i].vector();
    }
    again.add(rows);
  }
  return again.finish(current);
}

Table Appender::finish(const Table& current) {
  if (!std::ranges::equal(first_columns_, current.columns, takes_rows_alike)) {
    return start_over(current);
  }
  // Update `table_` field by field. Its columns must not move, because the files that are still
  // being written refer to them.
  table_.files = current.files;
  table_.row_order = current.row_order;
  table_.keys = current.keys;
  for (size_t i = 0; i < current.columns.size(); ++i) {
    table_.columns[i].default_sql = current.columns[i].default_sql;
  }
  if (!is_large_) {
    if (held_.size() == 0) return table_;
    absorb_small_files();
  }
  release_held_rows();
  const std::vector<FilePtr> fresh = writer_.finish();
  table_.files.insert(table_.files.end(), fresh.begin(), fresh.end());
  for (const UniqueKey& key : table_.keys) check_key(write_, table_, fresh, key);
  table_.row_order = row_order_after_append(write_, table_, fresh);
  return std::move(table_);
}

}  // namespace sextant
