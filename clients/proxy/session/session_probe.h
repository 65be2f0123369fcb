#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sextant::proxy {

// What a plan depends on of a session. PostgreSQL is asked before each one, since a function or a
// pooler can change any of this unseen.
struct SessionProbe {
  static const std::string_view kSql;

  SessionProbe(const std::vector<std::string>& row, bool is_in_block);

  std::string search_path;
  double time_out = 0;  // statement_timeout, in seconds
  bool takes_plans = false;
};

}  // namespace sextant::proxy
