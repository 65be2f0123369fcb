#include "clients/proxy/session/relay.h"

#include <absl/hash/hash.h>

#include <utility>

#include "clients/proxy/protocol/backend.h"
#include "clients/proxy/protocol/frontend.h"

namespace sextant::proxy {
namespace {

using frontend::Subject;

// What follows a Bind. A query can be intercepted only if that is an optional Describe of its
// portal, an Execute and a Sync.
struct BindSequel {
  enum class Kind : uint8_t { Incomplete, Other, RunsAndSyncs };

  Kind kind = Kind::Incomplete;
  bool describes = false;
  uint32_t most_rows = 0;
  size_t bytes = 0;
};

// A client can expect no response before its Sync or Flush, so it is safe to wait for those.
BindSequel read_sequel(std::string_view portal, std::string_view following) {
  BindSequel sequel;
  for (const char wanted : {frontend::kDescribe, frontend::kExecute, frontend::kSync}) {
    const std::string_view rest = following.substr(sequel.bytes);
    if (!rest.empty() && rest.front() != wanted) {
      if (wanted == frontend::kDescribe) continue;
      return {BindSequel::Kind::Other};
    }
    const std::optional<Piece> piece = Splitter(Sender::Client).peek(rest);
    if (!piece) return {};
    sequel.bytes += piece->bytes.size();
    if (wanted == frontend::kDescribe) {
      sequel.describes = frontend::read_subject(piece->body()) == Subject{Subject::kPortal, portal};
      if (!sequel.describes) return {BindSequel::Kind::Other};
    } else if (wanted == frontend::kExecute) {
      const frontend::Execute execute = frontend::read_execute(piece->body());
      if (execute.portal != portal) return {BindSequel::Kind::Other};
      sequel.most_rows = execute.most_rows;
    }
  }
  sequel.kind = BindSequel::Kind::RunsAndSyncs;
  return sequel;
}

std::string_view statement_of_bind(const Piece& bind) {
  FieldReader fields(bind.body());
  fields.text();
  return fields.text();
}

}  // namespace

Relay::Relay(Shared& shared, Outbox& outbox, bool may_plan, std::function<void()> wake)
    : shared_(shared), outbox_(outbox), may_plan_(may_plan), wake_(std::move(wake)) {
  backlog_.add({frontend::kSync});  // a login ends with a ReadyForQuery
}

void Relay::from_client(std::string_view bytes) {
  from_client_ += bytes;
  read_client();
}

void Relay::read_client() {
  std::string_view rest = from_client_;
  while (!interception_) {
    const std::optional<Piece> piece = client_messages_.peek(rest);
    if (!piece || consider(*piece, rest.substr(piece->bytes.size())) == Decision::Wait) break;
    forward(*piece);
    client_messages_.pass(*piece);
    rest.remove_prefix(piece->bytes.size());
  }
  from_client_.erase(0, from_client_.size() - rest.size());
}

Relay::Decision Relay::consider(const Piece& piece, std::string_view following) {
  if (!piece.is_first || (piece.type != frontend::kQuery && piece.type != frontend::kBind) ||
      std::exchange(is_considered_, false))
    return Decision::Forward;
  next_run_ = {};
  if (!piece.is_whole()) return Decision::Forward;
  if (piece.type == frontend::kQuery) {
    Glance glance = glance_at(frontend::read_query(piece.body()));
    glance.may_gain &= !glance.has_parameters;
    return consider(glance, piece, following);
  }
  const Statement* statement = statements_.find(statement_of_bind(piece));
  return statement != nullptr ? consider(statement->glance, piece, following) : Decision::Forward;
}

Relay::Decision Relay::consider(const Glance& glance, const Piece& piece,
                                std::string_view following) {
  next_run_.only_reads = glance.only_reads;
  if (!glance.may_gain || !may_plan_) return Decision::Forward;
  const uint64_t shape = absl::HashOf(glance.shape, settings_.scope());
  const bool can_be_timed = glance.explained_at == 0 && !backlog_.is_running_statement();
  if (shared_.only_observes) {
    if (can_be_timed) observe(piece, shape);
    return Decision::Forward;
  }
  const ShapeBook::Route route = shared_.shapes.route(shape);
  if (route == ShapeBook::Route::Ask) return intercept(piece, following, shape);
  if (route == ShapeBook::Route::PassAndTime && can_be_timed) {
    next_run_.on_end = [&shapes = shared_.shapes, shape, start = Clock::now()](Ending ending) {
      if (ending.kind == Ending::Kind::Finished || ending.kind == Ending::Kind::Interrupted)
        shapes.note_unasked(shape, seconds_since(start));
    };
  }
  return Decision::Forward;
}

ClientQuery Relay::query_of(const Piece& piece, uint64_t shape) const {
  if (piece.type == frontend::kBind)
    return {*statements_.find(statement_of_bind(piece)), shape, std::string(piece.body())};
  const std::string_view text = frontend::read_query(piece.body());
  return {{glance_at(text), std::string(text)}, shape};
}

Relay::Decision Relay::intercept(const Piece& piece, std::string_view following, uint64_t shape) {
  if (!shared_.advisor.is_available()) return Decision::Forward;
  ClientQuery query = query_of(piece, shape);
  if (opts_out(query.statement.text)) return Decision::Forward;
  BindSequel sequel;
  if (!query.is_simple()) {
    sequel = read_sequel(query.bind().portal, following);
    if (sequel.kind == BindSequel::Kind::Incomplete) return Decision::Wait;
    if (sequel.kind == BindSequel::Kind::Other) return Decision::Forward;
    query.wants_description = sequel.describes;
    query.most_rows = sequel.most_rows;
  }
  if (!backlog_.is_in_step()) return Decision::Forward;
  if (!backlog_.is_empty() || !server_messages_.is_between_messages()) {
    if (!std::exchange(is_draining_, true)) outbox_.to_server += Message(frontend::kFlush).finish();
    return Decision::Wait;
  }

  const Backlog::Transaction transaction = backlog_.transaction();
  const bool is_nested = transaction == Backlog::Transaction::Block;
  if ((!is_nested && transaction != Backlog::Transaction::None) ||
      (!query.is_simple() && !statements_.can_displace_unnamed()) ||
      !settings_.reads_alike(query.statement.text))
    return Decision::Forward;

  if (query.is_simple()) statements_.note_simple_query();
  const bool needs_parse =
      query.is_simple() || (query.bind().statement.empty() && statements_.is_unnamed_displaced());
  statements_.displace_unnamed();
  is_draining_ = false;
  intercepted_bytes_ = piece.bytes.size() + sequel.bytes;
  interception_ = std::make_shared<Interception>(
      shared_, outbox_, std::move(query),
      Interception::Circumstances{is_nested, needs_parse, settings_.is_utf8()}, wake_);
  return Decision::Wait;
}

void Relay::observe(const Piece& piece, uint64_t shape) {
  ClientQuery query = query_of(piece, shape);
  if (opts_out(query.statement.text) || !settings_.reads_alike(query.statement.text)) return;
  query.bind();  // a malformed one is refused now
  next_run_.on_end = [this, query = std::move(query), start = Clock::now()](Ending ending) {
    if (ending.kind != Ending::Kind::Finished) return;
    shared_.advisor.observe(query.shape, seconds_since(start), [&] {
      return query.plan_request(settings_.likely_search_path(), query.statement.declared_types);
    });
  };
}

void Relay::forward(const Piece& piece) {
  is_draining_ = false;
  if (piece.is_first) backlog_.add(request_for(piece));
  outbox_.to_server += piece.bytes;
}

Backlog::Request Relay::request_for(const Piece& piece) {
  const auto use_statement = [this](std::string_view name) {
    if (name.empty() && statements_.is_unnamed_displaced())
      backlog_.add(statements_.restore_unnamed(outbox_.to_server));
  };
  Backlog::Request request;
  switch (piece.type) {
    case frontend::kParse: return statements_.note_parse(piece);
    case frontend::kBind: use_statement(statement_of_bind(piece)); break;
    case frontend::kDescribe:
    case frontend::kClose:
      if (const Subject subject = frontend::read_subject(piece.body());
          subject.kind == Subject::kStatement) {
        if (piece.type == frontend::kClose) return statements_.note_close(subject.name);
        use_statement(subject.name);
      }
      break;
    case frontend::kQuery:
    case frontend::kExecute:
      ++shared_.counters.statements;
      request = std::exchange(next_run_, {});
      if (piece.type == frontend::kQuery) {
        statements_.note_simple_query();
      } else {
        request.runs_form = form_portals_.contains(frontend::read_execute(piece.body()).portal);
      }
      break;
    case frontend::kTerminate: has_terminated_ = true; break;
    default: break;
  }
  request.type = piece.type;
  return request;
}

void Relay::from_server(std::string_view bytes) {
  std::string_view rest = from_server_.empty() ? bytes : from_server_.append(bytes);
  while (const std::optional<Piece> piece = server_messages_.peek(rest)) {
    server_messages_.pass(*piece);
    rest.remove_prefix(piece->bytes.size());
    // These two may come at any time.
    if (!interception_ || piece->type == backend::kNotification ||
        piece->type == backend::kParameterStatus) {
      pass_to_client(*piece);
    } else {
      interception_->take(*piece);
      if (interception_->verdict()) end_interception();
    }
  }
  if (from_server_.empty()) {
    from_server_ = rest;
  } else {
    from_server_.erase(0, from_server_.size() - rest.size());
  }
  if (!has_work() || !backlog_.is_in_step()) read_client();
}

void Relay::pass_to_client(const Piece& piece) {
  if (piece.is_whole()) {
    switch (piece.type) {
      case backend::kCancelKey: cancel_key_ = piece.body(); break;
      case backend::kParameterStatus:
        if (settings_.note(piece.body())) statements_.note_other_reading();
        break;
      case backend::kCommandComplete:
        if (const std::string_view tag = FieldReader(piece.body()).text();
            tag == "PREPARE" || tag == "DO")
          statements_.note_other_names();
        break;
      case backend::kReady:
        if (FieldReader(piece.body()).byte() == backend::kIdle) form_portals_.clear();
        break;
      case backend::kError:
        if (backlog_.is_empty() || !backlog_.oldest()->runs_form) break;
        backlog_.note(piece);
        outbox_.to_client += backend::without_position(piece.body());
        return;
      default: break;
    }
  }
  if (!piece.is_first || backlog_.note(piece)) outbox_.to_client += piece.bytes;
}

void Relay::resume() {
  if (!interception_ || !interception_->verdict()) return;
  end_interception();
  read_client();
}

void Relay::end_interception() {
  const std::shared_ptr<Interception> ended = std::exchange(interception_, nullptr);
  Interception::Verdict& verdict = *ended->verdict();
  if (!verdict.status) {
    is_considered_ = true;
    next_run_.on_end = std::move(verdict.on_end);
    return;
  }
  ++shared_.counters.statements;
  from_client_.erase(0, intercepted_bytes_);
  backlog_.note_ready(*verdict.status);
  if (verdict.left_form_open && verdict.status == backend::kInBlock)
    form_portals_.emplace(ended->query().bind().portal);
}

void Relay::note_cancel() {
  if (interception_) interception_->note_cancel();
}

void Relay::trim() {
  for (std::string* bytes : {&from_client_, &from_server_}) {
    if (bytes->empty()) bytes->shrink_to_fit();
  }
}

bool Relay::awaits_client() const {
  return !has_work() && (!client_messages_.is_between_messages() || !from_client_.empty());
}

bool Relay::is_idle() const {
  return !interception_ && from_client_.empty() && backlog_.is_idle() &&
         client_messages_.is_between_messages();
}

bool Relay::is_only_reading() const {
  return interception_ ? interception_->query().statement.glance.only_reads
                       : !has_terminated_ && backlog_.is_only_reading();
}

}  // namespace sextant::proxy
