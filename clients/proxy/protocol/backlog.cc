#include "clients/proxy/protocol/backlog.h"

#include <algorithm>
#include <utility>

#include "clients/proxy/protocol/backend.h"
#include "clients/proxy/protocol/frontend.h"

namespace sextant::proxy {
namespace {

bool ends_copy(char type) { return type == frontend::kCopyDone || type == frontend::kCopyFail; }

bool gets_ready(char type) { return backend::completes(backend::kReady, type); }

bool runs_statement(char type) {
  return type == frontend::kQuery || type == frontend::kExecute || type == frontend::kFunctionCall;
}

}  // namespace

void Backlog::add(Request request) {
  const char type = request.type;
  if (type == frontend::kFlush || type == frontend::kCopyData || type == frontend::kTerminate)
    return;
  if (type == frontend::kSync && copies_in_) return;
  // CopyDone and CopyFail get no response. One that is sent before PostgreSQL has begun the COPY is
  // still queued, so that begin_copy() can tell where the COPY ends.
  if (ends_copy(type) && (std::exchange(copies_in_, false) || is_empty())) return;
  is_synced_ = false;
  if (type == frontend::kSync) skips_ = false;
  if (!skips_) {
    statements_ += runs_statement(type) ? 1 : 0;
    requests_.push_back(std::move(request));
  } else if (request.on_end) {
    request.on_end({Ending::Kind::Skipped});
  }
}

bool Backlog::note(const Piece& piece) {
  if (piece.type == backend::kDataRow) {
    result_bytes_ += piece.bytes.size() + piece.missing;
    return true;
  }
  if (piece.type == backend::kReady)
    has_lost_track_ |= is_empty() || !gets_ready(requests_.front().type);
  if (is_empty()) return true;

  const bool is_private = requests_.front().is_private;
  if (piece.type == backend::kError) {
    note_error(piece);
  } else if (piece.type == backend::kCopyIn) {
    begin_copy();
  } else if (backend::completes(piece.type, requests_.front().type)) {
    note_completion(piece);
    return !is_private;
  }
  return true;
}

void Backlog::note_ready(char status) {
  is_synced_ = true;
  transaction_ = Transaction::Failed;
  if (status == backend::kIdle) transaction_ = Transaction::None;
  if (status == backend::kInBlock) transaction_ = Transaction::Block;
}

bool Backlog::is_only_reading() const {
  const auto reads = [](const Request& each) { return each.only_reads; };
  const auto may_write = [](const Request& each) {
    return runs_statement(each.type) && !each.only_reads;
  };
  return std::ranges::any_of(requests_, reads) && std::ranges::none_of(requests_, may_write);
}

void Backlog::end_oldest(Ending::Kind kind) {
  Request request = std::move(requests_.front());
  statements_ -= runs_statement(request.type) ? 1 : 0;
  do {
    requests_.pop_front();
  } while (!is_empty() && ends_copy(requests_.front().type));
  const Ending ending{kind, std::exchange(result_bytes_, 0)};
  if (request.on_end) request.on_end(ending);
}

void Backlog::note_error(const Piece& piece) {
  copies_in_ = false;
  const bool is_interruption =
      piece.is_whole() && backend::read_error(piece.body()).is_interruption();
  const Ending::Kind kind = is_interruption ? Ending::Kind::Interrupted : Ending::Kind::Failed;
  if (gets_ready(requests_.front().type)) {
    outcome_ = kind;
    return;
  }
  end_oldest(kind);
  while (!is_empty() && requests_.front().type != frontend::kSync)
    end_oldest(Ending::Kind::Skipped);
  skips_ = is_empty();
}

void Backlog::note_completion(const Piece& piece) {
  if (piece.type == backend::kReady) {
    note_ready(FieldReader(piece.body()).byte());
    end_oldest(std::exchange(outcome_, Ending::Kind::Finished));
    return;
  }
  is_synced_ = false;
  if (requests_.front().type == frontend::kExecute) {
    const std::string_view tag = piece.body().substr(0, piece.body().find('\0'));
    if (tag == "BEGIN" || tag == "START TRANSACTION") {
      transaction_ = Transaction::Block;
    } else if (transaction_ != Transaction::Block || tag == "COMMIT" || tag == "ROLLBACK" ||
               tag == "PREPARE TRANSACTION") {
      transaction_ = Transaction::Pending;
    }
  }
  end_oldest(piece.type == backend::kPortalSuspended ? Ending::Kind::Suspended
                                                     : Ending::Kind::Finished);
}

void Backlog::begin_copy() {
  const auto first = requests_.begin() + 1;
  auto last = std::find_if(first, requests_.end(),
                           [](const Request& each) { return each.type != frontend::kSync; });
  copies_in_ = last == requests_.end();
  if (!copies_in_ && ends_copy(last->type)) ++last;
  requests_.erase(first, last);
}

}  // namespace sextant::proxy
