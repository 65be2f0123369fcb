#include "statsstore/history/history_file.h"

#include <absl/strings/str_cat.h>

#include <system_error>
#include <utility>

#include "statsstore/store/database.h"

namespace sextant {

HistoryFile::HistoryFile(std::filesystem::path directory,
                         std::function<void(std::string_view)> on_fault)
    : directory_(std::move(directory)), on_fault_(std::move(on_fault)) {
  if (!std::filesystem::exists(directory_)) return;
  try {
    open();
    database_->scan("", [](std::string_view, std::string_view) {});  // reading verifies every block
  } catch (const Error& error) {
    // Only damage justifies starting over. After another error, such as a full disk, the data may
    // be sound.
    if (error.code() != ErrorCode::DataLoss) throw;
    database_.reset();
    const std::filesystem::path aside = directory_.string() + ".damaged";
    std::filesystem::remove_all(aside);
    std::filesystem::rename(directory_, aside);
    on_fault_(
        absl::StrCat(error.what(), "; it starts anew, and the old one is in ", aside.string()));
  }
}

HistoryFile::~HistoryFile() = default;

void HistoryFile::open() {
  database_ = std::make_unique<Database>(directory_, Database::Access::Write, "the plan history");
}

void HistoryFile::scan(std::string_view prefix, const Visitor& visit) const {
  const std::scoped_lock lock(mutex_);
  if (database_) database_->scan(prefix, visit);
}

void HistoryFile::write(std::span<const Change> changes) {
  const std::scoped_lock lock(mutex_);
  try {
    if (!database_) open();
    for (const auto& [key, value] : changes) {
      value ? database_->stage_put(key, *value) : database_->stage_delete(key);
    }
    if (!changes.empty()) database_->commit_without_sync();
    is_failing_ = false;
  } catch (const Error& error) {
    if (database_) database_->discard_staged();
    if (!std::exchange(is_failing_, true)) on_fault_(error.what());
  }
}

void HistoryFile::copy_to(const std::filesystem::path& directory) const {
  {
    const std::scoped_lock lock(mutex_);
    if (!database_) return;
    database_->checkpoint(directory);
  }
  Database::unshare_files(directory);
}

}  // namespace sextant
