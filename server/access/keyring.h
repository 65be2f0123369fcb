#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>

#include "server/access/caller.h"

namespace sextant::server {

// The callers that an access file lists, one a line: NAME ROLE[,ROLE...] CREDENTIAL.
class Keyring {
 public:
  // Throws InvalidArgument, which gives the line but quotes nothing of it.
  explicit Keyring(const std::string& path);

  // Both give null for a stranger.
  const Caller* by_token(std::string_view token) const;
  const Caller* by_certificate(std::string_view name) const;

 private:
  void add(std::string_view line);

  // Looking up a digest tells nothing of a token, however long it takes.
  absl::flat_hash_map<std::string, Caller> by_digest_;
  absl::flat_hash_map<std::string, Caller> by_certificate_;
};

}  // namespace sextant::server
