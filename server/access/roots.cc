#include "server/access/roots.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace sextant::server {

std::filesystem::path real_path(const std::filesystem::path& path) {
  if (path.native().contains('\0')) return {};
  // The path is resolved twice. Resolving stops at the first component that does not exist, and a
  // `..` after that can lead back to an unresolved link, as in missing/../link.
  std::error_code failure;
  const auto once =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, failure), failure);
  return failure ? std::filesystem::path() : std::filesystem::weakly_canonical(once, failure);
}

bool is_within(const std::filesystem::path& path, const std::filesystem::path& root) {
  const std::filesystem::path within = path.lexically_relative(real_path(root));
  return !path.empty() && !within.empty() && *within.begin() != "..";
}

bool is_within_prefix(std::string_view address, std::string_view root) {
  const std::string folder = absl::StrCat(address, "/");
  // An object store, or a proxy in front of it, may interpret these as a file system would.
  const bool may_climb = folder.contains("/../") || folder.contains("/./") || folder.contains('\0');
  return !may_climb && folder.starts_with(absl::StrCat(absl::StripSuffix(root, "/"), "/"));
}

}  // namespace sextant::server
