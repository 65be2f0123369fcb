#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace sextant::proxy {

// The settings that PostgreSQL reports to a client whenever they change.
class ReportedSettings {
 public:
  // Takes the body of a ParameterStatus. Returns whether the change affects how literals are read.
  bool note(std::string_view body);

  // Whether Sextant reads this text as PostgreSQL does.
  bool reads_alike(std::string_view text) const;
  bool is_utf8() const { return value_of("client_encoding") == "UTF8"; }
  // A hash of the user and the search path. Where these differ, the same text may name other
  // tables, or be denied access to them.
  uint64_t scope() const { return scope_; }
  // The session's search path if PostgreSQL reports it, as it does from version 18, or else the
  // default.
  std::string likely_search_path() const;

 private:
  std::string_view value_of(const std::string& name, std::string_view usual = "") const;

  std::map<std::string, std::string> values_;
  uint64_t scope_ = 0;
};

}  // namespace sextant::proxy
