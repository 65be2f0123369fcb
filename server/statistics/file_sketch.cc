#include "server/statistics/file_sketch.h"

#include <algorithm>

#include "statsstore/sketch/table_sketch.h"

namespace sextant::server {

TableStatistics sketch_files(InputFiles& files, const Table& table, double most_rows) {
  // A sketch does not look at opaque columns, which is right for those that the files lack.
  Table readable = table;
  for (Column& column : readable.columns) column.type = kOpaque;
  for (const Ordinal i : files.ordinals()) readable.columns[i].type = table.columns[i].type;

  TableSketch sketch(readable);
  Batch whole{std::vector<Vector>(table.columns.size())};
  for (double rows = 0; rows < most_rows; rows += static_cast<double>(whole.size)) {
    const Batch* batch = files.next();
    if (batch == nullptr) break;
    whole.size = batch->size;
    for (size_t i = 0; i < batch->columns.size(); ++i) {
      whole.columns[files.ordinals()[i]] = batch->columns[i];
    }
    sketch.add(whole);
  }
  TableStatistics statistics = sketch.summary();
  statistics.bytes = static_cast<double>(files.total_bytes());
  return statistics;
}

}  // namespace sextant::server
