#include "exec/storage/tables/table_write.h"

#include <absl/container/flat_hash_set.h>

#include <numeric>

#include "optimizer/types/error.h"

namespace sextant {
namespace {

constexpr size_t kWriteMemoryBytes = size_t{4} << 30U;

std::vector<Ordinal> all_ordinals(const Table& table) {
  std::vector<Ordinal> ordinals(table.columns.size());
  std::ranges::iota(ordinals, 0);
  return ordinals;
}

}  // namespace

FileRows::FileRows(const DataFiles& files, const DataFile& file, const Table& table,
                   std::span<const Ordinal> columns)
    : rows_{.size = file.rows} {
  for (const Ordinal ordinal : columns) {
    columns_.push_back(files.read(file, table.columns[ordinal]));
    rows_.columns.push_back(columns_.back().vector());
  }
}

FileRows::FileRows(const DataFiles& files, const DataFile& file, const Table& table)
    : FileRows(files, file, table, all_ordinals(table)) {}

TableWrite::TableWrite(DataFiles& files, exec::TableCache& cache,
                       std::function<void()> check_cancelled)
    : files_(files),
      cache_(cache),
      check_cancelled_(std::move(check_cancelled)),
      budget_("write's", kWriteMemoryBytes) {}

TableWrite::~TableWrite() {
  for (const FilePtr& file : unlisted_) files_.retire(file);
  unlisted_.clear();
  files_.sweep();
}

FileRows TableWrite::read(const DataFile& file, const Table& table,
                          std::span<const Ordinal> columns) const {
  check_cancelled_();
  return {files_, file, table, columns};
}

FileRows TableWrite::read(const DataFile& file, const Table& table) const {
  check_cancelled_();
  return {files_, file, table};
}

FilePtr TableWrite::write(std::span<const Column> columns, const Batch& rows) {
  FilePtr file = files_.write(columns, rows);
  const std::scoped_lock lock(mutex_);
  unlisted_.push_back(file);
  return file;
}

void TableWrite::commit(FileSpan before, FileSpan after, const std::function<void()>& store) {
  if (!unlisted_.empty()) files_.sync();
  check_cancelled_();
  // If store() fails, the change may still have reached the disk and reappear after a restart. So
  // the new files are kept for the restart to sort out, unless the error shows that nothing was
  // stored.
  std::vector<FilePtr> candidates = std::exchange(unlisted_, {});
  try {
    store();
  } catch (const Error& error) {
    const ErrorCode code = error.code();
    if (code == ErrorCode::AlreadyExists || code == ErrorCode::Aborted) unlisted_ = candidates;
    throw;
  }
  const absl::flat_hash_set<FilePtr> listed(after.begin(), after.end());
  for (const FilePtr& file : candidates) {
    if (listed.contains(file)) files_.settle(*file);
  }
  candidates.insert(candidates.end(), before.begin(), before.end());
  std::erase_if(candidates, [&](const FilePtr& file) { return listed.contains(file); });
  unlisted_ = std::move(candidates);
}

}  // namespace sextant
