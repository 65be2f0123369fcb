#include "statsstore/store/database.h"

#include <absl/strings/str_cat.h>
#include <rocksdb/db.h>
#include <rocksdb/options.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/write_batch.h>

#include <atomic>

#include "optimizer/types/error.h"

namespace sextant {
namespace {

void check_status(const rocksdb::Status& status, std::string_view action,
                  std::string_view advice = {}) {
  if (status.ok()) return;
  ErrorCode code = ErrorCode::Unavailable;
  if (status.IsCorruption()) code = ErrorCode::DataLoss;
  if (status.IsNoSpace()) code = ErrorCode::ResourceExhausted;
  throw Error(code, absl::StrCat("cannot ", action, " the catalog: ", status.ToString(), advice));
}

rocksdb::Options database_options() {
  rocksdb::Options options;
  options.create_if_missing = true;
  // The catalog is small and is read once, so little memory and few files are enough.
  options.write_buffer_size = size_t{16} << 20U;
  options.max_open_files = 256;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = 0;
  options.db_host_id = "";
  // A torn last write was never acknowledged; damage before it must not be passed over.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  return options;
}

}  // namespace

struct Database::Handles {
  std::unique_ptr<rocksdb::DB> db;
  rocksdb::WriteBatch staged;
  std::atomic<bool> failed = false;
};

Database::Database(const std::filesystem::path& directory) : handles_(std::make_unique<Handles>()) {
  const rocksdb::Status status = rocksdb::DB::Open(database_options(), directory, &handles_->db);
  if (status.IsIOError() && status.ToString().contains("/LOCK: ") &&
      !status.ToString().contains("While open")) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("another process is using ", directory.parent_path().string(),
                             "; stop it, or reach it with --server"));
  }
  check_status(status, "open");
}

Database::~Database() = default;

std::optional<std::string> Database::get(std::string_view key) const {
  std::string value;
  const rocksdb::Status status = handles_->db->Get({}, key, &value);
  if (status.IsNotFound()) return std::nullopt;
  check_status(status, "read");
  return value;
}

void Database::scan(std::string_view prefix, const Visitor& visit) const {
  const std::unique_ptr<rocksdb::Iterator> entry(handles_->db->NewIterator({}));
  for (entry->Seek(prefix); entry->Valid() && entry->key().starts_with(prefix); entry->Next()) {
    visit(entry->key().ToStringView(), entry->value().ToStringView());
  }
  check_status(entry->status(), "read");
}

void Database::stage_put(std::string_view key, std::string_view value) {
  check_status(handles_->staged.Put(key, value), "write");
}

void Database::stage_delete(std::string_view key) {
  check_status(handles_->staged.Delete(key), "write");
}

bool Database::has_staged() const { return handles_->staged.Count() > 0; }

void Database::discard_staged() { handles_->staged.Clear(); }

void Database::commit() {
  rocksdb::WriteOptions options;
  options.sync = true;
  // RocksDB resumes after a full disk. After a failed sync nobody knows what the disk holds, so it
  // refuses until it is opened again.
  if (handles_->failed) handles_->db->Resume().PermitUncheckedError();
  const rocksdb::Status status = handles_->db->Write(options, &handles_->staged);
  handles_->failed = !status.ok();
  check_status(
      status, "write",
      status.IsNoSpace() ? "; make room on the disk" : "; mend the disk and restart the server");
  discard_staged();
}

bool Database::last_commit_failed() const { return handles_->failed; }

void Database::checkpoint(const std::filesystem::path& directory) const {
  rocksdb::Checkpoint* made = nullptr;
  check_status(rocksdb::Checkpoint::Create(handles_->db.get(), &made), "copy");
  check_status(std::unique_ptr<rocksdb::Checkpoint>(made)->CreateCheckpoint(directory), "copy");
}

}  // namespace sextant
