#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "clients/proxy/protocol/backlog.h"
#include "clients/proxy/session/attempt.h"

namespace sextant::proxy {

// Has the connection to PostgreSQL to itself for one query, and runs that as Sextant advises.
//
// It asks PostgreSQL to describe the original, asks Sextant for a plan, and takes the plan's turns
// until one gives the answer. If none is left, it hands the query back to be sent as it came.
//
// Only a Sync gets PostgreSQL out of an error. So an interception is only for a query that the
// client has followed with one, and that has no uncommitted work before it outside a block.
class Interception : public std::enable_shared_from_this<Interception> {
 public:
  struct Circumstances {
    bool is_nested = false;  // in the client's transaction block
    bool needs_parse = false;
    bool takes_utf8 = true;  // otherwise only ASCII means the same to both sides
  };

  struct Verdict {
    // Set if the client has had its answer, up to a ReadyForQuery with this status.
    std::optional<char> status;
    bool left_form_open = false;  // its portal has more rows
    // Otherwise this is to be told how the original ended.
    std::move_only_function<void(Ending)> on_end;
  };

  // `wake` is called when the plan has come, since that adds to the outbox unasked.
  Interception(Shared& shared, Outbox& outbox, ClientQuery query, Circumstances circumstances,
               std::function<void()> wake);

  void take(const Piece& piece);
  // PostgreSQL ignores a cancel request that arrives between two of the proxy's statements.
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
  std::string error_;           // for the client
  bool is_probe_open_ = false;  // no Sync has followed it, outside a block
  bool is_cancelled_ = false;
  std::optional<Verdict> verdict_;
};

}  // namespace sextant::proxy
