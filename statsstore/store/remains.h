#pragma once

#include <filesystem>

#include "statsstore/store/database.h"

namespace sextant {

// Visits, once each, the entries that can still be read of a damaged database. An entry whose
// latest value is lost may have an earlier one. It works on a copy in the new folder `scratch`,
// which it then removes.
void read_remains(const std::filesystem::path& directory, const std::filesystem::path& scratch,
                  const Database::Visitor& visit);

}  // namespace sextant
