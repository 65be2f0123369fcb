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

// The requests of one session that PostgreSQL has yet to answer, and the state in which it will be
// once it has.
//
// Responses do not name their request, but come in order. After an error in an extended query
// PostgreSQL skips every request up to the next Sync, and during a COPY FROM it ignores a Sync.
class Backlog {
 public:
  struct Request {
    char type = 0;
    bool is_private = false;  // the proxy made it, so the client is shown only its error
    bool only_reads = false;
    bool runs_form = false;  // an error's position would point into Sextant's text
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
  // For each first piece of a message from PostgreSQL. Gives whether the client is to see it.
  bool note(const Piece& piece);
  // For a ReadyForQuery that went past the backlog.
  void note_ready(char status);

  bool is_empty() const { return requests_.empty(); }
  const Request* oldest() const { return is_empty() ? nullptr : &requests_.front(); }
  // Whether the responses have matched the requests so far, and the next will not be skipped.
  bool is_in_step() const { return !has_lost_track_ && !skips_ && !copies_in_; }
  Transaction transaction() const { return transaction_; }
  // PostgreSQL's last word was that no transaction is open.
  bool is_idle() const { return is_empty() && is_synced_ && transaction_ == Transaction::None; }
  // One that is sent now would first have to wait for another.
  bool is_running_statement() const { return statements_ > 0; }
  // Some statement is under way or waiting, and each of them is a query.
  bool is_only_reading() const;

 private:
  void end_oldest(Ending::Kind kind);
  void note_error(const Piece& piece);
  void note_completion(const Piece& piece);
  void begin_copy();

  std::deque<Request> requests_;
  Transaction transaction_ = Transaction::None;
  Ending::Kind outcome_ = Ending::Kind::Finished;  // of a simple query, until its ReadyForQuery
  size_t statements_ = 0;                          // among the requests
  size_t result_bytes_ = 0;
  bool is_synced_ = true;
  bool skips_ = false;
  bool copies_in_ = false;
  bool has_lost_track_ = false;
};

}  // namespace sextant::proxy
