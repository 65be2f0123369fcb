#include "exec/storage/tables/retyping.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>

#include "exec/storage/formats/column_cast.h"
#include "exec/storage/tables/file_writer.h"
#include "exec/storage/tables/row_order.h"

namespace sextant {

bool have_same_types(std::span<const Column> a, std::span<const Column> b) {
  return std::ranges::equal(a, b, {}, &Column::type, &Column::type);
}

Table retype(TableWrite& write, const Table& table, std::span<const Column> columns) {
  Table after = table;
  std::map<Ordinal, ColumnCast> casts;
  for (Ordinal i = 0; i < columns.size(); ++i) {
    if (table.columns[i].type == columns[i].type) continue;
    after.columns[i].type = columns[i].type;
    casts.try_emplace(i, table.columns[i].type, after.columns[i], [](const std::string&) {});
  }
  FileWriter writer(write, after);
  for (const FilePtr& file : table.files) {
    const FileRows stored = write.read(*file, table);
    Batch rows = stored.rows();
    try {
      for (auto& [i, cast] : casts) rows.columns[i] = cast.apply(rows.columns[i]);
    } catch (const BadValue& error) {
      throw Error(ErrorCode::FailedPrecondition,
                  absl::StrCat("no type holds both the new values and those that are stored: ",
                               error.what()));
    }
    writer.add(rows);
  }
  after.files = writer.finish();
  // Numbers that have become text sort differently.
  after.row_order = after.files.empty() ? RowOrder() : find_row_order(write, after);
  return after;
}

}  // namespace sextant
