#include "clients/proxy/session/prepared.h"

namespace sextant::proxy {
namespace {

// PostgreSQL compares only the first 63 bytes of a statement's name.
std::string_view significant(std::string_view name) {
  constexpr size_t kNameBytes = 63;
  return name.substr(0, kNameBytes);
}

size_t bytes_of(const Statement& statement) {
  return sizeof(Statement) + statement.text.size() +
         (statement.declared_types.size() * sizeof(frontend::TypeOid));
}

}  // namespace

Backlog::Request PreparedStatements::note_parse(const Piece& parse) {
  const std::string_view name = significant(FieldReader(parse.body()).text());
  forget(name);
  if (parse.is_whole()) {
    frontend::Parse fields = frontend::read_parse(parse.body());
    Statement statement{glance_at(fields.text), {}, std::move(fields.types)};
    statement.glance.may_gain &= name.empty() || !statement.glance.has_relative_time;
    if (name.empty() || statement.glance.may_gain) statement.text = fields.text;
    if (name.empty()) {
      unnamed_ = std::move(statement);
    } else {
      // The proxy does not see a DEALLOCATE in SQL free a statement, so the map needs a size limit.
      constexpr size_t kMostBytes = size_t{8} << 20U;
      if (named_bytes_ > kMostBytes) note_other_names();
      named_bytes_ += bytes_of(statement);
      named_.emplace(name, std::move(statement));
    }
  } else if (name.empty()) {
    is_unnamed_unknown_ = true;
  }
  return replacement(frontend::kParse, name);
}

Backlog::Request PreparedStatements::note_close(std::string_view name) {
  forget(name);
  return replacement(frontend::kClose, name);
}

void PreparedStatements::note_simple_query() {
  forget("");
  displaced_.reset();
}

Backlog::Request PreparedStatements::replacement(char type, std::string_view name) {
  if (name.empty()) {
    ++replacements_;
    return {.type = type, .on_end = [this](Ending ending) { end_replacement_of_unnamed(ending); }};
  }
  return {.type = type, .on_end = [this, name = std::string(name)](Ending ending) {
            if (ending.kind != Ending::Kind::Finished) forget(name);
          }};
}

void PreparedStatements::end_replacement_of_unnamed(Ending ending) {
  --replacements_;
  if (ending.kind != Ending::Kind::Skipped) displaced_.reset();
  if (ending.kind == Ending::Kind::Finished) return;
  unnamed_ = displaced_ ? displaced_->statement : std::nullopt;
  is_unnamed_unknown_ = !is_unnamed_displaced();
}

void PreparedStatements::forget(std::string_view name) {
  if (name.empty()) {
    unnamed_.reset();
    is_unnamed_unknown_ = false;
  } else if (const auto closed = named_.extract(significant(name))) {
    named_bytes_ -= bytes_of(closed.mapped());
  }
}

void PreparedStatements::doubt_all(bool unnamed_too) {
  named_.clear();
  named_bytes_ = 0;
  is_unnamed_unknown_ |= unnamed_too && unnamed_;
}

const Statement* PreparedStatements::find(std::string_view name) const {
  if (name.empty()) return unnamed_ ? &*unnamed_ : nullptr;
  const auto found = named_.find(significant(name));
  return found == named_.end() ? nullptr : &found->second;
}

Backlog::Request PreparedStatements::restore_unnamed(std::string& out) {
  ++replacements_;
  out += unnamed_ ? write(frontend::Parse{"", unnamed_->text, unnamed_->declared_types})
                  : write(frontend::kClose, frontend::Subject{});
  return {.type = unnamed_ ? frontend::kParse : frontend::kClose,
          .is_private = true,
          .on_end = [this](Ending ending) {
            --replacements_;
            if (ending.kind == Ending::Kind::Finished) displaced_.reset();
          }};
}

}  // namespace sextant::proxy
