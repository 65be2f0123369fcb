#include "clients/proxy/session/reported_settings.h"

#include <absl/hash/hash.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <utf8_validity.h>

#include <algorithm>
#include <utility>

#include "clients/proxy/protocol/message.h"

namespace sextant::proxy {

bool ReportedSettings::note(std::string_view body) {
  FieldReader fields(body);
  const std::string name(fields.text());
  const std::string_view value = fields.text();
  const bool has_changed = std::exchange(values_[name], value) != value;
  scope_ = absl::HashOf(value_of("session_authorization"), value_of("search_path"));
  return has_changed && (name == "TimeZone" || name == "DateStyle" || name == "IntervalStyle" ||
                         name == "client_encoding" || name == "standard_conforming_strings");
}

bool ReportedSettings::reads_alike(std::string_view text) const {
  return value_of("standard_conforming_strings") == "on" &&
         (is_utf8() ? utf8_range::IsStructurallyValid(text)
                    : std::ranges::all_of(text, absl::ascii_isascii));
}

std::string ReportedSettings::likely_search_path() const {
  const std::string path =
      absl::StrReplaceAll(value_of("search_path", "$user, public"),
                          {{"$user", value_of("session_authorization")}, {"\"", ""}});
  return utf8_range::IsStructurallyValid(path) ? path : "";
}

std::string_view ReportedSettings::value_of(const std::string& name, std::string_view usual) const {
  const auto found = values_.find(name);
  return found == values_.end() ? usual : found->second;
}

}  // namespace sextant::proxy
