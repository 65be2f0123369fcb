#include "exec/cache/key_check.h"

#include <algorithm>

#include "exec/cache/stored_table.h"
#include "exec/data/batch_views.h"

namespace sextant::exec {

std::optional<size_t> find_stored_key(TableCache& cache, const Table& table,
                                      std::span<const Ordinal> columns, const Batch& keys) {
  const StoredTable stored(cache, table);
  const CodeRange range = code_range(keys.columns.front());
  Matches matches;
  KeyTable::Scratch scratch;
  Batch stride;
  size_t first_found = keys.size;
  for (size_t file = 0; file < stored.file_count(); ++file) {
    if (!stored.column(file, columns.front())->whole().range.overlaps(range)) continue;
    const auto map = stored.file_key_map(file, columns);
    for (size_t first = 0; first < first_found; first += kStrideRows) {
      const size_t count = std::min(kStrideRows, first_found - first);
      map->find(slice_into(keys.columns, first, count, stride), matches, scratch);
      if (matches.size > 0) first_found = first + matches.probes[0];
    }
  }
  if (first_found == keys.size) return std::nullopt;
  return first_found;
}

}  // namespace sextant::exec
