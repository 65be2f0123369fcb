#pragma once

#include <filesystem>

#include <string_view>

namespace sextant::server {

// Returns the absolute path with symbolic links and `..` resolved, or an empty path on failure.
std::filesystem::path real_path(const std::filesystem::path& path);

// Whether `path`, which must come from real_path(), is `root` or lies below it.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& root);

// Like is_within(), for addresses in an object store, whose keys have no links to resolve.
bool is_within_prefix(std::string_view address, std::string_view root);

}  // namespace sextant::server
