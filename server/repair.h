#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sextant::server {

// Repairs a damaged data directory so that a server can open it, keeping all that can be recovered.
// Nothing is deleted: the old catalog and the damaged data files are set aside. Returns a report,
// with one line for each finding.
std::vector<std::string> repair(const std::filesystem::path& data_dir);

}  // namespace sextant::server
