#include "exec/storage/tables/rewriter.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "exec/data/batch_views.h"
#include "exec/storage/formats/row_bytes.h"
#include "exec/storage/tables/constraints.h"
#include "optimizer/types/vector_ops.h"

namespace sextant {
namespace {

constexpr size_t kHeldPatchBytes = size_t{256} << 20U;

}  // namespace

FileStarts::FileStarts(FileSpan files) : starts_{0} {
  for (const FilePtr& file : files) starts_.push_back(starts_.back() + file->rows);
}

size_t FileStarts::file_of(uint64_t position) const {
  return std::ranges::upper_bound(starts_, position) - starts_.begin() - 1;
}

Deleter::Deleter(TableWrite& write, Table table)
    : write_(write),
      table_(std::move(table)),
      starts_(table_.files),
      deleted_(table_.files.size()) {}

void Deleter::add(const Vector& positions) {
  for_each_valid<int64_t>(positions, [&](size_t, int64_t position) {
    const size_t file = starts_.file_of(position);
    deleted_.at(file).resize(table_.files[file]->rows);
    deleted_[file][position - starts_[file]] = true;
  });
}

// The remaining rows keep their order. Those of adjacent rewritten files are packed together, into
// as few files as the size limits allow.
Table Deleter::finish() {
  FileWriter writer(write_, table_);
  exec::Selector selector(exec::first_positions(table_.columns.size()));
  for (size_t i = 0; i < table_.files.size(); ++i) {
    std::vector<uint32_t> kept;
    for (uint32_t row = 0; row < deleted_[i].size(); ++row) {
      if (!deleted_[i][row]) kept.push_back(row);
    }
    if (deleted_[i].empty()) {
      writer.keep(table_.files[i]);
    } else if (!kept.empty()) {
      const FileRows file = write_.read(*table_.files[i], table_);
      writer.add(selector.select(file.rows().columns, Selection(kept)));
    }
  }
  table_.files = writer.finish();
  return std::move(table_);
}

Updater::Updater(TableWrite& write, Table table)
    : write_(write),
      table_(std::move(table)),
      starts_(table_.files),
      changed_(table_.columns.size()) {}

void Updater::add(const Batch& rows) {
  const Batch values{{rows.columns.begin() + 1, rows.columns.end()}, rows.size};
  check_not_null(table_, values);
  std::map<size_t, std::vector<uint32_t>> rows_by_file;
  for_each_valid<int64_t>(rows.columns.front(), [&](size_t row, int64_t position) {
    const size_t file = starts_.file_of(position);
    rows_by_file[file].push_back(static_cast<uint32_t>(row));
    patches_[file].places.push_back(static_cast<uint32_t>(position - starts_[file]));
  });
  for (const auto& [file, picked] : rows_by_file) {
    std::optional<exec::RowBuffer>& held = patches_[file].held;
    if (!held) held.emplace(column_types(table_), write_.budget());
    held->append(values.columns, Selection(picked));
  }
  held_bytes_ += row_bytes(values);
  if (held_bytes_ > kHeldPatchBytes) spill();
}

void Updater::spill() {
  for (auto& [file, patch] : patches_) {
    if (patch.held) patch.spilled.push_back(write_.write(table_.columns, patch.held->rows()));
    patch.held.reset();
  }
  held_bytes_ = 0;
}

void Updater::apply(const DataFile& file, const Patch& patch, FileWriter& writer) {
  exec::RowBuffer values(column_types(table_), write_.budget());
  for (const FilePtr& spilled : patch.spilled) values.append(write_.read(*spilled, table_).rows());
  if (patch.held) values.append(patch.held->rows());

  const FileRows old = write_.read(file, table_);
  const Selection places(patch.places);
  std::vector<VectorBuffer> columns;
  Batch patched{.size = file.rows};
  for (size_t i = 0; i < table_.columns.size(); ++i) {
    std::vector<uint8_t> equal(places.size(), 1);
    clear_distinct(old.rows().columns[i], places, values.column(i), Selection::all(places.size()),
                   equal.data());
    if (std::ranges::contains(equal, 0)) changed_[i] = true;
    VectorBuffer& column = columns.emplace_back(table_.columns[i].type);
    column.take(old.rows().columns[i], Selection::all(file.rows));
    column.scatter(values.column(i), places);
    patched.columns.push_back(column.vector());
  }
  writer.add(patched);
}

// Updated rows keep their positions. So only the keys with a changed column are checked again, and
// the row order still holds up to its first changed column.
Table Updater::finish() {
  FileWriter writer(write_, table_);
  for (size_t i = 0; i < table_.files.size(); ++i) {
    if (const auto patch = patches_.extract(i)) {
      apply(*table_.files[i], patch.mapped(), writer);
    } else {
      writer.keep(table_.files[i]);
    }
  }
  const absl::flat_hash_set<FilePtr> older(table_.files.begin(), table_.files.end());
  table_.files = writer.finish();
  std::vector<FilePtr> fresh = table_.files;
  std::erase_if(fresh, [&](const FilePtr& file) { return older.contains(file); });

  const auto is_changed = [&](Ordinal column) -> bool { return changed_[column]; };
  for (const UniqueKey& key : table_.keys) {
    if (std::ranges::any_of(key.columns, is_changed)) check_key(write_, table_, fresh, key);
  }
  auto& order = table_.row_order;
  order.erase(std::ranges::find_if(order, is_changed, &OrderedColumn::column), order.end());
  return std::move(table_);
}

}  // namespace sextant
