#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace sextant::proxy {

// The settings that PostgreSQL reports to a client whenever they change.
class ReportedSettings {
 public:
  // Takes the body of a ParameterStatus. Gives whether literals are now read otherwise.
  bool note(std::string_view body);

  // Whether Sextant reads this text as PostgreSQL does.
  bool reads_alike(std::string_view text) const;
  bool is_utf8() const { return value_of("client_encoding") == "UTF8"; }
  // Tells sessions apart in which the same text may name other tables, or lack the right to.
  uint64_t scope() const { return scope_; }
  // PostgreSQL reports its own only since version 18.
  std::string likely_search_path() const;

 private:
  std::string_view value_of(const std::string& name, std::string_view usual = "") const;

  std::map<std::string, std::string> values_;
  uint64_t scope_ = 0;
};

}  // namespace sextant::proxy
