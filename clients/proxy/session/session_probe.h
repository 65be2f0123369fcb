#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sextant::proxy {

// The session's settings that a plan depends on. They are queried before each plan, since a
// function or a connection pooler can change them without the proxy's knowledge.
struct SessionProbe {
  static const std::string_view kSql;

  SessionProbe(const std::vector<std::string>& row, bool is_in_block);

  std::string search_path;
  double time_out = 0;  // statement_timeout, in seconds
  bool takes_plans = false;
};

}  // namespace sextant::proxy
