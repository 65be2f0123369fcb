#include "exec/storage/tables/constraints.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "exec/storage/tables/repeats.h"
#include "optimizer/types/error.h"
#include "optimizer/types/utf8.h"

namespace sextant {
namespace {

void check_has_no_null(const Table& table, const Column& column, const Vector& values) {
  if (!values.may_have_nulls()) return;
  for (size_t row = 0; row < values.size(); ++row) {
    if (!values.is_null(row)) continue;
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("column \"", column.name, "\" of table \"", table.name.name,
                             "\" is NOT NULL, but a row has NULL there"));
  }
}

void append_shortened(std::string* out, const Value& value) {
  const std::string text = value.to_string();
  const size_t shown = utf8_offset(text, 100);
  absl::StrAppend(out, text.substr(0, shown), shown < text.size() ? "..." : "");
}

}  // namespace

void check_not_null(const Table& table, const Batch& rows) {
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].not_null) check_has_no_null(table, table.columns[i], rows.columns[i]);
  }
}

void check_key(TableWrite& write, const Table& table, FileSpan fresh, const UniqueKey& key) {
  if (!key.enforced) return;
  const auto duplicate = find_duplicate_key(write, table, fresh, key.columns);
  if (!duplicate) return;
  const std::string names = absl::StrJoin(key.columns, ", ", [&](std::string* out, Ordinal column) {
    out->append(table.columns[column].name);
  });
  throw Error(ErrorCode::AlreadyExists,
              absl::StrCat("duplicate ", key.primary ? "primary" : "unique", " key in table \"",
                           table.name.name, "\": (", names, ") = (",
                           absl::StrJoin(*duplicate, ", ", append_shortened), ")"));
}

void check_new_constraints(TableWrite& write, const Table& before, const Table& after) {
  for (Ordinal column = 0; column < after.columns.size(); ++column) {
    if (!after.columns[column].not_null || before.columns[column].not_null) continue;
    for (const FilePtr& file : after.files) {
      check_has_no_null(after, after.columns[column],
                        write.read(*file, after, {&column, 1}).rows().columns.front());
    }
  }
  for (const UniqueKey& key : after.keys) {
    const bool known = std::ranges::any_of(before.keys, [&](const UniqueKey& old) {
      return old.enforced && old.columns == key.columns;
    });
    if (!known) check_key(write, after, after.files, key);
  }
}

}  // namespace sextant
