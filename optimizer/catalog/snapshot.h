#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/catalog/declared_function.h"
#include "optimizer/catalog/engine_catalog.h"
#include "optimizer/catalog/engine_profile.h"
#include "optimizer/catalog/persistent_map.h"
#include "optimizer/catalog/table.h"

namespace sextant {

inline constexpr std::string_view kDefaultCatalog = "sextant";
inline constexpr std::string_view kDefaultSchema = "public";

// One part of a name as a query writes it. An unquoted one matches without regard to case.
struct Identifier {
  std::string_view text;
  bool quoted = false;
  // Whether case is ignored even if the name is quoted, as in every dialect but PostgreSQL's.
  bool ignores_case = false;
};

// A table or a view; neither when a name is not found.
struct Relation {
  std::shared_ptr<const Table> table;
  std::shared_ptr<const View> view;

  explicit operator bool() const { return table || view; }
  const QualifiedName& name() const { return table ? table->name : view->name; }
};

// The full name for a new relation called `name`. A missing catalog or schema comes from the first
// entry of the search path. Each part keeps the case in which it was written.
QualifiedName qualify(std::span<const Identifier> name, std::span<const std::string> search_path);

// The name as a message gives it: without the catalog and the schema where those are the defaults.
std::string display_name(const QualifiedName& name);

// The catalog at one moment. Immutable and cheap to copy: a change shares all that it leaves alone.
class Snapshot {
 public:
  uint64_t version() const { return version_; }

  // `name` has one to three parts. A search path entry is "schema" or "catalog.schema"; an empty
  // path means the default schema.
  //
  // If `database` is given, tables that were imported from other databases are skipped. A
  // database's tables are in the default catalog. If another database's table took the name first,
  // the table is in a catalog that is named after its database.
  Relation find(std::span<const Identifier> name, std::span<const std::string> search_path,
                std::string_view database = {}) const;
  Relation find(const QualifiedName& name) const;
  // Visits every relation, in order of name.
  void for_each(const std::function<void(const Relation&)>& visit) const;
  // Visits the relations whose names follow `after`, in order, until `visit` returns false.
  void for_each_after(const QualifiedName& after,
                      const std::function<bool(const Relation&)>& visit) const;

  // The declared function with exactly that name, or nullptr.
  const DeclaredFunction* function(std::string_view name) const { return functions_.find(name); }
  const PersistentMap<DeclaredFunction>& functions() const { return functions_; }

  // The stored profiles, by lower-case name. dialects/profiles.h also finds the built-in ones.
  const PersistentMap<EngineProfile>& profiles() const { return profiles_; }
  const PersistentMap<std::shared_ptr<const EngineCatalog>>& engine_catalogs() const {
    return engine_catalogs_;
  }
  // The engine's imported functions, or nullptr if there are none. If `database` is empty, they may
  // come from any database of that dialect.
  const EngineCatalog* engine_catalog(DialectId dialect, std::string_view database) const;

  // Each of these returns the next version of the snapshot. A relation replaces any that has the
  // same name.
  Snapshot with(Relation relation) const;
  Snapshot without(const QualifiedName& name) const;
  // Removes the function if it has no overloads.
  Snapshot with_function(DeclaredFunction function) const;
  Snapshot with_profile(EngineProfile profile) const;
  Snapshot without_profile(std::string_view name) const;
  Snapshot with_engine_catalog(EngineCatalog catalog) const;
  Snapshot with_engine_catalogs_of(const Snapshot& other) const;
  // A copy with another version number.
  Snapshot at_version(uint64_t version) const;

 private:
  PersistentMap<Relation> relations_;
  PersistentMap<DeclaredFunction> functions_;
  PersistentMap<EngineProfile> profiles_;
  PersistentMap<std::shared_ptr<const EngineCatalog>> engine_catalogs_;
  uint64_t version_ = 0;
};

}  // namespace sextant
