#include "clients/proxy/session/attempt.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>

namespace sextant::proxy {
namespace {

// The savepoint has an unusual name because an error leaves it behind, and it must not then shadow
// one of the client's savepoints.
constexpr std::string_view kSavepoint = R"(SAVEPOINT "sextant:private")";
constexpr std::string_view kRelease = R"(RELEASE "sextant:private")";
constexpr std::string_view kRollBack = R"(ROLLBACK TO "sextant:private")";

// The name in "SET name = value", or nothing for another statement.
std::string_view setting_of(std::string_view statement) {
  if (!absl::ConsumePrefix(&statement, "SET ")) return {};
  return statement.substr(0, statement.find_first_of(" ="));
}

}  // namespace

Attempt::Attempt(Setting setting, Turn turn, const v1::SqlBundle& bundle, Shared& shared,
                 Outbox& outbox)
    : setting_(setting),
      turn_(turn),
      bundle_(bundle),
      outbox_(outbox),
      result_(outbox.to_client, shared.held_bytes) {}

bool Attempt::reuses_statement() const {
  return turn_.is_original() && !setting_.query.bind().statement.empty();
}

std::vector<std::string> Attempt::changed_settings() const {
  std::vector<std::string> names;
  if (turn_.cap_millis > 0) names.emplace_back("statement_timeout");
  for (const std::string& statement : bundle_.settings()) {
    if (!setting_of(statement).empty()) names.emplace_back(setting_of(statement));
  }
  return names;
}

Batch Attempt::preparation() {
  Batch batch;
  if (!setting_.is_nested) {
    batch.run(setting_.has_side_effects ? "BEGIN" : "BEGIN READ ONLY");
  } else {
    batch.run(kSavepoint);
    if (!setting_.has_side_effects) batch.run("SET LOCAL transaction_read_only = on");
  }
  if (!bundle_.guard().empty()) batch.run(bundle_.guard());
  guard_end_ = batch.size();

  if (const std::vector<std::string> names = changed_settings();
      setting_.is_nested && !names.empty()) {
    std::vector<std::string> calls;
    for (size_t i = 1; i <= names.size(); ++i)
      calls.push_back(absl::StrCat("pg_catalog.current_setting($", i, ")"));
    batch.run("SELECT " + absl::StrJoin(calls, ", "), names);
  }
  for (const std::string& statement : bundle_.settings()) {
    const bool is_set = !setting_of(statement).empty();
    batch.run(is_set ? absl::StrCat("SET LOCAL", absl::StripPrefix(statement, "SET")) : statement);
  }
  // The cap is a statement_timeout, since a cancel request could arrive late and hit the next
  // query.
  if (turn_.cap_millis > 0)
    batch.run(absl::StrCat("SET LOCAL statement_timeout = ", turn_.cap_millis));

  if (reuses_statement()) return batch;
  const Statement& original = setting_.query.statement;
  batch.parse(turn_.is_original()
                  ? original.text
                  : original.text.substr(0, original.glance.explained_at) + bundle_.query(),
              setting_.original.parameter_types);
  batch.describe("");
  return batch;
}

bool Attempt::is_like_original(const Batch& prepared) const {
  const auto type_of = [](const backend::ResultColumn& column) {
    return std::pair(column.type, column.modifier);
  };
  const backend::ResultColumns none;
  return reuses_statement() ||
         std::ranges::equal(prepared.columns.value_or(none),
                            setting_.original.columns.value_or(none), {}, type_of, type_of);
}

Batch Attempt::execution(const Batch& prepared) {
  Batch batch;
  frontend::Bind bind = setting_.query.bind();
  if (!reuses_statement()) bind.statement = {};
  batch.add(write(bind));
  // A write is never retried, so it needs no savepoint. Inside one it would use up a transaction
  // id.
  const bool releases_first = setting_.is_nested && setting_.has_side_effects;
  if (releases_first) batch.run(kRelease);
  execute_place_ = batch.size();
  batch.add(write(frontend::Execute{bind.portal, setting_.query.most_rows}));
  if (setting_.query.is_simple()) batch.close_portal("");
  is_prepared_ = is_executing_ = true;

  if (std::ranges::any_of(bundle_.settings(), &std::string_view::empty, setting_of)) {
    for (const std::string& statement : bundle_.restore()) batch.run(statement);
  }
  const std::vector<std::string> names = changed_settings();
  for (size_t i = 0; i < std::min(names.size(), prepared.row.size()); ++i)
    batch.run("SELECT pg_catalog.set_config($1, $2, true)", {{names[i], prepared.row[i]}});
  if (!releases_first) batch.run(setting_.is_nested ? kRelease : "COMMIT");
  batch.sync();
  return batch;
}

Batch Attempt::rollback(bool is_nested) {
  Batch batch("sextant:rollback");  // a statement that has failed still has its portal
  batch.run(is_nested ? kRollBack : "ROLLBACK");
  if (is_nested) batch.run(kRelease);
  batch.sync();
  return batch;
}

// Adds the messages that precede the rows. The client gets the original's row description, because
// that one names the table that each column comes from.
void Attempt::add_head() {
  const ClientQuery& query = setting_.query;
  if (!query.is_simple()) result_.add(Message(backend::kBindComplete).finish());
  if (!query.wants_description) return;
  if (setting_.original.columns) {
    result_.add(backend::write_columns(*setting_.original.columns, query.bind().result_formats));
  } else if (!query.is_simple()) {
    result_.add(Message(backend::kNoData).finish());
  }
}

bool Attempt::take(const Piece& piece, size_t answered) {
  // A deferred trigger may give notices at the COMMIT.
  if (piece.type == backend::kNotice && !completion_.empty()) {
    result_.add(piece.bytes);
    return true;
  }
  if (!is_executing_ || (answered > 0 && answered < execute_place_)) return false;
  switch (piece.type) {
    case backend::kBindComplete:
      add_head();
      if (setting_.has_side_effects) result_.release();
      return false;
    case backend::kDataRow:
      if (turn_.cap_millis == 0) result_.release();
      [[fallthrough]];
    case backend::kNotice: result_.add(piece.bytes); return true;
    case backend::kCommandComplete:
    case backend::kPortalSuspended: completion_ = piece.bytes; [[fallthrough]];
    case backend::kError: is_executing_ = false; return false;
    default: return false;
  }
}

void Attempt::deliver(bool has_failed) {
  result_.release();
  if (!has_failed || !setting_.query.is_simple()) outbox_.to_client += completion_;
}

bool Attempt::has_reached_cap() const {
  return turn_.cap_millis > 0 && seconds() * 1000 >= turn_.cap_millis;
}

}  // namespace sextant::proxy
