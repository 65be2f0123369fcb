#include "statsstore/store/database.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/options.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/write_batch.h>
#include <xxhash.h>

#include <atomic>
#include <vector>

#include "statsstore/store/disk_file.h"
#include "statsstore/store/log_screen.h"

namespace sextant {
namespace {

void check_status(const rocksdb::Status& status, std::string_view action, std::string_view subject,
                  std::string_view advice = {}) {
  if (status.ok()) return;
  ErrorCode code = ErrorCode::Unavailable;
  // RocksDB has several names for files that are missing or make no sense.
  if (status.IsCorruption() || status.IsPathNotFound() || status.IsNotFound() ||
      status.IsInvalidArgument() || status.IsNotSupported()) {
    code = ErrorCode::DataLoss;
  }
  if (status.IsNoSpace()) code = ErrorCode::ResourceExhausted;
  throw Error(code, absl::StrCat("cannot ", action, " ", subject, ": ", status.ToString(), advice));
}

rocksdb::Options database_options() {
  rocksdb::Options options;
  // The catalog is small and is read once, so little memory and few files are enough.
  options.write_buffer_size = size_t{16} << 20U;
  options.max_open_files = 256;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = 0;
  options.db_host_id = "";
  options.env = env_with_screened_logs();
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  return options;
}

bool is_locked(const rocksdb::Status& status) {
  return status.IsIOError() && status.ToString().contains("/LOCK: ") &&
         !status.ToString().contains("While open");
}

// Throws if another process has the database open. RocksDB takes no lock when it opens read-only,
// and would mistake that process's writes for damage.
void check_unused(const std::filesystem::path& directory) {
  if (!std::filesystem::exists(directory / "LOCK")) return;
  rocksdb::Env& system = *rocksdb::Env::Default();
  rocksdb::FileLock* lock = nullptr;
  const rocksdb::Status status = system.LockFile(directory / "LOCK", &lock);
  if (is_locked(status)) throw in_use_error(directory.parent_path());
  if (status.ok()) system.UnlockFile(lock).PermitUncheckedError();
}

}  // namespace

uint64_t entry_digest(std::string_view key, std::string_view value) {
  return XXH3_64bits_withSeed(value.data(), value.size(), XXH3_64bits(key.data(), key.size()));
}

Error in_use_error(const std::filesystem::path& data_dir) {
  return {ErrorCode::FailedPrecondition,
          absl::StrCat("another process is using ", data_dir.string(),
                       "; stop it, or reach it with --server")};
}

struct Database::Handles {
  std::string subject;
  std::unique_ptr<rocksdb::DB> db;
  rocksdb::WriteBatch staged;
  absl::flat_hash_map<std::string, uint64_t> staged_digests;  // 0 for a key that is deleted
  std::atomic<bool> failed = false;
};

Database::Database(const std::filesystem::path& directory, Access access, std::string_view subject)
    : handles_(std::make_unique<Handles>()) {
  handles_->subject = subject;
  rocksdb::Options options = database_options();
  options.create_if_missing = access == Access::Write;
  if (access == Access::Read) check_unused(directory);
  const rocksdb::Status status =
      access == Access::Write ? rocksdb::DB::Open(options, directory, &handles_->db)
                              : rocksdb::DB::OpenForReadOnly(options, directory, &handles_->db);
  if (is_locked(status)) throw in_use_error(directory.parent_path());
  check_status(status, "open", handles_->subject);
}

Database::~Database() = default;

std::optional<std::string> Database::get(std::string_view key) const {
  std::string value;
  const rocksdb::Status status = handles_->db->Get({}, key, &value);
  if (status.IsNotFound()) return std::nullopt;
  check_status(status, "read", handles_->subject);
  return value;
}

void Database::scan(std::string_view prefix, const Visitor& visit) const {
  const std::unique_ptr<rocksdb::Iterator> entry(handles_->db->NewIterator({}));
  for (entry->Seek(prefix); entry->Valid() && entry->key().starts_with(prefix); entry->Next()) {
    visit(entry->key().ToStringView(), entry->value().ToStringView());
  }
  check_status(entry->status(), "read", handles_->subject);
}

void Database::stage_put(std::string_view key, std::string_view value) {
  check_status(handles_->staged.Put(key, value), "write", handles_->subject);
  handles_->staged_digests[key] = entry_digest(key, value);
}

void Database::stage_delete(std::string_view key) {
  check_status(handles_->staged.Delete(key), "write", handles_->subject);
  handles_->staged_digests[key] = 0;
}

bool Database::has_staged() const { return handles_->staged.Count() > 0; }

uint64_t Database::staged_digest() const {
  uint64_t sum = 0;
  for (const auto& [key, digest] : handles_->staged_digests) {
    const std::optional<std::string> before = get(key);
    sum += digest - (before ? entry_digest(key, *before) : 0);
  }
  return sum;
}

void Database::discard_staged() {
  handles_->staged.Clear();
  handles_->staged_digests.clear();
}

void Database::commit() { write_staged(true); }

void Database::commit_without_sync() { write_staged(false); }

void Database::write_staged(bool sync) {
  rocksdb::WriteOptions options;
  options.sync = sync;
  // Resume() lets RocksDB write again after the disk was full. After a failed sync the disk's
  // contents are unknown, so RocksDB refuses all writes until the database is reopened.
  if (handles_->failed) handles_->db->Resume().PermitUncheckedError();
  const rocksdb::Status status = handles_->db->Write(options, &handles_->staged);
  handles_->failed = !status.ok();
  check_status(
      status, "write", handles_->subject,
      status.IsNoSpace() ? "; make room on the disk" : "; mend the disk and restart the server");
  discard_staged();
}

bool Database::last_commit_failed() const { return handles_->failed; }

void Database::checkpoint(const std::filesystem::path& directory) const {
  rocksdb::Checkpoint* made = nullptr;
  check_status(rocksdb::Checkpoint::Create(handles_->db.get(), &made), "copy", handles_->subject);
  check_status(std::unique_ptr<rocksdb::Checkpoint>(made)->CreateCheckpoint(directory), "copy",
               handles_->subject);
}

void Database::unshare_files(const std::filesystem::path& directory) {
  const std::filesystem::path copy = directory / "copy";
  const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(directory),
                                                 {});
  for (const std::filesystem::path& file : files) {
    if (std::filesystem::hard_link_count(file) == 1) continue;
    std::filesystem::copy_file(file, copy);
    DiskFile::sync(copy);
    std::filesystem::rename(copy, file);
  }
  DiskFile::sync(directory);
}

}  // namespace sextant
