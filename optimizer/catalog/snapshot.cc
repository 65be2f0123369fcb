#include "optimizer/catalog/snapshot.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "optimizer/types/error.h"

namespace sextant {
namespace {

constexpr std::string_view kEndOfPart{"\0", 1};

// Catalog, schema and name.
struct FullName {
  Identifier catalog;
  Identifier schema;
  Identifier name;
};

FullName exactly(const QualifiedName& name) {
  return {{name.catalog, true}, {name.schema, true}, {name.name, true}};
}

FullName complete(std::span<const Identifier> name, std::string_view path_entry) {
  if (name.empty() || name.size() > 3) {
    throw Error(ErrorCode::InvalidArgument, "a name has the form [[catalog.]schema.]table");
  }
  FullName full{{kDefaultCatalog}, {path_entry}, name.back()};
  if (const size_t dot = path_entry.find('.'); dot != std::string_view::npos) {
    full.catalog = {path_entry.substr(0, dot)};
    full.schema = {path_entry.substr(dot + 1)};
  }
  if (name.size() >= 2) full.schema = name[name.size() - 2];
  if (name.size() == 3) full.catalog = name[0];
  return full;
}

std::string spelling(const FullName& name) {
  return absl::StrCat(name.catalog.text, kEndOfPart, name.schema.text, kEndOfPart, name.name.text,
                      kEndOfPart);
}

// The lower-case prefix of a name's key in the map. Names that differ only in case share it.
std::string folded(const FullName& name) { return absl::AsciiStrToLower(spelling(name)); }

std::string key_of(const QualifiedName& name) {
  return folded(exactly(name)) + spelling(exactly(name));
}

// Ranks how well `written` matches `stored`, given that they differ at most in case. Higher is
// better, and 0 is no match. If several names match an unquoted one, the name in lower case wins,
// as it would in PostgreSQL.
int match_quality(Identifier written, std::string_view stored) {
  if (written.quoted && written.text == stored) return 4;
  if (written.quoted && !written.ignores_case) return 0;
  if (absl::AsciiStrToLower(stored) == stored) return 3;
  return written.text == stored ? 2 : 1;
}

constexpr uint64_t kFullPrecedence = UINT64_MAX;

// Of the relations that a name could mean, only those of the highest precedence are considered. A
// provisional table yields to any other relation and to older provisional ones, wherever they are
// in the search path, so declaring it changes the meaning of no name that had one.
uint64_t precedence(const Relation& relation) {
  if (!relation) return 0;
  return relation.table && relation.table->provisional ? kFullPrecedence - 1 - relation.table->id
                                                       : kFullPrecedence;
}

Relation best_match(const PersistentMap<Relation>& relations, const FullName& name) {
  const std::string prefix = folded(name);
  Relation best;
  int best_quality = 0;
  relations.for_each_after(prefix, [&](const std::string& key, const Relation& relation) {
    if (!key.starts_with(prefix)) return false;
    const QualifiedName& stored = relation.name();
    const int quality = match_quality(name.catalog, stored.catalog) *
                        match_quality(name.schema, stored.schema) *
                        match_quality(name.name, stored.name);
    if (quality > 0 &&
        std::pair(precedence(relation), quality) > std::pair(precedence(best), best_quality)) {
      best = relation;
      best_quality = quality;
    }
    return true;
  });
  return best;
}

// Finds a relation as seen from `database`. That has the form name@id, where the name is the
// engine's and the id distinguishes databases with the same name.
Relation best_match(const PersistentMap<Relation>& relations, FullName name,
                    std::string_view database) {
  const bool is_elsewhere =
      !absl::EqualsIgnoreCase(name.catalog.text, kDefaultCatalog) &&
      !absl::EqualsIgnoreCase(name.catalog.text, database.substr(0, database.rfind('@')));
  if (database.empty() || is_elsewhere) return best_match(relations, name);
  name.catalog = {kDefaultCatalog};
  Relation shared = best_match(relations, name);
  if (shared.table && shared.table->database == database) return shared;
  name.catalog = {database, true};
  if (Relation own = best_match(relations, name)) return own;
  return shared.table && !shared.table->database.empty() ? Relation{} : shared;
}

}  // namespace

QualifiedName qualify(std::span<const Identifier> name, std::span<const std::string> search_path) {
  const FullName full = complete(name, search_path.empty() ? kDefaultSchema : search_path.front());
  return {std::string(full.catalog.text), std::string(full.schema.text),
          std::string(full.name.text)};
}

std::string display_name(const QualifiedName& name) {
  if (name.catalog != kDefaultCatalog) {
    return absl::StrCat(name.catalog, ".", name.schema, ".", name.name);
  }
  return name.schema == kDefaultSchema ? name.name : absl::StrCat(name.schema, ".", name.name);
}

Relation Snapshot::find(std::span<const Identifier> name, std::span<const std::string> search_path,
                        std::string_view database) const {
  Relation best;
  const auto is_decided_by = [&](std::string_view entry) {
    Relation found = best_match(relations_, complete(name, entry), database);
    if (precedence(found) > precedence(best)) best = std::move(found);
    return precedence(best) == kFullPrecedence;
  };
  if (std::ranges::none_of(search_path, is_decided_by) &&
      (search_path.empty() || name.size() > 1)) {
    is_decided_by(kDefaultSchema);
  }
  return best;
}

Relation Snapshot::find(const QualifiedName& name) const {
  return best_match(relations_, exactly(name));
}

const EngineCatalog* Snapshot::engine_catalog(DialectId dialect, std::string_view database) const {
  const std::string key = EngineCatalog::key_of(dialect, database);
  const auto* exact = engine_catalogs_.find(key);
  if (exact == nullptr) exact = engine_catalogs_.find(EngineCatalog::key_of(dialect, {}));
  if (exact != nullptr || !database.empty()) return exact != nullptr ? exact->get() : nullptr;
  const EngineCatalog* first = nullptr;
  engine_catalogs_.for_each_after(key, [&](const std::string& /*key*/, const auto& catalog) {
    if (catalog->dialect == dialect) first = catalog.get();
    return false;
  });
  return first;
}

void Snapshot::for_each(const std::function<void(const Relation&)>& visit) const {
  for_each_after({}, [&](const Relation& relation) {
    visit(relation);
    return true;
  });
}

void Snapshot::for_each_after(const QualifiedName& after,
                              const std::function<bool(const Relation&)>& visit) const {
  relations_.for_each_after(
      key_of(after), [&](const std::string&, const Relation& relation) { return visit(relation); });
}

Snapshot Snapshot::with(Relation relation) const {
  Snapshot next = at_version(version_ + 1);
  std::string key = key_of(relation.name());
  next.relations_ = relations_.with(std::move(key), std::move(relation));
  return next;
}

Snapshot Snapshot::without(const QualifiedName& name) const {
  Snapshot next = at_version(version_ + 1);
  next.relations_ = relations_.without(key_of(name));
  return next;
}

Snapshot Snapshot::with_function(DeclaredFunction function) const {
  Snapshot next = at_version(version_ + 1);
  const std::string name = function.name;
  next.functions_ = function.overloads.empty() ? functions_.without(name)
                                               : functions_.with(name, std::move(function));
  return next;
}

Snapshot Snapshot::with_profile(EngineProfile profile) const {
  Snapshot next = at_version(version_ + 1);
  std::string name = profile.name;
  next.profiles_ = profiles_.with(std::move(name), std::move(profile));
  return next;
}

Snapshot Snapshot::with_engine_catalog(EngineCatalog catalog) const {
  Snapshot next = at_version(version_ + 1);
  std::string name = catalog.key();
  next.engine_catalogs_ = engine_catalogs_.with(
      std::move(name), std::make_shared<const EngineCatalog>(std::move(catalog)));
  return next;
}

Snapshot Snapshot::with_engine_catalogs_of(const Snapshot& other) const {
  Snapshot next = at_version(version_ + 1);
  next.engine_catalogs_ = other.engine_catalogs_;
  return next;
}

Snapshot Snapshot::without_profile(std::string_view name) const {
  Snapshot next = at_version(version_ + 1);
  next.profiles_ = profiles_.without(std::string(name));
  return next;
}

Snapshot Snapshot::at_version(uint64_t version) const {
  Snapshot renumbered = *this;
  renumbered.version_ = version;
  return renumbered;
}

}  // namespace sextant
