#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>

#include "server/access/caller.h"

namespace sextant::server {

// The callers that an access file lists, one a line: NAME ROLE[,ROLE...] CREDENTIAL.
class Keyring {
 public:
  // Throws InvalidArgument for a bad line. The message gives the line's number, but never quotes
  // it.
  explicit Keyring(const std::string& path);

  // Both return null for an unknown credential.
  const Caller* by_token(std::string_view token) const;
  const Caller* by_certificate(std::string_view name) const;

 private:
  void add(std::string_view line);

  // Tokens are looked up by their SHA-256 digests, so a lookup's timing reveals nothing about them.
  absl::flat_hash_map<std::string, Caller> by_digest_;
  absl::flat_hash_map<std::string, Caller> by_certificate_;
};

}  // namespace sextant::server
