#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "optimizer/catalog/table.h"

namespace sextant {

inline constexpr std::string_view kDefaultCatalog = "sextant";
inline constexpr std::string_view kDefaultSchema = "public";

// One part of a name as a query writes it. An unquoted one matches without regard to case.
struct Identifier {
  std::string_view text;
  bool quoted = false;
};

// A table or a view; neither when a name is not found.
struct Relation {
  std::shared_ptr<const Table> table;
  std::shared_ptr<const View> view;
};

// The catalog at one moment. Immutable and cheap to copy: a change shares all that it leaves alone.
class Snapshot {
 public:
  uint64_t version() const { return version_; }

  // `name` has one to three parts. A search path entry is "schema" or "catalog.schema"; an empty
  // path means the default schema.
  Relation find(std::span<const Identifier> name, std::span<const std::string> search_path) const;
  Relation find(const QualifiedName& name) const;
  void for_each(const std::function<void(const Relation&)>& visit) const;

  // Each gives the next version. A relation replaces the one of its name.
  Snapshot with(Relation relation) const;
  Snapshot without(const QualifiedName& name) const;

 private:
  uint64_t version_ = 0;
};

}  // namespace sextant
