#pragma once

#include <cstdint>
#include <filesystem>

#include "exec/storage/tables/data_files.h"
#include "server/call.h"
#include "server/options.h"
#include "sextant/v1/admin.pb.h"
#include "statsstore/history/history_file.h"
#include "statsstore/store/store.h"

// Writes and restores backups. A backup has the same layout as a data directory.

namespace sextant::server {

// What the calls of the Admin service use.
struct AdminArea {
  Store& store;
  DataFiles& files;
  HistoryFile& history_file;
  const Options& options;
};

void answer(AdminArea& area, const Call& call, const v1::BackupRequest& request,
            v1::BackupResponse& response);

// Copies a backup to a data directory that is missing or empty. Returns the catalog's version.
uint64_t restore_backup(const std::filesystem::path& backup, const std::filesystem::path& data_dir);

}  // namespace sextant::server
