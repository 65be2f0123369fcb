#include "exec/cache/stored_table.h"

#include <algorithm>
#include <format>
#include <numeric>

#include "exec/data/sorter.h"
#include "optimizer/types/error.h"

namespace sextant::exec {

StoredTable::StoredTable(TableCache& cache, const Table& table)
    : cache_(cache), table_(table), starts_{0} {
  for (const auto& file : table.files) starts_.push_back(starts_.back() + file->rows);
}

size_t StoredTable::file_of(uint64_t position) const {
  return std::ranges::upper_bound(starts_, position) - starts_.begin() - 1;
}

PinnedColumn StoredTable::column(size_t file, Ordinal ordinal) const {
  return load(file, ordinal, TableCache::IfBusy::Wait);
}

std::vector<PinnedColumn> StoredTable::columns(size_t file, Ordinals ordinals) const {
  // The first pass skips columns that another thread is decoding, and the second waits for them. So
  // threads that reach an uncached file together share the work of decoding it.
  std::vector<PinnedColumn> pinned;
  pinned.reserve(ordinals.size());
  for (const Ordinal ordinal : ordinals) {
    pinned.push_back(load(file, ordinal, TableCache::IfBusy::Skip));
  }
  for (size_t i = 0; i < ordinals.size(); ++i) {
    if (!pinned[i]) pinned[i] = column(file, ordinals[i]);
  }
  return pinned;
}

std::shared_ptr<const KeyIndex> StoredTable::key_index(Ordinals ordinals, Share share,
                                                       const std::function<void()>& check) const {
  MemoryBudget& budget = cache_.budget();
  const auto make = [&] {
    check_row_count(row_count());
    RowBuffer keys(column_types(ordinals), budget);
    if (share.is_whole()) keys.reserve(row_count());
    std::vector<uint32_t> positions;
    std::vector<uint32_t> scratch;
    for (size_t file = 0; file < file_count(); ++file) {
      check();
      const size_t size = table_.files[file]->rows;
      const Selection rows = share.select(vectors_of(columns(file, share.columns())), starts_[file],
                                          Selection::all(size), room_for(scratch, size));
      keys.append(vectors_of(columns(file, ordinals)), rows);
      if (share.is_whole()) continue;
      for (size_t i = 0; i < rows.size(); ++i) {
        positions.push_back(static_cast<uint32_t>(starts_[file] + rows[i]));
      }
    }
    const size_t bytes = positions.capacity() * sizeof(uint32_t);
    return KeyIndex{KeyMap(keys.rows(), {}, budget), std::move(positions),
                    Reservation(budget, bytes)};
  };
  if (file_count() == 0) return std::make_shared<const KeyIndex>(make());
  // The cache key names only the first file. So when files are appended to the table, the new index
  // replaces the old one in the cache.
  TableCache::Key key = key_of(EntryKind::KeyIndex, 0, ordinals);
  key.insert(key.end(), {share.segment(), share.segments()});
  for (const Ordinal ordinal : share.columns()) key.push_back(table_.columns[ordinal].id);
  return cache_.get<KeyIndex>(key, table_.files, make);
}

std::shared_ptr<const KeyMap> StoredTable::file_key_map(size_t file, Ordinals ordinals) const {
  return cache_.get<KeyMap>(key_of(EntryKind::FileKeyMap, file, ordinals), only(file), [&] {
    return KeyMap(flat_copy(file, ordinals).rows(), {.lists_rows = false}, cache_.budget());
  });
}

std::shared_ptr<const SortedIndex> StoredTable::sorted_index(size_t file, Ordinals ordinals) const {
  return cache_.get<SortedIndex>(key_of(EntryKind::SortedIndex, file, ordinals), only(file), [&] {
    const RowBuffer keys = flat_copy(file, ordinals);
    std::vector<SortColumn> order;
    for (const Vector& values : keys.rows().columns) order.push_back({values, SortKey{}});
    std::vector<uint32_t> rows = sorted_rows(order, keys.size(), cache_.budget());
    if (std::ranges::is_sorted(rows)) rows = std::vector<uint32_t>();
    const size_t bytes = rows.size() * sizeof(uint32_t);
    return SortedIndex{std::move(rows), Reservation(cache_.budget(), bytes)};
  });
}

TableCache::Key StoredTable::key_of(EntryKind kind, size_t file, Ordinals ordinals) const {
  TableCache::Key key{static_cast<uint64_t>(kind), table_.files[file]->id, ordinals.size()};
  for (const Ordinal ordinal : ordinals) key.push_back(table_.columns[ordinal].id);
  return key;
}

Types StoredTable::column_types(Ordinals ordinals) const {
  Types types;
  for (const Ordinal ordinal : ordinals) types.push_back(table_.columns[ordinal].type);
  return types;
}

RowBuffer StoredTable::flat_copy(size_t file, Ordinals ordinals) const {
  RowBuffer copy(column_types(ordinals), cache_.budget());
  copy.append(vectors_of(columns(file, ordinals)), Selection::all(table_.files[file]->rows));
  return copy;
}

PinnedColumn StoredTable::load(size_t file, Ordinal ordinal, TableCache::IfBusy if_busy) const {
  const Column& column = table_.columns[ordinal];
  if (column.row_position) return row_positions(file);
  const auto decode = [&] {
    const DataFile& data = *table_.files[file];
    DecodedColumn decoded = cache_.source().read(data, column);
    if (const size_t rows = decoded.vector().size(); rows != data.rows) {
      throw Error(ErrorCode::DataLoss,
                  std::format(R"(a data file of table "{}" has {} rows where {} were written)",
                              table_.name.name, rows, data.rows));
    }
    return CachedColumn(std::move(decoded), cache_.budget());
  };
  const TableCache::Key key = key_of(EntryKind::Column, file, {&ordinal, 1});
  return cache_.get<CachedColumn>(key, only(file), decode, if_busy);
}

PinnedColumn StoredTable::row_positions(size_t file) const {
  DecodedColumn positions{VectorBuffer(kInt64)};
  positions.entries.reset(table_.files[file]->rows);
  auto* values = positions.entries.values<int64_t>();
  std::iota(values, values + positions.entries.size(), static_cast<int64_t>(starts_[file]));
  return std::make_shared<const CachedColumn>(std::move(positions), cache_.budget());
}

}  // namespace sextant::exec
