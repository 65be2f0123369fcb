#include "server/access/roots.h"

namespace sextant::server {

std::filesystem::path real_path(const std::filesystem::path& path) {
  if (path.native().contains('\0')) return {};
  // Resolving stops at the first part that is missing, and a `..` after that can uncover a link.
  std::error_code failure;
  const auto once =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, failure), failure);
  return failure ? std::filesystem::path() : std::filesystem::weakly_canonical(once, failure);
}

bool is_within(const std::filesystem::path& path, const std::filesystem::path& root) {
  const std::filesystem::path within = path.lexically_relative(real_path(root));
  return !path.empty() && !within.empty() && *within.begin() != "..";
}

}  // namespace sextant::server
