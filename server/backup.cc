#include "server/backup.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include "server/access/roots.h"
#include "statsstore/ledger/ledger.h"

namespace sextant::server {
namespace {

namespace fs = std::filesystem;

fs::path backup_target(const Options& options, const std::string& path) {
  const auto require = [](bool holds, ErrorCode code, const std::string& message) {
    if (!holds) throw Error(code, message);
  };
  require(!options.backup_root.empty(), ErrorCode::FailedPrecondition,
          "the server was started without --backup-root");
  fs::path target = real_path(options.backup_root / path);
  if (!target.has_filename()) target = target.parent_path();
  require(is_within(target, options.backup_root) && !is_within(target, options.data_dir),
          ErrorCode::InvalidArgument,
          "a backup goes within --backup-root, and outside the data directory");
  require(!fs::exists(fs::symlink_status(target)), ErrorCode::AlreadyExists,
          target.string() + " exists; name a new folder");
  return target;
}

void copy_data_files(const DataFiles& files, const Snapshot& catalog, const fs::path& to,
                     const Call& call) {
  fs::create_directory(to);
  catalog.for_each([&](const Relation& relation) {
    if (!relation.table) return;
    for (const FilePtr& file : relation.table->files) {
      call.check();
      files.copy(*file, to);
    }
  });
  sync_to_disk(to);
}

void discard(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

// The folder gets its name only when it is whole.
uint64_t write_backup(Backend& backend, const Call& call, const fs::path& target) {
  const fs::path partial = target.string() + ".partial";
  if (!fs::create_directories(partial)) {
    throw Error(ErrorCode::AlreadyExists,
                partial.string() + " exists: a backup is under way there, or was broken off");
  }
  const absl::Cleanup clean_up = [&] { discard(partial); };
  // The snapshot keeps its files from being removed.
  const Snapshot catalog = backend.store.checkpoint(partial / "catalog");
  copy_data_files(backend.files, catalog, partial / "tables", call);
  sync_to_disk(partial);
  fs::rename(partial, target);
  sync_to_disk(target.parent_path());
  return catalog.version();
}

}  // namespace

void answer(Backend& backend, const Call& call, const v1::BackupRequest& request,
            v1::BackupResponse& response) {
  try {
    response.set_catalog_version(
        write_backup(backend, call, backup_target(backend.options, request.path())));
  } catch (const fs::filesystem_error& failure) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("cannot write the backup: ", failure.what()));
  }
  backend.files.sweep();
}

uint64_t restore_backup(const fs::path& backup, const fs::path& data_dir) {
  if (!fs::exists(backup / "catalog" / "CURRENT") || !fs::is_directory(backup / "tables")) {
    throw Error(ErrorCode::InvalidArgument, backup.string() + " is not a backup");
  }
  if (!fs::create_directories(data_dir) && !fs::is_empty(data_dir)) {
    throw Error(ErrorCode::FailedPrecondition,
                data_dir.string() + " is not empty; restore to a new folder");
  }
  // The catalog gets its name last: a server refuses data files without one.
  const fs::path partial = data_dir / "catalog.partial";
  absl::Cleanup undo = [&] {
    discard(partial);
    discard(data_dir / "tables");
  };
  fs::copy(backup / "catalog", partial);
  for (const fs::directory_entry& file : fs::directory_iterator(partial)) sync_to_disk(file);
  const Snapshot catalog = Store(partial, restore_statistics).snapshot();
  copy_data_files(DataFiles(backup / "tables"), catalog, data_dir / "tables", Call());
  fs::rename(partial, data_dir / "catalog");
  std::move(undo).Cancel();
  sync_to_disk(data_dir);
  return catalog.version();
}

}  // namespace sextant::server
