#include "exec/storage/tables/repeats.h"

#include <absl/container/flat_hash_set.h>

#include "exec/data/batch_views.h"
#include "exec/data/key_table.h"
#include "exec/storage/tables/steps.h"
#include "optimizer/types/vector_ops.h"

namespace sextant {
namespace {

using Key = std::vector<Value>;

// To bound memory, more rows than this are checked in several passes, one for each hash partition.
constexpr uint64_t kKeysPerPass = uint64_t{1} << 24U;
// With more fresh rows than this, one pass over the whole table is faster than looking up each
// fresh row in each older file.
constexpr uint64_t kMaxLookupRows = uint64_t{8} * kMaxDataFileRows;

// Which rows must be distinct. For a unique key, it is those without NULLs. For clustering, it is
// the first row of each run of equal values: a a b a is not clustered, because two runs begin with
// a.
enum class Compared : uint8_t { RowsWithoutNulls, FirstRowsOfRuns };

Key key_at(const Batch& keys, size_t row) {
  Key key;
  for (const Vector& column : keys.columns) key.push_back(column.value(row));
  return key;
}

Selection compared_rows(Compared compared, const Batch& before, const Batch& rows,
                        std::vector<uint32_t>& scratch) {
  if (compared == Compared::RowsWithoutNulls) {
    return exec::rows_without_nulls(rows.columns, rows.size, scratch);
  }
  std::vector<uint8_t> same(rows.size);
  exec::compare_neighbours(rows.columns, rows.size, same.data());
  scratch.clear();
  if (before.size == 0 ||
      compare_rows(before.columns[0], before.size - 1, rows.columns[0], 0) != 0) {
    scratch.push_back(0);
  }
  for (uint32_t row = 1; row < rows.size; ++row) {
    if (same[row] == 0) scratch.push_back(row);
  }
  return Selection(scratch);
}

// Inserts the rows of this pass's hash partition into `seen`, and returns the first duplicate.
std::optional<size_t> add_partition(exec::KeyTable& seen, const Batch& keys, Selection rows,
                                    uint32_t pass, uint32_t passes) {
  std::vector<uint64_t> hashes(keys.size);
  hash_columns(keys.columns, keys.size, hashes.data());
  std::vector<uint32_t> ids(keys.size);
  std::vector<uint32_t> share;
  for (size_t first = 0; first < rows.size(); first += exec::kStrideRows) {
    share.clear();
    for (size_t i = first; i < std::min(first + exec::kStrideRows, rows.size()); ++i) {
      if (segment_of(hashes[rows[i]], passes) == pass) share.push_back(rows[i]);
    }
    const size_t known = seen.size();
    seen.insert(keys, hashes.data(), Selection(share), ids.data());
    if (seen.size() == known + share.size()) continue;
    absl::flat_hash_set<uint32_t> new_ids;
    for (const uint32_t row : share) {
      if (ids[row] < known || !new_ids.insert(ids[row]).second) return row;
    }
  }
  return std::nullopt;
}

std::optional<Key> find_repeat(TableWrite& write, const Table& table, FileSpan files,
                               std::span<const Ordinal> columns, Compared compared) {
  exec::Types types;
  for (const Ordinal column : columns) types.push_back(table.columns[column].type);
  const auto passes = static_cast<uint32_t>((count_rows(files) / kKeysPerPass) + 1);
  std::vector<uint32_t> scratch;
  for (uint32_t pass = 0; pass < passes; ++pass) {
    exec::KeyTable seen(types, write.budget());
    FileRows previous;
    for (const FilePtr& file : files) {
      FileRows current = write.read(*file, table, columns);
      const Batch& keys = current.rows();
      const Selection rows = compared_rows(compared, previous.rows(), keys, scratch);
      if (const auto row = add_partition(seen, keys, rows, pass, passes)) return key_at(keys, *row);
      previous = std::move(current);
    }
  }
  return std::nullopt;
}

// Whether the rows are sorted by the key without ties, which proves it unique without a hash table.
bool is_strictly_sorted(const TableWrite& write, const Table& table, FileSpan files,
                        std::span<const Ordinal> key) {
  for (size_t length = 1; length <= key.size(); ++length) {
    const Steps steps = find_steps(write, table, files, key.first(length));
    if (!steps.is_sorted()) return false;
    if (!steps.stays) return true;
  }
  return false;
}

Table without_files(Table table, FileSpan files) {
  const absl::flat_hash_set<FilePtr> dropped(files.begin(), files.end());
  std::erase_if(table.files, [&](const FilePtr& file) { return dropped.contains(file); });
  return table;
}

}  // namespace

std::optional<Key> find_duplicate_key(TableWrite& write, const Table& table, FileSpan fresh,
                                      std::span<const Ordinal> key) {
  if (count_rows(fresh) > kMaxLookupRows) fresh = table.files;
  if (!is_strictly_sorted(write, table, fresh, key)) {
    if (auto repeat = find_repeat(write, table, fresh, key, Compared::RowsWithoutNulls)) {
      return repeat;
    }
  }
  if (fresh.size() == table.files.size()) return std::nullopt;
  const Table older = without_files(table, fresh);
  for (const FilePtr& file : fresh) {
    const FileRows keys = write.read(*file, table, key);
    if (const auto row = exec::find_stored_key(write.cache(), older, key, keys.rows())) {
      return key_at(keys.rows(), *row);
    }
  }
  return std::nullopt;
}

bool is_clustered(TableWrite& write, const Table& table, FileSpan fresh, Ordinal column) {
  const std::span<const Ordinal> columns(&column, 1);
  if (count_rows(fresh) > kMaxLookupRows || fresh.size() == table.files.size()) {
    return !find_repeat(write, table, table.files, columns, Compared::FirstRowsOfRuns);
  }
  const FileSpan tail = std::span(table.files).last(fresh.size() + 1);
  if (find_repeat(write, table, tail, columns, Compared::FirstRowsOfRuns)) return false;

  const Table older = without_files(table, fresh);
  FileRows previous = write.read(*tail.front(), table, columns);
  exec::Selector selector({0});
  std::vector<uint32_t> scratch;
  for (const FilePtr& file : fresh) {
    FileRows current = write.read(*file, table, columns);
    const Batch& starts = selector.select(
        current.rows().columns,
        compared_rows(Compared::FirstRowsOfRuns, previous.rows(), current.rows(), scratch));
    std::vector<uint32_t> valid;
    // NULL cannot be looked up in the older files, so a new run of NULLs is assumed to be a repeat.
    if (exec::rows_without_nulls(starts.columns, starts.size, valid).size() < starts.size ||
        exec::find_stored_key(write.cache(), older, columns, starts)) {
      return false;
    }
    previous = std::move(current);
  }
  return true;
}

}  // namespace sextant
