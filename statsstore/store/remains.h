#pragma once

#include <filesystem>

#include "statsstore/store/database.h"

namespace sextant {

// Visits each entry that can still be read from a damaged database, once. If an entry's latest
// value is lost, an earlier value may be visited instead. The work is done on a copy in the new
// folder `scratch`, which is then removed.
void read_remains(const std::filesystem::path& directory, const std::filesystem::path& scratch,
                  const Database::Visitor& visit);

}  // namespace sextant
