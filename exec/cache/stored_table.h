#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "exec/cache/cached_column.h"
#include "exec/cache/share.h"
#include "exec/cache/table_cache.h"
#include "exec/data/key_map.h"

namespace sextant::exec {

using Ordinals = std::span<const Ordinal>;

// An index that finds a table's rows by equality on some columns. A lookup join probes it.
struct KeyIndex {
  KeyMap map;
  // The table position of each of the map's rows, if the map covers only one segment's rows. Empty
  // if it covers the whole table, since its row numbers are then positions already.
  std::vector<uint32_t> positions;
  Reservation reservation;
};

// The rows of one file in ascending order of some columns, NULLs last.
struct SortedIndex {
  std::vector<uint32_t> rows;  // empty if the file is in that order
  Reservation reservation;
};

// An owned table as one query sees it, read through the cache. A row's position counts from the
// start of the first file. Threads may share it.
class StoredTable {
 public:
  StoredTable(TableCache& cache, const Table& table);

  const Table& table() const { return table_; }
  uint64_t row_count() const { return starts_.back(); }
  size_t file_count() const { return table_.files.size(); }
  // The position of the file's first row. With `file` equal to file_count(), it is row_count().
  uint64_t first_position(size_t file) const { return starts_[file]; }
  size_t file_of(uint64_t position) const;

  PinnedColumn column(size_t file, Ordinal ordinal) const;
  std::vector<PinnedColumn> columns(size_t file, Ordinals ordinals) const;

  // `check` is called between files, and may throw.
  std::shared_ptr<const KeyIndex> key_index(Ordinals ordinals, Share share,
                                            const std::function<void()>& check) const;
  std::shared_ptr<const KeyMap> file_key_map(size_t file, Ordinals ordinals) const;
  std::shared_ptr<const SortedIndex> sorted_index(size_t file, Ordinals ordinals) const;

 private:
  enum class EntryKind : uint8_t { Column, KeyIndex, FileKeyMap, SortedIndex };

  TableCache::Key key_of(EntryKind kind, size_t file, Ordinals ordinals) const;
  FileSpan only(size_t file) const { return FileSpan(table_.files).subspan(file, 1); }
  Types column_types(Ordinals ordinals) const;
  RowBuffer flat_copy(size_t file, Ordinals ordinals) const;
  PinnedColumn load(size_t file, Ordinal ordinal, TableCache::IfBusy if_busy) const;
  PinnedColumn row_positions(size_t file) const;

  TableCache& cache_;
  const Table& table_;
  std::vector<uint64_t> starts_;
};

}  // namespace sextant::exec
