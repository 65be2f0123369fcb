#pragma once

#include <optional>
#include <set>
#include <string>

#include "clients/proxy/daemon/calls.h"
#include "clients/proxy/daemon/survey.h"
#include "sextant/v1/catalog.pb.h"
#include "sextant/v1/summary.pb.h"

namespace sextant::proxy {

// The part of Sextant's catalog that describes one PostgreSQL database. If several databases have a
// table of the same name, the first one imported gets the name in the default catalog, and each
// later one in a catalog named after its database. The calls throw CallError.
class RemoteCatalog {
 public:
  RemoteCatalog(Channel channel, std::string database)
      : channel_(std::move(channel)), database_(std::move(database)) {}

  // Drops this database's tables that are no longer in the survey. Returns the surveyed names that
  // Sextant has a table for, although that table may be another database's.
  std::set<TableName> prune(const Survey& survey);
  bool has_dropped() const { return has_dropped_; }

  // Declares the table, keeping what a user has set on it in Sextant, such as its distribution.
  // Returns the declaration that was stored.
  v1::Table declare(v1::Table table);
  void declare(v1::EngineCatalog functions);

  std::optional<double> rows_of(const v1::Table& table) const;
  void push(const v1::Table& table, v1::TableStatistics statistics) const;

 private:
  std::optional<v1::Table> find(const v1::QualifiedName& name) const;
  void place(v1::QualifiedName& name) const;

  Channel channel_;
  std::string database_;
  // The tables known to belong to other databases, each with the name of its catalog.
  std::set<std::pair<std::string, TableName>> others_;
  bool has_dropped_ = false;  // whether the last prune() dropped a table
};

}  // namespace sextant::proxy
