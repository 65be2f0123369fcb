#include "tests/unit/proxy/simulated_session.h"

#include <array>
#include <utility>

namespace sextant::proxy {

SimulatedSession::SimulatedSession(uint32_t seed) : random_(seed) {
  shared_.only_observes = happens(10);
  if (happens(2)) status_ = backend::kInBlock;
  for (const auto& [name, value] :
       {std::pair("client_encoding", "UTF8"), {"standard_conforming_strings", "on"}})
    relay_.from_server(Message(backend::kParameterStatus).text(name).text(value).finish());
  relay_.from_server(Message(backend::kReady).byte(status_).finish());
  outbox_.to_client.clear();
}

std::string_view SimulatedSession::some_of(std::string_view& bytes) {
  const std::string_view some = bytes.substr(0, happens(2) ? 1 + (random_() % 20) : bytes.size());
  bytes.remove_prefix(some.size());
  return some;
}

std::string SimulatedSession::exchange(std::string_view bytes) {
  for (bool has_moved = true; std::exchange(has_moved, false);) {
    has_moved = !bytes.empty() || !answers_.empty();
    relay_.from_client(some_of(bytes));
    if (happens(200)) relay_.note_cancel();
    std::string responses;
    while (const std::optional<Piece> piece = requests_.peek(outbox_.to_server)) {
      requests_.pass(*piece);
      if (piece->missing == 0) responses += respond(piece->type);
      outbox_.to_server.erase(0, piece->bytes.size());
      has_moved = true;
    }
    for (std::string_view rest = responses; !rest.empty();) relay_.from_server(some_of(rest));
    for (const auto& answer : std::exchange(answers_, {})) {
      answer();
      has_moved = true;
    }
  }
  return std::exchange(outbox_.to_client, {});
}

std::string SimulatedSession::respond(char request) {
  const auto ready = [this] { return Message(backend::kReady).byte(status_).finish(); };
  if (request == frontend::kSync) skips_ = false;
  if (request == frontend::kSync) return ready();
  if (skips_ || !std::string_view("QPBDECF").contains(request)) return {};
  const bool is_simple = backend::completes(backend::kReady, request);
  if (happens(40)) {
    skips_ = !is_simple;
    return backend::write_error("ERROR", happens(3) ? sqlstate::kQueryCanceled : "22012", "no") +
           (is_simple ? ready() : "");
  }
  // Every statement gives the row that a SessionProbe expects.
  Message row(backend::kDataRow);
  row.int16(5);
  for (const std::string_view value : {"public", "0", "read committed", "", "0"})
    row.int32(value.size()).bytes(value);
  std::string result = row.finish() + Message(backend::kCommandComplete).text("SELECT 1").finish();
  switch (request) {
    case frontend::kParse: return Message(backend::kParseComplete).finish();
    case frontend::kBind: return Message(backend::kBindComplete).finish();
    case frontend::kClose: return Message(backend::kCloseComplete).finish();
    case frontend::kExecute: return result;
    case frontend::kDescribe: {
      constexpr std::array<uint32_t, 9> kTypes{16, 20, 23, 25, 701, 1082, 1184, 1700, 2950};
      const uint32_t type = kTypes.at(random_() % kTypes.size());
      return Message(backend::kParameterDescription).int16(1).int32(type).finish() +
             backend::write_columns({{.name = "n", .type = happens(20) ? 1U : 2U}}, {});
    }
    default: return result + ready();
  }
}

void SimulatedSession::plan(v1::PlanRequest /*request*/, double /*query_seconds*/,
                            std::function<void(Answer)> done) {
  Answer answer{happens(10) ? Answer::Kind::Refused : Answer::Kind::Planned};
  v1::SqlBundle& bundle = *answer.plan.mutable_sql();
  bundle.set_query("SELECT");
  bundle.set_guard("SELECT");
  bundle.add_settings("SET a = 1");
  bundle.set_has_side_effects(happens(5));
  while (!happens(3)) {
    v1::RunAdvice::Step& step = *answer.plan.mutable_advice()->add_steps();
    step.set_form(static_cast<v1::RunAdvice::Form>(1 + (random_() % 3)));
    step.set_cap_seconds(happens(2) ? 0 : 1e-9);
  }
  answers_.emplace_back([done = std::move(done), answer] { done(answer); });
}

}  // namespace sextant::proxy
