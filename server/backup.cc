#include "server/backup.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include "server/access/roots.h"
#include "server/data_directory.h"
#include "statsstore/ledger/ledger.h"
#include "statsstore/store/survey.h"
#include "statsstore/store/witness.h"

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
      files.copy(*file, *relation.table, to);
    }
  });
  sync_to_disk(to);
}

void discard(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

// Writes to a ".partial" folder, and renames that to `target` only when it is complete.
uint64_t write_backup(AdminArea& area, const Call& call, const fs::path& target) {
  const fs::path partial = target.string() + ".partial";
  if (!fs::create_directories(partial)) {
    throw Error(ErrorCode::AlreadyExists,
                partial.string() + " exists: a backup is under way there, or was broken off");
  }
  const absl::Cleanup clean_up = [&] { discard(partial); };
  const DataFolders copy(partial);
  // Holding the snapshot keeps its data files from being removed while they are copied.
  const Snapshot catalog = area.store.checkpoint(copy.catalog);
  // Check the copy now, in the way that a restore will check it.
  const Witness witness(copy.witness, area.store.id(), catalog);
  survey_catalog(copy.catalog, copy.witness);
  copy_data_files(area.files, catalog, copy.tables, call);
  area.history_file.copy_to(copy.history);
  sync_to_disk(partial);
  fs::rename(partial, target);
  sync_to_disk(target.parent_path());
  return catalog.version();
}

}  // namespace

void answer(AdminArea& area, const Call& call, const v1::BackupRequest& request,
            v1::BackupResponse& response) {
  try {
    response.set_catalog_version(
        write_backup(area, call, backup_target(area.options, request.path())));
  } catch (const fs::filesystem_error& failure) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("cannot write the backup: ", failure.what()));
  }
  area.files.sweep();
}

uint64_t restore_backup(const fs::path& backup, const fs::path& data_dir) {
  const DataFolders from(backup);
  const DataFolders to(data_dir);
  if (!fs::is_directory(from.catalog) || !fs::is_directory(from.tables)) {
    throw Error(ErrorCode::InvalidArgument, backup.string() + " is not a backup");
  }
  if (!fs::create_directories(data_dir) && !fs::is_empty(data_dir)) {
    throw Error(ErrorCode::FailedPrecondition,
                data_dir.string() + " is not empty; restore to a new folder");
  }
  const DirectoryLock lock(data_dir);
  if (!fs::exists(from.catalog / "CURRENT")) {
    throw Error(ErrorCode::DataLoss, (from.catalog / "CURRENT").string() + " is missing");
  }
  prove_current(from);

  // The catalog is renamed into place last. A server refuses a directory that has a witness but no
  // catalog, so it never opens a half-finished restore.
  const fs::path partial = data_dir / "catalog.partial";
  absl::Cleanup undo = [&] {
    for (const fs::path& folder : {partial, to.witness, to.tables, to.history}) discard(folder);
  };
  fs::copy(from.catalog, partial);
  for (const fs::directory_entry& file : fs::directory_iterator(partial)) sync_to_disk(file);
  survey_catalog(partial, from.witness);
  const Snapshot catalog = Store(partial, restore_statistics, to.witness).snapshot();
  copy_data_files(DataFiles(from.tables), catalog, to.tables, Call());
  if (fs::exists(from.history)) fs::copy(from.history, to.history);
  fs::rename(partial, to.catalog);
  std::move(undo).Cancel();
  sync_to_disk(data_dir);
  return catalog.version();
}

}  // namespace sextant::server
