#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>

#include "clients/proxy/protocol/splitter.h"

namespace sextant::proxy {

// How a request ended.
struct Ending {
  enum class Kind : uint8_t { Finished, Suspended, Interrupted, Failed, Skipped };

  Kind kind = Kind::Finished;
  size_t result_bytes = 0;
};

// The requests of one session that PostgreSQL has yet to answer, and the session's transaction
// state as of the latest response.
//
// Responses do not name their request, so they are matched by order. There are two exceptions.
// After an error in an extended query, PostgreSQL skips every request up to the next Sync: if the
// Parse in Parse, Bind, Execute, Sync fails, the only responses are an error and a ReadyForQuery.
// And during a COPY FROM, PostgreSQL ignores a Sync.
class Backlog {
 public:
  struct Request {
    char type = 0;
    bool is_private = false;  // sent by the proxy, so the client sees only an error from it
    bool only_reads = false;
    // It runs Sextant's form, so an error's position would not fit the client's text.
    bool runs_form = false;
    std::move_only_function<void(Ending)> on_end;
  };

  enum class Transaction : uint8_t {
    None,     // nothing has run since the last Sync, and no block is open
    Block,    // after a BEGIN
    Pending,  // statements have run that the next Sync will commit
    Failed,
  };

  // Messages that get no response may be added as well.
  void add(Request request);
  // Call this with the first piece of each message from PostgreSQL. Returns whether to forward the
  // message to the client.
  bool note(const Piece& piece);
  // Records the status of a ReadyForQuery that did not pass through note().
  void note_ready(char status);

  bool is_empty() const { return requests_.empty(); }
  const Request* oldest() const { return is_empty() ? nullptr : &requests_.front(); }
  // Whether the responses have matched the requests so far, and PostgreSQL will not skip the next
  // request.
  bool is_in_step() const { return !has_lost_track_ && !skips_ && !copies_in_; }
  Transaction transaction() const { return transaction_; }
  // Whether no request is pending, and PostgreSQL last reported that no transaction is open.
  bool is_idle() const { return is_empty() && is_synced_ && transaction_ == Transaction::None; }
  // Whether a statement sent now would have to wait for an earlier one.
  bool is_running_statement() const { return statements_ > 0; }
  // Whether at least one statement is running or waiting, and all such statements only read.
  bool is_only_reading() const;

 private:
  void end_oldest(Ending::Kind kind);
  void note_error(const Piece& piece);
  void note_completion(const Piece& piece);
  void begin_copy();

  std::deque<Request> requests_;
  Transaction transaction_ = Transaction::None;
  // The outcome of a simple query, kept until its ReadyForQuery arrives.
  Ending::Kind outcome_ = Ending::Kind::Finished;
  size_t statements_ = 0;  // how many of `requests_` run a statement
  size_t result_bytes_ = 0;
  bool is_synced_ = true;
  bool skips_ = false;
  bool copies_in_ = false;
  bool has_lost_track_ = false;
};

}  // namespace sextant::proxy
