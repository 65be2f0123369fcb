#include "exec/cache/row_fetcher.h"

#include <algorithm>

namespace sextant::exec {

RowFetcher::RowFetcher(const StoredTable& table, std::vector<Ordinal> ordinals)
    : table_(table), ordinals_(std::move(ordinals)) {
  for (const Ordinal ordinal : ordinals_) {
    columns_.push_back({std::vector<PinnedColumn>(table.file_count()),
                        VectorBuffer(table.table().columns[ordinal].type)});
  }
}

void RowFetcher::fetch(std::span<const size_t> columns, Selection positions, bool has_missing,
                       Vector* out) {
  if (columns.empty()) return;
  // Columns are unpinned now and then, so that a query can read through a table that is larger than
  // the cache.
  constexpr size_t kMaxPinned = 128;
  if (pinned_ > kMaxPinned) {
    for (FetchedColumn& column : columns_) std::ranges::fill(column.files, nullptr);
    pinned_ = 0;
  }
  locate(positions, has_missing);
  const Selection rows(rows_.data(), positions.size());
  for (const size_t column : columns) {
    *out++ = in_one_file_ ? pin(column, files_[0]).select(rows, columns_[column].scratch)
                          : copy_values(column, rows.size());
  }
}

void RowFetcher::locate(Selection positions, bool has_missing) {
  const size_t size = positions.size();
  uint32_t* files = room_for(files_, size);
  uint32_t* rows = room_for(rows_, size);
  uint32_t file = 0;
  uint32_t first = 0;
  uint32_t length = 0;
  size_t visits = 0;
  for (size_t i = 0; i < size; ++i) {
    const uint32_t position = positions[i];
    if (position - first >= length) {
      if (position == kNoRow) {
        files[i] = kNoRow;
        continue;
      }
      file = static_cast<uint32_t>(table_.file_of(position));
      first = static_cast<uint32_t>(table_.first_position(file));
      length = table_.table().files[file]->rows;
      ++visits;
    }
    files[i] = file;
    rows[i] = position - first;
  }
  in_one_file_ = visits == 1 && !has_missing;
}

const Vector& RowFetcher::pin(size_t column, size_t file) {
  PinnedColumn& pinned = columns_[column].files[file];
  if (!pinned) {
    pinned = table_.column(file, ordinals_[column]);
    ++pinned_;
  }
  return pinned->rows();
}

Vector RowFetcher::copy_values(size_t column, size_t size) {
  VectorBuffer& copied = columns_[column].copied;
  copied.reset(size);
  visit_representation(copied.type().representation(), [&]<typename T>(std::type_identity<T>) {
    T* values = copied.values<T>();
    for (size_t i = 0; i < size; ++i) {
      const Vector* source = files_[i] == kNoRow ? nullptr : &pin(column, files_[i]);
      if (source == nullptr || source->is_null(rows_[i])) {
        copied.set_null(i);
      } else {
        values[i] = source->at<T>(rows_[i]);
      }
    }
  });
  return copied.vector();
}

}  // namespace sextant::exec
