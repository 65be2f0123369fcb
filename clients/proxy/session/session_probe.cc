#include "clients/proxy/session/session_probe.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <utf8_validity.h>

namespace sextant::proxy {
namespace {

// Parses a duration as SHOW writes it: 0, 250ms, 30s, 5min, 2h or 1d.
double seconds_of(std::string_view shown) {
  constexpr int kHoursInDay = 24;
  absl::Duration duration;
  if (!absl::ParseDuration(absl::StrReplaceAll(shown, {{"min", "m"}, {"d", "h"}}), &duration))
    return 0;
  return absl::ToDoubleSeconds(duration) * (shown.ends_with('d') ? kHoursInDay : 1);
}

bool is_off(std::string_view setting) {
  bool is_on = true;
  return absl::AsciiStrToLower(setting) == "off" || (absl::SimpleAtob(setting, &is_on) && !is_on);
}

}  // namespace

const std::string_view SessionProbe::kSql =
    "SELECT pg_catalog.array_to_string(pg_catalog.current_schemas(false), ','), "
    "pg_catalog.current_setting('statement_timeout'), "
    "pg_catalog.current_setting('transaction_isolation'), "
    "pg_catalog.current_setting('sextant.enabled', true), "
    "pg_catalog.current_setting('transaction_timeout', true)";

SessionProbe::SessionProbe(const std::vector<std::string>& row, bool is_in_block) {
  if (row.size() != 5) return;
  search_path = row[0];
  time_out = seconds_of(row[1]);
  // Use no plan under a transaction_timeout, since any error, including a reached cap, stops the
  // transaction's timer.
  if (is_in_block && seconds_of(row[4]) > 0) return;
  // Above READ COMMITTED the guard always fails.
  takes_plans =
      row[2].starts_with("read") && !is_off(row[3]) && utf8_range::IsStructurallyValid(search_path);
}

}  // namespace sextant::proxy
