#include "server/data_directory.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "exec/storage/tables/data_files.h"
#include "exec/storage/tables/file_contents.h"
#include "optimizer/types/error.h"
#include "statsstore/store/database.h"
#include "statsstore/store/survey.h"

namespace sextant::server {
namespace {

namespace fs = std::filesystem;

absl::flat_hash_set<uint64_t> listed_ids(const Snapshot& tables) {
  absl::flat_hash_set<uint64_t> ids;
  tables.for_each([&](const Relation& relation) {
    if (!relation.table) return;
    for (const FilePtr& file : relation.table->files) ids.insert(file->id);
  });
  return ids;
}

// Detects a lost catalog without a witness, which format 1 lacks. A server creates the data files
// and the folders `tables` and `spill` only after its catalog, so they show that there was one.
bool has_lost_catalog(const DataFolders& folders) {
  if (fs::exists(folders.catalog / "CURRENT")) return false;
  return !find_data_files(folders.tables).empty() ||
         (fs::exists(folders.catalog) && fs::exists(folders.tables) && fs::exists(folders.spill));
}

// An old witness may have been restored together with an old catalog, so the data files are checked
// too: a settled file (see FileState) that the catalog does not list may come from a lost write. A
// crash can also leave such a file, if a write had just replaced it. But then its id is at most the
// catalog's `last_file_id`, and no listed file is missing.
void check_no_file_is_newer(const fs::path& folder, const CatalogSurvey& survey) {
  absl::flat_hash_set<uint64_t> missing = listed_ids(survey.tables);
  for (const FoundFile& file : find_data_files(folder)) missing.erase(file.id);
  for (const FoundFile& file : unlisted_files(folder, survey.tables)) {
    if (file.state == FileState::Pending || !is_finished(file.path)) continue;
    const auto refuse = [&](const auto&... words) {
      throw Error(ErrorCode::DataLoss, absl::StrCat(words..., file.path.string()));
    };
    if (survey.header.catalog_version == 0) refuse("the catalog is empty, but there is ");
    if (!survey.is_proven)
      refuse("nothing shows that the catalog is current, and it does not list ");
    if (file.id > survey.header.last_file_id) refuse("the catalog is older than the data file ");
    if (!missing.empty()) {
      refuse("the catalog lists the missing data file ",
             data_file_name(std::ranges::min(missing), FileState::Settled), ", and not ");
    }
  }
}

}  // namespace

DirectoryLock::DirectoryLock(const fs::path& data_dir) {
  std::error_code failure;
  fs::create_directories(data_dir, failure);
  if (!failure) {
    descriptor_ = open(data_dir.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor_ < 0) failure.assign(errno, std::generic_category());
  }
  if (failure) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("cannot make ", data_dir.string(), ": ", failure.message()));
  }
  // Where a folder cannot be locked, as on NFS, only RocksDB's lock on the catalog protects it.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw in_use_error(data_dir);
  }
}

DirectoryLock::~DirectoryLock() { close(descriptor_); }

std::vector<FoundFile> unlisted_files(const fs::path& folder, const Snapshot& tables) {
  const absl::flat_hash_set<uint64_t> listed = listed_ids(tables);
  std::vector<FoundFile> files = find_data_files(folder);
  std::erase_if(files, [&](const FoundFile& file) {
    return file.state == FileState::Damaged || listed.contains(file.id);
  });
  return files;
}

uint64_t prove_current(const DataFolders& folders) {
  const CatalogSurvey survey = survey_catalog(folders.catalog, folders.witness);
  if (has_lost_catalog(folders)) {
    throw Error(ErrorCode::DataLoss,
                absl::StrCat("the catalog in ", folders.catalog.string(), " is missing"));
  }
  check_no_file_is_newer(folders.tables, survey);
  return survey.header.last_file_id;
}

}  // namespace sextant::server
