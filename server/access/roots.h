#pragma once

#include <filesystem>

#include <string_view>

namespace sextant::server {

// With links and `..` resolved. Empty if that fails.
std::filesystem::path real_path(const std::filesystem::path& path);

// Whether a real path is the root or lies below it.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& root);

// The same for addresses in an object store, whose keys have no links to resolve.
bool is_within_prefix(std::string_view address, std::string_view root);

}  // namespace sextant::server
