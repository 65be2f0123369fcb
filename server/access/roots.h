#pragma once

#include <filesystem>

namespace sextant::server {

// With links and `..` resolved. Empty if that fails.
std::filesystem::path real_path(const std::filesystem::path& path);

// Whether a real path is the root or lies below it.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& root);

}  // namespace sextant::server
