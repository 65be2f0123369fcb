#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "clients/proxy/protocol/backlog.h"
#include "clients/proxy/session/attempt.h"

namespace sextant::proxy {

// Takes over the connection to PostgreSQL for one query, and runs the query as Sextant advises.
//
// It asks PostgreSQL to describe the original, and asks Sextant for a plan. Then it takes the
// plan's turns until one gives the answer. For example, the original may be stopped at its cap, and
// Sextant's form then finish. If no turn is left, it hands the query back to the Relay, which
// forwards it unchanged.
//
// After an error PostgreSQL ignores everything until a Sync, which also ends an implicit
// transaction. So a query is intercepted only if the client has itself followed it with a Sync (a
// simple Query implies one), and if no uncommitted work precedes it outside a transaction block.
class Interception : public std::enable_shared_from_this<Interception> {
 public:
  struct Circumstances {
    bool is_nested = false;  // in the client's transaction block
    bool needs_parse = false;
    bool takes_utf8 = true;  // the client's encoding is UTF-8; if not, only ASCII is safe
  };

  struct Verdict {
    // Set if the client has had its answer, up to a ReadyForQuery with this status.
    std::optional<char> status;
    bool left_form_open = false;  // the client's portal is suspended, with more rows to fetch
    // If the query is handed back, the Relay calls this when the original has ended. It may be
    // empty.
    std::move_only_function<void(Ending)> on_end;
  };

  // `wake` is called when the plan has arrived. The outbox may then have grown without any input
  // from a socket.
  Interception(Shared& shared, Outbox& outbox, ClientQuery query, Circumstances circumstances,
               std::function<void()> wake);

  void take(const Piece& piece);
  // Records the client's cancel request, since PostgreSQL ignores one that arrives between two of
  // the proxy's statements.
  void note_cancel() { is_cancelled_ = true; }

  std::optional<Verdict>& verdict() { return verdict_; }
  const ClientQuery& query() const { return query_; }

 private:
  using Step = void (Interception::*)(const Batch&);
  using Outcome = v1::ReportRunRequest::Outcome;

  void send(Batch batch, Step then);
  void take_message(char type, std::string_view message);

  void on_probed(const Batch& probed);
  void on_planned(double time_out, Advisor::Answer answer);
  void next_turn();
  void on_prepared(const Batch& prepared);
  void on_executed(const Batch& executed);
  void on_failed(const Batch& failed);
  void on_cancelled(const Batch& failed);

  void pause(Clock::duration duration);
  void note_turn(Outcome outcome);
  void roll_back(const Batch& failed, void (Interception::*then)());
  void tidy_up(Batch batch, void (Interception::*then)());
  void on_tidied(const Batch& tidied);
  void fail(const Batch& failed, std::string error);
  void fail_after_rollback();
  void answer(char status);
  void hand_back();
  void cancel();

  Shared& shared_;
  Outbox& outbox_;
  ClientQuery query_;
  Circumstances circumstances_;
  std::function<void()> wake_;
  Clock::time_point start_ = Clock::now();
  uint64_t catalog_generation_ = shared_.advisor.catalog_generation();

  std::optional<Batch> batch_;
  Step then_ = nullptr;
  void (Interception::*after_tidying_)() = nullptr;
  std::string partial_;  // a message that has not yet arrived whole

  Description original_;
  std::optional<Turns> turns_;
  std::optional<Attempt> attempt_;
  std::string error_;           // the error to send to the client
  bool is_probe_open_ = false;  // the probe began an implicit transaction that is still open
  bool is_cancelled_ = false;
  std::optional<Verdict> verdict_;
};

}  // namespace sextant::proxy
