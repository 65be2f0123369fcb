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

// Tracks the statements that a client has prepared. An unknown statement just passes through
// unoptimized, so a statement is forgotten whenever there is doubt about it.
class PreparedStatements {
 public:
  // These record a Parse or a Close that is being sent to PostgreSQL. Each returns the request to
  // add to the backlog.
  Backlog::Request note_parse(const Piece& parse);
  Backlog::Request note_close(std::string_view name);
  // A simple query drops the unnamed statement.
  void note_simple_query();
  // Call this when a setting such as TimeZone changes. PostgreSQL read the statements' literals
  // under the old value, so parsing them again could change their meaning.
  void note_other_reading() { doubt_all(/*unnamed_too=*/true); }
  // Call this after PREPARE or DO in SQL, either of which may have given a name to another
  // statement.
  void note_other_names() { doubt_all(/*unnamed_too=*/false); }

  // Returns null if the statement is unknown.
  const Statement* find(std::string_view name) const;

  // The proxy's own requests overwrite the unnamed statement. That is allowed only if the statement
  // is known, so that it can be restored.
  bool can_displace_unnamed() const { return !is_unnamed_unknown_; }
  void displace_unnamed() { displaced_ = {unnamed_}; }
  bool is_unnamed_displaced() const { return displaced_ && replacements_ == 0; }
  // Appends the message that restores the client's unnamed statement to `out`. Returns the request
  // to add to the backlog.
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
  std::optional<Statement> unnamed_;  // as it will be if the pending requests succeed
  bool is_unnamed_unknown_ = false;
  // The client's unnamed statement that the proxy has overwritten. It is kept until PostgreSQL has
  // processed a replacement, since PostgreSQL may skip that request after an error.
  std::optional<Displaced> displaced_;
  int replacements_ = 0;  // pending requests that replace or close the unnamed statement
};

}  // namespace sextant::proxy
