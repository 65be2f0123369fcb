#include "exec/storage/tables/steps.h"

#include <vector>

#include "exec/data/batch_views.h"
#include "optimizer/types/ordering.h"
#include "optimizer/types/vector_ops.h"

namespace sextant {
namespace {

template <typename T>
void note_step(const Vector& from, size_t from_row, const Vector& to, size_t to_row, Steps& steps) {
  const bool was_null = from.is_null(from_row);
  const bool is_null = to.is_null(to_row);
  if (was_null != is_null) {
    (was_null ? steps.leaves_null : steps.enters_null) = true;
    return;
  }
  const std::weak_ordering order =
      is_null ? std::weak_ordering::equivalent : order_of(from.at<T>(from_row), to.at<T>(to_row));
  steps.rises |= order < 0;
  steps.falls |= order > 0;
  steps.stays |= order == 0;
}

// Adds the steps within `rows` to `steps`, and also the step into them from the last row of
// `before`, which may be empty.
void note_steps(const Batch& before, const Batch& rows, Steps& steps) {
  const exec::Columns others = std::span(rows.columns).first(rows.columns.size() - 1);
  std::vector<uint8_t> tied(rows.size, 1);
  if (!others.empty()) exec::compare_neighbours(others, rows.size, tied.data());
  bool continues = before.size > 0;
  for (size_t i = 0; i < others.size() && continues; ++i) {
    continues = compare_rows(before.columns[i], before.size - 1, others[i], 0) == 0;
  }
  const Vector& column = rows.columns.back();
  visit_representation(column.type().representation(), [&]<typename T>(std::type_identity<T>) {
    if (continues) note_step<T>(before.columns.back(), before.size - 1, column, 0, steps);
    for (size_t row = 1; row < rows.size && steps.is_sorted(); ++row) {
      if (tied[row] != 0) note_step<T>(column, row - 1, column, row, steps);
    }
  });
}

}  // namespace

Steps find_steps(const TableWrite& write, const Table& table, FileSpan files,
                 std::span<const Ordinal> columns) {
  Steps steps;
  FileRows previous;
  for (const FilePtr& file : files) {
    FileRows current = write.read(*file, table, columns);
    note_steps(previous.rows(), current.rows(), steps);
    if (!steps.is_sorted()) break;
    previous = std::move(current);
  }
  return steps;
}

}  // namespace sextant
