#include "server/access/keyring.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <fstream>
#include <vector>

#include "optimizer/types/error.h"
#include "server/access/policy.h"

namespace sextant::server {
namespace {

constexpr size_t kShortestToken = 16;

std::string digest_of(std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (EVP_Digest(token.data(), token.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw Error(ErrorCode::Internal, "cannot compute SHA-256");
  }
  return {digest.begin(), digest.end()};
}

void require_of_line(bool holds, const std::string& fault) {
  if (!holds) throw Error(ErrorCode::InvalidArgument, fault);
}

}  // namespace

Keyring::Keyring(const std::string& path) {
  std::ifstream file(path);
  size_t number = 0;
  for (std::string text; std::getline(file, text);) {
    ++number;
    const std::string_view line =
        absl::StripAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF"));
    try {
      if (!line.empty() && !line.starts_with('#')) add(line);
    } catch (const Error& error) {
      throw Error(error.code(), absl::StrCat("line ", number, " of ", path, ": ", error.what()));
    }
  }
  if (!file.eof()) throw Error(ErrorCode::InvalidArgument, "cannot read the access file " + path);
}

void Keyring::add(std::string_view line) {
  const std::vector<std::string_view> fields =
      absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  require_of_line(fields.size() >= 3, "expected a name, roles and a credential");
  Caller caller{std::string(fields.front())};
  for (const std::string_view roles : std::span(fields).subspan(1, fields.size() - 2)) {
    for (const std::string_view name : absl::StrSplit(roles, ',', absl::SkipEmpty())) {
      const std::optional<Roles> role = role_named(absl::AsciiStrToLower(name));
      require_of_line(role.has_value(),
                      "the roles are plan, estimate, report, push, query and admin");
      caller.roles |= *role;
    }
  }
  std::string_view credential = fields.back();
  std::string key;
  const bool is_certificate = absl::ConsumePrefix(&credential, "certificate:");
  if (is_certificate) {
    key = credential;
  } else if (absl::ConsumePrefix(&credential, "token:")) {
    require_of_line(credential.size() >= kShortestToken,
                    absl::StrCat("a token has at least ", kShortestToken, " characters"));
    key = digest_of(credential);
  } else {
    require_of_line(absl::ConsumePrefix(&credential, "sha256:") &&
                        absl::HexStringToBytes(credential, &key) &&
                        key.size() == SHA256_DIGEST_LENGTH,
                    "a credential is token:SECRET, sha256:DIGEST or certificate:NAME");
  }
  require_of_line((is_certificate ? by_certificate_ : by_digest_).emplace(key, caller).second,
                  "an earlier line has the same credential");
}

const Caller* Keyring::by_token(std::string_view token) const {
  const auto found = by_digest_.find(digest_of(token));
  return found != by_digest_.end() ? &found->second : nullptr;
}

const Caller* Keyring::by_certificate(std::string_view name) const {
  const auto found = by_certificate_.find(name);
  return found != by_certificate_.end() ? &found->second : nullptr;
}

}  // namespace sextant::server
