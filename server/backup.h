#pragma once

#include <cstdint>
#include <filesystem>

#include "server/backend.h"
#include "server/call.h"
#include "sextant/v1/admin.pb.h"

// A backup is a data directory.

namespace sextant::server {

void answer(Backend& backend, const Call& call, const v1::BackupRequest& request,
            v1::BackupResponse& response);

// Copies a backup to a data directory that is missing or empty. Gives its catalog's version.
uint64_t restore_backup(const std::filesystem::path& backup, const std::filesystem::path& data_dir);

}  // namespace sextant::server
