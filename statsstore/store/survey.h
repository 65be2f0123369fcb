#pragma once

#include <cstdint>
#include <filesystem>

#include "optimizer/catalog/snapshot.h"
#include "statsstore/store/format.h"

namespace sextant {

class Database;

// What a catalog holds, as found without changing any file.
struct CatalogSurvey {
  StoreHeader header;  // with `last_file_id` filled in, whatever the format
  Snapshot tables;     // without their statistics
  // False if no loss was found but one cannot be ruled out: a log of format 1 ends in a torn write,
  // or the witness is more than one version behind the catalog.
  bool is_proven = true;
};

// Reads a whole catalog. Throws DataLoss, naming the damage, unless the catalog is sound and has
// every write that its witness records as acknowledged. A catalog that was never created counts as
// empty.
CatalogSurvey survey_catalog(const std::filesystem::path& directory,
                             const std::filesystem::path& witness);

// If no header is stored, returns that of an empty catalog of format 1. Throws FailedPrecondition
// for a format newer than this build's.
StoreHeader read_header(const Database& database, const std::filesystem::path& directory);
// Computes the digest of the stored entries, which the header's `digest` should equal.
uint64_t digest_of(const Database& database);
uint64_t greatest_file_id(const Snapshot& catalog);

}  // namespace sextant
