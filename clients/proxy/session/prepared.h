#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clients/proxy/protocol/backlog.h"
#include "clients/proxy/protocol/frontend.h"
#include "clients/proxy/session/glance.h"

namespace sextant::proxy {

struct Statement {
  Glance glance;
  std::string text;
  std::vector<frontend::TypeOid> declared_types;
};

// The statements that a client has prepared. To forget one costs only the chance of a gain, so this
// forgets whenever it is in doubt.
class PreparedStatements {
 public:
  // For a Parse or a Close that is on its way. Each gives the request to add to the backlog.
  Backlog::Request note_parse(const Piece& parse);
  Backlog::Request note_close(std::string_view name);
  // A simple query drops the unnamed statement.
  void note_simple_query();
  // For a setting such as TimeZone, under which a statement's literals were read once and for all.
  void note_other_reading() { doubt_all(/*unnamed_too=*/true); }
  // For a PREPARE or a DO in SQL, which may have given a name a new text.
  void note_other_names() { doubt_all(/*unnamed_too=*/false); }

  // Null if it is unknown.
  const Statement* find(std::string_view name) const;

  // The proxy's own requests replace the unnamed statement, so they need one that can be put back.
  bool can_displace_unnamed() const { return !is_unnamed_unknown_; }
  void displace_unnamed() { displaced_ = {unnamed_}; }
  bool is_unnamed_displaced() const { return displaced_ && replacements_ == 0; }
  // Adds to `out` what puts it back, and gives the request to add to the backlog.
  Backlog::Request restore_unnamed(std::string& out);

 private:
  struct Displaced {
    std::optional<Statement> statement;  // none if the client had none
  };

  void doubt_all(bool unnamed_too);
  void forget(std::string_view name);
  Backlog::Request replacement(char type, std::string_view name);
  void end_replacement_of_unnamed(Ending ending);

  absl::flat_hash_map<std::string, Statement> named_;
  size_t named_bytes_ = 0;
  std::optional<Statement> unnamed_;  // as it will be if the requests on their way succeed
  bool is_unnamed_unknown_ = false;
  // It is kept until PostgreSQL has taken a replacement, since that may be skipped after an error.
  std::optional<Displaced> displaced_;
  int replacements_ = 0;  // of the unnamed statement, on their way
};

}  // namespace sextant::proxy
