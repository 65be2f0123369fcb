#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sextant::server {

// Makes a damaged data directory open again, with all that can be recovered. It deletes nothing:
// the old catalog and the damaged data files are set aside. Gives its report, one line an item.
std::vector<std::string> repair(const std::filesystem::path& data_dir);

}  // namespace sextant::server
