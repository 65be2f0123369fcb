#pragma once

#include <optional>
#include <string>

#include "clients/proxy/protocol/batch.h"
#include "clients/proxy/protocol/splitter.h"
#include "clients/proxy/session/client_query.h"
#include "clients/proxy/session/held_result.h"
#include "clients/proxy/session/shared.h"
#include "clients/proxy/session/turns.h"

namespace sextant::proxy {

// The parameter types and result columns of the original query, as PostgreSQL describes them.
struct Description {
  std::vector<frontend::TypeOid> parameter_types;
  std::optional<backend::ResultColumns> columns;
};

// Runs one turn of a query: builds the requests, and holds the result. A turn takes two round
// trips:
//
//   preparation   BEGIN READ ONLY; the guard; SET LOCAL ...; parse and describe the form
//   execution     bind and execute it, in the client's portal; COMMIT
//
// Within the client's own transaction a savepoint replaces BEGIN, and the settings are restored
// afterwards. READ ONLY makes a query fail before it can make a write that Sextant did not foresee.
class Attempt {
 public:
  struct Setting {
    const ClientQuery& query;
    const Description& original;
    bool is_nested = false;  // in the client's transaction
    bool has_side_effects = false;
  };

  Attempt(Setting setting, Turn turn, const v1::SqlBundle& bundle, Shared& shared, Outbox& outbox);

  Batch preparation();
  bool has_passed_guard(const Batch& latest) const {
    return is_prepared_ || latest.answered() >= guard_end_;
  }
  // The final safety check: whether the form's result has the same types as the original's.
  bool is_like_original(const Batch& prepared) const;
  Batch execution(const Batch& prepared);
  // Ends a preparation or an execution that has failed, and leaves the session as it was before.
  static Batch rollback(bool is_nested);

  // Examines a response, given that `answered` requests of the batch have been answered so far.
  // Returns true if it is a row or notice for the client, which the caller then need not handle.
  bool take(const Piece& piece, size_t answered);
  // Sends the held result to the client. After an error, a simple query gets no CommandComplete.
  void deliver(bool has_failed);

  const Turn& turn() const { return turn_; }
  const HeldResult& result() const { return result_; }
  double seconds() const { return seconds_since(start_); }
  bool is_suspended() const { return completion_.starts_with(backend::kPortalSuspended); }
  // Whether the turn has run as long as its cap. If so, even a success is discarded, since a
  // function may have caught the time-out and gone on.
  bool has_reached_cap() const;

 private:
  // Whether the turn runs the client's own named statement, and so keeps PostgreSQL's cached plan.
  bool reuses_statement() const;
  std::vector<std::string> changed_settings() const;
  void add_head();

  Setting setting_;
  Turn turn_;
  const v1::SqlBundle& bundle_;
  Outbox& outbox_;
  Clock::time_point start_ = Clock::now();
  size_t guard_end_ = 0;
  size_t execute_place_ = 0;
  bool is_prepared_ = false;
  bool is_executing_ = false;
  HeldResult result_;
  std::string completion_;
};

}  // namespace sextant::proxy
