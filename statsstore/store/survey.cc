#include "statsstore/store/survey.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <vector>

#include "optimizer/types/error.h"
#include "statsstore/store/database.h"
#include "statsstore/store/disk_file.h"
#include "statsstore/store/log_file.h"
#include "statsstore/store/witness.h"

namespace sextant {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_damage(const auto&... words) {
  throw Error(ErrorCode::DataLoss, absl::StrCat(words...));
}

std::vector<fs::path> files_ending(const fs::path& directory, std::string_view extension) {
  std::vector<fs::path> files;
  if (!fs::is_directory(directory)) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (entry.path().extension() == extension) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

// Guesses, for an error message, why the catalog is at an older version than its witness.
std::string suspected_cause(const fs::path& directory) {
  const std::vector<fs::path> logs = files_ending(directory, ".log");
  for (const fs::path& log : logs) {
    if (judge_log(DiskFile::read(log)) != LogState::Whole) {
      return absl::StrCat("its log ", log.string(), " is cut or damaged");
    }
  }
  if (logs.empty()) return absl::StrCat("its log, ", directory.string(), "/*.log, is missing");
  return absl::StrCat("it is an older copy, or its log ", logs.back().string(), " is cut");
}

// Format 1 has neither a witness nor a digest, so damage can be found only by inspecting RocksDB's
// files. Throws DataLoss for damage, and returns false if a log merely ends in a torn write.
bool check_first_format(const fs::path& directory) {
  const std::vector<fs::path> logs = files_ending(directory, ".log");
  // A backup may lack its log, which would be empty anyway. It is recognized by having no IDENTITY
  // file until it is first opened.
  if (logs.empty() && fs::exists(directory / "IDENTITY")) {
    throw_damage("the catalog's log, ", directory.string(), "/*.log, is missing");
  }
  const fs::path manifest =
      directory / absl::StripAsciiWhitespace(DiskFile::read(directory / "CURRENT"));
  if (judge_log(DiskFile::read(manifest)) != LogState::Whole) {
    throw_damage("the catalog's file ", manifest.string(), " is cut or damaged");
  }
  bool is_whole = true;
  for (const fs::path& log : logs) {
    const LogState state = judge_log(DiskFile::read(log));
    if (state == LogState::Damaged) throw_damage("the catalog's log ", log.string(), " is damaged");
    is_whole &= state == LogState::Whole;
  }
  return is_whole;
}

void check_against_witness(const StoreHeader& header,
                           const std::optional<Acknowledged>& acknowledged,
                           const fs::path& directory, const fs::path& witness) {
  if (!acknowledged) {
    if (header.format == 1 && !fs::exists(witness / "version")) return;
    throw_damage((witness / "version").string(),
                 " is missing or damaged, so nothing shows that the catalog is current");
  }
  if (header.format > 1 && header.store_id != acknowledged->store_id) {
    throw_damage("the catalog in ", directory.string(), " is that of another data directory");
  }
  if (header.catalog_version < acknowledged->version) {
    throw_damage("the catalog is at version ", header.catalog_version, ", but version ",
                 acknowledged->version, " was acknowledged: ", suspected_cause(directory));
  }
}

}  // namespace

CatalogSurvey survey_catalog(const fs::path& directory, const fs::path& witness) {
  const std::optional<Acknowledged> acknowledged = read_witness(witness);
  if (!fs::exists(directory / "CURRENT")) {
    if (!files_ending(directory, ".log").empty() || !files_ending(directory, ".sst").empty()) {
      throw_damage("the catalog's file ", (directory / "CURRENT").string(), " is missing");
    }
    if (acknowledged ? acknowledged->version > 0 : fs::exists(witness / "version")) {
      throw_damage("the catalog in ", directory.string(), " is missing");
    }
    return {};
  }

  const Database database(directory, Database::Access::Read);
  CatalogSurvey survey{.header = read_header(database, directory)};
  check_against_witness(survey.header, acknowledged, directory, witness);
  const uint64_t digest = digest_of(database);
  if (survey.header.format > 1 && digest != survey.header.digest) {
    throw_damage("the catalog in ", directory.string(),
                 " does not match its checksum: one of its files is cut, missing or out of date");
  }
  database.scan(kTablePrefix, [&](std::string_view, std::string_view bytes) {
    survey.tables =
        survey.tables.with({.table = std::make_shared<const Table>(decode_table(bytes))});
  });
  survey.tables = survey.tables.at_version(survey.header.catalog_version);
  if (survey.header.format == 1) {
    // The files of a new, empty catalog are not checked, since a crash may have interrupted their
    // creation.
    const bool is_new = acknowledged && survey.header.catalog_version == 0;
    survey.is_proven = is_new || check_first_format(directory);
    survey.header.last_file_id = greatest_file_id(survey.tables);
  } else if (acknowledged) {
    survey.is_proven = survey.header.catalog_version <= acknowledged->version + 1;
  }
  return survey;
}

StoreHeader read_header(const Database& database, const fs::path& directory) {
  const std::optional<std::string> stored = database.get(kHeaderKey);
  const StoreHeader header = stored ? decode_header(*stored) : StoreHeader{.format = 1};
  if (header.format > kStoreFormat) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat(directory.string(), " has format ", header.format,
                             " and this build reads up to ", kStoreFormat, "; use a newer one"));
  }
  return header;
}

uint64_t digest_of(const Database& database) {
  uint64_t digest = 0;
  database.scan("", [&](std::string_view key, std::string_view value) {
    if (key != kHeaderKey) digest += entry_digest(key, value);
  });
  return digest;
}

uint64_t greatest_file_id(const Snapshot& catalog) {
  uint64_t greatest = 0;
  catalog.for_each([&](const Relation& relation) {
    if (!relation.table) return;
    for (const auto& file : relation.table->files) greatest = std::max(greatest, file->id);
  });
  return greatest;
}

}  // namespace sextant
